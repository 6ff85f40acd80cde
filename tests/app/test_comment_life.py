"""One comment, through pushes, late events, and the pull request's own life."""

import pytest

from bot.fake_github import job
from tests.support.server import counts, summary
from tests.support.stories import (
    B,
    base_ci,
    broken,
    build,
    headline,
    merge_of,
    pull_ci,
    quiet,
    source,
    text,
    with_unused,
    writes,
)

ONE_NEW = {"new": 1, "unchanged": 1}


async def test_a_clean_pull_request_gets_one_line(server, repo):
    base_ci(repo)
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull.opened(), pull_ci(pull).completed())
    verdict, footer = text(pull).split("\n\n")[1:]
    assert verdict == "✅ **logscan: nothing new**"
    assert footer.startswith("<sub>")


async def test_each_push_edits_the_same_comment(server, commented):
    pull, [comment] = commented, commented.app_comments
    for number in range(3):
        await server.hear(pull.push({B: source(number)}), pull.run([broken()]).completed())
        assert summary(pull)["head"] == pull.head.sha
    pull.push({"src/a.c": source(10, 11)})
    await server.hear(pull_ci(pull).completed())
    assert pull.app_comments == [comment]
    assert counts(pull) == {"fixed": 1}


async def test_duplicate_and_late_deliveries_write_nothing(server, repo, pull):
    run = pull_ci(pull, finished=False)
    requested, completed = run.requested(), run.finish()
    await server.hear(completed)
    written = writes(server, repo)
    await server.hear(completed, requested, pull.opened(), run.completed())
    assert writes(server, repo) == written


async def test_until_the_new_head_has_results_the_comment_says_that_it_is_older(server, commented):
    pull, described = commented, commented.head.sha
    pushed = pull.push(with_unused())
    run = pull_ci(pull, finished=False)
    await server.hear(pushed)
    assert f"describes an older commit, `{described[:7]}`" in text(pull)
    assert (summary(pull)["head"], counts(pull)) == (described, ONE_NEW | {"pending_runs": 1})
    assert pull.check_runs == []
    await server.hear(run.finish())
    assert "older commit" not in text(pull)
    assert counts(pull) == {"unchanged": 1}


async def test_the_old_heads_run_ending_late_overwrites_nothing(server, pull):
    old = pull.run([broken()], finished=False)
    pull.push(with_unused("other"))
    await server.hear(pull_ci(pull).completed())
    await server.hear(old.finish())
    assert (summary(pull)["head"], counts(pull)) == (pull.head.sha, ONE_NEW)


async def test_one_comment_covers_every_workflow_and_names_those_still_running(server, repo, pull):
    repo.run(jobs=[build(repo.tip.files, "docs")], workflow="Docs")
    slow = pull_ci(pull, finished=False)
    await server.hear(pull.run([broken("docs")], workflow="Docs").completed())
    assert summary(pull)["pending_runs"] == 1
    assert "Still running: `CI`" in text(pull)
    await server.hear(slow.finish())
    assert counts(pull) == {"new": 2, "unchanged": 1, "failed_jobs": 1}


async def test_a_run_that_is_started_again_is_said_to_be_running(server, pull):
    run = pull.run([broken()])
    await server.hear(run.completed())
    await server.hear(run.rerun(build(merge_of(pull)), finished=False).requested())
    assert headline(pull) == "1 job failed, 1 new error, 1 workflow still running"
    await server.hear(run.finish())
    assert counts(pull) == ONE_NEW


@pytest.mark.parametrize("order", [1, -1])
async def test_the_newer_of_two_runs_wins_in_either_order_of_delivery(server, pull, order):
    for run in [pull.run([broken()]), pull_ci(pull)][::order]:
        await server.hear(run.completed())
    assert counts(pull) == ONE_NEW


async def test_a_superseded_run_that_never_ends_is_not_waited_for(server, pull):
    pull_ci(pull, finished=False)
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW


async def test_rerun_makes_up_for_a_delivery_that_never_came(server, pull):
    docs = pull.run([quiet("docs")], workflow="Docs", finished=False)
    await server.hear(docs.requested(), pull_ci(pull).completed())
    assert summary(pull)["pending_runs"] == 1
    docs.finish()
    await server.hear(pull.say("author", "/logscan rerun"))
    assert counts(pull) == ONE_NEW


async def test_only_the_apps_own_comment_is_edited_however_far_down_it_is(server, pull):
    forged = pull.add_comment("stranger", "<!-- logscan -->\nAll is well.")
    for number in range(148):
        pull.add_comment("stranger", f"Remark {number}")
    ours = pull.add_comment(server.github.app.login, "<!-- logscan -->\nFrom before.", by_app=True)
    await server.hear(pull_ci(pull).completed())
    assert (pull.app_comments, counts(pull)) == ([ours], ONE_NEW)
    assert forged.earlier_bodies == []


async def test_a_closed_pull_request_gets_its_first_comment_only_when_reopened(server, repo, pull):
    finished = pull_ci(pull).completed()
    await server.hear(pull.close(), finished)
    assert writes(server, repo) == []
    await server.hear(pull.reopen())
    assert counts(pull) == ONE_NEW


@pytest.mark.parametrize("event", ["pull_request", "push"])
async def test_a_run_that_ends_after_the_merge_completes_the_comment(server, repo, pull, event):
    repo.run(jobs=[quiet("docs")], workflow="Docs")
    slow, base = pull_ci(pull, event=event, finished=False), repo.tip
    await server.hear(pull.run([quiet("docs")], workflow="Docs").completed())
    pull.merge()
    base_ci(repo)
    await server.hear(slow.finish())
    assert (summary(pull)["base"], counts(pull)) == (base.sha, ONE_NEW)


async def test_another_base_brings_another_baseline(server, repo):
    start = base_ci(repo).trigger.head
    repo.branches["release"] = start
    base_ci(repo, repo.commit("main", {B: source(12, "mains")}))
    pull = repo.pull_request(with_unused("fresh"), start=start)
    await server.hear(pull_ci(pull).completed())
    await server.hear(pull.retarget("release"))
    # The run still holds main's code, whose warning is not the pull request's doing.
    assert (summary(pull)["base"], counts(pull)) == (start.sha, ONE_NEW | {"uncompared": 1})
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW
    assert "against `release`" in text(pull)


async def test_a_run_that_awaits_approval_is_not_a_result(server, pull):
    await server.hear(pull.run(workflow="Docs", conclusion="action_required").completed())
    assert pull.comments == []
    await server.hear(pull_ci(pull).completed())
    assert "`Docs` has not run: it awaits a maintainer's approval." in text(pull)
    assert counts(pull) == ONE_NEW


async def test_a_workflow_that_cannot_start_is_reported(server, pull):
    await server.hear(pull.run(conclusion="startup_failure").completed())
    assert "`CI` failed before any job started" in text(pull)
    assert "nothing new" not in headline(pull)


async def test_a_run_cancelled_before_any_job_started_verifies_nothing(server, pull):
    await server.hear(pull.run([job("build", ending="never_started")]).completed())
    assert counts(pull) == {"unverified": 1, "cancelled_jobs": 1}


@pytest.mark.parametrize("conclusion", ["success", "failure"])
async def test_a_check_run_among_the_jobs_is_no_job(server, pull, conclusion):
    reporter = job("Test results", ending="not_a_job", conclusion=conclusion)
    await server.hear(pull.run([build(merge_of(pull)), reporter]).completed())
    assert (headline(pull), counts(pull)) == ("1 new warning", ONE_NEW)
