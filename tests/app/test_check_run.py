"""The check run beside the comment."""

import pytest

from bot.fake_github import Fault
from tests.support.stories import B, asked, base_ci, id_of, pull_ci, quiet, source, with_unused


def lines(check):
    return [annotation["start_line"] for annotation in check.annotations]


async def test_it_has_the_comments_verdict_and_blocks_nothing(commented):
    [check] = commented.check_runs
    assert (check.name, check.conclusion, check.title) == ("logscan", "success", "1 new warning")
    [annotation] = check.annotations
    assert (annotation["path"], annotation["start_line"]) == ("src/a.c", 23)
    assert "unused variable 'fresh'" in annotation["message"]


async def test_it_is_neutral_when_there_is_nothing_to_compare_with(server, repo):
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(pull).completed())
    [check] = pull.check_runs
    assert (check.conclusion, check.annotations) == ("neutral", [])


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


async def test_a_gate_stays_open_until_every_workflow_has_ended(server, repo):
    base_ci(repo, repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"}))
    pull = repo.pull_request({B: source(13)})
    docs = pull.run([quiet("docs")], workflow="Docs", finished=False)
    await server.hear(pull_ci(pull).completed())
    assert [check.status for check in pull.check_runs] == ["in_progress"]
    await server.hear(docs.finish())
    assert [check.conclusion for check in pull.check_runs] == ["success"]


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
