"""Publishing one report as the comment, as the repository's settings ask."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from bot.compare.policy import accept
from bot.model.verdict import Acceptance, Report
from bot.publish.comment import CommentKeeper
from bot.publish.destination import Destination, unless_refused
from bot.repo_config import CommentMode, RepoConfig
from bot.report.comment import has_news, render_comment


async def with_acceptances(report: Report, acceptances: Sequence[Acceptance]) -> Report:
    return replace(report, verdict=await asyncio.to_thread(accept, report.verdict, acceptances))


async def publish(
    report: Report, config: RepoConfig, to: Destination, comment: CommentKeeper, memo: str = ""
) -> bool:
    """Whether the comment changed."""
    body = await asyncio.to_thread(render_comment, report, memo)
    is_wanted = to.pull.is_open and _wants_comment(report, config.comment)
    with unless_refused("comment"):
        return await comment.write(body, may_create=is_wanted or bool(report.answers))
    return False


def _wants_comment(report: Report, mode: CommentMode) -> bool:
    if not report.has_results or mode is CommentMode.NEVER:
        return False
    return mode is CommentMode.ALWAYS or has_news(report) or report.queue_failure is not None
