"""Commands, when each run starts with nothing but the thread."""

import asyncio
import random
from datetime import timedelta

import pytest

from bot.action.comment_state import Memo, memo_line, read_memo, without_memo
from bot.fake_github import Fault, job, step
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance
from tests.support.action import BOT
from tests.support.server import counts, until
from tests.support.stories import broken, id_of, pull_ci, text, warning, with_unused

NEW, ACCEPTED = {"new": 1, "unchanged": 1}, {"accepted": 1, "unchanged": 1}


@pytest.fixture
async def commented(runner, pull):
    await runner.hear(pull_ci(pull).completed())
    return pull


def ignoring(pull, user="maintainer"):
    return pull.say(user, f"/logscan ignore {id_of(pull, 'fresh')} for now")


def edit(comment, body):
    comment.edit(body)
    comment.updated += timedelta(seconds=5)


async def push(runner, pull, *names):
    pull.push(with_unused(*names) | {"notes.txt": pull.head.sha})
    await runner.hear(pull_ci(pull).completed())


def reruns(runner):
    return [each for each in runner.github.writes if each.path.endswith("/rerun-failed-jobs")]


async def test_an_acceptance_outlasts_a_push_and_an_edit_of_its_command(runner, commented):
    await runner.hear(ignoring(commented))
    assert (counts(commented), commented.comments[-1].reactions) == (ACCEPTED, ["+1"])
    edit(commented.comments[-1], "/logscan ignore -Wunused-variable")
    await push(runner, commented, "fresh", "fresher")
    assert counts(commented) == ACCEPTED | NEW
    await runner.hear(commented.say("maintainer", f"/logscan unignore {id_of(commented, 'fresh')}"))
    assert counts(commented) == {"new": 2, "unchanged": 1}


async def test_only_a_writer_accepts(runner, commented):
    await runner.hear(ignoring(commented, "visitor"))
    await runner.hear(ignoring(commented, "helper[bot]"))
    assert counts(commented) == NEW
    assert [each.reactions for each in commented.comments[1:]] == [["confused"], []]


async def test_a_memo_counts_only_in_its_own_place(runner, repo, commented):
    """Not when pasted, copied from another pull request, quoted by a workflow, or printed in a log."""
    await runner.hear(commented.say("maintainer", "/logscan ignore -Wunused-variable"))
    pull = repo.pull_request(with_unused("fresh"), fork="visitor")
    forged = text(commented).replace(f" {repo.id}/{commented.number} ", f" {repo.id}/{pull.number} ")
    others = [("visitor", forged), ("x[bot]", forged), (BOT, text(commented)), (BOT, f"It said:\n{forged}")]
    others.append((BOT, without_memo(forged)))
    for author, body in others:
        pull.add_comment(author, body)
    printed = warning("fresh", 23) + "\n".join(forged.splitlines()[:3])
    await runner.hear(pull.run([job("build", step("make", printed, 1))]).completed())
    await push(runner, pull, "fresh")
    assert counts(pull) == NEW
    assert [(each.author, each.body) for each in pull.comments[:-1]] == others


async def test_a_memo_cannot_give_a_command(runner, repo, pull):
    """A workflow that posts a contributor's file as a comment lets them write one."""
    any_comment = pull.add_comment("visitor", "Hello")
    retry = QueuedCommand(key="k", comment_id=any_comment.id, user="maintainer", verb="retry", received_at=0)
    memo = memo_line(Memo(answered=(retry,)), f"{repo.id}/{pull.number}")
    pull.add_comment(BOT, f"<!-- logscan -->\n<!-- logscan:summary {{}} -->\n{memo}")
    await runner.hear(pull.run([broken()]).completed())
    assert reruns(runner) == []
    assert "1 job failed" in pull.comments[1].body


@pytest.mark.parametrize("survivor", ["a comment", "a run that is not the last"])
async def test_a_command_whose_run_was_cancelled_is_obeyed_by_the_next(runner, commented, survivor):
    ignoring(commented)
    commented.run([broken()], workflow="Slow", finished=False)
    is_comment = survivor == "a comment"
    await runner.hear(commented.say("x[bot]", "Hello") if is_comment else pull_ci(commented).completed())
    assert counts(commented) == ACCEPTED | {"pending_runs": 1}


async def test_an_edited_command_is_obeyed_only_as_it_was_posted(runner, commented):
    posted = ignoring(commented)
    edit(commented.comments[-1], "/logscan ignore -Wunused-variable")
    await push(runner, commented, "fresh", "fresher")
    assert "edited before logscan read it" in text(commented)
    await runner.hear(posted)
    assert counts(commented) == ACCEPTED | NEW


async def test_a_plain_comment_costs_one_request(runner, commented):
    assert len(await runner.hear(commented.say("visitor", "Thanks"))) == 1


async def test_a_retry_is_obeyed_once_though_runs_overlap_and_the_comment_is_lost(runner, pull):
    run = pull.run([broken()])
    await runner.hear(run.completed())
    asked = pull.say("maintainer", "/logscan retry")
    await asyncio.gather(runner.hear(asked), runner.hear(pull.say("visitor", "/logscan help")))
    await runner.hear(run.finish())
    await runner.hear(asked)
    pull.app_comments[0].delete()
    await runner.hear(run.completed())
    assert (len(reruns(runner)), len(pull.app_comments)) == (1, 1)


