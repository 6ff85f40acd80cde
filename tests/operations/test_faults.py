"""One fault at a time, and the comment that a fault-free run gives."""

import random

import pytest

from bot.fake_github import Fault, artifact, job, step
from bot.limits import MB
from tests.support.server import counts
from tests.support.stored_tasks import due_times, hurry_until
from tests.support.workload import project, propose


async def settle(server, staged):
    await server.hear(staged.event)
    await hurry_until(server, staged.pull.repo, lambda: staged.is_right and staged.pull.check_runs)


@pytest.mark.parametrize(
    ("fault", "path", "times"),
    [
        (Fault.SERVER_ERROR, "/pulls/1", 4),
        (Fault.NOT_FOUND, "/pulls/1", 1),
        (Fault.BAD_GATEWAY, "/actions/runs", 4),
        (Fault.UNAVAILABLE, "/jobs", 7),
        (Fault.HTML_ERROR, "/compare/*", 4),
        (Fault.MISLABELLED_ERROR, "/artifacts", 4),
        (Fault.DISCONNECT, "/contents/*", 2),
        (Fault.SERVER_ERROR, "/logs", 4),
        (Fault.NOT_FOUND, "/logs", 2),
        (Fault.TOKEN_EXPIRY, "/jobs", 1),
        (Fault.TOKEN_EXPIRY, "/logs", 2),
        (Fault.BLOB_LATE, "", 2),
        (Fault.BLOB_BUSY, "", 4),
        (Fault.BLOB_URL_EXPIRY, "", 2),
        (Fault.BLOB_CUT, "", 4),
        (Fault.LOST_REPLY, "/comments", 1),
        (Fault.LOST_REPLY, "/check-runs", 1),
    ],
)
async def test_a_passing_fault_leaves_no_trace(server, staged, fail, fault, path, times):
    rule = fail(fault, path, times=times)
    await settle(server, staged)
    assert rule.hits == times
    assert staged.pull.app_comments[0].earlier_bodies == []
    assert len(staged.pull.check_runs) == 1


@pytest.mark.parametrize("fault", [Fault.SERVER_ERROR, Fault.LOST_REPLY, Fault.SECONDARY_LIMIT_429])
async def test_a_token_that_is_not_issued_is_asked_for_again(server, staged, fault):
    rule = server.github.fail(fault, f"/installations/{staged.pull.repo.installation.id}/access_tokens")
    await settle(server, staged)
    assert rule.hits == 1


async def test_a_token_that_expires_at_the_post_is_renewed_once(server, staged, fail):
    fail(Fault.TOKEN_EXPIRY, "/comments", method="POST")
    await settle(server, staged)
    issuing = f"/app/installations/{staged.pull.repo.installation.id}/access_tokens"
    assert sum(each.path == issuing for each in server.github.requests) == 2


async def test_a_download_that_stalls_is_given_up_and_fetched_again(server, staged, fail):
    rule = fail(Fault.BLOB_STALL)
    await settle(server, staged)
    assert rule.hits == 1


@pytest.mark.parametrize("fault", [Fault.BLOB_CUT, Fault.BLOB_LATE])
async def test_a_log_that_cannot_be_read_is_named_never_fixed_and_read_later(server, staged, fail, fault):
    pull = staged.pull
    [*_, run] = pull.repo.runs.values()
    rule = fail(fault, f"/jobs/{run.latest.jobs[0].id}/logs", rate=1)
    await server.hear(staged.event)
    await hurry_until(server, pull.repo, lambda: pull.app_comments)
    assert counts(pull) == {"unverified": 1}
    assert "Not read in full" in pull.app_comments[0].body
    rule.lift()
    await hurry_until(server, pull.repo, lambda: staged.is_right)


@pytest.mark.parametrize(("side", "expected"), [(0, {"uncompared": 2}), (1, {"unverified": 1})])
async def test_expired_logs_are_reported_and_not_asked_for_again(server, staged, side, expected):
    list(staged.pull.repo.runs.values())[side].expired = True
    await server.hear(staged.event)
    assert counts(staged.pull) == expected
    assert "expired" in staged.pull.app_comments[0].body
    assert due_times(server, staged.pull.repo) == []


@pytest.mark.parametrize(("fault", "skip"), [(Fault.BLOB_IGNORES_RANGE, 0), (Fault.BLOB_CUT, 1)])
async def test_a_large_artifact_is_read_though_its_ranges_fail(server, staged, fail, fault, skip):
    report = '<testsuite><testcase name="planted"><failure message="no"/></testcase></testsuite>'
    upload = artifact("build", {"app.bin": random.Random(1).randbytes(5 * MB), "junit.xml": report})
    large = propose(staged.pull.repo, more_jobs=[job("pack", step("make dist"), artifacts=[upload])])
    rule = fail(fault, "/zip", skip=skip)
    await server.hear(large.event)
    await hurry_until(server, large.pull.repo, lambda: large.pull.app_comments)
    assert "planted" in large.pull.app_comments[0].body
    assert rule.hits == 1


async def test_a_list_of_jobs_whose_full_page_always_fails_is_read_in_small_ones(server, owner):
    repo = project(server.github, f"{owner}/demo", jobs=45)
    repo.largest_jobs_page = 40
    await settle(server, propose(repo))
    assert any(each.status == 502 for each in server.github.requests if repo.full_name in each.path)


async def test_a_repository_renamed_after_its_event_is_followed(server, staged, owner):
    staged.pull.repo.rename(f"{owner}/renamed")
    await settle(server, staged)
    assert "/renamed/" in staged.pull.app_comments[0].body


@pytest.mark.parametrize(
    "bar",
    [
        lambda pull: pull.lock(),
        lambda pull: setattr(pull.repo, "archived", True),
        lambda pull: pull.repo.suspend(),
    ],
    ids=["locked", "archived", "suspended"],
)
async def test_what_no_retry_would_mend_is_not_retried(server, staged, bar):
    pull = staged.pull
    bar(pull)
    await server.hear(staged.event)
    assert pull.comments == due_times(server, pull.repo) == []
    pull.locked = pull.repo.archived = pull.repo.installation.suspended = False
    await server.hear(staged.event)
    assert staged.is_right
