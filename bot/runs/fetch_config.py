"""Settings and matchers, from the default branch, so that a pull request cannot change how it is judged."""

import asyncio

from bot.github.errors import RefusedError, TooLargeError
from bot.model.scan import ScanOptions, UnreadableError
from bot.repo_config import CONFIG_PATHS, parse_config
from bot.runs.reader import Inquiry
from bot.scan.matchers import load_matchers


async def configure(inquiry: Inquiry) -> None:
    """A fault on GitHub's side fails the task: guessing could post where the repository wants no comment."""
    for path in CONFIG_PATHS:
        try:
            data = await inquiry.github.file(path)
        except (RefusedError, TooLargeError) as error:
            inquiry.note("{} could not be read: {}. The default settings apply.", path, str(error))
            return
        if data is not None:
            inquiry.config, notes = parse_config(data, path)
            inquiry.notes.extend(notes)
            texts = [await _read_matcher(inquiry, path, matcher) for matcher in inquiry.config.matchers]
            inquiry.options = ScanOptions(matchers=tuple(filter(None, texts)))
            return


async def _read_matcher(inquiry: Inquiry, settings: str, path: str) -> str | None:
    try:
        if (data := await inquiry.github.file(path)) is None:
            raise UnreadableError("the default branch has no such file (give its whole path, and no glob)")
        text = data.decode("utf-8-sig", errors="replace")
        await asyncio.to_thread(load_matchers, text)
    except (UnreadableError, RefusedError, TooLargeError) as error:
        inquiry.note("{} names the matcher {}, which is not used: {}.", settings, path, str(error))
        return None
    return text
