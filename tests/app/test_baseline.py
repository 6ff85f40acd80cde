"""Which run a head is compared with."""

import pytest

from bot.fake_github import Fault, job, step
from tests.support.server import counts, summary
from tests.support.stories import (
    A,
    B,
    asked,
    base_ci,
    broken,
    build,
    compiled,
    headline,
    merge_of,
    pull_ci,
    quiet,
    source,
    text,
    with_unused,
)

ONE_NEW = {"new": 1, "unchanged": 1}


def with_log_of(run, old, new):
    """Rewrite the log of the run's `build` job, as its own steps could."""
    built = run.job("build")
    assert old.encode() in built.log
    built.log = built.log.replace(old.encode(), new.encode())
    return run


async def test_the_baseline_is_the_commit_that_was_merged_into(server, repo, pull):
    built_on = repo.commit("main", {B: source(12, "mains")})
    base_ci(repo)
    run = pull_ci(pull)
    base_ci(repo, repo.commit("main", with_unused("fresh")))
    await server.hear(run.completed())
    assert (summary(pull)["base"], counts(pull)) == (built_on.sha, {"new": 1, "unchanged": 2})
    assert "mains" not in text(pull)


async def test_places_are_mapped_from_the_merge_back_to_the_head(server, repo, pull):
    base_ci(repo, repo.commit("main", {A: source(5, 10, "old", 11)}))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW
    assert f"/blob/{pull.head.sha}/src/a.c#L23" in text(pull)
    assert [each["start_line"] for each in pull.check_runs[0].annotations] == [23]


async def test_against_an_ancestor_only_what_the_pull_request_accounts_for_is_new_or_fixed(server, repo):
    repo.commit("main", {"src/c.c": source("mended_by_main"), "src/d.c": source("mended_here")})
    ancestor = base_ci(repo).trigger.head
    repo.commit("main", {B: source(12, "mains")})
    repo.commit("main", {"src/c.c": source(1)})
    pull = repo.pull_request(with_unused("fresh") | {"src/d.c": source(1)})
    await server.hear(pull_ci(pull).completed())
    assert summary(pull)["base"] == ancestor.sha
    assert counts(pull) == ONE_NEW | {"fixed": 1, "uncompared": 1, "unverified": 1}
    assert "The baseline is 2 commits behind" in text(pull)


async def test_a_workflow_with_an_older_baseline_than_the_others_is_named(server, repo, pull):
    repo.commit("main", {"README.md": "# Demo\n"})
    repo.run(jobs=[quiet("docs")], workflow="Docs")
    pull.run([quiet("docs")], workflow="Docs")
    await server.hear(pull_ci(pull).completed())
    assert (summary(pull)["base"], counts(pull)) == (repo.tip.sha, ONE_NEW)
    assert "For `CI`, the baseline is 1 commit behind" in text(pull)


@pytest.mark.parametrize(("distance", "expected"), [(100, ONE_NEW), (101, {"uncompared": 2})])
async def test_an_ancestor_counts_up_to_a_hundred_commits_back(server, repo, pull, distance, expected):
    for number in range(distance):
        repo.commit("main", {"README.md": f"Edition {number}\n"})
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == expected


async def test_a_descendant_is_never_the_baseline(server, repo):
    pull = repo.pull_request(with_unused("fresh"))
    run = pull_ci(pull)
    base_ci(repo, repo.commit("main", {B: source(13)}))
    await server.hear(run.completed())
    assert (summary(pull)["base"], counts(pull)) == (None, {"uncompared": 2})
    assert "no baseline to compare with" in headline(pull)


async def test_the_comment_corrects_itself_when_the_bases_run_ends(server, repo):
    base = base_ci(repo, finished=False)
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == {"uncompared": 2}
    assert "The base's run of `CI` has not finished yet." in text(pull)
    await server.hear(base.finish())
    assert counts(pull) == ONE_NEW
    assert "not finished" not in text(pull)


