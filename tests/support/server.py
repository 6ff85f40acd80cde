"""logscan as real processes, wired to a loopback GitHub."""

import asyncio
import itertools
import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import aiohttp

from tests.support.shared import ROOT

LOGSCAN = (sys.executable, "-m", "bot")
_THEIRS = ("LOGSCAN_", "DATABASE_URL", "PORT", "GITHUB_TOKEN", "GH_TOKEN")
# Each test process has its own, below those that the system hands out. One of those could go to any
# connection in the seconds that a server takes to start.
_FIRST_PORT = 20_000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw23")[2:]) % 24 * 500
_ports = itertools.cycle(random.SystemRandom().sample(range(_FIRST_PORT, _FIRST_PORT + 500), 500))


def environment(**settings):
    """Ours, without whatever settings the person running the tests has."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_THEIRS)} | settings


def free_port():
    while True:
        port = next(_ports)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


async def until(condition, seconds=60, explain=lambda: ""):
    """The condition's first true value. It may be a coroutine function."""
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, f"still false after {seconds} s\n{explain()}"
        await asyncio.sleep(0.03)


async def logscan(*args, **settings):
    """Run a command to its end, while the loopback GitHub goes on answering."""
    command = [*LOGSCAN, *map(str, args)]
    options = {"capture_output": True, "text": True, "env": environment(**settings), "cwd": ROOT}
    return await asyncio.to_thread(subprocess.run, command, timeout=120, **options)


def summary(pull):
    """The hidden summary of the App's one comment."""
    [comment] = pull.app_comments
    return json.loads(re.search(r"<!-- logscan:summary (.*?) -->", comment.body)[1])


def counts(pull):
    """The summary's counts that are not zero."""
    return {name: value for name, value in summary(pull).items() if value and name not in ("head", "base")}


class Process:
    """A long-running command. What it prints goes to a file, which outlasts restarts."""

    def __init__(self, folder, command, settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.command = command
        self.settings = {"LOGSCAN_DATA_DIR": str(folder / "data"), "LOGSCAN_WRITE_INTERVAL": "0"} | settings
        self.process = None

    @property
    def output(self):
        return (self.folder / "output.log").read_text()

    @property
    def logs(self):
        return [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]

    async def start(self):
        with (self.folder / "output.log").open("a") as output:
            self.process = subprocess.Popen(
                self.command, stdout=output, stderr=output, env=environment(**self.settings), cwd=ROOT
            )

    async def stop(self, how=signal.SIGTERM):
        """The exit status."""
        self.process.send_signal(how)
        return await asyncio.to_thread(self.process.wait, 60)

    async def kill(self):
        await self.stop(signal.SIGKILL)

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.kill()


class Worker(Process):
    def __init__(self, github, folder, *args, **settings):
        super().__init__(folder, [*LOGSCAN, "worker", *args], github.environment | settings)


class Server(Process):
    """`logscan serve`. It keeps its port across restarts, and receives `github`'s webhooks."""

    def __init__(self, github, folder, *args, **settings):
        port = free_port()
        command = [*LOGSCAN, "serve", "--host", "127.0.0.1", *args]
        super().__init__(folder, command, github.environment | {"PORT": str(port)} | settings)
        self.github = github
        self.url = f"http://127.0.0.1:{port}"
        github.webhook_url = f"{self.url}/webhook"

    async def start(self):
        await super().start()
        await self.until(self._answers)

    async def request(self, path, method="GET", **options):
        async with aiohttp.request(method, self.url + path, **options) as response:
            return response.status, await response.text()

    async def metrics(self):
        lines = (await self.request("/metrics"))[1].splitlines()
        return {name: float(value) for name, _, value in (x.rpartition(" ") for x in lines if x[0] != "#")}

    async def until(self, condition, seconds=60):
        return await until(condition, seconds, explain=lambda: self.output[-4000:])

    async def idle(self, seconds=60):
        """Wait until no task is due. Retries and second looks that are not yet due may remain."""
        await self.until(self._is_idle, seconds)

    async def hear(self, *events):
        """Deliver the events in order, and wait for the work that they cause."""
        for event in events:
            status = await self.github.deliver(event)
            assert 200 <= status < 300, self.output[-4000:]
        await self.idle()

    async def _answers(self):
        assert self.process.poll() is None, self.output[-4000:]
        try:
            return (await self.request("/healthz"))[0] == 200
        except aiohttp.ClientError:
            return False

    async def _is_idle(self):
        return (await self.metrics())["logscan_queue_depth"] == 0
