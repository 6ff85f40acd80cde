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
from bot.limits import MAX_DOWNLOAD_SECONDS, MAX_SCAN_SECONDS, MAX_SPOOLED_FILES, MB
from bot.model.jobs import ScannedFile
from bot.model.scan import ScanOptions
from bot.runs import scan_process
from bot.runs.scan_process import LENGTH, Request, frame

log = structlog.get_logger()
# One more than the cores, and than an installation may take, so that its large logs never hold up another's.
_PROCESSES = min(max(os.cpu_count() or 2, 2), 4) + 1
# A process that built a larger result would keep the memory, just when the worker needs as much to compare.
_LARGE_RESULT_BYTES = 8 * MB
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
    """The process ended without an answer, as when it is killed for its memory."""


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
            self._folder.mkdir(parents=True, exist_ok=True)  # Another worker prunes it when it lies idle.
            path = self._folder / uuid.uuid4().hex
            try:
                yield path
            finally:
                path.unlink(missing_ok=True)

    async def scan(
        self, path: Path, name: str, options: ScanOptions, *, artifact: bool = False
    ) -> list[ScannedFile]:
        """The file's scan, or one for each file in it. At the time limit, those done so far are kept."""
        request = Request(path=str(path), name=name, artifact=artifact, options=options)
        files: list[ScannedFile] = []
        async with self._turn.take(self._installation):
            process = await self._take()
            reusable = False
            try:
                reusable = await self._ask(process, request, files) < _LARGE_RESULT_BYTES
            except TimeoutError:
                files.append(ScannedFile(name=name, problem=f"it takes over {self._seconds:g} s to scan"))
            except (asyncio.IncompleteReadError, ConnectionError):
                log.error("the scanning process died", file=name)
                raise ScannerDiedError from None
            finally:
                if reusable:
                    self._idle.append(process)
                else:
                    await _kill(process)
        metrics.SCANNED_BYTES.inc(path.stat().st_size)  # noqa: ASYNC240
        return files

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

    async def _ask(self, process: Process, request: Request, files: list[ScannedFile]) -> int:
        """The size of the replies, which are added to `files`."""
        assert process.stdin and process.stdout
        received = 0
        process.stdin.writelines(frame(msgspec.json.encode(request)))
        await process.stdin.drain()
        while True:
            async with asyncio.timeout(self._seconds):
                [size] = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
                reply = await process.stdout.readexactly(size)
            if not reply:
                return received
            received += size
            files.append(msgspec.json.decode(reply, type=ScannedFile))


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
