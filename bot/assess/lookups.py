"""The questions that one assessment puts to GitHub, each of them once."""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from bot.github.errors import RefusedError, UnavailableError
from bot.model.github import Compared, Pull, Run
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks, optional

T = TypeVar("T")


class Lookups:
    def __init__(self, reader: RunReader, pull: Pull) -> None:
        self.reader, self.pull, self.github = reader, pull, reader.github
        self._setbacks = NO_SETBACKS
        self._compared: dict[tuple[str, str], Compared | None] = {}
        self._latest_runs: list[Run] | None = None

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
        if self._latest_runs is None:
            self._latest_runs = []
            with suppress(RefusedError, UnavailableError):
                self._latest_runs = await self.github.latest_runs(self.pull.repo_id)
        return self._latest_runs

    async def compare(self, base: str, head: str) -> Compared | None:
        """None where GitHub will not say."""
        if (base, head) not in self._compared:
            compared = self._compared[base, head] = await self.optional(self.github.compare(base, head))
            if compared:
                # The patch starts at the merge base, so it answers that question too.
                self._compared.setdefault((compared.merge_base, head), replace(compared, behind_by=0))
        return self._compared[base, head]
