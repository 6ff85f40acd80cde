"""The tasks that write: read a pull request's present state, and publish what that state calls for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bot.assess.branch_history import with_bringers
from bot.assess.head_runs import concerns, head_runs, runs_so_far
from bot.assess.lookups import Lookups
from bot.assess.report import Assessment, assess
from bot.commands import Verb
from bot.model.github import Run
from bot.model.merge_queue import QueueGroup, group_of
from bot.model.verdict import Answer, Note, Report
from bot.publish import merge_queue
from bot.publish.check import CheckKeeper
from bot.publish.check_waits import FollowUp, Gate
from bot.publish.commands import CommandDesk
from bot.publish.comment import CommentKeeper
from bot.publish.destination import Destination, unless_refused
from bot.publish.report import publish, with_acceptances
from bot.publish.rerun_jobs import RetryState, retry_flakes
from bot.report.quoting import first_few
from bot.runs.concurrency import both
from bot.runs.early_failures import early_look
from bot.runs.fetch_config import configured
from bot.runs.find import is_crowded, runs_of_commit, settled
from bot.runs.reader import RunReader
from bot.runs.setbacks import Setbacks, Trouble

# A commit that is younger, and has no results, is not worth reading the settings for. The next look is.
_YOUNG_SECONDS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Refreshed:
    wrote_comment: bool = False
    trouble: Trouble = Trouble.NONE
    then: FollowUp = FollowUp()  # noqa: RUF009
    report: Report | None = None


async def refresh(
    reader: RunReader,
    to: Destination,
    retried: Collection[Trouble] = (),
    put_off: Collection[int] = (),
    *,
    prompted: bool = False,
) -> Refreshed:
    """While the reader is patient, a report that another try might complete is not published.

    `retried` is the kinds of trouble after which the caller will try again, with NONE if it always will.
    `put_off` is the ids of workflows that have passed, and are not worth their requests while others run.
    `prompted` is for the end of one of the head's runs. While a crowded commit's other runs go on, listing
    them again and a check run that guards nothing are left to the second look, which the caller must make.
    """
    pull, state = to.pull, await to.memory.visit(to.pull.head)
    commands, comment = CommandDesk(to, state), CommentKeeper(to, state)
    await commands.acknowledge()
    gate = await Gate.open(to, lambda run: concerns(run, pull))
    queued = await merge_queue.queue_failure(to.memory, pull)
    reader = replace(reader, fresh_since=commands.rerun_asked_at)
    must_speak = comment.may_exist or commands.need_a_comment or queued is not None
    if not (pull.is_open or must_speak):
        return Refreshed()
    is_rerun = bool(reader.fresh_since)
    prompted = prompted and not commands.need_a_comment
    recalled = await runs_so_far(Lookups(reader, pull)) if prompted else []
    runs = recalled or await head_runs(Lookups(reader, pull), thorough=is_rerun)
    is_quiet = not (must_speak or gate.has_decided or any(map(settled, runs)))
    is_quiet = is_quiet and not any([await early_look(reader, run) for run in runs])
    if is_quiet:
        await CheckKeeper(to).expect_none()
    if is_quiet and gate.age < _YOUNG_SECONDS:
        return Refreshed(then=FollowUp(waiting=True))
    reader, notes = await configured(reader)
    if is_quiet and not reader.config.fail_on:
        return Refreshed(then=FollowUp(waiting=bool(runs)))

    if not (is_crowded(runs) or reader.thrifty):
        # Two logs that come apart are scanned side by side, which is worth one request.
        reader = replace(reader, archive_from=3)
    lookups = Lookups(reader, pull)
    notes = (*notes, *_not_read_yet([run for run in runs if run.workflow_id in put_off]))
    read = [run for run in runs if run.workflow_id not in put_off]
    _, own = await both(comment.find(), assess(lookups, read, notes))
    described = comment.described_head
    if report := merge_queue.with_queue_failure(own, queued, runs):
        shown = replace(own, report=report)
    else:
        shown = await _or_earlier(lookups, own, notes, described)
    trouble = shown.setbacks.trouble
    if reader.patient and trouble:
        return await _try_again(reader, gate, trouble)
    await commands.obey(shown)
    if commands.restarted:
        await gate.expect_retry(own.failed_runs)
    retry = RetryState() if commands.restarted else await retry_flakes(to, reader.config.retry, runs, own)
    report = await with_acceptances(await _explained(reader, shown, commands.answers), commands.acceptances)
    restarted, notes = commands.restarted or retry.outstanding, (*retry.notes, *report.notes)
    report = replace(report, answers=commands.answers, notes=notes, restarted=restarted)
    awaited = own.setbacks.awaits_base or restarted or bool(put_off)
    if reader.config.fail_on and gate.has_passed and (awaited or report.pending):
        await gate.withhold()  # Before the comment, which may be slow or fail.
    wrote = await publish(report, reader.config, to, comment, to.memory.memo(own.setbacks))
    then = FollowUp()
    if reader.config.fail_on or not (prompted and is_crowded(runs) and report.pending and comment.id):
        then = await gate.conclude(
            lookups,
            runs,
            report if shown is own else await with_acceptances(own.report, commands.acceptances),
            outstanding=awaited or own.setbacks.trouble in retried,
            is_rerun=is_rerun,
            comment_id=comment.id,
        )
    if described not in (None, pull.head):
        with unless_refused("check run"):
            await CheckKeeper(replace(to, pull=replace(pull, head=described))).abandon()
    waiting = then.waiting or bool(report.pending or recalled) or awaited or comment.may_be_doubled
    then = replace(then, waiting=waiting, wake=(*then.wake, *sorted(own.cleared)))
    return Refreshed(wrote_comment=wrote, trouble=trouble, then=then, report=report)


async def refresh_group(
    reader: RunReader, to: Destination, group: QueueGroup, retried: Collection[Trouble] = ()
) -> Refreshed:
    """Conclude the check on a merge queue's commit. `to` is its pull request, which hears of a failure."""
    head, state = to.pull.head, await to.memory.visit(to.pull.head)
    to = replace(to, pull=merge_queue.as_pull(group, to.pull))

    def is_own(run: Run) -> bool:
        """Once merged, the commit has the base branch's runs too."""
        return group_of(run) is not None

    gate = await Gate.open(to, is_own)
    await merge_queue.await_parent(to.memory, group)
    reader, notes = await configured(reader)
    runs = [run for run in await runs_of_commit(reader, group.commit) if is_own(run)]
    lookups = Lookups(reader, to.pull)
    assessment = await assess(lookups, runs, notes)
    setbacks = assessment.setbacks
    if reader.patient and setbacks.trouble:
        return await _try_again(reader, gate, setbacks.trouble)
    report = await with_acceptances(assessment.report, state.acceptances)
    outstanding = setbacks.awaits_base or setbacks.trouble in retried
    then = await gate.conclude(lookups, runs, report, outstanding=outstanding, comment_id=state.comment_id)
    result = merge_queue.result_of(group, head, runs, report, reader.config.fail_on)
    is_news = result is not None and await merge_queue.keep_result(to.memory, result)
    waiting = then.waiting or bool(report.pending) or setbacks.awaits_base
    then = replace(then, waiting=waiting, wake=(group.pull,) if is_news else ())
    return Refreshed(trouble=setbacks.trouble, then=then, report=report)


