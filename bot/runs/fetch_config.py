"""Settings and matchers, from the default branch, so that a pull request cannot change how it is judged."""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import partial

from bot.encoding import decode_file
from bot.github.errors import RefusedError, TooLargeError
from bot.github.repository import Repository
from bot.model.github import Commit
from bot.model.scan import ScanOptions, UnreadableError
from bot.model.verdict import Note
from bot.repo_config import CONFIG_PATHS, parse_config
from bot.runs.concurrency import ahead, both, each
from bot.runs.reader import RunReader
from bot.runs.setbacks import optional
from bot.scan.matchers import load_matchers

_KEY = "settings"
_LATEST = 10
# A commit's settings never change, but the first files are asked for together with the branch's tip.
_TRUSTED_SECONDS = 900


@dataclass(frozen=True, slots=True, kw_only=True)
class _Remembered:
    commit: str
    read_at: float
    files: dict[str, bytes | None]  # None for one that is absent.


async def configured(reader: RunReader) -> tuple[RunReader, tuple[Note, ...]]:
    """The reader with the repository's settings, and notes on what is wrong with them.

    They are remembered by the default branch's commit. Asking for that is free while it stays the same.
    A fault on GitHub's side fails the task: guessing could post where the repository wants no comment.
    """
    github, now = reader.github, time.time()
    known = (await reader.cache.recall([_KEY], _Remembered)).fresh.get(_KEY)
    if known and 0 <= now - known.read_at < _TRUSTED_SECONDS and known.commit == await _tip(reader):
        return await _parsed(reader, _Files(github, dict(known.files)))
    files = _Files(github, {})
    async with ahead(*map(files.read, () if reader.thrifty else CONFIG_PATHS)):
        tip, result = await both(_tip(reader), _parsed(reader, files))
    if tip:
        await reader.cache.keep({_KEY: _Remembered(commit=tip, read_at=now, files=files.known)})
    return result


async def latest_commits(reader: RunReader) -> list[Commit]:
    """The default branch's tip first. History asks the very same, so that one request serves both."""
    github, branch = reader.github, reader.default_branch
    commits, _ = await optional(github.once(github.ancestry, branch, _LATEST)) if branch else (None, None)
    return commits or []


async def _tip(reader: RunReader) -> str | None:
    return next((commit.sha for commit in await latest_commits(reader)), None)


@dataclass(frozen=True, slots=True)
class _Files:
    github: Repository
    known: dict[str, bytes | None]

    async def read(self, path: str) -> bytes | None:
        if path not in self.known:
            self.known[path] = await self.github.once(self.github.file, path)
        return self.known[path]


async def _parsed(reader: RunReader, files: _Files) -> tuple[RunReader, tuple[Note, ...]]:
    for path in CONFIG_PATHS:
        try:
            data = await files.read(path)
        except (RefusedError, TooLargeError) as error:
            text = "{} could not be read: {}. The default settings apply."
            return reader, (Note(text=text, quoted=(path, str(error))),)
        if data is not None:
            config, notes = parse_config(data, path)
            matchers = await each(partial(_read_matcher, files, path), config.matchers)
            options = ScanOptions(matchers=tuple(one for one in matchers if isinstance(one, str) and one))
            unused = (one for one in matchers if isinstance(one, Note))
            return replace(reader, config=config, options=options), (*notes, *unused)
    return reader, ()


async def _read_matcher(files: _Files, settings: str, path: str) -> str | Note:
    try:
        if (data := await files.read(path)) is None:
            raise UnreadableError("the default branch has no such file (give its whole path, and no glob)")
        text = decode_file(data)
        await asyncio.to_thread(load_matchers, text)
    except (UnreadableError, RefusedError, TooLargeError) as error:
        quoted = settings, path, str(error)
        return Note(text="{} names the matcher {}, which is not used: {}.", quoted=quoted)
    return text
