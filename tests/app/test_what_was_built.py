"""What a job checked out, and which of a commit's runs and attempts speak for it."""

import pytest

from bot.fake_github import CheckoutPlan, artifact, job, step
from tests.support.server import counts, summary
from tests.support.stories import (
    A,
    B,
    base_ci,
    broken,
    build,
    merge_of,
    pull_ci,
    quiet,
    sarif,
    source,
    text,
    with_unused,
)

ONE_NEW = {"new": 1, "unchanged": 1}
MENDED = {A: source(10, 11)}


def main_gains_a_warning(repo):
    base_ci(repo, repo.commit("main", {B: source(12, "mains")}))


def earlier_merge(pull):
    """The test merge of a run that is gone, into main as it stands."""
    run = pull_ci(pull)
    del pull.repo.runs[run.id]
    return run.trigger.checkout.commit


async def test_a_reused_workspaces_old_merge_of_the_same_head_does_not_name_the_base(server, repo, pull):
    fork_point = repo.tip
    main_gains_a_warning(repo)
    plan = CheckoutPlan(ref=pull.head, left_over=earlier_merge(pull))
    await server.hear(pull.run([build(pull.head.files, checkout=[plan])]).completed())
    assert (summary(pull)["base"], counts(pull)) == (fork_point.sha, ONE_NEW)


@pytest.mark.parametrize("printed_last", [False, True])
async def test_of_two_merges_in_a_checkout_the_one_that_was_built_counts(server, repo, pull, printed_last):
    old = earlier_merge(pull)
    main_gains_a_warning(repo)
    run = pull.run([build(merge_of(pull), checkout=[CheckoutPlan(left_over=old)])])
    if printed_last:
        lines = run.job("build").log.split(b"\n")
        first, second = (at for at, line in enumerate(lines) if b"HEAD is now at" in line)
        lines[first], lines[second] = lines[second], lines[first]
        run.job("build").log = b"\n".join(lines)
    await server.hear(run.completed())
    assert (summary(pull)["base"], counts(pull)) == (repo.tip.sha, {"new": 1, "unchanged": 2})


@pytest.mark.parametrize("last", ["head", "merge"])
async def test_a_second_checkout_replaces_the_first(server, repo, pull, last):
    fork_point = repo.tip
    main_gains_a_warning(repo)
    plans = [CheckoutPlan(), CheckoutPlan(ref=pull.head)]
    if last == "head":
        built, expected = build(pull.head.files, checkout=plans), (fork_point.sha, ONE_NEW)
    else:
        built, expected = (
            build(merge_of(pull), checkout=plans[::-1]),
            (repo.tip.sha, ONE_NEW | {"unchanged": 2}),
        )
    await server.hear(pull.run([built]).completed())
    assert (summary(pull)["base"], counts(pull)) == expected


async def test_a_job_that_ends_up_on_other_code_neither_fixes_nor_brings_anything(server, repo, pull):
    other = repo.commit("release", MENDED | {B: source(12, "released")})
    built = build(other.files, checkout=[CheckoutPlan(), CheckoutPlan(ref=other)])
    await server.hear(pull.run([built]).completed())
    assert counts(pull) == {"uncompared": 1}
    assert "without the head's changes" in text(pull)


async def test_a_checkout_by_archive_is_looked_up(server, repo, pull):
    archive = [CheckoutPlan(by_archive=True)]
    built_on = repo.commit("main", {A: source("mains", 10, "old", 11)})
    repo.run(jobs=[build(built_on.files, checkout=archive)])
    run = pull.run([build(merge_of(pull), checkout=archive)])
    main_gains_a_warning(repo)
    await server.hear(run.completed())
    assert (summary(pull)["base"], counts(pull)) == (built_on.sha, {"new": 1, "unchanged": 2})


@pytest.mark.parametrize("event", ["workflow_dispatch", "schedule", "push"])
async def test_a_run_that_built_another_ref_is_no_baseline(server, repo, event):
    base_ci(repo, event="workflow_dispatch")
    other = repo.commit("release", with_unused("fresh", "released"))
    repo.run(jobs=[build(other.files, checkout=[CheckoutPlan(ref=other)])], event=event)
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW


