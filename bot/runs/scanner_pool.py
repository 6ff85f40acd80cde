"""Scanning off the event loop, in processes that can be killed at a time limit."""

import asyncio
import copy
import os
import shutil
import sys
import tempfile
import time
import uuid
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec
import structlog

from bot import metrics
from bot.limits import (
    KB,
    MAX_DEATHS,
    MAX_DOWNLOAD_SECONDS,
    MAX_RESULT_BYTES,
    MAX_SCAN_SECONDS,
    MAX_SCANNER_BYTES,
    MAX_SPOOLED_FILES,
    MB,
    in_words,
)
from bot.model.jobs import ScannedFile
from bot.model.scan import ScanOptions
from bot.runs import scan_process
from bot.runs.memory_budget import Holding
from bot.runs.scan_process import LENGTH, OUT_OF_MEMORY, Request, frame
from bot.sources.room import NO_ROOM

log = structlog.get_logger()
# One more than the cores, and than an installation may take, so that its large logs never hold up another's.
_PROCESSES = min(max(os.cpu_count() or 2, 2), 4) + 1
# A process that built a larger result would keep the memory, just when the worker needs as much to compare.
_LARGE_RESULT_BYTES = 8 * MB
# Decoded, even an empty scan takes this much.
_LEAST_REPLY_BYTES = 2 * KB
_TOO_LARGE = f"its results take more than {in_words(MAX_RESULT_BYTES)}, the limit for one log or artifact"
_SECRETS = ("LOGSCAN_", "DATABASE_URL", "PG", "GITHUB_TOKEN", "GH_TOKEN")


class _Shares:
    """A number of places, of which no installation gets more than its share."""

    def __init__(self, places: int, share: int) -> None:
        self._all = asyncio.Semaphore(places)
        self._share = share
        self._own: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def take(self, installation: int) -> AsyncIterator[None]:
        own = self._own.setdefault(installation, asyncio.Semaphore(self._share))
        async with own, self._all:
            yield


class ScannerDiedError(Exception):
    """One process after another ended without an answer."""


class NoRoomError(Exception):
    """The disk cannot spare the room for a download."""


class _LimitError(Exception):
    """The scan is to go no further. The message is for the comment."""


class ScannerPool:
    def __init__(self, spool: Path | None = None, seconds: float = MAX_SCAN_SECONDS) -> None:
        """Downloads wait under `spool`, or else in the system's temporary folder."""
        if spool:
            spool.mkdir(exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(prefix="logscan-", dir=spool))
        self._seconds = seconds
        self._room = _Shares(MAX_SPOOLED_FILES, MAX_SPOOLED_FILES // 4)
        self._turn = _Shares(_PROCESSES, _PROCESSES - 1)
        self._idle: list[Process] = []
        self._installation = 0

    def for_installation(self, installation: int) -> "ScannerPool":
        """The same processes and spool, as far as one installation's share of them goes."""
        share = copy.copy(self)
        share._installation = installation
        return share

    async def __aenter__(self) -> "ScannerPool":
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._idle:
            await _kill(self._idle.pop())
        shutil.rmtree(self._folder, ignore_errors=True)

    @asynccontextmanager
    async def spool(self) -> AsyncIterator[Path]:
        """A path to download to. Raw logs are never kept."""
        async with self._room.take(self._installation):
            path = self._folder / uuid.uuid4().hex
            try:
                self._folder.mkdir(parents=True, exist_ok=True)  # Another worker prunes it when it lies idle.
                yield path
            except OSError as error:
                if error.errno not in NO_ROOM:
                    raise
                log.warning("no room for a download", folder=str(self._folder), cause=error.strerror)
                raise NoRoomError from None
            finally:
                path.unlink(missing_ok=True)

    async def scan(
        self, path: Path, name: str, options: ScanOptions, holding: Holding, *, artifact: bool = False
    ) -> list[ScannedFile]:
        """The file's scan, or one for each file in it. At a limit, those done so far are kept."""
        request = Request(path=str(path), name=name, artifact=artifact, options=options)
        async with self._turn.take(self._installation):
            files: list[ScannedFile] = []
            for _ in range(MAX_DEATHS):
                try:
                    await self._scan(request, holding, files)
                except (asyncio.IncompleteReadError, ConnectionError):
                    log.error("the scanning process died", file=name)
                else:
                    metrics.SCANNED_BYTES.inc(path.stat().st_size)  # noqa: ASYNC240
                    return files
        raise ScannerDiedError

    async def _scan(self, request: Request, holding: Holding, files: list[ScannedFile]) -> None:
        process = await self._take()
        reusable = False
        try:
            reusable = await self._ask(process, request, holding, files) < _LARGE_RESULT_BYTES
        except _LimitError as limit:
            files.append(ScannedFile(name=request.name, problem=str(limit)))
        except TimeoutError:
            files.append(ScannedFile(name=request.name, problem=f"it takes over {self._seconds:g} s to scan"))
        finally:
            if reusable:
                self._idle.append(process)
            else:
                await _kill(process)

    async def _take(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).returncode is None:
                return process
        # It reads what strangers wrote, so it is given no secrets. -P keeps the working folder off its path.
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_SECRETS)}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        command = (sys.executable, "-P", "-m", scan_process.__name__)
        # In its own session, Ctrl-C leaves it to finish while the worker drains.
        return await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True
        )

    async def _ask(
        self, process: Process, request: Request, holding: Holding, files: list[ScannedFile]
    ) -> int:
        """The size of the replies. Those that no earlier try gave are added to `files`."""
        assert process.stdin and process.stdout
        received = replies = 0
        process.stdin.writelines(frame(msgspec.json.encode(request)))
        await process.stdin.drain()
        while True:
            async with asyncio.timeout(self._seconds):
                [size] = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
                if size == OUT_OF_MEMORY:
                    raise _LimitError(f"it takes over {in_words(MAX_SCANNER_BYTES)} of memory to scan")
                if not size:
                    return received
                received, replies = received + max(size, _LEAST_REPLY_BYTES), replies + 1
                # An artifact's files are stored as one record, and a run's logs each as its own.
                if (received if request.artifact else size) > MAX_RESULT_BYTES:
                    raise _LimitError(_TOO_LARGE)
                if request.artifact and holding.is_full:
                    raise _LimitError(holding.limit)
                reply = await _read(process.stdout, size)
            if replies > len(files):
                files.append(await asyncio.to_thread(_decode, reply, holding))


async def _read(stream: asyncio.StreamReader, size: int) -> bytearray:
    """In pieces, because `readexactly` holds what it reads twice."""
    data = bytearray()
    while len(data) < size:
        data += await stream.readexactly(min(size - len(data), MB))
    return data


def _decode(reply: bytearray, holding: Holding) -> ScannedFile:
    file = msgspec.json.decode(reply, type=ScannedFile)
    reply.clear()
    return holding.take(file)


async def _kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()


def prune_spool(spool: Path, *, everything: bool = False) -> None:
    """Delete what killed workers left. Others may share the folder, so by default only what is old."""
    cutoff = time.time() - 6 * MAX_DOWNLOAD_SECONDS
    for folder in spool.glob("logscan-*"):
        with suppress(OSError):
            if everything or folder.stat().st_mtime < cutoff:
                shutil.rmtree(folder)
