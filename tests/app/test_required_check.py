"""With `fail-on`, the check is safe to require."""

import pytest

from bot.fake_github import Fault, job, step
from bot.fake_github.repository import CheckRun
from tests.support.gates import let_time_pass, next_look, require, required
from tests.support.stories import B, base_ci, build, merge_of, pull_ci, quiet, source, with_unused


@pytest.fixture
def clean(repo):
    require(repo)
    return repo.pull_request({B: source(13)})


def shown(pull):
    """All that a job which waits for every check could see."""
    return [(check.name, check.conclusion) for check in pull.check_runs]


async def test_it_is_absent_until_every_workflow_has_ended(server, clean):
    docs = clean.run([quiet("docs")], workflow="Docs", finished=False)
    await server.hear(clean.opened(), pull_ci(clean).completed())
    assert clean.check_runs == []
    await server.hear(docs.finish())
    assert required(clean) == "success"


async def test_it_fails_at_once_and_an_acceptance_does_not_pass_it_early(server, repo):
    require(repo)
    pull = repo.pull_request(with_unused("fresh"))
    docs = pull.run([quiet("docs")], workflow="Docs", finished=False)
    await server.hear(pull_ci(pull).completed())
    assert required(pull) == "failure"
    await server.hear(pull.say("maintainer", "/logscan ignore -Wunused-variable"))
    assert shown(pull) == [("logscan (earlier)", "skipped")]
    await server.hear(docs.finish())
    assert required(pull) == "success"


@pytest.mark.parametrize("attempt", [1, 2])
async def test_it_waits_for_the_bases_run(server, repo, attempt):
    repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"})
    if attempt == 1:
        base = base_ci(repo, finished=False)
    else:
        base = repo.run(jobs=[job("build", ending="lost_runner")]).rerun(
            build(repo.tip.files), finished=False
        )
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    await server.until(lambda: pull.app_comments)
    await server.idle()
    assert pull.check_runs == []
    await server.hear(base.finish())
    await server.until(lambda: required(pull) == "failure")


async def test_a_pass_is_taken_back_when_the_bases_run_starts_again(server, repo):
    repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"})
    base = repo.run(jobs=[job("build", ending="never_started")])
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert required(pull) == "skipped"
    await server.hear(base.rerun(build(repo.tip.files), finished=False).requested())
    assert required(pull) is None
    await server.hear(base.finish())
    assert required(pull) == "failure"


@pytest.mark.parametrize(("name", "meanwhile"), [("build", None), ("deploy", "skipped")])
async def test_it_waits_for_another_workflow_of_the_base_only_if_that_has_the_job(
    server, repo, name, meanwhile
):
    repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"})
    base = repo.run(jobs=[build(repo.tip.files, name)], workflow="Main", finished=False)
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.opened())
    let_time_pass(server, repo, 60)
    await server.hear(pull_ci(pull).completed())
    assert required(pull) == meanwhile
    await server.hear(base.finish())
    assert required(pull) == (meanwhile or "failure")


async def test_a_retry_that_github_does_not_show_yet_is_outstanding(server, repo, clean):
    run = clean.run([job("build", step("./setup.sh", "no network", 1))])
    await server.hear(run.completed(), clean.say("maintainer", "/logscan retry"))
    second = run.attempts.pop()
    await server.hear(clean.opened())
    assert required(clean) is None
    run.attempts.append(second)
    await server.hear(run.finish(build(merge_of(clean))))
    assert required(clean) == "success"


@pytest.mark.parametrize("fault", [Fault.NOT_FOUND, Fault.SERVER_ERROR])
async def test_it_waits_for_a_log_that_will_be_asked_for_again(server, repo, fault):
    require(repo)
    pull = repo.pull_request(with_unused("fresh"))
    run = pull_ci(pull)
    rule = server.github.fail(fault, f"/jobs/{run.job('build').id}/logs", rate=1)
    await server.hear(run.completed())
    await server.until(lambda: pull.app_comments)
    await server.idle()
    assert pull.check_runs == []
    rule.lift()
    await server.hear(run.completed())
    assert required(pull) == "failure"


async def test_a_log_that_is_gone_for_good_is_not_waited_for(server, clean):
    run = pull_ci(clean)
    run.expired = True
    await server.hear(run.completed())
    assert required(clean) == "skipped"


@pytest.mark.parametrize("how", ["command", "button"])
async def test_a_pass_is_taken_back_during_a_rerun_and_holds_no_job(server, repo, how):
    require(repo)
    pull = repo.pull_request(with_unused("fresh"))
    run = pull.run([job("build", step("./setup.sh", "no network", 1))])
    await server.hear(run.completed())
    assert required(pull) == "skipped"
    if how == "command":
        await server.hear(pull.say("maintainer", "/logscan retry"))
    else:
        await server.hear(run.rerun(run.job("build").plan, finished=False).requested())
    assert shown(pull) == [("logscan (earlier)", "skipped")]
    await server.hear(run.finish(build(merge_of(pull))))
    assert required(pull) == "failure"


