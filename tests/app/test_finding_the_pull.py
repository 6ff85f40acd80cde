"""From a run to the pull requests that hear of it."""

from bot.fake_github import job, step
from tests.support.server import counts, summary
from tests.support.stories import (
    B,
    asked,
    base_ci,
    broken,
    build,
    merge_of,
    pull_ci,
    quiet,
    source,
    text,
    warning,
    with_unused,
)

ONE_NEW = {"new": 1, "unchanged": 1}


async def test_a_forks_pull_request_is_reported_as_a_branchs_is(server, repo, commented):
    forked = repo.pull_request(with_unused("fresh"), fork="contributor")
    await server.hear(pull_ci(forked).completed())
    assert counts(forked) == counts(commented) == ONE_NEW
    assert summary(forked)["head"] == forked.head.sha
    assert summary(forked)["base"] == repo.tip.sha
    assert f"/blob/{forked.head.sha}/src/a.c#L23" in text(forked)


async def test_forks_with_a_branch_named_main_are_not_confused(server, repo):
    base_ci(repo)
    first = repo.pull_request(with_unused("one"), fork="first", branch="main")
    second = repo.pull_request(with_unused("two", "three"), fork="second", branch="main")
    await server.hear(pull_ci(second).completed())
    assert counts(second) == {"new": 2, "unchanged": 1}
    assert first.comments == []


async def test_a_deleted_forks_pull_request_is_still_found(server, repo):
    base_ci(repo)
    pull = repo.pull_request(with_unused("fresh"), fork="contributor")
    finished = pull_ci(pull).completed()
    pull.fork_deleted = True
    await server.hear(finished)
    assert counts(pull) == ONE_NEW


async def test_a_mirror_branchs_push_is_compared_with_the_merge_base(server, repo):
    forked_at = base_ci(repo).trigger.head
    pull = repo.pull_request(with_unused("fresh"), fork="contributor", number=1496)
    base_ci(repo, repo.commit("main", {B: source(12, "mains")}))
    await server.hear(pull.mirror_run([build(pull.head.files)]).completed())
    assert counts(pull) == ONE_NEW
    assert summary(pull)["base"] == forked_at.sha


async def test_a_mirror_that_lags_says_nothing_of_the_new_head(server, repo):
    pull = repo.pull_request(with_unused("fresh"), fork="contributor")
    run = pull.mirror_run([broken()])
    pull.push(with_unused("other"))
    await server.hear(run.completed())
    assert pull.comments == []


async def test_push_and_pull_request_runs_count_nothing_twice(server, repo, pull):
    pushed = pull.run([build(pull.head.files), broken("lint")], event="push")
    merged = pull.run([build(merge_of(pull)), broken("lint")])
    await server.hear(pushed.completed(), merged.completed())
    assert counts(pull) == ONE_NEW | {"failed_jobs": 1, "uncompared": 1}
    assert f"/runs/{merged.id}/" in text(pull)
    assert f"/runs/{pushed.id}/" not in text(pull)


async def test_a_push_run_supplies_the_jobs_that_the_pull_request_run_skipped(server, repo):
    repo.run(jobs=[build(repo.tip.files), quiet("lint")])
    pull = repo.pull_request(with_unused("fresh"))
    pull.run([build(pull.head.files), quiet("lint")], event="push")
    await server.hear(pull.run([job("build", ending="skipped"), quiet("lint")]).completed())
    assert counts(pull) == ONE_NEW


async def test_a_push_run_speaks_when_the_pull_request_run_ran_nothing(server, pull):
    pull.run([build(pull.head.files)], event="push")
    await server.hear(pull.run([job("build", ending="skipped")]).completed())
    assert counts(pull) == ONE_NEW


async def test_two_pull_requests_on_one_commit_each_get_their_own_runs_verdict(server, repo, pull):
    base_ci(repo, repo.commit("release", {B: source(12, "released")}), branch="release")
    backport = repo.pull_request(head=pull.head, branch=pull.branch, base="release")
    runs = [pull_ci(pull), pull_ci(backport)]
    await server.hear(*(run.completed() for run in runs))
    assert (counts(pull), summary(pull)["base"]) == (ONE_NEW, repo.tip.sha)
    assert counts(backport) == {"new": 1, "unchanged": 2}
    assert summary(backport)["base"] == repo.branches["release"].sha
    assert sorted(check.external_id for check in pull.check_runs) == ["1", "2"]


async def test_a_pull_request_with_no_run_of_its_own_borrows_its_twins(server, repo, pull):
    twin = repo.pull_request(head=pull.head)
    await server.hear(pull_ci(pull).completed())
    assert counts(twin) == counts(pull) == ONE_NEW


async def test_a_pull_request_that_lives_in_a_fork_is_not_taken_for_ours(server, repo, pull):
    pull_ci(pull)
    repo.foreign_pulls.append(pull.number)
    await server.hear(base_ci(repo).completed())
    assert asked(server, repo, f"/pulls/{pull.number}") == []


async def test_a_pull_request_target_runs_warnings_are_the_bases_but_its_failure_is_shown(server, pull):
    labeller = job("label", step("make", warning("of_the_base")))
    run = pull.run([labeller, broken("policy")], event="pull_request_target", workflow="Triage")
    await server.hear(pull_ci(pull).completed(), run.completed())
    assert counts(pull) == ONE_NEW | {"failed_jobs": 1}
    assert "of_the_base" not in text(pull)


async def test_a_pull_request_target_run_on_the_bases_commit_is_no_baseline(server, repo):
    pull = repo.pull_request(with_unused("fresh"))
    target = base_ci(repo, event="pull_request_target", branch=pull.branch)
    await server.hear(target.completed(), pull_ci(pull).completed())
    assert counts(pull) == {"uncompared": 2}


async def test_a_run_that_the_lists_leave_out_is_fetched_by_its_id(server, repo):
    base = base_ci(repo, hidden=True)
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(base.completed(), pull_ci(pull, hidden=True).completed())
    assert counts(pull) == ONE_NEW


async def test_an_event_from_before_a_renaming_still_leads_to_the_comment(server, repo, pull):
    finished = pull_ci(pull).completed()
    repo.rename(f"{repo.owner}/renamed")
    await server.hear(finished)
    assert counts(pull) == ONE_NEW
    assert f"{repo.owner}/renamed/blob/" in text(pull)
