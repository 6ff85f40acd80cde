"""The check on a merge queue's commits, and what the pull request is told."""

import pytest

from tests.support.gates import let_time_pass, require, required
from tests.support.server import counts, summary
from tests.support.stories import B, broken, build, headline, pull_ci, source, text, with_unused

ALONE = "It passed on this pull request alone."


def group_ci(group, **options):
    return group.run([build(group.commit.files)], **options)


@pytest.fixture
async def passed(server, repo):
    require(repo)
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull_ci(pull).completed())
    return pull


async def test_a_group_is_judged_against_its_parent_with_its_own_acceptances(server, repo, passed):
    ahead = repo.pull_request(with_unused("fresh"))
    await server.hear(
        pull_ci(ahead).completed(), ahead.say("maintainer", "/logscan ignore -Wunused-variable")
    )
    first = ahead.enqueue()
    second = passed.enqueue(behind=first)
    slow = group_ci(first, finished=False)
    await server.hear(slow.requested(), group_ci(second).completed())
    assert (first.check_runs, second.check_runs) == ([], [])
    await server.hear(slow.finish())
    assert (required(first), required(second)) == ("success", "success")
    assert [check.title for check in second.check_runs] == ["Nothing new"]
    assert headline(passed) == "nothing new"


async def test_a_warning_that_only_the_group_has_fails_it_and_can_be_accepted(server, passed):
    group = passed.enqueue()
    await server.hear(group.run([build(group.commit.files | {B: source(12, "joint").encode()})]).completed())
    assert (required(group), required(passed)) == ("failure", "success")
    assert headline(passed) == "1 new warning, did not pass the merge queue"
    assert counts(passed) == {"new": 1, "unchanged": 1}
    await server.hear(passed.say("maintainer", "/logscan ignore -Wunused-variable"))
    assert counts(passed) == {"accepted": 1, "unchanged": 1}


@pytest.mark.parametrize("event", ["checks_requested", "suite_requested"])
async def test_a_group_with_no_workflow_is_concluded(server, repo, passed, monkeypatch, event):
    monkeypatch.setattr(server.github.app, "events", [*server.github.app.events, "merge_group"])
    group = passed.enqueue()
    await server.hear(getattr(group, event)())
    assert group.check_runs == []
    let_time_pass(server, repo, 39)
    await server.hear(getattr(group, event)())
    await server.until(lambda: required(group) == "skipped", 20)


async def test_retry_of_a_failure_in_the_queue_says_what_to_do_instead(server, passed):
    await server.hear(passed.enqueue().run([broken()]).completed())
    await server.hear(passed.say("maintainer", "/logscan retry"))
    assert "was refused. The merge queue's runs are not retried." in text(passed)


@pytest.mark.parametrize("ending", ["push", "later group"])
async def test_a_failure_is_explained_until_something_replaces_it(server, passed, ending):
    group = passed.enqueue()
    failed = group.run([broken()]).completed()
    await server.hear(failed)
    await server.hear(passed.say("author", "/logscan rerun"))
    assert headline(passed) == "1 job failed, 1 new error, did not pass the merge queue"
    assert "'missing' undeclared" in text(passed)
    assert ALONE in text(passed)
    assert f"/blob/{group.commit.sha}/src/a.c#L2" in text(passed)
    assert (summary(passed)["head"], counts(passed)) == (
        passed.head.sha,
        {"new": 1, "unchanged": 1, "failed_jobs": 1},
    )
    assert required(passed) == "success"
    if ending == "push":
        await server.hear(passed.push({B: source(14)}), pull_ci(passed).completed())
    else:
        await server.hear(group_ci(passed.enqueue()).completed())
    await server.hear(failed)
    assert (headline(passed), counts(passed)) == ("nothing new", {"unchanged": 1})


async def test_a_job_that_fails_on_the_pull_request_too_is_not_said_to_pass_there(server, pull):
    await server.hear(pull.run([broken()]).completed())
    group = pull.enqueue()
    await server.hear(group.run([broken()]).completed())
    assert "merge queue" in headline(pull)
    assert ALONE not in text(pull)
    assert required(group) == "skipped"


async def test_a_failure_is_explained_where_ci_runs_only_in_the_queue(server, pull):
    await server.hear(pull.enqueue().run([broken()]).completed())
    assert counts(pull) == {"new": 1, "failed_jobs": 1}
    assert ALONE not in text(pull)


async def test_a_group_of_an_earlier_head_is_not_blamed_on_the_new_one(server, passed):
    run = passed.enqueue().run([broken()], finished=False)
    await server.hear(passed.push({B: source(14)}), pull_ci(passed).completed())
    await server.hear(run.finish())
    assert headline(passed) == "nothing new"
