"""Publishing one report, as the repository's settings ask."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from bot.github.errors import RefusedError
from bot.model.verdict import Report
from bot.publish.check import write_check
from bot.publish.comment import CommentKeeper
from bot.publish.destination import Destination
from bot.repo_config import CommentMode, RepoConfig
from bot.report.check import render_check
from bot.report.comment import has_news, render_comment

log = structlog.get_logger()


async def publish(
    report: Report, config: RepoConfig, to: Destination, comment: CommentKeeper, *, is_rerun: bool = False
) -> bool:
    """Write the comment and the check run. Returns whether the comment changed."""
    body = await asyncio.to_thread(render_comment, report)
    is_wanted = to.pull.is_open and _wants_comment(report, config.comment)
    wrote = False
    with _unless_refused("comment"):
        wrote = await comment.write(body, may_create=is_wanted or bool(report.answers))
    if report.has_results and not report.newer_head:
        output = await asyncio.to_thread(render_check, report, config.fail_on)
        with _unless_refused("check run"):
            await write_check(to, output, even_if_same=is_rerun)
    return wrote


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
