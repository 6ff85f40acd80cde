"""Scans that are kept, so that a log is read once and still serves after GitHub has deleted it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Generic, NamedTuple, TypeVar

import msgspec

from bot.model.jobs import Artifact, ScannedFile
from bot.runs.reader import RunReader
from bot.scan.version import scanner_version

T = TypeVar("T", ScannedFile, Artifact)
# The first release stored bare records, with its scanner's version in their keys.
_FIRST_RELEASE = "2"
_OUTDATED = "only a scan made with other parsers is left"


class _Stamped(msgspec.Struct, Generic[T]):
    version: str
    record: T


class KnownScans(NamedTuple, Generic[T]):
    current: dict[str, T]
    # From before a `/logscan rerun`, or by other parsers. Each serves if it cannot be fetched again.
    spare: dict[str, T]


class StoredScans(Generic[T]):
    """The scans of one kind of input, such as jobs' logs."""

    def __init__(self, reader: RunReader, name: str, kind: type[T], outdate: Callable[[T], T]) -> None:
        self._cache, self._name = reader.cache, name
        self._kind: type[T] = kind
        self._outdate: Callable[[T], T] = outdate
        self._matchers = sha256(repr(reader.options.matchers).encode()).hexdigest()[:12]
        self._version = f"{scanner_version()}.{self._matchers}"

    async def recall(self, keys: Collection[str]) -> KnownScans[T]:
        names = {self._name_of(key): key for key in keys}
        stored = await self._cache.recall(names, _Stamped[self._kind])  # type: ignore[name-defined]
        known: KnownScans[T] = KnownScans({}, {})
        for name, each in stored.all.items():
            if each.version != self._version:
                known.spare[names[name]] = self._outdate(each.record)
            else:
                (known.current if name in stored.fresh else known.spare)[names[name]] = each.record
        unknown = (key for name, key in names.items() if name not in stored.fresh and key not in known.spare)
        old_names = {f"{self._name}/{_FIRST_RELEASE}.{self._matchers}/{key}": key for key in unknown}
        for name, record in (await self._cache.recall(old_names, self._kind)).all.items():
            known.spare[old_names[name]] = self._outdate(record)
        return known

    async def keep(self, records: Mapping[str, T]) -> None:
        stamped = {self._name_of(key): _Stamped(self._version, each) for key, each in records.items()}
        await self._cache.keep(stamped)

    def _name_of(self, key: str) -> str:
        return f"scan/{self._name}/{key}"


def log_scans(reader: RunReader, *, with_tails: bool) -> StoredScans[ScannedFile]:
    return StoredScans(reader, "tails" if with_tails else "log", ScannedFile, _outdated_file)


def artifact_scans(reader: RunReader) -> StoredScans[Artifact]:
    return StoredScans(reader, "artifact", Artifact, _outdated_artifact)


def _outdated_file(file: ScannedFile) -> ScannedFile:
    """Its diagnostics count. Its silence proves nothing, since today's parsers might have found more."""
    return replace(file, scan=replace(file.scan, incomplete=_OUTDATED)) if file.scan else file


def _outdated_artifact(artifact: Artifact) -> Artifact:
    return replace(artifact, files=tuple(map(_outdated_file, artifact.files)))
