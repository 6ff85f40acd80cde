"""Which run of the Action reports, what that costs, and what becomes of the check."""

import asyncio

import pytest

from bot.fake_github import Fault, job, step
from bot.fake_github.payloads import actions
from bot.github.publisher import Publisher
from tests.support.server import counts, summary, until
from tests.support.stories import base_ci, broken, build, id_of, merge_of, pull_ci, quiet, text, with_unused
from tests.support.suites import TIMEOUT, suite

NEW = {"new": 1, "unchanged": 1}


def conclusion(subject):
    """As branch protection reads it."""
    named = [check.conclusion for check in subject.check_runs if check.name == "logscan"]
    return named[-1] if named else None


def six_workflows(repo, failing=()):
    for n in range(6):
        repo.run(repo.tip, [build(repo.tip.files), quiet("check")], workflow=f"W{n}")
    pull = repo.pull_request(with_unused("fresh"), fork="visitor")
    jobs = [[build(merge_of(pull)), broken("check") if n in failing else quiet("check")] for n in range(6)]
    return pull, [pull.run(own, workflow=f"W{n}", finished=False) for n, own in enumerate(jobs)]


@pytest.mark.parametrize("failing", [(), (4,), range(6)], ids=["none fails", "one fails", "all fail"])
async def test_six_workflows_cost_at_most_120_requests(runner, repo, gated, failing):
    pull, runs = six_workflows(repo, failing)
    spent = []
    for n, run in enumerate(runs):
        spent.append(len(await runner.hear(run.finish())))
        if n < 5:
            assert bool(pull.app_comments) == any(each <= n for each in failing)
            assert not pull.app_comments or summary(pull)["failed_jobs"]
    assert (summary(pull)["failed_jobs"], summary(pull)["pending_runs"]) == (len(failing), 0)
    assert (conclusion(pull), "will be read" in text(pull)) == ("failure", False)
    assert sum(spent) <= 120, spent


async def test_runs_that_end_together_are_read_once(runner, repo):
    pull, runs = six_workflows(repo)
    spent = [len(await runner.hear(event)) for event in [run.finish() for run in runs]]
    assert counts(pull) == NEW
    assert sum(spent) <= 120, spent


async def test_with_few_workflows_each_failure_is_reported_as_it_comes(runner, pull):
    runs = [pull.run([broken(name)], workflow=name, finished=False) for name in "abc"]
    for failed, run in enumerate(runs, start=1):
        await runner.hear(run.finish())
        assert (summary(pull)["failed_jobs"], summary(pull)["pending_runs"]) == (failed, 3 - failed)


async def test_a_list_that_lags_does_not_make_the_last_run_leave_it(runner, pull, monkeypatch):
    other, last = pull.run([quiet("docs")], workflow="Docs"), pull_ci(pull)
    true_payload = actions.run

    def lagging(run, attempt):
        is_listed = "head_sha" in runner.github.requests[-1].query
        stale = {"status": "in_progress", "conclusion": None} if is_listed and run is other else {}
        return true_payload(run, attempt) | stale

    ended = last.completed()
    monkeypatch.setattr(actions, "run", lagging)
    await runner.hear(ended)
    assert counts(pull) == NEW


async def test_its_own_runs_and_ignored_workflows_are_not_waited_for(runner, repo):
    repo.commit("main", {".github/logscan.yml": "ignore: {workflows: [Deploy]}\n"})
    base_ci(repo)
    own = [repo.run(event="workflow_run", workflow="logscan", finished=False) for _ in range(120)]
    pull = repo.pull_request(with_unused("fresh"))
    pull.run([quiet("deploy")], workflow="Deploy", finished=False)
    await runner.hear(pull_ci(pull).completed())
    assert (counts(pull), summary(pull)["base"]) == (NEW, repo.tip.sha)
    assert await runner.hear(own[0].finish()) == []


