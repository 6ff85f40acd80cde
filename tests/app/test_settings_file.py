"""`.github/logscan.yml`, from the default branch."""

import json

import pytest

from bot.fake_github import artifact, job, step
from tests.support.server import counts
from tests.support.stories import (
    B,
    base_ci,
    broken,
    build,
    headline,
    merge_of,
    pull_ci,
    quiet,
    sarif,
    source,
    text,
    with_unused,
)

SETTINGS = ".github/logscan.yml"
ONE_NEW = {"new": 1, "unchanged": 1}


async def report(server, run, settings, path=SETTINGS):
    """Deliver the run, after the default branch has gained these settings."""
    run.repo.commit("main", {path: settings})
    await server.hear(run.completed())


def with_matcher(repo, *patterns):
    matcher = json.dumps({"problemMatcher": [{"owner": "house-style", "pattern": list(patterns)}]})
    repo.commit("main", {SETTINGS: "matchers: ci/style.json\n", "ci/style.json": matcher})


async def test_a_pull_request_cannot_hide_its_own_warning(server, repo):
    base_ci(repo)
    hiding = "comment: never\nignore: {codes: [-Wunused-variable]}\n"
    pull = repo.pull_request(with_unused("fresh") | {SETTINGS: hiding})
    await server.hear(pull_ci(pull).completed())
    assert counts(pull) == ONE_NEW


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("codes: [-Wunused-*]", {}), ("paths: [src/]", {}), ("messages: ['*fresh*']", {"unchanged": 1})],
)
async def test_ignored_diagnostics_are_in_no_count(server, pull, rule, expected):
    await report(server, pull_ci(pull), f"ignore:\n  {rule}\n")
    assert counts(pull) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("jobs: [nightly*]", ONE_NEW),
        ("workflows: [extras.yml]", ONE_NEW),
        ("artifacts: [audit]", ONE_NEW | {"failed_jobs": 1}),
    ],
)
async def test_ignored_jobs_workflows_and_artifacts_are_left_out(server, pull, rule, expected):
    audit = artifact("audit", {"audit.sarif": sarif("R1")})
    pull.run([job("nightly (1)", step("./try.sh", "no luck", 1), artifacts=[audit])], workflow="Extras")
    await report(server, pull_ci(pull), f"ignore:\n  {rule}\n")
    assert counts(pull) == expected
    assert "before any job started" not in text(pull)


async def test_an_ignored_jobs_artifacts_are_ignored_with_it(server, pull):
    nightly = quiet("nightly", artifacts=[artifact("audit", {"audit.sarif": sarif("R1")})])
    await report(server, pull.run([build(merge_of(pull)), nightly]), "ignore: {jobs: [nightly]}\n")
    assert counts(pull) == ONE_NEW


async def test_the_file_works_as_people_type_it(server, pull):
    typed = "\ufefffail_on: warning\r\nignore:\r\n  messages: '*old*'\r\n"
    await report(server, pull_ci(pull), typed, ".github/logscan.yaml")
    assert counts(pull) == {"new": 1}
    assert pull.check_runs[0].conclusion == "failure"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("comment: always\nignore: [\n", "line"),
        ("comment: always\ncolour: blue\n", "line 2"),
        ("matchers: [ci/none.json]\n", "the default branch has no such file"),
        ("matchers: [src/b.c]\n", "JSON"),
        ("#" * 1_100_000, "larger than 1 MB"),
    ],
    ids=["broken", "unknown key", "missing matcher", "broken matcher", "huge"],
)
async def test_a_fault_in_the_file_is_named_and_never_costs_the_comment(server, pull, settings, cause):
    await report(server, pull_ci(pull), settings)
    assert counts(pull) == ONE_NEW
    [note] = [line for line in text(pull).splitlines() if SETTINGS in line]
    assert cause in note


async def test_on_change_stays_quiet_until_there_is_news_and_then_stays_true(server, repo):
    base_ci(repo, repo.commit("main", {SETTINGS: "comment: on-change\n"}))
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull_ci(pull).completed())
    assert (pull.comments, len(pull.check_runs)) == ([], 1)
    await server.hear(pull.push({B: source(14)}), pull.run([broken()]).completed())
    assert "1 job failed" in headline(pull)
    await server.hear(pull.push({B: source(15)}), pull_ci(pull).completed())
    assert headline(pull) == "nothing new"


async def test_never_leaves_the_check_run_alone_but_a_command_is_answered(server, pull):
    await report(server, pull_ci(pull), "comment: never\n")
    assert (pull.comments, [check.title for check in pull.check_runs]) == ([], ["1 new warning"])
    await server.hear(pull.say("author", "/logscan help"))
    assert counts(pull) == ONE_NEW


async def test_a_matcher_of_several_lines_applies_to_logs_that_were_scanned_before_it(server, repo):
    def styled(*problems):
        return [job("style", step("./style", "\n".join(["In src/b.c", *problems])))]

    repo.run(jobs=styled("  at 2 -> too wide"))
    pull = repo.pull_request({B: source(12, "wide();")})
    await server.hear(pull.run(styled("  at 2 -> too wide", "  at 13 -> badly named")).completed())
    assert counts(pull) == {}
    each = {"regexp": r"^  at (\d+) -> (.+)$", "line": 1, "message": 2, "loop": True}
    with_matcher(repo, {"regexp": r"^In (\S+)$", "file": 1}, each)
    await server.hear(pull.opened())
    assert counts(pull) == ONE_NEW
    assert "`src/b.c:13`" in text(pull)


async def test_a_catastrophic_pattern_does_not_hold_up_the_comment(server, repo, pull):
    run = pull.run([build(merge_of(pull)), job("noise", step("./noise", f"{'a' * 200}!\n" * 500))])
    with_matcher(repo, {"regexp": r"^((a+)+)$", "message": 1})
    await server.hear(run.completed())
    assert (headline(pull), counts(pull)) == ("1 new warning", ONE_NEW)
