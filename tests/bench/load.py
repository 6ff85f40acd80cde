"""`logscan serve` under load, with its default settings, against the loopback GitHub on the same cores."""

import asyncio
import sys
import tempfile
import time
import zipfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from bot.fake_github import FakeGitHub, artifact, job, step
from bot.limits import GB, MB
from tests.support.server import Server, until
from tests.support.workload import crowd, project, propose

_DELAY = 1.0  # Long enough to stand out from the machine's noise.
_NOISE = b"2026-01-05T10:00:00.0000000Z -- Installing: /usr/local/include/demo/detail/container.h\n"
_WARNING = "2026-01-05T10:00:00.0000000Z src/big.c:{}:5: warning: unused variable 'n' [-Wunused-variable]\n"


class Meter:
    """The memory and CPU time of the server and its scanning processes together."""

    def __init__(self, server):
        self._root = psutil.Process(server.process.pid)
        self._at_start = self._cpu()
        self.peak_mb = 0

    @property
    def cpu_seconds(self):
        return self._cpu() - self._at_start

    async def watch(self):
        while True:
            with suppress(psutil.NoSuchProcess):
                resident = await asyncio.to_thread(lambda: sum(p.memory_info().rss for p in self._family()))
                self.peak_mb = max(self.peak_mb, resident / MB)
            await asyncio.sleep(0.1)

    def _family(self):
        return [self._root, *self._root.children(recursive=True)]

    def _cpu(self):
        return sum(sum(process.cpu_times()[:4]) for process in self._family())


@asynccontextmanager
async def serving(folder):
    async with FakeGitHub() as github:
        server = Server(github, Path(tempfile.mkdtemp(dir=folder)))
        del server.settings["LOGSCAN_WRITE_INTERVAL"]
        async with server:
            await server.idle()
            meter = Meter(server)
            watching = asyncio.create_task(meter.watch())
            yield github, meter
            watching.cancel()


def acknowledgements(github):
    assert {delivery.status for delivery in github.deliveries} == {202}
    return sorted(delivery.seconds for delivery in github.deliveries)


async def burst(folder, name="Burst", waves=1):
    async with serving(folder) as (github, meter):
        waiting = crowd(github, installations=40, pulls_each=5, jobs=5)
        started = time.monotonic()
        for wave in range(waves):
            await asyncio.sleep(2 if wave else 0)
            await asyncio.gather(*(github.deliver(each.event) for each in waiting))
        while waiting := [each for each in waiting if not each.is_right]:
            assert time.monotonic() - started < 300, f"{len(waiting)} comments are missing or wrong"
            await asyncio.sleep(0.1)
        seconds = acknowledgements(github)
        yield f"{name}: all 200 comments right", time.monotonic() - started, "s", 30
        yield f"{name}: 99% of webhooks acknowledged", seconds[len(seconds) * 99 // 100 - 1], "s", 1
        yield f"{name}: memory", meter.peak_mb, "MB", 500
        yield f"{name}: CPU time", meter.cpu_seconds, "s", None


def doubled_burst(folder):
    """The second wave meets a server that is as busy as it can be."""
    return burst(folder, "Burst delivered twice", waves=2)


async def beside_webhooks(folder, name, heavy_job):
    """Another installation's webhooks arrive ten a second until the heavy pull request has its comment."""
    async with serving(folder) as (github, meter):
        heavy = propose(project(github, "heavy/demo"), more_jobs=[heavy_job])
        light = propose(project(github, "light/demo"))
        started = time.monotonic()
        await github.deliver(heavy.event)
        while not heavy.pull.app_comments:
            assert time.monotonic() - started < 300, "no comment came"
            await github.deliver(light.event)
            await asyncio.sleep(0.1)
        assert "src/big.c" in heavy.pull.app_comments[0].body
        yield f"{name}: comment", time.monotonic() - started, "s", None
        yield f"{name}: slowest acknowledgement", acknowledgements(github)[-1], "s", 1
        yield f"{name}: memory", meter.peak_mb, "MB", 500


def write_log(file, size, noise_lines):
    for line in range(1, size // (len(_NOISE) * noise_lines) + 1):
        file.write(_NOISE * noise_lines + _WARNING.format(line).encode())


def large_log(folder):
    with (path := folder / "large.log").open("wb") as file:
        write_log(file, 200 * MB, noise_lines=200)
    return beside_webhooks(folder, "200 MB log", job("large", log=path))


def inflating_artifact(folder):
    with zipfile.ZipFile(path := folder / "large.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("first.log", "second.log"):
            with archive.open(name, "w") as file:
                write_log(file, 1 * GB, noise_lines=10_000)
    uploader = job("large", step("make"), artifacts=[artifact("logs", path)])
    return beside_webhooks(folder, "Artifact that inflates to 2 GB", uploader)


async def requests(folder):
    async with serving(folder) as (github, _):
        repo = project(github, "demo/demo", jobs=5)
        for base, limit in (("not yet scanned", None), ("already scanned", 20)):
            github.requests.clear()
            staged = propose(repo)
            await github.deliver(staged.event)
            await until(lambda staged=staged: staged.is_right and staged.pull.check_runs)
            yield f"Five-job pull request, base {base}", len(github.requests), "requests", limit


async def round_trips(folder):
    """The wait that a delay on every reply adds, in delays. The token is new for each first pull request."""
    async with serving(folder) as (github, _):
        await wait_for_comment(github, propose(project(github, "warm/demo", jobs=5)))
        for number, (name, is_hard) in enumerate((("branch", False), ("fork with a stale base.sha", True))):
            waits = {}
            for delay in (0, _DELAY):
                github.delay = delay
                repo = project(github, f"owner-{number}-{bool(delay)}/demo", jobs=5)
                pulls = [propose(repo, fork="contributor" if is_hard else None) for _ in range(2)]
                for staged in pulls if is_hard else ():
                    staged.pull.listed_base = repo.commit("elsewhere")
                waits[delay] = [await wait_for_comment(github, staged) for staged in pulls]
            for at, (base, limit) in enumerate((("first on base", 10), ("base scanned", 8))):
                trips = round((waits[_DELAY][at] - waits[0][at]) / _DELAY)
                yield f"To comment, {name}, {base}", trips, "trips", limit


async def wait_for_comment(github, staged):
    started = time.monotonic()
    await github.deliver(staged.event)
    await until(lambda: staged.is_right)
    waited = time.monotonic() - started
    await until(lambda: staged.pull.check_runs)
    await asyncio.sleep(1.2)  # Writes are a second apart.
    return waited


SCENARIOS = {
    each.__name__: each
    for each in (burst, doubled_burst, large_log, inflating_artifact, requests, round_trips)
}


async def main(scenarios, names):
    """The number of targets missed."""
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in names or scenarios:
            async for what, value, unit, limit in scenarios[name](Path(folder)):
                misses = limit is not None and value > limit
                target = f"at most {limit}{'  MISSED' if misses else ''}" if limit else ""
                print(f"{what:<66}{value:>7.3g} {unit:<9}{target}".rstrip(), flush=True)
                missed += misses
    return missed


if __name__ == "__main__":
    sys.exit(asyncio.run(main(SCENARIOS, sys.argv[1:])))
