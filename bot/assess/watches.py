"""Which runs a pull request waits for, so that their ends refresh it and no other's does."""

import asyncio
from collections.abc import Iterable

from bot.model.github import Awaited, Pull
from bot.runs.memory import RunMemory


class Watches:
    def __init__(self, memory: RunMemory, pull: Pull) -> None:
        self._memory, self._pull = memory, pull
        self._looked_at: set[str] = set()
        self._awaited: dict[str, Awaited] = {}
        self._writing = asyncio.Lock()

    async def look_at(self, commits: Iterable[str]) -> None:
        """Done before runs are looked for, so that one that ends in between is either seen or wakes us."""
        # A queue's group has its own way of being woken, and must leave the pull request's watch alone.
        if self._pull.queued_on:
            return
        async with self._writing:
            if new := set(commits) - self._looked_at:
                await self._memory.watch(self._pull.number, dict.fromkeys(self._looked_at | new))
                self._looked_at |= new

    def wait_for(self, commit: str, awaited: Awaited) -> None:
        self._awaited[commit] = self._awaited.get(commit, Awaited()) | awaited

    async def narrow(self) -> None:
        """Once the baselines are chosen, only the runs that could change them matter."""
        if self._looked_at:
            await self._memory.watch(self._pull.number, self._awaited)
