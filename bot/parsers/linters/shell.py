"""ShellCheck, and hadolint, which runs it on a Dockerfile's commands."""

import re
from collections.abc import Iterator
from typing import Any

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, LineParser, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, PLACE, number, severity_of

_LEVEL = r"(?P<severity>error|warning|info|style|note)"
_HEADING = regex(rf"In (?P<path>.+) line (?P<line>{NUMBER}):")
_REMARK = regex(rf"(?P<indent>\s*)\^-*\^? (?P<code>SC\d{{4}})(?: \({_LEVEL}\))?: (?P<message>.+)")
_GCC_STYLE = regex(rf"{PLACE}: {_LEVEL}: (?P<message>.+) \[(?P<code>SC\d{{4}})\]")
_HADOLINT = regex(
    rf"(?:hadolint:)?(?P<path>{PATH}):(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?:? "
    rf"(?P<code>(?:DL|SC)\d{{4}}) (?:{_LEVEL}: )?(?P<message>.+)"
)
_STANDARD_INPUT = ("-", "/dev/stdin")


def _report(remark: re.Match[str], tool: str, text: str, **fields: Any) -> Iterator[Diagnostic | Fact]:
    # Old releases of both tools name no level.
    severity = severity_of(remark["severity"] or "warning")
    # Some of ShellCheck's most useful findings, such as a missing quote, are only "info".
    if severity := severity or (Severity.WARNING if tool == "shellcheck" else None):
        yield from_groups(remark, tool, severity, text=text, **fields)
    yield Fact(Sign.RAN, tool)
    # Even advice is enough to make both tools exit with 1.
    yield Fact(Sign.EXPLAINS, Cause.LINT, text)


def _read_shellcheck_tty(cursor: Cursor) -> Found | None:
    if not (remark := _REMARK.fullmatch(cursor.line)):
        return None
    above = (line for line in cursor.behind() if not _REMARK.match(line))
    source = next(above, "")
    if not (heading := _HEADING.fullmatch(next(above, ""))):
        return None
    return _report(
        remark,
        "shellcheck",
        "\n".join((heading[0], source, cursor.line)),
        path=heading["path"],
        line=number(heading["line"]),
        column=len(remark["indent"]) + 1,
        source=source.strip(),
    )


def _read_shellcheck_gcc(cursor: Cursor) -> Found | None:
    remark = _GCC_STYLE.fullmatch(cursor.line)
    return _report(remark, "shellcheck", cursor.line) if remark else None


def _read_hadolint(cursor: Cursor) -> Found | None:
    if not (remark := _HADOLINT.fullmatch(cursor.line)):
        return None
    path = None if remark["path"] in _STANDARD_INPUT else remark["path"]
    return _report(remark, "hadolint", cursor.line, path=path)


PARSERS = (
    Parser(triggers=(r"[-^] SC[0-9]{4}",), read=_read_shellcheck_tty, rank=Rank.NARROW),
    Parser(triggers=(r"\[SC[0-9]{4}\]",), read=_read_shellcheck_gcc, rank=Rank.NARROW),
    Parser(triggers=(r" (?:DL|SC)[0-9]{4} ",), read=_read_hadolint, rank=Rank.NARROW),
    LineParser(
        tool="hadolint",
        triggers=("[0-9] unexpected ",),
        pattern=rf"(?P<path>(?=[^:]*(?:Docker|Container)file){PATH}):(?P<line>{NUMBER}):(?P<column>{NUMBER}) "
        r"(?P<message>unexpected .+)",
        severity=Severity.ERROR,
    ),
)
