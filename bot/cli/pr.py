"""`logscan pr`: the report for a live pull request. It posts nothing, and opens no database."""

import argparse
import asyncio
import math
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from bot.assess.head_runs import head_runs
from bot.assess.lookups import Lookups
from bot.assess.report import assess
from bot.cli.errors import UsageError
from bot.cli.output import print_report
from bot.cli.progress import status
from bot.github.auth import FixedToken
from bot.github.errors import RateLimitedError, RefusedError, UnavailableError
from bot.github.repository import Repository
from bot.github.transport import Connection, Transport
from bot.model.verdict import Report
from bot.runs.fetch_config import configured
from bot.runs.memory import BriefMemory
from bot.runs.reader import RunReader
from bot.runs.scanner_pool import ScannerPool
from bot.settings import GITHUB_API_URL, SettingsError, api_url

_TARGET = re.compile(
    r"(?:(?:https?://)?(?P<host>[\w.-]+(?::\d+)?)/)?(?P<repo>[\w.-]+/[\w.-]+)"
    r"(?:#|/pulls?/)(?P<number>[0-9]{1,10})(?:[/?#].*)?"
)
_NEEDS = "read access to the repository's actions, checks, contents and pull requests"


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
    try:
        api = api_url(os.environ)
    except SettingsError as error:
        raise UsageError(str(error)) from None
    if api == GITHUB_API_URL and target.host not in (None, "github.com", "www.github.com"):
        # The token is never sent to a host just because a pasted address names it.
        raise UsageError(f"for Enterprise Server, set LOGSCAN_GITHUB_API_URL=https://{target.host}/api/v3")
    token = _token(api)
    name = f"{target.repo}#{target.number}"
    try:
        with status(f"Reading {name}") as progress:
            report = asyncio.run(_report(api, token, target, progress))
    except RefusedError as error:
        raise UsageError(_advice(error, name)) from None
    except RateLimitedError as error:
        minutes = math.ceil(error.seconds / 60)
        raise UsageError(f"the token's rate limit is used up; try again in {minutes} min") from None
    except UnavailableError as error:
        raise UsageError(f"GitHub could not be read: {error}") from None
    print_report(report, args.format)
    return 0


async def _report(api: str, token: str, target: Target, progress: Callable[[str], None]) -> Report:
    async with Connection(api) as connection, ScannerPool() as scanner:
        github = Repository(Transport(connection, FixedToken(token)), target.repo)
        pull = await github.pull(target.number)
        reader, notes = await configured(
            RunReader(
                github=github, repo_id=pull.repo_id, memory=BriefMemory(), scanner=scanner, progress=progress
            )
        )
        lookups = Lookups(reader, pull)
        return (await assess(lookups, await head_runs(lookups, thorough=True), notes)).report


def _token(api: str) -> str:
    given = (os.environ.get(name, "").strip() for name in ("GITHUB_TOKEN", "GH_TOKEN"))
    token = next(filter(None, given), None) or _gh_token(api)
    if not token:
        raise UsageError("logs need a token: set GITHUB_TOKEN (or GH_TOKEN), or run `gh auth login`")
    return token


def _gh_token(api: str) -> str:
    host = (urlsplit(api).hostname or "").removeprefix("api.")
    try:
        command = ["gh", "auth", "token", "--hostname", host]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=15)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""


def _advice(error: RefusedError, name: str) -> str:
    if error.status == 401:
        return "GitHub refused the token, which may have expired: renew GITHUB_TOKEN, or run `gh auth login`"
    if error.status == 404:
        return f"{name} was not found. Check the name; for a private repository the token needs {_NEEDS}"
    return f"GitHub refused access to {name} ({error}). The token needs {_NEEDS}"
