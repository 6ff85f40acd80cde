"""The server's clock is set back half an hour. GitHub's is not."""

import pytest

from bot.fake_github import Fault
from tests.support.server import Server
from tests.support.stored_tasks import due_times
from tests.support.workload import project, propose

_SLOW_CLOCK = """
import os, time
true_time = time.time
time.time = lambda: true_time() - 1800 * os.path.exists({switch!r})
"""


@pytest.mark.parametrize("restarts", [False, True])
async def test_writes_pauses_and_delayed_tasks_go_on(github, tmp_path, restarts):
    switch = tmp_path / "set-back"
    (tmp_path / "sitecustomize.py").write_text(_SLOW_CLOCK.format(switch=str(switch)))
    repo = project(github, "demo/demo")
    before, waiting, after = (propose(repo) for _ in range(3))
    async with Server(github, tmp_path, PYTHONPATH=str(tmp_path), LOGSCAN_WRITE_INTERVAL="0.05") as server:
        await server.hear(before.event)
        github.fail(Fault.SECONDARY_LIMIT_429, "/comments", method="POST", seconds=4)
        await server.hear(waiting.event)
        assert due_times(server, repo)
        if restarts:
            await server.kill()
        switch.touch()
        if restarts:
            await server.start()
        await server.hear(after.event)
        await server.until(lambda: waiting.is_right and after.is_right)
        await server.until(lambda: "the clock was set back" in server.output)
