"""Baselines that are not the base commit's own push: a lower pull request's, or from before path filters."""

import pytest

from bot.fake_github import job, step
from tests.support.server import counts, summary
from tests.support.stories import (
    A,
    B,
    asked,
    base_ci,
    build,
    merge_of,
    pull_ci,
    quiet,
    source,
    text,
    with_unused,
)

PASSING = "t/test_a.py::test_sum PASSED\n===== 1 passed in 0.01s =====\n"
FAILING = "FAILED t/test_a.py::test_sum - assert 1 == 2\n===== 1 failed in 0.01s =====\n"
PROJECT_WORKFLOW = ".github/workflows/ci.yml"
REGRESSION = {"new": 2, "unchanged": 1, "failed_jobs": 1}


def suite(files, *, regressed=False):
    """A regression shows only in files that the pull request leaves alone, as when it edits a header."""
    files = files | ({B: source(12, "knock_on").encode()} if regressed else {})
    return [build(files), job("test", step("pytest -v", FAILING if regressed else PASSING, int(regressed)))]


def stack(repo, kind, **options):
    """The lower pull request's run, the upper one, and what that is merged into."""
    lower = repo.pull_request(with_unused("lowers"))
    run = lower.run(suite(merge_of(lower)), **options)
    upper = repo.pull_request({"src/a.h": "#define A\n"}, base=lower.branch)
    return run, upper, run.trigger.checkout.commit if kind == "github" else None


@pytest.mark.parametrize("kind", ["plain", "github"])
async def test_a_stacked_pull_request_is_compared_with_the_lower_ones_run(server, repo, kind):
    await server.hear(repo.run(jobs=suite(repo.tip.files)).completed())
    run, upper, onto = stack(repo, kind, finished=False)
    await server.hear(upper.run(suite(merge_of(upper, onto), regressed=True), onto=onto).completed())
    assert "has not finished yet" in text(upper)
    await server.hear(run.finish())
    assert (summary(upper)["base"], counts(upper)) == (run.trigger.head.sha, REGRESSION | {"unchanged": 2})


@pytest.mark.parametrize(
    ("kind", "lower_ran_again", "expected"),
    [
        ("plain", True, {"new": 1, "unchanged": 2, "unverified": 1}),
        ("github", True, {"new": 1, "unchanged": 3}),
        ("github", False, {"new": 1, "unchanged": 2, "uncompared": 1}),
    ],
)
async def test_what_the_trunk_gained_is_not_put_down_to_a_stacked_pull_request(
    server, repo, kind, lower_ran_again, expected
):
    lower = repo.pull_request(with_unused("lowers"))
    pull_ci(lower)
    base_ci(repo, repo.commit("main", {B: source(12, "mains")}))
    again = pull_ci(lower)
    if not lower_ran_again:
        del repo.runs[again.id]
    upper = repo.pull_request(with_unused("lowers", "uppers"), base=lower.branch)
    await server.hear(pull_ci(upper, again.trigger.checkout.commit if kind == "github" else None).completed())
    assert counts(upper) == expected
    assert "uppers" in text(upper)


def elsewhere(repo, number, message="Change the site"):
    return repo.commit("main", {f"web/page_{number}.ts": "export {};\n"}, message)


def filtered(ending="skipped", web=None):
    return [
        quiet("changes"),
        *(job(name, step("make"), ending=ending) for name in ("build", "test")),
        web or quiet("web"),
    ]


def last_real_run(repo):
    repo.run(jobs=[quiet("changes"), *suite(repo.tip.files), job("web", ending="skipped")])


async def regress(server, repo, *more):
    pull = repo.pull_request({"src/a.h": "#define A\n"})
    await server.hear(pull.run([*more, *suite(merge_of(pull), regressed=True)]).completed())
    return pull


