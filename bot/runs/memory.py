"""What is remembered between two looks at a repository."""

import asyncio
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec
import structlog

from bot.model.github import Awaited, Run

log = structlog.get_logger()
T = TypeVar("T")


class Records(Protocol):
    """Values by key, each with the time at which it was saved."""

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]: ...

    async def save(self, values: Mapping[str, bytes]) -> None: ...


class RunMemory(Records, Protocol):
    """`store.runs.RunStore` has the meaning of each method."""

    async def note_run(self, run: Run) -> None: ...

    async def runs(self, commits: Collection[str]) -> list[Run]: ...

    async def watch(self, pull: int, commits: Mapping[str, Awaited | None]) -> None: ...


class BriefMemory:
    """Lasts as long as one command, which hears no webhooks and opens no database."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[bytes, float]] = {}

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]:
        return {key: self._values[key] for key in keys if key in self._values}

    async def save(self, values: Mapping[str, bytes]) -> None:
        self._values |= {key: (value, time.time()) for key, value in values.items()}

    async def note_run(self, run: Run) -> None:
        """GitHub's lists are read once, so there is nothing to hold against them."""

    async def runs(self, commits: Collection[str]) -> list[Run]:
        return []

    async def watch(self, pull: int, commits: Mapping[str, Awaited | None]) -> None:
        """There is no comment to correct later."""


class Recalled(NamedTuple, Generic[T]):
    fresh: dict[str, T]
    # From before a `/logscan rerun`. Each still serves if it cannot be fetched again.
    stale: dict[str, T]

    @property
    def all(self) -> dict[str, T]:
        return self.stale | self.fresh


class Cache:
    """Typed records, stored as compressed JSON. One that is damaged counts as absent, and is made again."""

    def __init__(self, memory: Records, fresh_since: float = 0) -> None:
        self._memory = memory
        self._fresh_since = fresh_since

    async def recall(self, keys: Collection[str], kind: type[T]) -> Recalled[T]:
        found: Recalled[T] = Recalled({}, {})

        def note(key: str, record: T, is_fresh: bool) -> None:
            (found.fresh if is_fresh else found.stale)[key] = record

        await self.visit(keys, kind, note)
        return found

    async def visit(self, keys: Collection[str], kind: type[T], use: Callable[[str, T, bool], None]) -> None:
        """Hand `use` one record at a time, in a thread, with its key and whether it is fresh."""
        stored = await self._memory.load(keys)

        def decode() -> None:
            for key in filter(stored.__contains__, keys):
                data, stored_at = stored[key]
                try:
                    record = msgspec.json.decode(zlib.decompress(data), type=kind)
                except (zlib.error, msgspec.DecodeError, UnicodeError) as error:
                    log.warning("passed over a damaged record", key=key, cause=str(error))
                else:
                    use(key, record, self._is_fresh(stored_at))

        if stored:
            await asyncio.to_thread(decode)

    async def one(self, key: str, kind: type[T]) -> T | None:
        return (await self.recall([key], kind)).all.get(key)

    async def keep(self, records: Mapping[str, object]) -> None:
        def encode() -> dict[str, bytes]:
            return {key: zlib.compress(msgspec.json.encode(each), 3) for key, each in records.items()}

        if records:
            await self._memory.save(await asyncio.to_thread(encode))

    def _is_fresh(self, stored_at: float) -> bool:
        # A time in the future is from before the clock was set back, and so says nothing.
        return not self._fresh_since or self._fresh_since <= stored_at <= time.time()
