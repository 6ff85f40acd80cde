"""The questions that one assessment puts to GitHub, each of them once."""

from collections.abc import Awaitable
from dataclasses import replace
from typing import TypeVar

from bot.github.single_flight import Once
from bot.model.github import Commit, Compared, Pull, Run
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks, optional

T = TypeVar("T")


class Lookups:
    """An answer is None where GitHub will not say."""

    def __init__(self, reader: RunReader, pull: Pull) -> None:
        self.reader, self.pull, self.github = reader, pull, reader.github
        self._setbacks = NO_SETBACKS
        self._once = Once()
        self._from_merge_base: dict[tuple[str, str], Compared] = {}

    @property
    def setbacks(self) -> Setbacks:
        """Those of the questions that GitHub failed to answer."""
        return self._setbacks

    async def optional(self, call: Awaitable[T]) -> T | None:
        answer, setbacks = await optional(call)
        self._setbacks |= setbacks
        return answer

    async def latest_runs(self) -> list[Run]:
        """The repository's, for when a filtered list may lack one. Never waited for."""
        return await self._once(self._latest_runs)

    async def compare(self, base: str, head: str) -> Compared | None:
        return self._from_merge_base.get((base, head)) or await self._once(self._compare, base, head)

    async def commit(self, sha: str) -> Commit | None:
        return await self._once(self._commit, sha)

    async def tree(self) -> frozenset[str] | None:
        """The head's files."""
        return await self.optional(self.ask_for_tree())

    async def ask_for_tree(self) -> frozenset[str] | None:
        return await self._once(self.github.tree, self.pull.head)

    async def _latest_runs(self) -> list[Run]:
        runs, _ = await optional(self.github.latest_runs(self.pull.repo_id))
        return runs or []

    async def _compare(self, base: str, head: str) -> Compared | None:
        if compared := await self.optional(self.github.compare(base, head)):
            # The patch starts at the merge base, so it answers that question too.
            self._from_merge_base[compared.merge_base, head] = replace(compared, behind_by=0)
        return compared

    async def _commit(self, sha: str) -> Commit | None:
        return await self.optional(self.github.commit(sha))
