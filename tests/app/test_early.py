"""A failed job is reported when it ends, while its run goes on."""

import pytest

from bot.fake_github import Fault, job
from bot.runs.early_failures import next_look
from tests.support.gates import require, required
from tests.support.server import counts
from tests.support.stories import asked, base_ci, broken, build, headline, merge_of, quiet, text, with_unused

EARLY = {"new": 1, "failed_jobs": 1, "pending_runs": 1}


@pytest.mark.parametrize("fork", [None, "contributor"])
async def test_the_failure_comes_first_and_nothing_is_said_of_the_other_jobs(server, repo, fork):
    repo.run(jobs=[build(repo.tip.files, "gcc"), build(repo.tip.files, "clang"), quiet("docs")])
    pull = repo.pull_request(with_unused("fresh"), fork=fork)
    run = pull.run([broken("gcc"), build(merge_of(pull), "clang"), quiet("docs")], finished=False)
    await server.hear(run.finish_job("docs"))
    assert asked(server, repo) == []
    await server.hear(run.finish_job("gcc"))
    assert counts(pull) == EARLY
    assert "'missing' undeclared" in text(pull)
    assert headline(pull) == "1 job failed, 1 new error, 1 workflow still running"
    assert asked(server, repo, f"/runs/{run.id}/logs") == []
    await server.hear(run.finish())
    assert counts(pull) == {"new": 2, "unchanged": 1, "failed_jobs": 1}
    assert len(asked(server, repo, f"/jobs/{run.job('gcc').id}/logs")) == 1


async def test_fail_on_is_met_as_soon_as_one_job_meets_it(server, repo):
    require(repo, "error")
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run([broken(), quiet("docs")], finished=False).finish_job("build"))
    assert required(pull) == "failure"
    group = pull.enqueue()
    await server.hear(group.run([broken(), quiet("docs")], finished=False).finish_job("build"))
    assert required(group) == "failure"


async def test_a_failure_in_a_rerun_replaces_that_jobs_earlier_result(server, pull):
    run = pull.run([build(merge_of(pull)), quiet("docs")])
    await server.hear(run.completed())
    await server.hear(run.rerun(broken(), quiet("docs"), finished=False).finish_job("build"))
    assert counts(pull) == EARLY


async def test_a_log_that_lags_is_waited_for(server, repo, pull):
    run = pull.run([broken(), quiet("docs")], finished=False)
    server.github.fail(Fault.NOT_FOUND, f"/jobs/{run.job('build').id}/logs")
    await server.hear(run.finish_job("build"))
    await server.until(lambda: pull.app_comments)
    assert counts(pull) == EARLY


async def test_a_jobs_event_that_comes_after_its_runs_costs_nothing(server, repo, pull):
    run = pull.run([broken()], finished=False)
    late = run.finish_job("build")
    await server.hear(run.finish())
    before = asked(server, repo)
    await server.hear(late)
    assert asked(server, repo) == before


@pytest.mark.parametrize("failures", [1, 285])
async def test_a_large_matrix_that_fails_causes_no_storm(server, repo, failures):
    names = [f"build ({number})" for number in range(285)]
    repo.run(jobs=[quiet(name) for name in names])
    pull = repo.pull_request(with_unused("fresh"))
    jobs = [*map(broken, names[:failures]), *(job(name, ending="never_started") for name in names[failures:])]
    run = pull.run([*jobs, quiet("docs")], finished=False)
    await server.hear(*(run.finish_job(name) for name in names))
    await server.until(lambda: pull.app_comments)
    assert counts(pull)["failed_jobs"] == min(failures, 10)
    assert ("Only the first 10 jobs" in text(pull)) is (failures > 10)
    assert "and no other" not in text(pull)
    assert len(asked(server, repo)) <= (25 if failures == 1 else 70)


async def test_a_job_that_fails_on_the_base_wakes_nobody(server, repo, commented):
    before = len(asked(server, repo, f"/pulls/{commented.number}"))
    await server.hear(base_ci(repo).rerun(broken(), finished=False).finish_job("build"))
    assert len(asked(server, repo, f"/pulls/{commented.number}")) == before


def test_a_failure_each_second_for_half_an_hour_asks_for_few_looks_and_each_is_seen():
    looks = [next_look(None, 0, 0)]
    for second in range(1, 1800):
        looks += filter(None, [next_look(looks[-1], second, second)])
        assert second <= looks[-1].due_at <= second + 300
    assert len(looks) <= 15
