"""`logscan pr`: the report for a live pull request. It posts nothing, and opens no database."""

import argparse
import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from bot.assess.head_runs import head_runs
from bot.assess.lookups import Lookups
from bot.assess.report import assess
from bot.cli.clone import Clone, read_clone
from bot.cli.errors import GATE_MET, UsageError, warn
from bot.cli.live import HOST, REPO, Session, read_live
from bot.cli.output import print_report
from bot.cli.own_pull import on_our_github, pull_by_number, pull_of_branch
from bot.compare.policy import fails
from bot.github.errors import UnavailableError
from bot.model.github import Pull
from bot.model.scan import Severity
from bot.model.verdict import Note, Report
from bot.publish.conclusion import FIRST_RUN_SECONDS
from bot.runs.fetch_config import configured

_TARGET = re.compile(rf"{HOST}?{REPO}(?:#|/pulls?/)(?P<number>[0-9]{{1,10}})(?:[/?#].*)?")
_NUMBER = re.compile(r"#?([0-9]{1,10})")
_PUSH_PAUSES = (1, 2, 4)
_FIRST_PAUSE_SECONDS = 2.0
_LONGEST_PAUSE_SECONDS = 20
# Looks in a row that may fail before a wait is given up.
_MOST_FAULTS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    host: str | None
    repo: str
    number: int


def parse_target(text: str) -> Target:
    match = _TARGET.fullmatch(text.strip())
    if not match:
        raise UsageError(f"{text!r} is not a number, OWNER/REPO#N or a pull request's URL")
    return Target(host=match["host"], repo=match["repo"], number=int(match["number"]))


def run(args: argparse.Namespace) -> int:
    name, host, find = _finder(args.target, wait=args.wait)

    async def read(session: Session) -> Report:
        repo, pull = await find(session)
        return await (_once_ended(session, repo, pull) if args.wait else _as_it_stands(session, repo, pull))

    report = read_live(name, host, read)
    print_report(report, args.format)
    return GATE_MET if args.fail_on and fails(report.verdict, Severity(args.fail_on)) else 0


def _finder(
    typed: str | None, *, wait: bool
) -> tuple[str, str | None, Callable[[Session], Awaitable[tuple[str, Pull]]]]:
    """A name for messages, the host, and the way to the pull request and its repository's name."""
    number = _NUMBER.fullmatch(typed.strip()) if typed is not None else None
    if typed is not None and not number:
        target = parse_target(typed)
        return f"{target.repo}#{target.number}", target.host, partial(_named, target)
    clone = on_our_github(read_clone())
    remote = clone.remotes[0]
    if number:
        find = partial(pull_by_number, clone=clone, number=int(number[1]))
        return f"{remote.repo}#{number[1]}", remote.host, find
    return remote.repo, remote.host, partial(_of_branch, clone, wait=wait)


async def _named(target: Target, session: Session) -> tuple[str, Pull]:
    return target.repo, await session.repository(target.repo).pull(target.number)


async def _of_branch(clone: Clone, session: Session, *, wait: bool) -> tuple[str, Pull]:
    repo, pull = await pull_of_branch(session, clone)
    # A pull request takes a moment to hear of a push.
    for pause in _PUSH_PAUSES if wait and clone.is_pushed else ():
        if pull.head != clone.commit:
            await asyncio.sleep(pause)
            pull = await session.repository(repo).pull(pull.number)
    if pull.head != clone.commit:
        warn(f"{repo}#{pull.number} is at {pull.head[:7]}, and this clone at {clone.commit[:7]}")
    return repo, pull


async def _as_it_stands(session: Session, repo: str, pull: Pull) -> Report:
    reader, notes = await configured(session.reader(session.repository(repo), pull.repo_id))
    lookups = Lookups(reader, pull)
    return (await assess(lookups, await head_runs(lookups, thorough=True), notes)).report


async def _once_ended(session: Session, repo: str, pull: Pull) -> Report:
    """The report when the head's workflows and their baselines have ended. A push is followed."""
    reader, notes = await configured(session.reader(session.repository(repo), pull.repo_id))
    since, pause, faults = time.monotonic(), _FIRST_PAUSE_SECONDS, 0
    while True:
        try:
            head, pull = pull.head, await reader.github.pull(pull.number)
            since = since if pull.head == head else time.monotonic()
            is_new = pull.is_open and time.monotonic() - since < FIRST_RUN_SECONDS
            if report := await _if_ended(Lookups(reader, pull), notes, is_new=is_new):
                return report
            faults = 0
        except UnavailableError:
            if (faults := faults + 1) > _MOST_FAULTS:
                raise
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
        # A client remembers its answers. The scans are kept.
        reader = replace(reader, github=session.repository(repo))


async def _if_ended(lookups: Lookups, notes: tuple[Note, ...], *, is_new: bool) -> Report | None:
    reader, runs = lookups.reader, await head_runs(lookups, thorough=True)
    heeded = [run for run in runs if not reader.config.ignore.hides_workflow(run.workflow, run.path)]
    going = ", ".join(sorted({run.workflow for run in heeded if not run.finished}))
    if going or (is_new and not runs):
        reader.progress(f"Waiting for {going or 'a workflow to start'}")
        return None
    assessment = await assess(lookups, runs, notes)
    if assessment.setbacks.awaits_base:
        reader.progress("Waiting for the base's run")
        return None
    return assessment.report
