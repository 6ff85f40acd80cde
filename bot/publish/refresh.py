"""The one task that writes: read a pull request's present state, and publish what that state calls for."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import structlog

from bot.assess.head_runs import head_runs
from bot.assess.report import Assessment, assess
from bot.compare.policy import accept
from bot.github.app import App
from bot.github.errors import RefusedError
from bot.github.publisher import Publisher
from bot.github.repository import Repository
from bot.model.github import Run
from bot.model.tasks import Refresh
from bot.model.verdict import Report
from bot.publish.check import write_check
from bot.publish.commands import Orders
from bot.publish.comment import CommentKeeper
from bot.repo_config import CommentMode
from bot.report.check import render_check
from bot.report.comment import described_head, has_news, render_comment
from bot.runs.fetch_config import configure
from bot.runs.read import settled
from bot.runs.reader import Inquiry, Trouble
from bot.runs.scanner_pool import ScannerPool
from bot.store.database import Database
from bot.store.history import History
from bot.store.pulls import PullStore

log = structlog.get_logger()


@dataclass(frozen=True, slots=True, kw_only=True)
class Refreshed:
    wrote_comment: bool = False
    trouble: Trouble = Trouble.NONE
    # A run is still going. Its end should wake us, but GitHub does not promise to deliver it.
    waiting: bool = False


async def refresh(
    task: Refresh, app: App, github: Repository, database: Database, scanner: ScannerPool, *, patient: bool
) -> Refreshed:
    """While `patient`, a report that another try might complete is not published."""
    pull = await github.pull(task.pull)
    if pull.repo_id != task.repo.id:
        log.info("the repository's name now belongs to another")
        return Refreshed()
    history, store = History(database, task.repo), PullStore(database, task.repo, pull.number)
    state = await store.visit(pull.head)
    inquiry = Inquiry(github=github, pull=pull, memory=history, scanner=scanner, patient=patient)
    orders = Orders(github, pull, store, state)
    comment = CommentKeeper(app, Publisher(github), store, state, pull.number)
    done = await _update(inquiry, orders, comment, app.id)
    if not pull.is_open:
        await history.watch(pull.number, ())
    return done


async def _update(inquiry: Inquiry, orders: Orders, comment: CommentKeeper, app_id: str) -> Refreshed:
    await orders.acknowledge()
    inquiry.fresh_since = orders.rerun_asked_at
    must_speak = comment.may_exist or orders.need_a_comment
    is_rerun = bool(inquiry.fresh_since)
    runs = await head_runs(inquiry, thorough=is_rerun) if inquiry.pull.is_open or must_speak else []
    if not must_speak and not any(map(settled, runs)):
        return Refreshed(waiting=bool(runs))

    await comment.find()
    await configure(inquiry)
    assessment = await _assess_latest(inquiry, runs, described_head(comment.body))
    if inquiry.patient and inquiry.trouble:
        return Refreshed(trouble=inquiry.trouble)
    await orders.obey(assessment, inquiry.not_renewed)
    verdict = await asyncio.to_thread(accept, assessment.report.verdict, orders.acceptances)
    report = replace(assessment.report, verdict=verdict, answers=orders.answers)
    wrote = await _publish_comment(inquiry, comment, report)
    await _publish_check(inquiry, app_id, report)
    waiting = bool(report.pending) or inquiry.awaits_base or comment.may_be_doubled
    return Refreshed(wrote_comment=wrote, trouble=inquiry.trouble, waiting=waiting)


async def _assess_latest(inquiry: Inquiry, runs: Sequence[Run], described: str | None) -> Assessment:
    """The head, or until that has results, the commit that the comment describes."""
    pull, notes = inquiry.pull, list(inquiry.notes)
    current = await assess(inquiry, runs)
    if current.report.has_results or described in (None, pull.head):
        return current
    earlier = replace(inquiry, pull=replace(pull, head=described), notes=notes)
    older = (await assess(earlier, await head_runs(earlier))).report
    inquiry.met(earlier.trouble)
    if not older.has_results:
        return current
    notes = list(dict.fromkeys((*current.report.notes, *older.notes)))
    report = replace(older, newer_head=pull.head, pending=current.report.pending, notes=tuple(notes))
    return replace(current, report=report)


async def _publish_comment(inquiry: Inquiry, comment: CommentKeeper, report: Report) -> bool:
    body = await asyncio.to_thread(render_comment, report)
    is_wanted = inquiry.pull.is_open and _wants_comment(report, inquiry.config.comment)
    with _unless_refused("comment"):
        return await comment.write(body, may_create=is_wanted or bool(report.answers))
    return False


async def _publish_check(inquiry: Inquiry, app_id: str, report: Report) -> None:
    if report.has_results and not report.newer_head:
        output = await asyncio.to_thread(render_check, report, inquiry.config.fail_on)
        with _unless_refused("check run"):
            await write_check(inquiry, app_id, output)


def _wants_comment(report: Report, mode: CommentMode) -> bool:
    if not report.has_results or mode is CommentMode.NEVER:
        return False
    return mode is CommentMode.ALWAYS or has_news(report)


@contextmanager
def _unless_refused(what: str) -> Iterator[None]:
    """A locked pull request, an archived repository or a permission not granted: no retry would help."""
    try:
        yield
    except RefusedError as error:
        log.warning(f"GitHub refused the {what}", cause=str(error))
