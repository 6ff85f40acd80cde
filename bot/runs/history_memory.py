"""Where a repository's history is kept: in a database, or for as long as one command."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from bot.model.history import CommitRecord, FlakeRecord, Point, RunRecord, Trail


class HistoryMemory(Protocol):
    """`store.history.HistoryStore` has the meaning of each method."""

    @property
    def is_kept_up(self) -> bool:
        """Whether runs are recorded as they end. If not, whoever needs them reads them."""

    async def note_commits(self, commits: Sequence[CommitRecord], *, overwrite: bool = False) -> None: ...

    async def note_record(self, record: RunRecord) -> None: ...

    async def line(self, commit: str, most: int, workflow_id: int | None = None) -> list[Point]: ...

    async def flakes(self, keys: Collection[str]) -> dict[str, FlakeRecord]: ...

    async def latest_flakes(self, most: int) -> dict[str, FlakeRecord]: ...

    async def note_flakes(self, records: Mapping[str, FlakeRecord]) -> None: ...

    async def trail(self, pull: int) -> Trail: ...

    async def note_trail(self, pull: int, trail: Trail) -> None: ...


class BriefHistory:
    is_kept_up = False

    def __init__(self) -> None:
        self._commits: dict[str, CommitRecord] = {}
        self._runs: defaultdict[str, dict[int, RunRecord]] = defaultdict(dict)
        self._flakes: dict[str, FlakeRecord] = {}
        self._trails: dict[int, Trail] = {}

    async def note_commits(self, commits: Sequence[CommitRecord], *, overwrite: bool = False) -> None:
        self._commits |= {each.sha: each for each in commits if overwrite or each.sha not in self._commits}

    async def note_record(self, record: RunRecord) -> None:
        self._runs[record.run.commit][record.run.workflow_id] = record

    async def line(self, commit: str, most: int, workflow_id: int | None = None) -> list[Point]:
        line: list[Point] = []
        found = self._commits.get(commit)
        while found and len(line) < most:
            runs = {key: each for key, each in self._runs[found.sha].items() if workflow_id in (None, key)}
            line.append(Point(commit=found, runs=runs))
            found = self._commits.get(found.parent or "")
        return line

    async def flakes(self, keys: Collection[str]) -> dict[str, FlakeRecord]:
        return {key: self._flakes[key] for key in keys if key in self._flakes}

    async def latest_flakes(self, most: int) -> dict[str, FlakeRecord]:
        return dict(list(self._flakes.items())[-most:])

    async def note_flakes(self, records: Mapping[str, FlakeRecord]) -> None:
        self._flakes.update(records)

    async def trail(self, pull: int) -> Trail:
        return self._trails.get(pull, Trail())

    async def note_trail(self, pull: int, trail: Trail) -> None:
        self._trails[pull] = trail
