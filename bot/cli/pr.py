"""`logscan pr`: the report for a live pull request. It posts nothing, and opens no database."""

import argparse
import re
from dataclasses import dataclass
from functools import partial

from bot.assess.head_runs import head_runs
from bot.assess.lookups import Lookups
from bot.assess.report import assess
from bot.cli.errors import UsageError
from bot.cli.live import HOST, REPO, Session, read_live
from bot.cli.output import print_report
from bot.model.verdict import Report
from bot.runs.fetch_config import configured

_TARGET = re.compile(rf"{HOST}?{REPO}(?:#|/pulls?/)(?P<number>[0-9]{{1,10}})(?:[/?#].*)?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    host: str | None
    repo: str
    number: int


def parse_target(text: str) -> Target:
    match = _TARGET.fullmatch(text.strip())
    if not match:
        raise UsageError(f"{text!r} is neither OWNER/REPO#N nor a pull request's URL")
    return Target(host=match["host"], repo=match["repo"], number=int(match["number"]))


def run(args: argparse.Namespace) -> int:
    target = parse_target(args.target)
    report = read_live(f"{target.repo}#{target.number}", target.host, partial(_report, target))
    print_report(report, args.format)
    return 0


async def _report(target: Target, session: Session) -> Report:
    github = session.repository(target.repo)
    pull = await github.pull(target.number)
    reader, notes = await configured(session.reader(github, pull.repo_id))
    lookups = Lookups(reader, pull)
    return (await assess(lookups, await head_runs(lookups, thorough=True), notes)).report
