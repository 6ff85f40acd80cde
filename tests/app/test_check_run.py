"""The check run beside the comment."""

import pytest

from bot.fake_github import Fault
from tests.support.stories import asked, base_ci, broken, id_of, pull_ci, quiet, with_unused


def lines(check):
    return [annotation["start_line"] for annotation in check.annotations]


async def test_it_has_the_comments_verdict_and_blocks_nothing(commented):
    [check] = commented.check_runs
    assert (check.name, check.conclusion, check.title) == ("logscan", "success", "1 new warning")
    [annotation] = check.annotations
    assert (annotation["path"], annotation["start_line"]) == ("src/a.c", 23)
    assert "unused variable 'fresh'" in annotation["message"]


async def test_it_is_skipped_when_there_is_nothing_to_compare_with(server, repo):
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    [check] = pull.check_runs
    assert (check.conclusion, check.annotations) == ("skipped", [])


@pytest.mark.parametrize(
    "fault", [None, (Fault.LOST_REPLY, "/check-runs/*"), (Fault.NOT_FOUND, "/annotations")]
)
async def test_annotations_past_fifty_are_all_there_and_never_doubled(server, repo, fault):
    base_ci(repo)
    pull = repo.pull_request(with_unused(*(f"v{number}" for number in range(120))))
    if fault:
        server.github.fail(*fault, installation=repo.installation.id)
    await server.hear(pull_ci(pull).completed())
    await server.hear(pull.run([quiet("docs")], workflow="Docs").completed())
    await server.hear(pull.say("author", "/logscan rerun"))
    [check] = pull.check_runs
    assert sorted(lines(check)) == list(range(23, 143))


async def test_a_new_one_replaces_it_when_an_annotation_must_go(server, repo):
    base_ci(repo)
    pull = repo.pull_request(with_unused("one", "two"))
    await server.hear(pull_ci(pull).completed())
    await server.hear(pull.say("maintainer", f"/logscan ignore {id_of(pull, 'one')}"))
    await server.hear(pull.opened())
    assert [lines(check) for check in pull.check_runs] == [[23, 24], [24]]


@pytest.mark.parametrize(("level", "conclusion"), [("warning", "failure"), ("error", "success")])
async def test_it_fails_only_at_the_level_that_the_repository_sets(server, repo, pull, level, conclusion):
    run = pull_ci(pull)
    repo.commit("main", {".github/logscan.yml": f"fail-on: {level}\n"})
    await server.hear(run.completed())
    assert [check.conclusion for check in pull.check_runs] == [conclusion]


async def test_it_links_to_the_comment(commented):
    [check], [comment] = commented.check_runs, commented.app_comments
    assert check.details_url == f"{commented.url}#issuecomment-{comment.id}"


async def test_without_fail_on_it_never_fails_or_holds_a_job_that_waits_for_all_checks(server, pull):
    waiter = pull.run([quiet("wait")], workflow="All checks", finished=False)
    await server.hear(pull.opened(), pull.run([broken()]).completed())
    assert [(check.status, check.conclusion) for check in pull.check_runs] == [("completed", "skipped")]
    await server.hear(waiter.finish())
    assert [(check.status, check.conclusion) for check in pull.check_runs] == [("completed", "skipped")]


async def test_what_was_written_is_not_read_back_and_a_pending_count_rewrites_no_check(server, repo, pull):
    others = [pull.run([quiet(name)], workflow=name, finished=False) for name in ("One", "Two")]
    await server.hear(pull_ci(pull).completed())
    start = len(asked(server, repo))
    for run in others:
        await server.hear(run.finish())
    ours = [r.method for r in asked(server, repo)[start:] if "/check-runs" in r.path or "/comments" in r.path]
    assert ours == ["PATCH"] * 3
    assert [check.title for check in pull.check_runs] == ["1 new warning"]


@pytest.mark.parametrize("button", ["rerequested", "suite_rerequested"])
async def test_the_rerun_button_downloads_again_for_a_fork_too(server, repo, button):
    base_ci(repo)
    pull = repo.pull_request(with_unused("fresh"), fork="contributor")
    await server.hear(pull_ci(pull).completed())
    [check] = pull.check_runs
    await server.hear(getattr(check, button)())
    assert len(asked(server, repo, "/logs")) == 4
    assert [request.method for request in asked(server, repo, f"/check-runs/{check.id}")] == ["PATCH"]
    assert (pull.check_runs, lines(check)) == ([check], [23])
