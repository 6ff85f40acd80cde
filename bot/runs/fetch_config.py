"""Settings and matchers, from the default branch, so that a pull request cannot change how it is judged."""

import asyncio
from dataclasses import replace

from bot.encoding import decode_file
from bot.github.errors import RefusedError, TooLargeError
from bot.github.repository import Repository
from bot.model.scan import ScanOptions, UnreadableError
from bot.model.verdict import Note
from bot.repo_config import CONFIG_PATHS, parse_config
from bot.runs.reader import RunReader
from bot.scan.matchers import load_matchers


async def configured(reader: RunReader) -> tuple[RunReader, tuple[Note, ...]]:
    """The reader with the repository's settings, and notes on what is wrong with them.

    A fault on GitHub's side fails the task: guessing could post where the repository wants no comment.
    """
    for path in CONFIG_PATHS:
        try:
            data = await reader.github.file(path)
        except (RefusedError, TooLargeError) as error:
            text = "{} could not be read: {}. The default settings apply."
            return reader, (Note(text=text, quoted=(path, str(error))),)
        if data is not None:
            config, notes = parse_config(data, path)
            matchers = [await _read_matcher(reader.github, path, matcher) for matcher in config.matchers]
            options = ScanOptions(matchers=tuple(each for each in matchers if isinstance(each, str) and each))
            unused = (each for each in matchers if isinstance(each, Note))
            return replace(reader, config=config, options=options), (*notes, *unused)
    return reader, ()


async def _read_matcher(github: Repository, settings: str, path: str) -> str | Note:
    try:
        if (data := await github.file(path)) is None:
            raise UnreadableError("the default branch has no such file (give its whole path, and no glob)")
        text = decode_file(data)
        await asyncio.to_thread(load_matchers, text)
    except (UnreadableError, RefusedError, TooLargeError) as error:
        quoted = settings, path, str(error)
        return Note(text="{} names the matcher {}, which is not used: {}.", quoted=quoted)
    return text
