"""One look at one pull request: what it works with, and what it met on the way."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from hashlib import sha256
from typing import TypeVar

from bot.github.errors import RefusedError, UnavailableError
from bot.github.repository import Repository
from bot.model.github import Compared, Pull, Run
from bot.model.scan import ScanOptions
from bot.model.verdict import Note
from bot.repo_config import RepoConfig
from bot.runs.memory import Cache, Memory
from bot.runs.scanner_pool import ScannerPool
from bot.scan.version import scanner_version

T = TypeVar("T")
# GitHub allows an installation 100 requests at once, and several of its pull requests may be in hand.
_AT_ONCE = 4


class Trouble(IntEnum):
    """Why another look, soon, might see more."""

    NONE = 0
    LATE = 1  # Something is not there, and may be on its way.
    FAULT = 2  # GitHub failed to give something.


@dataclass(slots=True, kw_only=True)
class Inquiry:
    github: Repository
    pull: Pull
    memory: Memory
    scanner: ScannerPool
    config: RepoConfig = field(default_factory=RepoConfig)
    options: ScanOptions = field(default_factory=ScanOptions)
    # What was stored before this moment is fetched again.
    fresh_since: float = 0
    # The caller would rather try again than publish with something missing.
    patient: bool = False
    progress: Callable[[str], None] = lambda _: None

    notes: list[Note] = field(default_factory=list)
    trouble: Trouble = Trouble.NONE
    awaits_base: bool = False
    # Jobs and artifacts that could not be fetched again, and whose earlier scans were used.
    not_renewed: set[str] = field(default_factory=set)
    _compared: dict[tuple[str, str], Compared | None] = field(default_factory=dict)
    _latest_runs: list[Run] | None = None

    @property
    def cache(self) -> Cache:
        return Cache(self.memory, self.fresh_since)

    @property
    def scan_version(self) -> str:
        """All that a scan depends on, apart from its input."""
        return f"{scanner_version()}.{sha256(repr(self.options.matchers).encode()).hexdigest()[:12]}"

    def note(self, text: str, *quoted: str) -> None:
        if (note := Note(text=text, quoted=quoted)) not in self.notes:
            self.notes.append(note)

    def met(self, trouble: Trouble) -> None:
        self.trouble = max(self.trouble, trouble)

    async def optional(self, call: Awaitable[T]) -> T | None:
        """For what the report can do without. A rate limit still stops the whole task."""
        try:
            return await call
        except RefusedError:
            return None
        except UnavailableError:
            self.met(Trouble.FAULT)
            return None

    async def latest_runs(self) -> list[Run]:
        """The repository's, for when a filtered list may lack one. Asked once, and never waited for."""
        if self._latest_runs is None:
            self._latest_runs = []
            with suppress(RefusedError, UnavailableError):
                self._latest_runs = await self.github.latest_runs(self.pull.repo_id)
        return self._latest_runs

    async def compare(self, base: str, head: str) -> Compared | None:
        """Asked of GitHub once. None where it will not say."""
        if (base, head) not in self._compared:
            compared = self._compared[base, head] = await self.optional(self.github.compare(base, head))
            if compared:
                # The patch starts at the merge base, so it answers that question too.
                self._compared.setdefault((compared.merge_base, head), replace(compared, behind_by=0))
        return self._compared[base, head]


async def each(work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    """Do a few at a time. The first error stops the rest, and is raised as itself."""
    waiting = iter(items)

    async def drain() -> None:
        for item in waiting:
            await work(item)

    tasks = [asyncio.ensure_future(drain()) for _ in range(_AT_ONCE)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