async def test_an_ancestor_stands_in_until_the_bases_run_ends(server, repo, pull):
    base = base_ci(repo, repo.commit("main", {B: source(12, "mains")}), finished=False)
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW | {"uncompared": 1}
    await server.hear(base.finish())
    assert (summary(pull)["base"], counts(pull)) == (repo.tip.sha, {"new": 1, "unchanged": 2})


@pytest.mark.parametrize(
    ("ending", "change", "expected"),
    [("skipped", with_unused("fresh"), ONE_NEW), ("cancelled", {A: source(10, 11)}, {"fixed": 1})],
)
async def test_a_job_that_the_base_did_not_finish_is_looked_for_further_back(
    server, repo, ending, change, expected
):
    base_ci(repo)
    repo.commit("main", {"README.md": "# Demo\n"})
    repo.run(jobs=[job("build", step("make"), ending=ending), quiet("lint")])
    pull = repo.pull_request(change)
    await server.hear(pull.run([build(merge_of(pull)), quiet("lint")]).completed())
    assert counts(pull) == expected


async def test_a_base_that_was_only_ever_cancelled_makes_nothing_new(server, repo):
    repo.run(jobs=[job("build", step("make"), ending="cancelled")])
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == {"uncompared": 2}
    assert "the base's job was cancelled" in text(pull)


async def test_an_expired_base_is_said_to_be_so(server, repo):
    base_ci(repo).expired = True
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == {"uncompared": 2}
    assert "its log has expired" in text(pull)


async def test_a_scanned_base_outlives_githubs_retention(server, repo, commented):
    [base] = [run for run in repo.runs.values() if run.trigger.event == "push"]
    del repo.runs[base.id]
    base.expired = True
    later = repo.pull_request(with_unused("later"))
    await server.hear(pull_ci(later).completed())
    assert counts(later) == ONE_NEW
    await server.hear(later.say("author", "/logscan rerun"))
    assert counts(later) == ONE_NEW


async def test_runs_from_before_the_installation_are_a_baseline_that_is_scanned_once(server, repo):
    base = base_ci(repo)
    pulls = [repo.pull_request(with_unused(name)) for name in ("one", "two")]
    for pull in pulls:
        await server.hear(pull_ci(pull).completed())
    assert [counts(pull) for pull in pulls] == [ONE_NEW, ONE_NEW]
    assert len(asked(server, repo, f"/jobs/{base.job('build').id}/logs")) == 1


async def test_a_log_cannot_name_a_commit_off_the_base_branch_as_its_base(server, repo, pull):
    decoy = repo.commit("decoy", with_unused("fresh"))
    base_ci(repo, decoy, branch="decoy")
    run = with_log_of(pull_ci(pull), f"into {repo.tip.sha}", f"into {decoy.sha}")
    await server.hear(run.completed())
    assert (summary(pull)["base"], counts(pull)) == (repo.tip.sha, ONE_NEW)


async def test_a_forks_run_on_its_own_main_is_no_baseline(server, repo):
    pull_ci(repo.pull_request(fork="other", branch="main", head=repo.tip), event="push")
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == {"uncompared": 2}


async def test_without_a_checkout_in_the_log_mains_warning_in_the_same_file_is_not_blamed(server, repo, pull):
    base_ci(repo, repo.commit("main", {A: source("mains", 10, "old", 11)}))
    await server.hear(pull.run([build(merge_of(pull), checkout=False)]).completed())
    assert counts(pull) == {"unchanged": 1, "uncompared": 2}


async def test_a_failure_is_not_called_new_against_an_ancestor(server, repo):
    repo.run(jobs=[job("deploy", step("./deploy.sh", "done"))])
    repo.commit("main", {"deploy.sh": "exit 3\n"})
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull.run([job("deploy", step("./deploy.sh", "the quota is used up", 3))]).completed())
    assert counts(pull) == {"failed_jobs": 1}
    assert "This is new" not in text(pull)


async def test_a_job_still_pairs_after_its_versions_are_bumped(server, repo):
    repo.run(jobs=[build(repo.tip.files, "lint (3.10, 23.1)")])
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull.run([build(merge_of(pull), "lint (3.10, 24.4)")]).completed())
    assert counts(pull) == {"unchanged": 1}