async def test_a_pass_is_taken_back_though_the_comment_cannot_be_written(server, repo, clean):
    run = pull_ci(clean)
    await server.hear(run.completed())
    server.github.fail(Fault.SERVER_ERROR, "/comments/*", installation=repo.installation.id, rate=1)
    await server.hear(run.rerun(run.job("build").plan, finished=False).requested())
    assert required(clean) is None


async def test_a_pull_request_with_no_workflow_passes_within_a_minute_until_one_starts(server, repo, clean):
    await server.hear(clean.opened())
    assert (clean.check_runs, next_look(server, repo)) == ([], 30)
    let_time_pass(server, repo, 38)
    await server.hear(clean.opened())
    await server.until(lambda: required(clean) == "skipped", 20)
    assert clean.comments == []
    run = pull_ci(clean, finished=False)
    await server.hear(run.requested())
    assert required(clean) is None
    await server.hear(run.finish())
    assert required(clean) == "success"


async def test_a_quick_workflow_does_not_pass_it_before_a_usual_one_can_start(server, repo, clean):
    await server.hear(clean.opened(), clean.run([quiet("label")], workflow="Label").completed())
    assert clean.check_runs == []
    assert 0 < next_look(server, repo) <= 15
    let_time_pass(server, repo, 15)
    await server.hear(clean.opened())
    assert required(clean) == "skipped"


async def test_a_run_that_awaits_approval_is_outstanding(server, clean):
    held = clean.run(workflow="Docs", conclusion="action_required")
    await server.hear(held.completed(), pull_ci(clean).completed())
    assert clean.check_runs == []
    await server.hear(clean.run([quiet("docs")], workflow="Docs").completed())
    assert required(clean) == "success"


@pytest.mark.parametrize("list_lags", [False, True])
async def test_an_approved_run_may_go_on_as_the_same_attempt(server, repo, monkeypatch, list_lags):
    require(repo)
    pull = repo.pull_request(with_unused("fresh"), fork="contributor")
    run = pull.run([job("build", ending="skipped")], conclusion="action_required")
    await server.hear(run.completed())
    assert required(pull) is None
    ended = run.finish(build(merge_of(pull)))
    if list_lags:
        monkeypatch.setattr(run.latest, "conclusion", "action_required")
    await server.hear(ended)
    assert required(pull) == "failure"


@pytest.mark.parametrize("known_from", ["webhook", "webhook alone", "unfiltered list"])
async def test_a_run_that_the_list_lacks_is_outstanding(server, repo, clean, known_from):
    docs = clean.run([quiet("docs")], workflow="Docs", finished=False, hidden=True)
    if known_from != "unfiltered list":
        await server.hear(docs.requested())
    if known_from == "webhook alone":
        del repo.runs[docs.id]
    await server.hear(pull_ci(clean).completed())
    assert clean.check_runs == []
    repo.runs[docs.id] = docs
    await server.hear(docs.finish())
    assert required(clean) == "success"


@pytest.mark.parametrize("mergeable", [False, None])
async def test_conflicts_are_outstanding_and_so_is_not_knowing(server, repo, clean, mergeable):
    clean.mergeable = mergeable
    await server.hear(clean.opened())
    let_time_pass(server, repo, 60)
    await server.hear(clean.opened())
    assert clean.check_runs == []
    assert next_look(server, repo)
    clean.mergeable = True
    await server.hear(clean.opened())
    assert required(clean) == "skipped"


@pytest.mark.parametrize("ending", ["accepted", "closed"])
async def test_one_pull_requests_pass_never_serves_another_on_its_commit(server, repo, ending):
    require(repo)
    first = repo.pull_request(with_unused("fresh"))
    await server.hear(
        pull_ci(first).completed(), first.say("maintainer", "/logscan ignore -Wunused-variable")
    )
    assert required(first) == "success"
    second = repo.pull_request(head=first.head)
    await server.hear(second.opened(), pull_ci(second).completed())
    await server.hear(first.say("author", "/logscan rerun"))
    assert {check.conclusion for check in first.check_runs if check.name == "logscan"} == {"failure"}
    accepted = second.say("maintainer", "/logscan ignore -Wunused-variable")
    await server.hear(accepted if ending == "accepted" else second.close())
    assert required(first) == "success"


@pytest.mark.parametrize("stale_annotation", [False, True])
async def test_a_check_that_an_earlier_release_left_in_progress_is_concluded(
    server, repo, clean, stale_annotation
):
    left = CheckRun(id=repo.world.next_id(), repo=repo, name="logscan", head_sha=clean.head.sha)
    left.status, left.external_id = "in_progress", str(clean.number)
    left.annotations = [{"path": B, "start_line": 1, "message": "gone"}] * stale_annotation
    repo.check_runs[left.id] = left
    await server.hear(pull_ci(clean).completed())
    assert [check.conclusion for check in clean.check_runs] == ["success"] * (1 + stale_annotation)