async def test_a_base_that_only_built_another_ref_is_said_to_be_so(server, repo):
    other = repo.commit("release", MENDED)
    built = build(other.files, checkout=[CheckoutPlan(ref=other, by_archive=True)])
    repo.run(jobs=[built], event="workflow_dispatch")
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull_ci(pull).completed())
    assert (summary(pull)["base"], counts(pull)) == (None, {"uncompared": 1})
    assert "the base's run built another commit" in text(pull)


@pytest.mark.parametrize("event", ["workflow_dispatch", "push"])
async def test_a_run_that_built_another_ref_is_no_result_for_the_head(server, repo, pull, event):
    other = repo.commit("release", MENDED | {B: source(12, "released")})
    pull.run([build(pull.head.files)], event=event)
    run = pull.run([build(other.files, checkout=[CheckoutPlan(ref=other)])], event=event)
    await server.hear(run.completed())
    assert counts(pull) == ONE_NEW


def left_out(ending):
    return [job("build", step("make"), ending=ending), quiet("label")]


@pytest.mark.parametrize("ending", ["skipped", "cancelled", "never_started"])
async def test_a_later_run_of_the_head_that_leaves_a_job_out_keeps_its_verdict(server, commented, ending):
    await server.hear(commented.run(left_out(ending)).completed())
    assert counts(commented) == ONE_NEW


async def test_a_later_run_that_times_out_is_not_hidden_by_an_earlier_one(server, commented):
    await server.hear(commented.run(left_out("timed_out")).completed())
    assert counts(commented)["failed_jobs"] == 1


async def test_a_skipped_matrix_keeps_its_legs_and_unclaimed_artifacts(server, repo):
    def ci(files, *rules):
        legs = [build(files, f"build ({compiler})") for compiler in ("gcc", "clang")]
        return {"jobs": legs, "artifacts": [artifact("audit", {"audit.sarif": sarif(*rules)})]}

    repo.run(**ci(repo.tip.files, "R1"))
    repo.run(jobs=left_out("skipped"))
    pull = repo.pull_request(with_unused("fresh"))
    pull.run(**ci(merge_of(pull), "R1", "R2"))
    await server.hear(pull.run(left_out("skipped")).completed())
    assert counts(pull) == {"new": 2, "unchanged": 2}


@pytest.mark.parametrize("ending", ["skipped", "cancelled"])
@pytest.mark.parametrize(("change", "expected"), [(with_unused("fresh"), ONE_NEW), (MENDED, {"fixed": 1})])
async def test_a_later_run_of_the_base_that_leaves_a_job_out_keeps_the_baseline(
    server, repo, ending, change, expected
):
    base_ci(repo)
    repo.run(jobs=left_out(ending))
    pull = repo.pull_request(change)
    await server.hear(pull.run([build(merge_of(pull)), quiet("label")]).completed())
    assert counts(pull) == expected


async def test_a_rerun_that_is_cancelled_keeps_the_verdict(server, repo):
    names = ("gcc", "clang", "msvc")
    repo.run(jobs=[build(repo.tip.files, name) for name in names])
    pull = repo.pull_request(with_unused("fresh"))
    run = pull.run([build(merge_of(pull), name) for name in names])
    run.rerun(*(job(name, step("make"), ending="cancelled") for name in names))
    await server.hear(run.completed())
    assert counts(pull) == ONE_NEW


@pytest.mark.parametrize("others", [[], [quiet("lint")]])
async def test_a_job_that_a_rerun_replaced_under_another_name_does_not_linger(server, pull, others):
    stale = artifact("audit", {"audit.sarif": sarif("R1")})
    run = pull.run([broken("build (runner-17)", artifacts=[stale]), *others])
    pull.repo.world.tick(600)
    run.rerun(build(merge_of(pull), "build (runner-18)"), replacing=["build (runner-17)"])
    await server.hear(run.completed())
    assert counts(pull) == ONE_NEW
