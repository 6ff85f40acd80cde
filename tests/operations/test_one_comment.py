import asyncio

from bot.fake_github import Fault
from bot.report.comment import MARKER
from tests.support.stored_tasks import hurry_until


def posts(server, pull):
    path = f"/repos/{pull.repo.full_name}/issues/{pull.number}/comments"
    return [each for each in server.github.writes if each.path == path]


async def test_concurrent_deliveries_and_a_lagging_list_give_one_post(server, staged, fail):
    fail(Fault.LAGGING_COMMENTS, rate=1)
    for _ in range(2):
        events = (staged.event, staged.pull.opened(), staged.event, staged.pull.opened())
        await asyncio.gather(*map(server.hear, events))
    assert staged.is_right
    assert len(posts(server, staged.pull)) == 1


async def test_a_post_whose_reply_is_lost_is_waited_for_while_the_list_lags(server, staged, fail):
    fail(Fault.LOST_REPLY, "/comments")
    lag = fail(Fault.LAGGING_COMMENTS, times=6)
    await server.hear(staged.event)
    await hurry_until(server, staged.pull.repo, lambda: staged.pull.check_runs)
    assert lag.hits == 6
    assert staged.is_right
    assert len(posts(server, staged.pull)) == 1


async def test_a_post_that_stays_unlisted_is_repeated_and_a_double_is_then_deleted(server, staged, fail):
    pull = staged.pull
    fail(Fault.LOST_REPLY, "/comments")
    lag = fail(Fault.LAGGING_COMMENTS, rate=1)
    await server.hear(staged.event)
    await server.until(lambda: pull.check_runs)
    first, second = posts(server, pull)
    assert second.time - first.time >= 10
    lag.lift()
    await hurry_until(server, pull.repo, lambda: staged.is_right)


async def test_the_150th_comment_is_found_behind_forged_markers(server, staged):
    pull, forged = staged.pull, f"{MARKER}\nMine."
    others = [pull.add_comment(("stranger", "other-app[bot]")[i % 2], forged) for i in range(149)]
    ours = pull.add_comment(server.github.app.login, f"{MARKER}\nOut of date.", by_app=True)
    await server.hear(staged.event)
    assert staged.is_right
    assert pull.comments == [*others, ours]
    assert {comment.body for comment in others} == {forged}


async def test_a_deleted_comment_is_written_again_at_the_next_event(server, staged):
    await server.hear(staged.event)
    await server.hear(staged.pull.app_comments[0].delete())
    assert staged.pull.comments == []
    await server.hear(staged.event)
    assert staged.is_right


async def test_an_edit_that_fails_is_repeated_and_never_becomes_a_post(server, staged, fail):
    await server.hear(staged.event)
    staged.pull.app_comments[0].edit(f"{MARKER}\nA maintainer was here.")
    fail(Fault.BAD_GATEWAY, "/comments/*", method="PATCH", times=2)
    await server.hear(staged.event)
    await hurry_until(server, staged.pull.repo, lambda: "summary" in staged.pull.app_comments[0].body)
    assert staged.is_right
    assert len(posts(server, staged.pull)) == 1
