"""Slash commands, from the comment that gives one to the comment that answers it."""

import pytest

from bot.fake_github import Fault
from bot.limits import MAX_COMMANDS_PER_MINUTE
from tests.support.server import counts
from tests.support.stories import (
    PROJECT,
    A,
    asked,
    base_ci,
    broken,
    build,
    id_of,
    merge_of,
    pull_ci,
    source,
    text,
    with_unused,
    writes,
)

ONE_NEW = {"new": 1, "unchanged": 1}
ACCEPTED = {"accepted": 1, "unchanged": 1}


async def say(server, pull, user, body):
    """The reactions that the comment gets."""
    event = pull.say(user, body)
    comment = pull.comments[-1]
    await server.hear(event)
    return comment.reactions


def latest_answer(pull):
    return text(pull).partition("\n---\n\n")[2].partition("\n")[0]


@pytest.mark.parametrize(
    ("command", "allowed", "sign"),
    [
        ("rerun", ("author", "maintainer"), "compared both sides again"),
        ("retry", ("maintainer",), "Asked GitHub to re-run the failed jobs of `CI`"),
        ("ignore {id}", ("maintainer",), "for this pull request"),
        ("unignore {id}", ("maintainer",), "was not accepted"),
        ("explain {id}", ("author", "maintainer"), "It counts as new"),
        ("help", ("stranger", "author", "maintainer"), "| Command | Who | Effect |"),
    ],
)
async def test_each_command_is_for_its_own_people(server, pull, command, allowed, sign):
    await server.hear(pull.run([build(merge_of(pull)), broken("other")]).completed())
    typed = "/logscan " + command.format(id=id_of(pull, "fresh"))
    for user in ("stranger", "author", "maintainer"):
        reactions = await say(server, pull, user, typed)
        assert f"`{typed}` from `{user}`" in latest_answer(pull)
        assert reactions == ["+1" if user in allowed else "confused"]
        assert (sign in text(pull)) is (user in allowed)
        assert ("write access" in latest_answer(pull)) is (user not in allowed)


async def test_quotes_fences_and_bots_give_no_commands(server, repo, commented):
    before = asked(server, repo)
    for command in ("rerun", "retry", "ignore x", "unignore x", "explain x", "help"):
        typed = f"/logscan {command}"
        body = f"> {typed}\n\n```\n{typed}\n```\n\n`{typed}`\n\n    {typed}\n\nTry {typed}"
        await server.hear(commented.say("maintainer", body), commented.say("other[bot]", typed))
    assert asked(server, repo) == before


async def test_case_spaces_and_line_ends_do_not_matter(server, commented):
    await say(server, commented, "maintainer", "Fine.\r\n/LogScan   IGNORE  -Wunused-variable  for now\r\n")
    assert counts(commented) == ACCEPTED
    assert "`maintainer`: `for now`" in text(commented)


async def test_an_unknown_command_is_answered_with_help_even_before_any_run(server, pull):
    assert await say(server, pull, "stranger", "/logscan dance") == ["confused"]
    assert latest_answer(pull).endswith("from `stranger`. There is no command `dance`.")
    assert "| Command | Who | Effect |" in text(pull)


async def test_rerun_downloads_both_sides_again_and_restarts_nothing(server, repo, commented):
    downloads = [request.path for request in asked(server, repo, "/logs")]
    await say(server, commented, "stranger", "/logscan rerun")
    assert len(asked(server, repo, "/logs")) == len(downloads) == 2
    await say(server, commented, "author", "/logscan rerun")
    assert [request.path for request in asked(server, repo, "/logs")] == downloads * 2
    assert counts(commented) == ONE_NEW
    assert [len(run.attempts) for run in repo.runs.values()] == [1, 1]


async def test_a_command_delivered_twice_is_obeyed_once(server, repo, pull):
    await server.hear(pull.run([broken()]).completed())
    event = pull.say("maintainer", "/logscan retry")
    await server.hear(event, event)
    await server.hear(event)
    assert len(asked(server, repo, "/rerun-failed-jobs")) == 1
    assert text(pull).count("/logscan retry` from") == 1


async def test_an_accepted_diagnostic_stays_so_across_pushes_and_renames_until_unignored(server, commented):
    pull, target = commented, id_of(commented, "fresh")
    await say(server, pull, "maintainer", f"/logscan ignore {target} it is used soon")
    assert counts(pull) == ACCEPTED
    for change in (
        {A: source(4, 10, "old", 11, "fresh")},
        {A: None, "lib/c.c": source(4, 10, "old", 11, "fresh")},
    ):
        pull.push(change)
        await server.hear(pull_ci(pull).completed())
        assert counts(pull) == ACCEPTED
        assert "it is used soon" in text(pull)
    await say(server, pull, "maintainer", f"/logscan unignore {target}")
    assert counts(pull) == ONE_NEW


async def test_an_acceptance_is_for_its_own_pull_request(server, repo, commented):
    await say(server, commented, "maintainer", "/logscan ignore -Wunused-variable")
    other = repo.pull_request(with_unused("fresh"))
    await server.hear(pull_ci(other).completed())
    assert (counts(commented), counts(other)) == (ACCEPTED, ONE_NEW)


