import time

import pytest

from bot.fake_github import Fault, job, step
from bot.model.github import Delivery
from bot.worker.catch_up import is_due, unsettled
from tests.support.server import Server, counts
from tests.support.stored_tasks import hurry_until
from tests.support.workload import project, propose


def tries(*statuses, event="workflow_run", action="completed"):
    return [
        Delivery(id=index, guid="guid", event=event, action=action, status=status, delivered_at=1000)
        for index, status in enumerate(statuses)
    ]


@pytest.mark.parametrize(
    ("deliveries", "is_missed"),
    [
        (tries(0), True),
        (tries(503, 401), True),
        (tries(0, event="", action=None), True),
        (tries(0, 202), False),
        (tries(202, 0), False),
        (tries(413), False),
        (tries(*[502] * 10), False),
        (tries(0, event="check_run"), False),
    ],
)
def test_an_event_is_missed_if_it_is_needed_and_another_try_could_help(deliveries, is_missed):
    assert unsettled(deliveries[::-1]) == ([deliveries] if is_missed else [])


@pytest.mark.parametrize(
    ("failures", "now", "worked_at", "expected"),
    [
        (2, 1001, 0, True),
        (3, 1059, 0, False),
        (3, 1060, 0, True),
        (6, 2000, 999, False),
        (6, 1002, 1001, True),
    ],
)
def test_asking_backs_off_until_a_server_is_seen_to_work(failures, now, worked_at, expected):
    assert is_due(tries(*[0] * failures), now, worked_at) is expected


async def test_deliveries_missed_while_down_are_asked_for_at_the_start(github, tmp_path):
    repo = project(github, "demo/demo")
    oldest, newest = propose(repo), propose(repo, fork="contributor")
    server = Server(github, tmp_path, LOGSCAN_UPKEEP_INTERVAL="3600")
    for _ in range(5):
        assert await github.deliver(oldest.event) == 0
    for _ in range(150):
        await github.deliver(oldest.pull.lock(), drop=True)
    oldest.pull.locked = False
    await github.deliver(newest.event)
    async with server:
        await server.until(lambda: oldest.is_right and newest.is_right)
    assert sum(each.redelivery for each in github.deliveries) == 2


async def test_a_dropped_delivery_is_asked_for_at_the_next_interval_and_then_left_alone(github, tmp_path):
    staged = propose(project(github, "demo/demo"))
    async with Server(github, tmp_path, LOGSCAN_UPKEEP_INTERVAL="1") as server:
        await server.idle()
        github.fail(Fault.SERVER_ERROR, "/attempts")
        await github.deliver(staged.event, drop=True)
        await server.until(lambda: staged.is_right)
        since = time.time()

        def later():
            return [each.method for each in github.requests if "/hook/" in each.path and each.time > since]

        await server.until(lambda: len(later()) >= 2)
    assert set(later()) == {"GET"}


async def test_a_run_whose_end_is_never_delivered_is_found_by_a_second_look(server, staged):
    pull = staged.pull
    slow = pull.run([job("lint", step("make lint"))], workflow="Lint", finished=False)
    await server.hear(staged.event)
    assert counts(pull)["pending_runs"] == 1
    slow.finish()
    await hurry_until(server, pull.repo, lambda: staged.is_right)


async def test_a_lone_run_whose_end_is_never_delivered_is_found_from_its_start(server, owner):
    pull = project(server.github, f"{owner}/lone").pull_request({"README.md": "Lone\n"})
    await server.hear(pull.opened())
    run = pull.run([job("lint", step("make lint"))], finished=False)
    await server.hear(run.requested())
    run.finish()
    await hurry_until(server, pull.repo, lambda: pull.app_comments)