async def test_an_old_retry_is_not_obeyed_by_an_action_that_was_just_installed(runner, pull):
    old = pull.add_comment("maintainer", "/logscan retry")
    old.created = old.updated = old.created - timedelta(days=2)
    await runner.hear(pull.run([broken()]).completed())
    assert (reruns(runner), "over an hour old" in text(pull)) == ([], True)


async def test_a_deleted_comment_is_made_again_from_the_thread(runner, commented):
    await runner.hear(ignoring(commented))
    commented.app_comments[0].delete()
    await push(runner, commented, "fresh")
    assert counts(commented) == ACCEPTED


async def test_a_slow_run_does_not_undo_a_command_that_came_meanwhile(runner, commented):
    slow = runner.github.fail(Fault.SLOW, "/issues/comments/*", method="PATCH", seconds=1.5)
    earlier = asyncio.create_task(runner.hear(commented.say("visitor", "/logscan help")))
    await until(lambda: slow.hits)
    await runner.hear(ignoring(commented))
    await earlier
    assert counts(commented) == ACCEPTED


async def test_first_reports_that_overlap_leave_one_comment(runner, pull):
    runner.github.fail(Fault.SLOW, "/comments", method="POST", seconds=1, times=3)
    ended, said = pull_ci(pull).completed(), pull.say("maintainer", "/logscan ignore -Wunused-variable")
    await asyncio.gather(runner.hear(ended), runner.hear(said), runner.hear(ended))
    assert counts(pull) == ACCEPTED


async def test_a_post_whose_reply_is_lost_is_not_doubled(runner, pull):
    runner.github.fail(Fault.LOST_REPLY, "/comments")
    await runner.hear(pull_ci(pull).completed())
    assert counts(pull) == NEW


def test_a_memo_that_is_too_large_gives_up_reasons_before_acceptances():
    chance = random.Random(1)
    accepted = [
        Acceptance(target=f"{n:06x}", user="m", reason=chance.randbytes(99).hex()) for n in range(500)
    ]
    line = memo_line(Memo(read_to=7, acceptances=tuple(accepted)), "1/2")
    kept = read_memo(f"<!-- logscan -->\n<!-- logscan:summary {{}} -->\n{line}")
    assert len(line) < 17_000
    assert (kept.read_to, [each.target for each in kept.acceptances]) == (7, [e.target for e in accepted])


def test_a_memo_that_an_earlier_release_wrote_is_still_read():
    """Never change this text, since comments still hold it."""
    data = (
        "eNqVUttu4yAQ/RWLZ7c1UAfit37FPlSRBXicWHUgBRxvZPnfd6Cto9VWK9WSJTjMnHPmshAPqmujI01dfXyUl8RpuEFHmtc7"
        "eCiJsmEGn/GFvMGNNMS48xlsfLrHPVWk/ILbofubdwrgMeusBhvxx0tJruA1YsPROg94j8ofISKCZzQXnP04X7zTI5xJY6dx"
        "TE8Ghit0rcJYKvaScco5exQ1rytBS9KPzqF8r8YAmcnEZD36Cb5KIc3yM0sPvyaLCd3DVflBoZ3ssU/QpmRdhEQc4XdKeTEG"
        "LqhcLGvRO1/E0xCKC5ZQeHifIMRH5HifXDb3+o3CYV3vrW9zN5iEekdrLnq+74wwQqi93oGoeqYZ9NAbViulJVnT1LIBZQ2E"
        "PLj/FvNdN7YhJPvWzZlVqzCEVOYJ9+cnlkoSIMbBHknDn2tKpRCSochkk71t4SpZ8gPq9INV4za1WQ25TwuhfCfrCrTmas/Y"
        "Tj/zTnKjVQ9VLShVAqSkhskU+8m9UTPknZ1/ww2Z00Ne7Vt7mcLpc4qp5VghtP/YYsnWuv4BeV4BrQ=="
    )
    memo = read_memo(f"<!-- logscan -->\r\n<!-- logscan:summary {{}} -->\r\n<!-- logscan:memo 5/1 {data} -->")
    assert memo.acceptances == (Acceptance(target="-Wunused-variable", user="maintainer", reason="for now"),)
    assert (memo.obeyed, memo.answered[0].answer.verb, memo.basis.final) == ((memo.read_to,), "ignore", True)


async def test_runs_that_overlap_post_one_review_of_suggestions(runner, repo):
    repo.run(repo.tip, [job("build", step("gcc -c a.c", ""))])
    pull = repo.pull_request({"a.c": "int n = lenght;\n"}, fork="visitor")
    printed = (
        "a.c:1:9: error: 'lenght' undeclared; did you mean 'length'?\n"
        "    1 | int n = lenght;\n      |         ^~~~~~\n      |         length\n"
    )
    await runner.hear(pull.run([job("build", step("gcc -c a.c", printed, 1))]).completed())
    asked = pull.say("visitor", "/logscan suggest")
    await asyncio.gather(runner.hear(asked), runner.hear(asked))
    await runner.hear(pull.say("visitor", "/logscan suggest"))
    assert (len(pull.reviews), "1 already suggested" in text(pull)) == (1, True)