async def test_a_workflow_for_pull_requests_alone_borrows_another_workflows_job(server, repo):
    repo.run(jobs=[build(repo.tip.files), broken("publish")], workflow="Release")
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert (summary(pull)["base"], counts(pull)) == (repo.tip.sha, ONE_NEW)


async def test_a_namesake_in_another_of_the_heads_workflows_is_not_borrowed(server, repo):
    other = job("build", step("make", "gcc -Wall -c src/a.c\n"))
    repo.run(jobs=[other], workflow="Lenient")
    pull = repo.pull_request({B: source(13)})
    pull.run([other], workflow="Lenient")
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == {"uncompared": 1}


@pytest.mark.parametrize("squash", [False, True])
async def test_a_workflow_for_pull_requests_alone_uses_the_merged_ones_last_run(server, repo, squash):
    earlier = repo.pull_request({B: source(12, "earlier")}, fork="contributor")
    pull_ci(earlier)
    earlier.merge(squash=squash)
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert (summary(pull)["base"], counts(pull)) == (repo.tip.sha, {"new": 1, "unchanged": 2})


async def test_what_main_gained_after_the_merged_ones_last_run_is_not_blamed(server, repo):
    earlier = repo.pull_request({B: source(13)})
    pull_ci(earlier)
    repo.commit("main", {A: source("mains", 10, "old", 11)})
    earlier.merge(squash=True)
    pull = repo.pull_request({A: source("mains", 10, "old", 11, "fresh")})
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW | {"uncompared": 1}


async def test_a_merge_queues_run_is_the_baseline_of_the_commit_that_it_lands(server, repo):
    base_ci(repo, event="merge_group", branch=f"gh-readonly-queue/main/pr-7-{repo.tip.sha}")
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW


async def test_a_changed_compiler_is_named_beside_a_warning_in_an_untouched_file(server, repo):
    def built(version, output):
        return job(
            "build",
            step("cmake .", f"-- The C compiler identification is GNU {version}"),
            step("make", output),
        )

    repo.run(jobs=[built("13.2.0", "gcc -Wall -c src/a.c\n")])
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull.run([built("14.1.0", compiled(merge_of(pull)))]).completed())
    assert "`gcc` went from `13.2.0` to `14.1.0`" in text(pull)


async def test_a_file_listed_without_a_patch_still_has_its_shifted_warning_matched(server, repo):
    base_ci(repo)
    repo.patchless.add(A)
    pull = repo.pull_request({A: source(7, 10, "old", 11, "fresh")})
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW


async def test_a_renaming_past_the_three_hundredth_file_is_followed(server, repo):
    base_ci(repo)
    many = {f"assets/{number}.txt": f"{number}\n" for number in range(310)}
    pull = repo.pull_request(many | {A: None, "src/z.c": source(10, "old", 11)})
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == {"unchanged": 1}


@pytest.mark.parametrize("event", ["pull_request", "push"])
async def test_the_pull_requests_own_files_serve_when_github_will_not_compare(server, repo, event):
    base_ci(repo)
    pull = repo.pull_request({A: source(7, 10, "old", 11, "fresh")})
    server.github.fail(Fault.NOT_FOUND, "/compare/*", installation=repo.installation.id, times=99)
    await server.hear(pull_ci(pull, event=event).completed())
    assert counts(pull) == ONE_NEW


async def test_without_the_merges_patch_lines_that_main_shifted_are_not_mismatched(server, repo):
    base_ci(repo, repo.commit("main", {A: source(10, "old", 11, 12)}))
    pull = repo.pull_request({A: source(10, "old", 11, "tidy();", 12)})
    base_ci(repo, repo.commit("main", {A: source(30, 10, "old", 11, 12)}))
    run = pull_ci(pull)
    del repo.commits[run.trigger.checkout.commit.sha]
    await server.hear(run.completed())
    assert counts(pull) == {"unchanged": 1}