async def test_without_the_permission_only_retry_is_refused(server, owner):
    repo = server.github.repository(f"{owner}/reader", PROJECT, permissions={"actions": "read"})
    base_ci(repo)
    pull = repo.pull_request(with_unused("fresh"))
    pull.run([build(merge_of(pull)), broken("other")])
    await say(server, pull, "maintainer", "/logscan ignore -Wunused-variable\n/logscan retry")
    assert counts(pull)["accepted"] == 1
    assert "was refused. The App lacks the permission `actions: write` here." in latest_answer(pull)


async def test_retry_says_why_there_is_nothing_to_start(server, pull):
    run = pull.run([broken()], finished=False)
    await say(server, pull, "maintainer", "/logscan retry")
    assert "was refused. GitHub cannot re-run a workflow that is still running." in latest_answer(pull)
    run.finish()
    run.rerun(build(merge_of(pull)), finished=False)
    await say(server, pull, "maintainer", "/logscan retry")
    assert "was refused. GitHub would not re-run `CI`: `This workflow is already running`" in latest_answer(
        pull
    )
    assert counts(pull)["pending_runs"] == 1
    run.finish()
    await say(server, pull, "maintainer", "/logscan retry")
    assert "was refused. No job has failed" in latest_answer(pull)


async def test_a_reaction_that_fails_does_not_stop_the_command(server, repo, commented):
    server.github.fail(Fault.NOT_FOUND, "/reactions", installation=repo.installation.id, times=9)
    assert await say(server, commented, "maintainer", "/logscan ignore -Wunused-variable") == []
    assert counts(commented) == ACCEPTED


async def test_commands_past_the_limit_are_refused_and_then_dropped(server, repo, commented):
    await say(server, commented, "author", "/logscan help\n" * MAX_COMMANDS_PER_MINUTE)
    assert await say(server, commented, "maintainer", "/logscan ignore -Wunused-variable\n" * 5) == [
        "confused"
    ]
    assert f"takes {MAX_COMMANDS_PER_MINUTE} commands a minute" in latest_answer(commented)
    assert text(commented).count("commands a minute") == 1
    assert counts(commented) == ONE_NEW
    written = writes(server, repo)
    await say(server, commented, "maintainer", "/logscan help")
    assert writes(server, repo) == written
    assert await say(server, commented, "author", "/logscan help") == ["confused"]


async def test_answers_to_a_quick_series_of_comments_all_stay(server, commented):
    await server.hear(*(commented.say("author", f"/logscan explain E{number}") for number in range(4)))
    await server.hear(commented.opened())
    assert text(commented).count("from `author`") == 4


async def test_rerun_claims_no_download_that_did_not_happen(server, pull):
    await say(server, pull, "author", "/logscan rerun")
    assert "no run has results yet" in latest_answer(pull)
    run = pull_ci(pull)
    await server.hear(run.completed())
    run.job("build").expired = True
    await say(server, pull, "author", "/logscan rerun")
    assert "with the earlier scan of `build`" in latest_answer(pull)
    assert counts(pull) == ONE_NEW


@pytest.mark.parametrize(
    ("fault", "times", "answer", "attempts"),
    [
        (Fault.SERVER_ERROR, 1, "Asked GitHub to re-run", 2),
        (Fault.LOST_REPLY, 1, "Asked GitHub to re-run", 2),
        (Fault.SERVER_ERROR, 99, "was refused. GitHub failed to re-run `CI`", 1),
    ],
)
async def test_retry_is_answered_truly_while_github_fails(server, repo, pull, fault, times, answer, attempts):
    run = pull.run([broken()])
    server.github.fail(fault, "/rerun-failed-jobs", installation=repo.installation.id, times=times)
    await say(server, pull, "maintainer", "/logscan retry")
    assert answer in latest_answer(pull)
    assert len(run.attempts) == attempts


@pytest.fixture
async def three(server, repo):
    """A pull request with three new warnings, and their ids."""
    base_ci(repo)
    pull = repo.pull_request(with_unused("one", "two", "three"))
    await server.hear(pull_ci(pull).completed())
    return pull, [id_of(pull, name) for name in ("one", "two", "three")]


@pytest.mark.parametrize(
    "typed", ["{0} {1} a decade old", "`{0}`, `{1}`: a decade old", "{0},{1} - a decade old"]
)
async def test_several_ids_are_accepted_and_taken_back_at_once(server, three, typed):
    pull, ids = three
    await say(server, pull, "maintainer", "/logscan ignore " + typed.format(*ids))
    assert counts(pull) == {"new": 1, "accepted": 2, "unchanged": 1}
    assert text(pull).count("`maintainer`: `a decade old`") == 2
    assert latest_answer(pull).endswith(f"Accepted `{ids[0]}`, `{ids[1]}` for this pull request.")
    await say(server, pull, "maintainer", f"/logscan unignore {ids[1]} {ids[2]} {ids[0]}")
    assert counts(pull) == {"new": 3, "unchanged": 1}
    assert f"`{ids[2]}` was not accepted." in latest_answer(pull)


async def test_a_mistyped_id_is_named_and_so_is_one_that_follows_it(server, three):
    pull, ids = three
    typo = ids[1][:-1] + "z"
    await say(server, pull, "maintainer", f"/logscan ignore {ids[0]} {typo} {ids[2]}")
    assert counts(pull) == {"new": 2, "accepted": 1, "unchanged": 1}
    assert f"Not accepted, but taken as part of the reason: `{typo}`, `{ids[2]}`." in latest_answer(pull)
