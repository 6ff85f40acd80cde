import itertools

import pytest

from bot.fake_github import Fault
from bot.github.rate_limit import seconds_to_wait
from tests.support.server import Server
from tests.support.stored_tasks import due_times, hurry_until, sql
from tests.support.workload import project, propose


def requests_of(github, repo):
    return [each for each in github.requests if each.installation == repo.installation.id]


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (403, {"retry-after": "30", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1500"}, "", 30),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1500"}, "", 501),
        (429, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "900"}, "", 1),
        (429, {"retry-after": "soon"}, "", 60),
        (429, {"retry-after": "999999"}, "", 3700),
        (403, {"x-ratelimit-remaining": "9"}, "You have exceeded a secondary rate limit.", 60),
        (403, {"x-ratelimit-remaining": "9"}, "Unable to create comment because issue is locked.", None),
        (404, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1500"}, "Not Found", None),
    ],
)
def test_the_wait_that_a_refusal_asks_for(status, headers, message, expected):
    assert seconds_to_wait(status, headers, message, now=1000) == expected


@pytest.mark.parametrize(
    ("fault", "path", "method"),
    [
        (Fault.PRIMARY_LIMIT_403, "/jobs", "GET"),
        (Fault.PRIMARY_LIMIT_429, "/logs", "GET"),
        (Fault.SECONDARY_LIMIT_403, "/comments", "POST"),
        (Fault.SECONDARY_LIMIT_429, "/check-runs", "POST"),
    ],
)
async def test_nothing_is_asked_until_the_limit_ends_whatever_arrives(
    server, staged, fail, fault, path, method
):
    fail(fault, path, method=method, seconds=2)
    await server.hear(staged.event)
    await server.hear(staged.pull.opened())
    await server.until(lambda: staged.is_right and staged.pull.check_runs)
    requests = requests_of(server.github, staged.pull.repo)
    [limited] = [each for each in requests if each.fault]
    during = [each.path for each in requests if 0 < each.time - limited.time < 2]
    # Only those that left together with the refused one, and none of them twice.
    together = ("/pulls/1", "/commits", "/runs", "/artifacts", "/jobs", ".yml", ".yaml", "/comments")
    assert len(during) == len(set(during))
    assert all(method == "GET" and path.endswith(together) for path in during)
    assert not [each for each in requests if 1 < each.time - limited.time < 2]


async def test_a_limit_with_no_retry_after_parks_tasks_for_a_minute_and_spares_others(github, tmp_path):
    repo = project(github, "limited/demo")
    limited, other = [propose(repo) for _ in range(12)], propose(project(github, "other/demo"))
    github.fail(Fault.SECONDARY_LIMIT_BARE_403, "/pulls/1", installation=repo.installation.id)
    async with Server(github, tmp_path) as server:
        await server.hear(limited[0].event)
        await server.kill()
        before = requests_of(github, repo)
        await server.start()
        # With no task left running or due, the parked ones hold no worker.
        await server.hear(*(each.event for each in limited[1:]), other.event)
        assert other.is_right
        assert requests_of(github, repo) == before
        [refusal] = [each for each in before if each.fault]
        assert len(due := due_times(server, repo)) == len(limited)
        assert min(due) >= refusal.time + 60

        await server.kill()
        sql(server, "UPDATE installations SET paused_until = 0")
        await server.start()
        await hurry_until(server, repo, lambda: all(each.is_right for each in limited))
    assert not any("/search/" in each.path for each in github.requests)


async def test_by_default_writes_are_a_second_apart_and_a_busy_installation_delays_no_other(github, tmp_path):
    repo = project(github, "busy/demo")
    busy, quiet = [propose(repo) for _ in range(80)], propose(project(github, "quiet/demo"))
    async with Server(github, tmp_path, LOGSCAN_WRITE_INTERVAL="") as server:
        for each in (*busy, quiet):
            await github.deliver(each.event)
        await server.until(lambda: quiet.is_right and len(github.writes) > 6)
    times = [each.time for each in github.writes if each.installation == repo.installation.id]
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) >= 1
    assert sum(each.is_right for each in busy) < len(busy) / 2
