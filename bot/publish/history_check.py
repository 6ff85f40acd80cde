"""The `logscan history` check run of a default-branch commit."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass

from bot.compare.ids import digest
from bot.github.errors import RefusedError
from bot.github.publisher import HISTORY_CHECK_NAME, HISTORY_OWNER, Publisher
from bot.history.overview import overview
from bot.publish.destination import Author, unless_refused
from bot.report.history.markdown import render_history_check
from bot.runs.reader import RunReader


@dataclass(frozen=True, slots=True, kw_only=True)
class _Written:
    """A stored format. Without an id, a write was begun and may have been stored."""

    id: int | None = None
    shown: str = ""  # A hash.


async def write_history_check(
    reader: RunReader, author: Author, commit: str, repo_url: str, branch: str
) -> None:
    output = await asyncio.to_thread(render_history_check, await overview(reader, commit, repo_url, branch))
    key, shown, url = (
        f"history/check/{commit}",
        digest(output.title + output.summary),
        f"{repo_url}/commit/{commit}",
    )
    written, publisher = await reader.cache.one(key, _Written), Publisher(reader.github)
    if written and written.shown == shown:
        return
    with unless_refused("history's check run"):
        check_id = written.id if written else None
        if written and check_id is None:
            found = await publisher.check_runs(commit, author.id, HISTORY_CHECK_NAME)
            check_id = max((check.id for check in found), default=None)
        if check_id is None or not await _edited(publisher.edit_check(check_id, output, url, ())):
            await reader.cache.keep({key: _Written()})
            check_id = await publisher.create_check(
                commit, HISTORY_OWNER, output, url, (), HISTORY_CHECK_NAME
            )
        await reader.cache.keep({key: _Written(id=check_id, shown=shown)})


async def _edited(edit: Awaitable[None]) -> bool:
    """False if the check run is gone: GitHub deletes check runs when it does their logs."""
    try:
        await edit
    except RefusedError as error:
        if error.status != 404:
            raise
        return False
    return True
