"""What one check found, and how a list of them reads in a terminal."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from bot.cli.errors import printable
from bot.github.errors import GitHubError, RefusedError
from bot.logs import redact
from bot.report.quoting import count


class Status(Enum):
    OK = "ok"
    REMARK = "note"
    STOPPED = "stopped"  # No fault, because scripts check before they start the server.
    UNKNOWN = "unknown"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True)
class Check:
    status: Status
    subject: str
    finding: str
    remedy: str | None = None


_COLOURS = {
    Status.OK: "32",
    Status.REMARK: "36",
    Status.STOPPED: "33",
    Status.UNKNOWN: "33",
    Status.FAULT: "1;31",
}
_STATUS_WIDTH = 9
_SUBJECT_WIDTH = 15
_NARROWEST_TEXT = 36
_MOST_NAMED = 10


def unanswered(subject: str, error: GitHubError) -> Check:
    # Not every GitHub has every endpoint, and asking again will not change that.
    if isinstance(error, RefusedError) and error.status == 404:
        return Check(Status.REMARK, subject, f"Could not check: GitHub answered {error}.")
    return Check(Status.UNKNOWN, subject, f"Could not check: {error}.", "Run this again in a minute.")


def is_sound(checks: Sequence[Check]) -> bool:
    return not any(check.status in (Status.FAULT, Status.UNKNOWN) for check in checks)


def with_command(check: Check, command: str) -> Check:
    """The check, with advice that can be typed on this machine."""
    remedy = check.remedy and re.sub("(?<=`)logscan(?= )", lambda _: command, check.remedy)
    return replace(check, remedy=remedy)


def some(names: Sequence[str], total: int) -> str:
    listed = sorted(names)[:_MOST_NAMED]
    return ", ".join(listed) + (f" and {total - len(listed)} more" if total > len(listed) else "")


def render(checks: Sequence[Check], *, width: int, colour: bool) -> str:
    return "\n".join([*(_entry(check, width, colour) for check in checks), "", _verdict(checks)])


def _entry(check: Check, width: int, colour: bool) -> str:
    margin = _STATUS_WIDTH + _SUBJECT_WIDTH
    room = max(width - margin, _NARROWEST_TEXT)
    lines = _wrap(check.finding, room)
    if check.remedy:
        first, *rest = _wrap(check.remedy, room - 2)
        lines += [f"→ {first}", *(f"  {line}" for line in rest)]
    label = check.status.value.ljust(_STATUS_WIDTH)
    if colour:
        label = f"\x1b[{_COLOURS[check.status]}m{label}\x1b[0m"
    return label + check.subject.ljust(_SUBJECT_WIDTH) + ("\n" + " " * margin).join(lines)


def _wrap(text: str, width: int) -> list[str]:
    # Addresses stay whole, so that they can be clicked.
    return textwrap.wrap(printable(redact(text)), width, break_long_words=False, break_on_hyphens=False)


def _verdict(checks: Sequence[Check]) -> str:
    statuses = [check.status for check in checks]
    if faults := statuses.count(Status.FAULT):
        return f"{count(faults, 'fault')} to mend."
    if unknown := statuses.count(Status.UNKNOWN):
        return f"No fault found, but {count(unknown, 'check')} could not be made."
    if Status.STOPPED in statuses:
        return "logscan is stopped: no worker is running. No other fault was found."
    return "All is well."
