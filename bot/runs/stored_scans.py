"""Scans that are kept, so that a log is read once and still serves after GitHub has deleted it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Generic, TypeVar

import msgspec

from bot.model.jobs import Artifact, ScannedFile
from bot.runs.reader import RunReader
from bot.scan.version import scanner_version

T = TypeVar("T", ScannedFile, Artifact)
_Change = Callable[[ScannedFile], ScannedFile]
# The first release stored bare records, with its scanner's version in their keys.
_FIRST_RELEASE = "2"
_OUTDATED = "only a scan made with other parsers is left"


class _Stamped(msgspec.Struct, Generic[T]):
    version: str
    record: T


class StoredScans(Generic[T]):
    """The scans of one kind of input, such as jobs' logs."""

    def __init__(
        self, reader: RunReader, name: str, kind: type[T], map_files: Callable[[_Change, T], T]
    ) -> None:
        self._cache, self._holding, self._name = reader.cache, reader.holding, name
        self._kind: type[T] = kind
        self._map_files: Callable[[_Change, T], T] = map_files
        self._matchers = sha256(repr(reader.options.matchers).encode()).hexdigest()[:12]
        self._version = f"{scanner_version()}.{self._matchers}"

    async def current(self, keys: Collection[str]) -> dict[str, T]:
        names = {self._name_of(key): key for key in keys}
        found: dict[str, T] = {}

        def hold(name: str, stamped: _Stamped[T], is_fresh: bool) -> None:
            if is_fresh and stamped.version == self._version:
                found[names[name]] = self._map_files(self._holding.take, stamped.record)

        await self._cache.visit(names, _Stamped[self._kind], hold)  # type: ignore[name-defined]
        return found

    async def spare(self, keys: Collection[str]) -> dict[str, T]:
        """Scans from before a `/logscan rerun`, or by other parsers, for what cannot be fetched again."""
        names = {self._name_of(key): key for key in keys}
        found: dict[str, T] = {}

        def hold(name: str, stamped: _Stamped[T], _is_fresh: bool) -> None:
            is_current = stamped.version == self._version
            record = stamped.record if is_current else self._map_files(_outdated, stamped.record)
            found[names[name]] = self._map_files(self._holding.take, record)

        def hold_bare(name: str, record: T, is_fresh: bool) -> None:
            hold(name, _Stamped(_FIRST_RELEASE, record), is_fresh)

        await self._cache.visit(names, _Stamped[self._kind], hold)  # type: ignore[name-defined]
        names = {
            f"{self._name}/{_FIRST_RELEASE}.{self._matchers}/{key}": key for key in keys if key not in found
        }
        await self._cache.visit(names, self._kind, hold_bare)
        return found

    async def keep(self, records: Mapping[str, T]) -> None:
        stamped = {self._name_of(key): _Stamped(self._version, each) for key, each in records.items()}
        await self._cache.keep(stamped)

    def _name_of(self, key: str) -> str:
        return f"scan/{self._name}/{key}"


def log_scans(reader: RunReader, *, with_tails: bool) -> StoredScans[ScannedFile]:
    return StoredScans(reader, "tails" if with_tails else "log", ScannedFile, _map_log)


def artifact_scans(reader: RunReader) -> StoredScans[Artifact]:
    return StoredScans(reader, "artifact", Artifact, _map_artifact)


def _outdated(file: ScannedFile) -> ScannedFile:
    """Its diagnostics count. Its silence proves nothing, since today's parsers might have found more."""
    return replace(file, scan=replace(file.scan, incomplete=_OUTDATED, outdated=True)) if file.scan else file


def _map_log(change: _Change, file: ScannedFile) -> ScannedFile:
    return change(file)


def _map_artifact(change: _Change, artifact: Artifact) -> Artifact:
    return replace(artifact, files=tuple(map(change, artifact.files)))
