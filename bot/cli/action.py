"""`logscan action`: one step of a job. A runner obeys what a step prints, so it prints no text from logs."""

import argparse
import asyncio
import json
import math
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

from bot.action import permissions
from bot.action.event_handlers import on_comment, on_run
from bot.action.reporter import Reporter, Urge
from bot.cli.errors import UsageError, warn
from bot.cli.live import REPO, checked_token
from bot.github.auth import FixedToken
from bot.github.errors import RateLimitedError, RefusedError, UnavailableError
from bot.github.events import Commented, MalformedError, RunChanged, read_event
from bot.github.payloads import Json
from bot.github.transport import Connection, Transport
from bot.model.github import Comment, Repo
from bot.runs.scanner_pool import ScannerPool
from bot.settings import GITHUB_API_URL, address_fault

Work = Callable[[Reporter], Awaitable[None]]
_SUMMARY = re.compile(r"<!-- logscan:summary ([^>]{0,1000}) -->")
_KEY_AND_VALUE = re.compile(r'"(\w+)": (?:null|"?(\w+))')


def run(args: argparse.Namespace) -> int:
    name, data = _required("GITHUB_EVENT_NAME"), _event()
    if name not in ("workflow_run", "issue_comment"):
        warn(f"nothing to do: the Action takes the events workflow_run and issue_comment, and not {name}")
        return 0
    try:
        found = work_for(name, data)
    except MalformedError as error:
        raise UsageError(f"GITHUB_EVENT_PATH: {error}") from None
    if found is None:
        print("Nothing to do.")
        return 0
    structlog.configure(processors=[_as_a_line])
    asyncio.run(_perform(*found))
    return 0


def work_for(name: str, data: Json) -> tuple[Repo, Work] | None:
    # A workflow's event is a webhook's payload, but for the installation.
    event = read_event(name, data | {"installation": {"id": 0}}, bots_too=True)
    if isinstance(event, RunChanged):
        is_asked_again = os.environ.get("GITHUB_RUN_ATTEMPT", "1") != "1"
        return event.repo, partial(
            on_run, run=event.run, urge=Urge.IF_ENDED if is_asked_again else Urge.IF_NEWS
        )
    if isinstance(event, Commented):
        posted = Comment(
            id=event.comment_id, body=event.body, app_id=None, bot_login=None, person=event.user or None
        )
        return event.repo, partial(on_comment, number=event.pull, posted=posted)
    return None


async def _perform(repo: Repo, work: Work) -> None:
    api = os.environ.get("GITHUB_API_URL", "").strip().rstrip("/") or GITHUB_API_URL
    if fault := address_fault(api):
        raise UsageError(f"GITHUB_API_URL {fault}")
    name = os.environ.get("GITHUB_REPOSITORY", "").strip() or repo.name
    if not re.fullmatch(REPO, name):
        raise UsageError("GITHUB_REPOSITORY must be OWNER/REPO")
    token, own_run = checked_token(_required("GITHUB_TOKEN")), os.environ.get("GITHUB_RUN_ID", "")
    async with Connection(api) as connection, ScannerPool() as scanner:
        transport = Transport(connection, FixedToken(token))
        reporter = Reporter(
            transport, scanner, replace(repo, name=name), int(own_run) if own_run.isdecimal() else None
        )
        try:
            await work(reporter)
        except RefusedError as error:
            _check_permissions(transport, reporter, fatal=True)
            raise UsageError(
                f"GitHub refused {'the token' if error.status == 401 else 'a request'}: {error}"
            ) from None
        except RateLimitedError as error:
            minutes = math.ceil(error.seconds / 60)
            raise UsageError(f"the token's rate limit is used up; re-run this job in {minutes} min") from None
        except UnavailableError as error:
            raise UsageError(f"GitHub could not be reached ({error}); re-run this job") from None
        finally:
            _hand_over(reporter.reports)
    _check_permissions(transport, reporter, fatal=False)
    if reporter.unread and reporter.is_gated:
        raise UsageError("GitHub failed to give some results, so the check cannot pass; re-run this job")
    for number in sorted(reporter.reports.keys() | reporter.left):
        is_told = number in reporter.reports
        print(f"#{number} is up to date." if is_told else f"#{number} is left to its last workflow's end.")
    if not (reporter.reports or reporter.left):
        print("Nothing to do.")


def _check_permissions(transport: Transport, reporter: Reporter, *, fatal: bool) -> None:
    """The job fails only for one without which the comment, or a check that was asked for, is wrong."""
    if not (lacking := permissions.lacking(transport.denied)):
        return
    named = " and ".join(f"`{each}`" for each in lacking)
    line = f"the workflow's token lacks a permission: add {named} under the job's `permissions:`"
    if fatal or set(lacking) - {permissions.RERUNS, None if reporter.is_gated else permissions.CHECKS}:
        raise UsageError(line)
    warn(line)


def _hand_over(reports: Mapping[int, str]) -> None:
    """The outputs are those of the first pull request, which is the event's own if it has one."""
    if not reports:
        return
    _append("GITHUB_STEP_SUMMARY", "".join(f"{body}\n\n" for body in reports.values()))
    summary = _SUMMARY.search(next(iter(reports.values())))
    pairs = _KEY_AND_VALUE.findall(summary[1]) if summary else []
    _append("GITHUB_OUTPUT", "".join(f"{key}={value}\n" for key, value in pairs))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            warn(f"cannot write to {variable}: {error.strerror}")


def _required(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise UsageError(f"{variable} is not set: `logscan action` is for a step of a GitHub Actions job")
    return value


def _event() -> Json:
    try:
        data = json.loads(Path(_required("GITHUB_EVENT_PATH")).read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read GITHUB_EVENT_PATH: {error.strerror}") from None
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise UsageError("GITHUB_EVENT_PATH does not hold a JSON object")
    return data


def _as_a_line(_logger: WrappedLogger, level: str, fields: EventDict) -> str:
    """A missing permission is named once, at the end."""
    cause = str(fields.get("cause", ""))
    if level not in ("debug", "info") and "not accessible" not in cause:
        warn(": ".join(filter(None, (fields["event"], cause))))
    raise structlog.DropEvent
