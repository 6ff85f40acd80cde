"""A task that is running each time that its worker ends."""

import signal

from bot.fake_github import Fault
from bot.model.tasks import Ticket, Upkeep
from bot.worker.retries import is_suspect, retrial
from tests.support.gates import required
from tests.support.server import Server, counts
from tests.support.stored_tasks import hurry_until
from tests.support.stories import text
from tests.support.workload import project, propose


async def test_after_three_deaths_the_comment_names_what_was_not_read_and_is_corrected_later(
    github, tmp_path
):
    staged = propose(project(github, "demo/demo"))
    staged.pull.repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"})
    [*_, run] = staged.pull.repo.runs.values()
    stall = github.fail(Fault.BLOB_STALL, f"/jobs/{run.latest.jobs[0].id}/logs", rate=1)
    async with Server(github, tmp_path) as server:
        await github.deliver(staged.event)
        hits = 0
        # An orderly stop is no death.
        for how in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
            await server.until(lambda hits=hits: stall.hits > hits)
            assert staged.pull.app_comments == []
            await server.stop(how)
            hits = stall.hits
            await server.start()
        await server.until(lambda: staged.pull.app_comments)
        assert "Not read in full on the head: `build (0)`" in text(staged.pull)
        assert "logscan stopped 3 times" in text(staged.pull)
        assert counts(staged.pull) == {}
        await server.until(lambda: any("again_in" in line for line in server.logs))
        assert required(staged.pull) is None  # The logs are yet to be read.
        stall.lift()
        await hurry_until(server, staged.pull.repo, lambda: staged.is_right)
        await server.until(lambda: required(staged.pull) == "failure")


def test_a_task_that_kills_every_worker_is_let_kill_five():
    ticket, killed = Ticket(task=Upkeep()), 0
    while True:
        if not is_suspect(ticket):
            killed += 1
            ticket = Ticket(task=Upkeep(), deaths=ticket.deaths + 1, retrials=ticket.retrials)
        elif again := retrial(ticket, 0.5):
            ticket = again.ticket
        else:
            break
    assert killed == 5
