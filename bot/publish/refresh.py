"""The one task that writes: read a pull request's present state, and publish what that state calls for."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.assess.head_runs import head_runs
from bot.assess.lookups import Lookups
from bot.assess.report import Assessment, assess
from bot.compare.policy import accept
from bot.model.github import Run
from bot.model.verdict import Note
from bot.publish.commands import CommandDesk
from bot.publish.comment import CommentKeeper
from bot.publish.destination import Destination
from bot.publish.report import publish
from bot.report.comment import described_head
from bot.runs.fetch_config import configured
from bot.runs.find import settled
from bot.runs.reader import RunReader
from bot.runs.setbacks import Setbacks, Trouble


@dataclass(frozen=True, slots=True, kw_only=True)
class Refreshed:
    wrote_comment: bool = False
    trouble: Trouble = Trouble.NONE
    # A run is still going. Its end should wake us, but GitHub does not promise to deliver it.
    waiting: bool = False


async def refresh(reader: RunReader, to: Destination) -> Refreshed:
    """While the reader is patient, a report that another try might complete is not published."""
    pull, state = to.pull, await to.memory.visit(to.pull.head)
    commands, comment = CommandDesk(to, state), CommentKeeper(to, state)
    await commands.acknowledge()
    reader = replace(reader, fresh_since=commands.rerun_asked_at)
    must_speak = comment.may_exist or commands.need_a_comment
    is_rerun = bool(reader.fresh_since)
    runs = await head_runs(Lookups(reader, pull), thorough=is_rerun) if pull.is_open or must_speak else []
    if not must_speak and not any(map(settled, runs)):
        return Refreshed(waiting=bool(runs))

    await comment.find()
    reader, notes = await configured(reader)
    assessment = await _assess_latest(Lookups(reader, pull), runs, notes, described_head(comment.body))
    setbacks = assessment.setbacks
    if reader.patient and setbacks.trouble:
        return Refreshed(trouble=setbacks.trouble)
    await commands.obey(assessment)
    verdict = await asyncio.to_thread(accept, assessment.report.verdict, commands.acceptances)
    report = replace(assessment.report, verdict=verdict, answers=commands.answers)
    wrote = await publish(report, reader.config, to, comment, is_rerun=is_rerun)
    waiting = bool(report.pending) or setbacks.awaits_base or comment.may_be_doubled
    return Refreshed(wrote_comment=wrote, trouble=setbacks.trouble, waiting=waiting)


async def _assess_latest(
    lookups: Lookups, runs: Sequence[Run], notes: tuple[Note, ...], described: str | None
) -> Assessment:
    """The head, or until that has results, the commit that the comment describes."""
    pull = lookups.pull
    current = await assess(lookups, runs, notes)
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
