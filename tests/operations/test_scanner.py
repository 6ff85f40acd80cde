import asyncio
import signal
from contextlib import AsyncExitStack

import psutil
import pytest

from bot.limits import MAX_SPOOLED_FILES
from bot.model.scan import ScanOptions
from bot.runs import scan_process
from bot.runs.memory_budget import Holding
from bot.runs.scanner_pool import ScannerPool
from tests.support.server import until


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "job.log").write_text("a.c:1:5: warning: unused variable 'n' [-Wunused-variable]\n")
    return path


def processes():
    children = psutil.Process().children()
    return [child for child in children if scan_process.__name__ in child.cmdline()]


def freeze():
    """The scanning processes, which now seem to be at work for ever."""
    for process in (frozen := processes()):
        process.send_signal(signal.SIGSTOP)
    return frozen


async def warnings(scanner, log):
    [file] = await scanner.scan(log, log.name, ScanOptions(), Holding())
    return file.problem or len(file.scan.diagnostics)


async def test_a_scan_past_its_time_is_refused_and_its_process_replaced(tmp_path, log):
    async with ScannerPool(tmp_path, seconds=1.5) as scanner:

        async def is_read():
            return await warnings(scanner, log) == 1

        await until(is_read)
        [frozen] = freeze()
        assert await warnings(scanner, log) == "it takes over 1.5 s to scan"
        assert not frozen.is_running()
        await until(is_read)


async def test_a_process_killed_in_a_scan_is_replaced_and_the_scan_repeated(tmp_path, log):
    async with ScannerPool(tmp_path) as scanner:
        await warnings(scanner, log)
        [frozen] = freeze()
        asyncio.get_running_loop().call_later(0.05, frozen.kill)
        assert await warnings(scanner, log) == 1


async def test_an_installation_whose_scans_never_end_does_not_hold_up_another(tmp_path, log):
    async with ScannerPool(tmp_path) as scanner:
        busy = scanner.for_installation(1)
        await asyncio.gather(*(warnings(busy, log) for _ in range(20)))
        freeze()
        endless = [asyncio.create_task(warnings(busy, log)) for _ in range(20)]
        await asyncio.sleep(0)
        assert await warnings(scanner.for_installation(2), log) == 1
        assert not any(scan.done() for scan in endless)
        for scan in endless:
            scan.cancel()
        await asyncio.wait(endless)
    assert processes() == []


async def test_an_installation_whose_downloads_stall_does_not_fill_the_spool(tmp_path):
    async with ScannerPool(tmp_path) as scanner, AsyncExitStack() as stack:
        busy = scanner.for_installation(1)
        stalled = [asyncio.create_task(stack.enter_async_context(busy.spool())) for _ in range(100)]
        await asyncio.sleep(0)
        async with scanner.for_installation(2).spool():
            assert sum(download.done() for download in stalled) == MAX_SPOOLED_FILES // 4
        for download in stalled:
            download.cancel()


async def test_a_scanning_process_is_given_no_secrets(tmp_path, log, monkeypatch):
    for name in ("LOGSCAN_PRIVATE_KEY", "DATABASE_URL", "PGPASSWORD", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "hunter2")
    async with ScannerPool(tmp_path) as scanner:
        await warnings(scanner, log)
        [process] = processes()
        assert "hunter2" not in process.environ().values()
