"""Keeps Hyperscan's compiled triggers on disk. Compiling takes as long as scanning 100 MB."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import hyperscan
import platformdirs

_FILES_KEPT = 8


def is_saved(triggers: Sequence[str], folder: Path | None = None) -> bool:
    return os.access(_path(triggers, folder), os.R_OK)


def compiled(triggers: Sequence[str], folder: Path | None = None) -> hyperscan.Database:
    """The triggers' database, with their indexes as ids. A cache that cannot be used only costs time."""
    expressions = [trigger.encode() for trigger in triggers]
    path = _path(triggers, folder)
    with suppress(OSError, hyperscan.error):
        return _load(path)
    database = hyperscan.Database()
    database.compile(expressions=expressions, ids=list(range(len(expressions))))
    with suppress(OSError):
        _save(path, hyperscan.dumpb(database))
    return database


def _path(triggers: Sequence[str], folder: Path | None) -> Path:
    digest = hashlib.sha256("\0".join(triggers).encode()).hexdigest()
    return (folder or platformdirs.user_cache_path("logscan")) / f"{digest[:32]}.hyperscan"


def _load(path: Path) -> hyperscan.Database:
    with path.open("rb") as file:
        # Hyperscan refuses a damaged or foreign database, but trusts whoever wrote the file.
        status = os.fstat(file.fileno())
        if os.name == "posix" and (
            status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        ):
            raise PermissionError(path)
        database = hyperscan.loadb(file.read(), hyperscan.HS_MODE_BLOCK)
    database.scratch = hyperscan.Scratch(database)
    return database


def _save(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=path.suffix, delete=False) as file:
        file.write(data)
    Path(file.name).replace(path)
    oldest_first = sorted(path.parent.glob(f"*{path.suffix}"), key=lambda each: each.stat().st_mtime)
    for stale in oldest_first[:-_FILES_KEPT]:
        stale.unlink()