def _not_read_yet(runs: Sequence[Run]) -> list[Note]:
    slots, named = first_few(sorted({run.workflow for run in runs}))
    return (
        [Note(text=f"{slots} will be read when the last workflow ends.", quoted=tuple(named))] if runs else []
    )


async def _try_again(reader: RunReader, gate: Gate, trouble: Trouble) -> Refreshed:
    if reader.config.fail_on:
        await gate.withhold()
    return Refreshed(trouble=trouble)


async def _explained(reader: RunReader, assessment: Assessment, answers: Sequence[Answer]) -> Report:
    report = assessment.report
    asked = {answer.target for answer in answers if answer.verb == Verb.EXPLAIN and not answer.refused}
    return replace(report, verdict=await with_bringers(reader, report.verdict, assessment.base_runs, asked))


async def _or_earlier(
    lookups: Lookups, current: Assessment, notes: tuple[Note, ...], described: str | None
) -> Assessment:
    """The head, or until that has results, the commit that the comment describes."""
    pull = lookups.pull
    if current.report.has_results or described in (None, pull.head):
        return current
    earlier = Lookups(lookups.reader, replace(pull, head=described))
    older = await assess(earlier, await head_runs(earlier), notes)
    met = Setbacks(trouble=older.setbacks.trouble, not_renewed=older.setbacks.not_renewed)
    current = replace(current, setbacks=current.setbacks | met)
    if not older.report.has_results:
        return current
    notes = tuple(dict.fromkeys((*current.report.notes, *older.report.notes)))
    report = replace(older.report, newer_head=pull.head, pending=current.report.pending, notes=notes)
    return replace(current, report=report)
