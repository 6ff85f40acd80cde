"""What is remembered between two looks at a repository."""

from collections.abc import Collection, Mapping
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec

from bot.model.github import Run

T = TypeVar("T")


class Records(Protocol):
    """Values by key, each with the time at which it was saved."""

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]: ...

    async def save(self, values: Mapping[str, bytes]) -> None: ...


class RunMemory(Records, Protocol):
    """`store.runs.RunStore` has the meaning of each method."""

    async def note_run(self, run: Run) -> None: ...

    async def runs(self, commits: Collection[str]) -> list[Run]: ...

    async def watch(self, pull: int, commits: Collection[str]) -> None: ...

    async def note_flakes(self, urls: Mapping[str, str]) -> None: ...

    async def flakes(self) -> dict[str, str]: ...


class BriefMemory:
    """Lasts as long as one command, which hears no webhooks and opens no database."""

    def __init__(self) -> None:
        self._values: dict[str, bytes] = {}
        self._flakes: dict[str, str] = {}

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]:
        return {key: (self._values[key], 0) for key in keys if key in self._values}

    async def save(self, values: Mapping[str, bytes]) -> None:
        self._values.update(values)

    async def note_run(self, run: Run) -> None:
        """GitHub's lists are read once, so there is nothing to hold against them."""

    async def runs(self, commits: Collection[str]) -> list[Run]:
        return []

    async def watch(self, pull: int, commits: Collection[str]) -> None:
        """There is no comment to correct later."""

    async def note_flakes(self, urls: Mapping[str, str]) -> None:
        self._flakes.update(urls)

    async def flakes(self) -> dict[str, str]:
        return self._flakes


class Recalled(NamedTuple, Generic[T]):
    fresh: dict[str, T]
    # From before a `/logscan rerun`. Each still serves if it cannot be fetched again.
    stale: dict[str, T]

    @property
    def all(self) -> dict[str, T]:
        return self.stale | self.fresh


class Cache:
    """Typed records, stored as JSON."""

    def __init__(self, memory: Records, fresh_since: float = 0) -> None:
        self._memory = memory
        self._fresh_since = fresh_since

    async def recall(self, keys: Collection[str], kind: type[T]) -> Recalled[T]:
        found: Recalled[T] = Recalled({}, {})
        for key, (data, stored_at) in (await self._memory.load(keys)).items():
            records = found.fresh if stored_at >= self._fresh_since else found.stale
            records[key] = msgspec.json.decode(data, type=kind)
        return found

    async def keep(self, records: Mapping[str, object]) -> None:
        await self._memory.save({key: msgspec.json.encode(record) for key, record in records.items()})
