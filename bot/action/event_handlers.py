"""What each event calls for."""

from functools import partial

from bot.action.current_runs import current_base_runs
from bot.action.reporter import Reporter, Urge
from bot.action.retries import persist
from bot.assess.pulls_of_run import pulls_of_run
from bot.github.errors import RefusedError
from bot.model.github import BASE_EVENTS, Comment, Pull, Run
from bot.model.merge_queue import QueueGroup, group_of
from bot.repo_config import CommentMode

# When a base's run ends, so many of the latest changed pull requests are asked whether they await it,
# at a request each, and so many are reported again, at some twenty to sixty.
_MOST_ASKED = 10
_MOST_CORRECTED = 5
# A base's run is created this soon after its commit could first have been built on.
_START_SECONDS = 600


async def on_comment(reporter: Reporter, number: int, posted: Comment) -> None:
    """Even a comment with no command may have cancelled, in its concurrency group, the run of one with."""
    thread = reporter.thread(number, posted)
    await persist(thread.read)
    if thread.has_commands:
        await reporter.report(number)


async def on_run(reporter: Reporter, run: Run, urge: Urge) -> None:
    await reporter.memory.note_run(run)
    if group := group_of(run):
        await reporter.report_group(group)
    else:
        pulls = await persist(partial(pulls_of_run, reporter.github, reporter.repo, run))
        for number, listed in pulls.items():
            await _report_if_real(reporter, number, urge, listed)
    is_ours = run.is_from(reporter.repo.id)
    if reporter.left or not (run.finished and is_ours and run.event in (*BASE_EVENTS, "pull_request")):
        return
    for child in await persist(partial(_groups_waiting, reporter, run)):
        await reporter.report_group(child)
    for pull in [] if group else await persist(partial(_pulls_waiting, reporter, run)):
        await reporter.report(pull.number, Urge.IF_ENDED)


async def _report_if_real(reporter: Reporter, number: int, urge: Urge, listed: Pull | None) -> None:
    """A branch can be named like the mirror of a pull request that does not exist."""
    try:
        await reporter.report(number, urge, listed)
    except RefusedError as error:
        if error.status != 404 or number in reporter.memory.heads:
            raise


async def _groups_waiting(reporter: Reporter, base: Run) -> list[QueueGroup]:
    """Those of the merge queue that are built on this run's commit, and whose check was withheld."""
    if not (group_of(base) or base.branch == reporter.repo.default_branch):
        return []
    if not (await reporter.reader()).config.fail_on:
        return []
    runs = await reporter.github.latest_runs(reporter.repo.id, event="merge_group")
    groups = dict.fromkeys(group for run in runs if (group := group_of(run)) and group.parent == base.commit)
    waiting = [group for group in groups if not await reporter.thread(group.pull).checks(group.commit)]
    return waiting[:_MOST_CORRECTED]


async def _pulls_waiting(reporter: Reporter, base: Run) -> list[Pull]:
    onto = [pull for pull in await reporter.github.open_pulls(most=100) if pull.base_branch == base.branch]
    waiting = [pull for pull in onto[:_MOST_ASKED] if await _awaits(reporter, pull, base)]
    return waiting[:_MOST_CORRECTED]


async def _awaits(reporter: Reporter, pull: Pull, base: Run) -> bool:
    thread = reporter.thread(pull.number)
    await thread.read()
    if thread.basis.head == pull.head:
        if (base.event, base.conclusion) == ("push", "success") and base.workflow_id in thread.basis.unmended:
            thread.passed_on_base.add(base.workflow_id)
            return True
        return await reporter.base_has_news(thread.basis, base.commit, base.event)
    reader = await reporter.reader()
    if thread.comments or reader.config.comment is CommentMode.ALWAYS:
        return False
    # With no comment there is no memo, so only the time tells that it may have been built on this commit.
    runs = await reader.github.newest_runs_of(pull.head, reader.repo_id)
    if not any(run.created_at > base.created_at - _START_SECONDS for run in runs):
        return False
    own = {run.workflow_id for run in runs}
    bases = await current_base_runs(reader, base.commit, base.event, lambda run: run.workflow_id in own)
    return bool(bases) and all(run.finished for run in bases)
