"""Why CI is red, and whose doing that is."""

import re

import pytest

from bot.fake_github import artifact, job, step
from tests.support.server import counts
from tests.support.stories import B, asked, broken, build, headline, junit, quiet, source, text

FLAKY_OUTPUT = "FAILED tests/test_net.py::test_fetch - TimeoutError: no answer\n=== 1 failed in 3.00s ===\n"


@pytest.fixture
def pull(repo):
    return repo.pull_request({B: source(13)})


def suite(*, fails):
    return job("test", step("pytest", FLAKY_OUTPUT if fails else "=== 1 passed in 1.00s ===", int(fails)))


async def test_a_failure_that_the_base_does_not_have_is_new(server, repo, pull):
    base = repo.run(jobs=[build(repo.tip.files)])
    await server.hear(pull.run([broken()]).completed())
    assert "failed to build. This is new" in text(pull)
    assert "'missing' undeclared" in text(pull)
    assert f"/job/{base.job('build').id})" in text(pull)


async def test_a_failure_links_its_step_and_is_explained_by_an_id_that_outlasts_a_push(server, repo, pull):
    def deploy(said):
        return job("deploy", step("./prepare.sh"), step("./deploy.sh --dry-run", said, 1, name="Rehearse"))

    run = pull.run([deploy("the key is missing")])
    await server.hear(run.completed())
    assert f"/job/{run.job('deploy').id}#step:4:1)" in text(pull)
    assert "CI ran `./deploy.sh --dry-run` in step `Rehearse`" in text(pull)
    id = re.search(r"Failure id `(\w+)`", text(pull))[1]

    pull.push({B: source(14)})
    await server.hear(pull.run([deploy("the manifest is malformed")]).completed())
    await server.hear(pull.say("maintainer", f"/logscan explain {id}"))
    answer = text(pull).partition("/logscan explain")[2]
    for words in ("in step `Rehearse`", "./deploy.sh --dry-run", "is not known", "the manifest is malformed"):
        assert words in answer


async def test_the_same_error_on_the_base_is_said_to_be_there(server, repo, pull):
    repo.run(jobs=[broken()])
    await server.hear(pull.run([broken()]).completed())
    assert headline(pull) == "1 job failed (as on the base)"


async def test_sharing_only_an_exit_code_is_not_the_same_failure(server, repo, pull):
    repo.run(jobs=[job("deploy", step("./deploy.sh", "the key is missing\nbuild failed", 1))])
    run = pull.run([job("deploy", step("./deploy.sh", "the manifest is malformed\nbuild failed", 1))])
    await server.hear(run.completed())
    assert headline(pull) == "1 job failed"
    assert "also fails" not in text(pull)


async def test_with_no_base_a_failure_is_neither_old_nor_new(server, pull):
    await server.hear(pull.run([broken()]).completed())
    assert "🔴" in text(pull)
    assert "also fails" not in text(pull)
    assert "is new" not in text(pull)


async def test_a_test_that_fails_on_the_base_and_is_not_run_is_unverified(server, repo, pull):
    repo.run(jobs=[suite(fails=True)])
    run = pull.run([job("test", step("pip install .", "no such package", 1), step("pytest"))])
    await server.hear(run.completed())
    assert counts(pull) == {"unverified": 1, "failed_jobs": 1}


async def test_a_time_out_is_told_from_a_cancellation(server, pull):
    stopped = quiet("other", ending="cancelled", reason="The run was canceled by @maintainer.")
    await server.hear(pull.run([quiet("slow", ending="timed_out"), stopped]).completed())
    assert counts(pull) == {"failed_jobs": 1, "cancelled_jobs": 1}
    assert "exceeded the maximum execution time" in text(pull)
    assert "@maintainer" not in text(pull)


async def test_a_time_out_is_found_among_the_many_jobs_that_it_took_with_it(server, repo, pull):
    slow = job("slow", *(step(f"./part-{number}.sh") for number in range(5)), ending="timed_out")
    victims = [quiet(f"part {number}", ending="cancelled") for number in range(20)]
    await server.hear(pull.run([*victims, slow]).completed())
    assert counts(pull) == {"failed_jobs": 1, "cancelled_jobs": 20}


async def test_a_job_that_no_runner_took_is_infrastructure(server, repo, pull):
    repo.run(jobs=[quiet("check")])
    await server.hear(pull.run([job("check", ending="never_started", conclusion="failure")]).completed())
    assert headline(pull) == "1 job failed (infrastructure)"


async def test_a_failure_after_a_pass_of_the_same_commit_is_flaky(server, repo, pull):
    repo.run(jobs=[suite(fails=False)])
    run = pull.run([suite(fails=False)])
    passed = run.job("test")
    await server.hear(run.rerun(suite(fails=True)).completed())
    assert "This is flaky" in text(pull)
    assert f"/job/{passed.id})" in text(pull)


async def test_a_failure_that_came_and_went_on_another_pull_request_is_flaky(server, repo, pull):
    repo.run(jobs=[suite(fails=False)])
    earlier = repo.pull_request({B: source(14)}).run([suite(fails=True)])
    failed = earlier.job("test")
    await server.hear(earlier.rerun(suite(fails=False)).completed())
    await server.hear(pull.run([suite(fails=True)]).completed())
    assert "This is flaky" in text(pull)
    assert f"/job/{failed.id})" in text(pull)


async def test_an_unknown_tools_failure_is_explained_by_what_the_base_did_not_print(server, repo, pull):
    usual = [f"packing {word}{suffix}" for word in ("alpha", "beta", "gamma") for suffix in "abcdefghij"]
    repo.run(jobs=[job("pack", step("./pack", "\n".join(usual)))])
    output = [*usual[:5], "the widget table has two owners", *usual[5:]]
    await server.hear(pull.run([job("pack", step("./pack", "\n".join(output), 1))]).completed())
    assert "the widget table has two owners" in text(pull)
    assert "packing gammaj" not in text(pull)
    downloads = asked(server, repo, "/logs")
    await server.hear(pull.opened())
    assert asked(server, repo, "/logs") == downloads


async def test_a_silent_failure_is_explained_by_its_report(server, pull):
    report = artifact("tests", {"junit.xml": junit(failed=["adds"])})
    await server.hear(pull.run([job("test", step("./test.sh", exit_code=1), artifacts=[report])]).completed())
    assert "failed in tests" in text(pull)
    assert "expected 1, got 2" in text(pull)
