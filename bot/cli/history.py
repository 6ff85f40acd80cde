"""`logscan history`: the default branch over its last commits. It posts nothing, and opens no database."""

import argparse
import math
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.cli.errors import UsageError, warn
from bot.cli.live import HOST, REPO, Session, read_live
from bot.github.errors import RateLimitedError, UnavailableError
from bot.history.backfill import read_back, read_reruns
from bot.history.commits import find_tip, learn_line, with_pull
from bot.history.overview import overview
from bot.model.history import Overview, Point
from bot.report.history import render_history
from bot.runs.concurrency import each
from bot.runs.fetch_config import configured
from bot.runs.reader import RunReader

_TARGET = re.compile(rf"{HOST}?{REPO}/?")
# Where no spinner can be drawn, a line is printed for every so many commits.
_COMMITS_TO_A_LINE = 10


def run(args: argparse.Namespace) -> int:
    if not (target := _TARGET.fullmatch(args.repository.strip())):
        raise UsageError(f"{args.repository!r} is neither OWNER/REPO nor a repository's URL")
    name = target["repo"].removesuffix(".git")
    found = read_live(name, target["host"], partial(_read, name, args.commits))
    print(render_history(found, args.format), end="")
    if found.stopped:
        warn(f"stopped early: {found.stopped}")
    return 0


async def _read(name: str, most: int, session: Session) -> Overview:
    github = session.repository(name)
    repo_id, url, branch = await github.about()
    reader, _ = await configured(replace(session.reader(github, repo_id), default_branch=branch))
    if (tip := await find_tip(reader)) is None:
        raise UsageError(f"GitHub lists no commit on {name}'s {branch}; the token needs to read its contents")
    line = await learn_line(reader, tip, most)
    try:
        stopped = await _read_runs(reader, line, branch, session.progress)
        await each(partial(with_pull, reader), [point.commit for point in line])
        await _read_other_reruns(reader, await reader.history.line(tip, most))
    except (RateLimitedError, UnavailableError) as error:
        if not any(point.runs for point in await reader.history.line(tip, most)):
            raise
        stopped = _why(error)
    found = await overview(reader, tip, url, branch, most, may_ask=False)
    return replace(found, stopped=stopped)


async def _read_runs(
    reader: RunReader, line: list[Point], branch: str, show: Callable[[str], None]
) -> str | None:
    def announce(number: int) -> bool:
        show(text := f"Reading commit {number} of {len(line)}")
        if not sys.stderr.isatty() and number % _COMMITS_TO_A_LINE == 1:
            warn(text.lower())
        return True

    is_whole = await read_back(replace(reader, progress=lambda _: None), line, branch, announce)
    return None if is_whole else "the older commits' logs have expired"


async def _read_other_reruns(reader: RunReader, line: list[Point]) -> None:
    """Most flakes are met, and run again, in pull requests."""
    runs = [record.run for point in reversed(line) for record in point.runs.values()]
    for latest in {run.workflow_id: run for run in runs}.values():
        await read_reruns(reader, latest, known={run.id for run in runs})


def _why(error: RateLimitedError | UnavailableError) -> str:
    if isinstance(error, RateLimitedError):
        return f"the token's rate limit is used up for the next {math.ceil(error.seconds / 60)} min"
    return f"GitHub could not be read ({error})"
