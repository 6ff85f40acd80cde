"""Diagnostics built from what a pattern matched."""

import re
from collections.abc import Iterable
from typing import Any

from bot.model.scan import EXCERPT_LINES, Diagnostic, Kind, Severity
from bot.parsers.shapes import number


def from_groups(found: re.Match[str], tool: str, severity: Severity, **fields: Any) -> Diagnostic:
    """A diagnostic whose fields are the named groups, except where `fields` gives them."""
    groups = found.groupdict()
    captured: dict[str, Any] = {
        "code": groups.get("code"),
        "message": (groups.get("message") or "").strip(),
        "path": groups.get("path"),
        "line": number(groups.get("line")),
        "column": number(groups.get("column")),
    }
    return Diagnostic(tool=tool, severity=severity, **(captured | fields))


def failed_test(
    tool: str, test: str, message: str = "", place: re.Match[str] | None = None, **fields: Any
) -> Diagnostic:
    """A failed test. `place` has the groups `path` and `line`."""
    if place:
        fields = {"path": place["path"], "line": number(place["line"])} | fields
    message = message.strip() or "failed"
    return Diagnostic(
        tool=tool, kind=Kind.TEST, severity=Severity.ERROR, test=test, message=message, **fields
    )


def first_text(lines: Iterable[str]) -> str:
    """The first line that is not blank, stripped."""
    return next(filter(None, map(str.strip, lines)), "")


def excerpt(lines: Iterable[str]) -> str:
    """As many of the lines as a failure's excerpt holds, without the blank ones."""
    return "\n".join([line.rstrip() for line in lines if line.strip()][:EXCERPT_LINES])