@pytest.mark.parametrize("mode", ["always", "never"])
async def test_the_end_of_the_bases_run_corrects_those_that_wait(runner, repo, mode):
    repo.commit("main", {".github/logscan.yml": f"fail-on: warning\ncomment: {mode}\n"})
    base = base_ci(repo, finished=False)
    pull = repo.pull_request(with_unused("fresh"), fork="visitor")
    await runner.hear(pull_ci(pull).completed())
    assert conclusion(pull) is None
    await runner.hear(base.finish())
    assert conclusion(pull) == "failure"
    if mode == "always":
        assert counts(pull) == NEW
        assert len(await runner.hear(base.completed())) < 10


@pytest.mark.parametrize("locked", [False, True])
async def test_the_check_follows_an_acceptance_and_a_pass_is_taken_back(runner, repo, gated, pull, locked):
    repo.locks_checks = locked
    await runner.hear(pull_ci(pull).completed())
    assert conclusion(pull) == "failure"
    await runner.hear(pull.say("maintainer", f"/logscan ignore {id_of(pull, 'fresh')}"))
    assert conclusion(pull) == "success"
    late = pull_ci(pull, finished=False)
    await runner.hear(late.requested())
    assert conclusion(pull) == ("cancelled" if locked else None)
    await runner.hear(late.finish())
    assert conclusion(pull) == "success"


async def test_a_log_that_is_late_is_waited_for_and_one_that_fails_gives_no_pass(runner, repo, gated, pull):
    run = pull_ci(pull)
    fault = runner.github.fail(Fault.BLOB_BUSY, f"/jobs/{run.job('build').id}/logs", times=99)
    await runner.hear(run.completed())
    assert (conclusion(pull), "could not be downloaded" in text(pull)) == (None, True)
    fault.lift()
    runner.github.fail(Fault.NOT_FOUND, f"/jobs/{run.job('build').id}/logs", times=2)
    await runner.hear(run.completed())
    assert (conclusion(pull), counts(pull)) == ("failure", NEW)


async def test_two_pull_requests_on_one_commit_share_the_worse_result(runner, repo, gated):
    base_ci(repo)
    one = repo.pull_request(with_unused("fresh"), branch="topic")
    two = repo.pull_request(head=one.head, branch="topic")
    await runner.hear(pull_ci(one).completed())
    await runner.hear(one.say("maintainer", "/logscan ignore -Wunused-variable"))
    assert conclusion(one) == "failure"
    await runner.hear(two.say("maintainer", "/logscan ignore -Wunused-variable"))
    assert conclusion(one) == "success"


async def test_a_group_in_the_merge_queue_gets_its_check_when_its_parent_has_ended(runner, repo, gated, pull):
    await runner.hear(pull_ci(pull).completed())
    await runner.hear(pull.say("maintainer", "/logscan ignore -Wunused-variable"))
    ahead = repo.pull_request({"notes.txt": "x"}).enqueue()
    group = pull.enqueue(ahead)
    first = ahead.run([build(ahead.commit.files)], finished=False)
    await runner.hear(group.run([build(group.commit.files)]).completed())
    assert conclusion(group) is None
    await runner.hear(first.finish())
    assert (conclusion(ahead), conclusion(group)) == ("success", "success")


async def test_a_branch_named_like_a_mirror_of_no_pull_request_is_passed_over(runner, repo):
    run = repo.run(repo.commit("pr-77"), [job("build", step("make"))], branch="pr-77")
    assert {request.method for request in await runner.hear(run.completed())} == {"GET"}


async def test_the_same_runs_are_reported_again_under_other_settings(runner, repo, pull):
    ended = pull_ci(pull).completed()
    await runner.hear(ended)
    repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"})
    await runner.hear(ended)
    assert conclusion(pull) == "failure"


async def test_a_slow_run_does_not_undo_the_check_of_a_later_acceptance(runner, gated, pull):
    await runner.hear(pull_ci(pull).completed())
    slow = runner.github.fail(Fault.SLOW, "/check-runs", method="GET", seconds=1.5)
    earlier = asyncio.create_task(runner.hear(pull.say("visitor", "/logscan help")))
    await until(lambda: slow.hits)
    await runner.hear(pull.say("maintainer", "/logscan ignore -Wunused-variable"))
    await earlier
    assert conclusion(pull) == "success"