@pytest.mark.parametrize("commits", [15, 40])
async def test_a_job_that_filters_skipped_has_its_last_real_run_as_a_baseline(server, repo, commits):
    last_real_run(repo)
    for number in range(commits):
        # A failure of a job that ours does not need is not why it was skipped.
        web = job("web", step("./site", "no luck", 1)) if number == 3 else None
        repo.run(elsewhere(repo, number), filtered(web=web))
    pull = await regress(server, repo, quiet("changes"))
    assert counts(pull) == REGRESSION
    assert "This is new" in text(pull)
    assert f"For `build`, `test`, the baseline is {commits} commits behind" in text(pull)
    first = len(asked(server, repo))
    assert first <= commits + 36
    assert counts(await regress(server, repo, quiet("changes"))) == REGRESSION
    assert sum(request.status != 304 for request in asked(server, repo)[first:]) <= 14


async def test_a_fix_is_seen_in_a_job_that_filters_skipped(server, repo):
    last_real_run(repo)
    for number in range(15):
        repo.run(elsewhere(repo, number), filtered())
    pull = repo.pull_request({A: source(10, 11)})
    await server.hear(pull.run([quiet("changes"), build(merge_of(pull))]).completed())
    assert counts(pull) == {"fixed": 1}


@pytest.mark.parametrize("why", ["cancelled", "needs failed", "skip ci", "workflow edited"])
async def test_a_job_that_was_kept_from_running_in_another_way_rules_nothing_out(server, repo, why):
    last_real_run(repo)
    if why == "cancelled":
        repo.run(elsewhere(repo, 1), filtered("cancelled"))
    elif why == "needs failed":
        repo.run(elsewhere(repo, 1), [job("changes", step("./changes", "no luck", 1)), *filtered()[1:]])
    elif why == "skip ci":
        elsewhere(repo, 1, "Tidy up [skip ci]")
    else:
        repo.commit("main", {PROJECT_WORKFLOW: "on: push\n"})
    repo.run(elsewhere(repo, 2), filtered())
    pull = await regress(server, repo, quiet("changes"))
    assert counts(pull) == {"unchanged": 1, "uncompared": 2, "failed_jobs": 1}


@pytest.mark.parametrize(
    ("triggers", "others_ran", "is_proof"),
    [
        ("{push: {paths: ['src/**', '**.py']}}", False, True),
        ("{push: {paths-ignore: ['web/**']}}", False, True),
        ("{push: {paths: ['**', '!web/*.ts']}}", False, True),
        ("{push: {paths: ['**/page_1.tsx?']}}", True, False),
        ("[push, pull_request]", True, False),
        (None, True, True),
        (None, False, False),
    ],
)
async def test_commits_with_no_run_are_ruled_out_by_the_workflows_own_filter(
    server, repo, triggers, others_ran, is_proof
):
    if triggers:
        repo.commit("main", {PROJECT_WORKFLOW: f"on: {triggers}\n"})
    repo.run(jobs=suite(repo.tip.files))
    for number in range(70):
        elsewhere(repo, number)
    if others_ran:
        repo.run(jobs=[quiet("site")], workflow="Site")
    pull = await regress(server, repo)
    assert counts(pull) == (REGRESSION if is_proof else {"unchanged": 1, "uncompared": 2, "failed_jobs": 1})
    assert len(asked(server, repo)) <= 30


@pytest.mark.parametrize(("squash", "revised"), [(False, False), (True, False), (True, True)])
async def test_merging_the_lower_pull_request_does_not_put_its_warning_on_the_upper(
    server, repo, squash, revised
):
    base_ci(repo)
    lower = repo.pull_request(with_unused("low"))
    pull_ci(lower)
    upper = repo.pull_request(with_unused("low", "high"), base=lower.branch)
    pull_ci(upper)
    if revised:
        lower.push({B: source(13)})
    lower.merge(squash=squash)
    del repo.branches[lower.branch]
    base_ci(repo)
    await server.hear(upper.retarget("main"))
    assert counts(upper) == {"new": 1, "unchanged": 2}