@pytest.mark.parametrize("is_last", [False, True])
async def test_a_broken_base_is_dated_only_with_requests_to_spare(runner, repo, is_last):
    def jobs(files, is_broken):
        return [build(files), broken("check") if is_broken else quiet("check")]

    failing, commits = 5 if is_last else 2, []
    for at in range(12):
        commits.append(repo.commit("main", {"notes.txt": str(at)}))
        repo.run(repo.tip, jobs(repo.tip.files, at >= 4), workflow=f"W{failing}")
    for n in set(range(6)) - {failing}:
        repo.run(repo.tip, jobs(repo.tip.files, False), workflow=f"W{n}")
    pull = repo.pull_request(with_unused("fresh"), fork="visitor")
    runs = [pull.run(jobs(merge_of(pull), n == failing), workflow=f"W{n}", finished=False) for n in range(6)]
    spent = [len(await runner.hear(run.finish())) for run in runs]
    assert sum(spent) <= 120, spent
    assert (commits[4].sha[:7] in text(pull)) == is_last


async def test_a_retry_that_another_run_has_just_asked_for_holds_the_check(runner, repo, monkeypatch):
    base_ci(repo, repo.commit("main", {".github/logscan.yml": "fail-on: error\nretry: flaky\n"}))
    pull, ask = repo.pull_request(with_unused("fresh")), Publisher.rerun_failed_jobs
    run = pull.run([job("e2e", step("./e2e", "No space left on device", 1))])

    async def ask_second(publisher, run_id):
        run.rerun(job("e2e", step("./e2e")), finished=False)
        await ask(publisher, run_id)

    monkeypatch.setattr(Publisher, "rerun_failed_jobs", ask_second)
    await runner.hear(run.completed())
    assert (len(run.attempts), pull.check_runs) == (2, [])
    await runner.hear(run.finish())
    assert conclusion(pull) in ("success", "skipped")


@pytest.mark.parametrize(("fork", "retries"), [(None, 1), ("stranger", 0)])
async def test_a_flake_is_read_back_from_the_repositorys_own_reruns(runner, repo, fork, retries):
    repo.run(repo.commit("main", {".github/logscan.yml": "retry: flaky\n"}), [suite()])
    repo.pull_request(with_unused("other"), fork=fork).run([suite(test_drain=TIMEOUT)]).rerun(suite())
    pull = repo.pull_request(with_unused("fresh"), fork="visitor")
    spent = await runner.hear(pull.run([suite(test_drain=TIMEOUT)]).completed())
    assert sum(each.path.endswith("/rerun-failed-jobs") for each in spent) == retries
    assert ("This is flaky" in text(pull)) is bool(retries)


async def test_a_mend_of_the_base_is_told_once_to_those_who_share_its_failure(runner, repo):
    def on_main(job):
        return repo.run(repo.commit("main", {"n.py": f"N = {len(repo.commits)}\n"}), [job])

    on_main(suite())
    on_main(suite(test_total="assert 1 == 2"))
    sharing, other = (repo.pull_request(with_unused(name), fork="visitor") for name in ("one", "two"))
    await runner.hear(sharing.run([suite(test_total="assert 1 == 2")]).completed())
    await runner.hear(other.run([suite(test_other="assert 3 == 4")]).completed())

    async def looked_at(run):
        paths = {each.path.rpartition("/pulls/")[2] for each in await runner.hear(run.completed())}
        return [pull for pull in (sharing, other) if str(pull.number) in paths]

    assert await looked_at(on_main(suite(test_total="assert 1 == 2"))) == []
    mend = on_main(suite())
    assert await looked_at(mend) == [sharing]
    assert f"mended in [{mend.trigger.head.sha[:7]}]" in text(sharing)
    assert await looked_at(on_main(suite())) == []
