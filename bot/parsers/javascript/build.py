"""Bundlers, and what only explains a failure: package managers and a crash of Node."""

from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.failure_reasons import explains
from bot.parsers.javascript.reports import framed_source
from bot.parsers.shapes import NUMBER, PLACE, number, severity_of, take
from bot.parsers.tool import Tool, files

_ESBUILD = regex(r"[✘X▲] \[(?P<severity>ERROR|WARNING)\] (?P<message>.+?)(?: \[(?P<code>[a-z][\w -]*)\])?")
_TYPESCRIPT_CODE = regex(r"(?P<code>(?:TS|NG)\d+): ")
_ESBUILD_PLACE = regex(rf"    {PLACE}:")


def _read_esbuild(cursor: Cursor) -> Found | None:
    if not (found := _ESBUILD.fullmatch(cursor.line)):
        return None
    body = take(cursor, lambda line: not line or line.startswith("  "))
    place = next(filter(None, map(_ESBUILD_PLACE.fullmatch, body)), None)
    line = number(place["line"]) if place else None
    typed = _TYPESCRIPT_CODE.match(found["message"])
    return [
        Diagnostic(
            tool="esbuild",
            severity=severity_of(found["severity"]) or Severity.WARNING,
            code=typed["code"] if typed else found["code"],
            message=found["message"][typed.end() if typed else 0 :],
            path=place["path"] if place else None,
            line=line,
            # esbuild counts columns from 0.
            column=int(place["column"]) + 1 if place and place["column"] else None,
            source=framed_source(body, line),
        )
    ]


_WEBPACK = regex(
    r"(?:\[tsl\] )?(?P<severity>ERROR|WARNING)(?:\[(?P<code>\w+)\])? in (?P<path>(?:[A-Za-z]:)?[^\s:(]+\.\w+)"
    rf"(?:[ :(](?P<line>{NUMBER})[:,][\d:-]+\)?)?:?(?: \(.*)?"
)
_WEBPACK_LEAD_INS = ("Module build failed", "Module Error", "Module Warning")


def _read_webpack(cursor: Cursor) -> Found | None:
    if not (found := _WEBPACK.fullmatch(cursor.line)):
        return None
    body = list(takewhile(str.strip, islice(cursor.ahead(), EXCERPT_LINES // 2)))
    if any(_WEBPACK.fullmatch(line) for line in body[:2]):
        return []  # ts-loader names the file again, with the place.
    cursor.consume(len(body))
    message = next((line.strip() for line in body if not line.startswith(_WEBPACK_LEAD_INS)), cursor.line)
    typed = _TYPESCRIPT_CODE.match(message)
    return [
        Diagnostic(
            tool="webpack",
            severity=severity_of(found["severity"]) or Severity.WARNING,
            code=typed["code"] if typed else found["code"],
            message=message[typed.end() :] if typed else message,
            path=found["path"],
            line=number(found["line"]),
        )
    ]


_CRASH_END = regex(r"Node\.js v\d+\.\d+\.\d+")
_THROWN = regex(r"\[?\w*(?:Error|Exception)\b")


def _read_crash(cursor: Cursor) -> Found | None:
    """Node signs off with its version after an exception that nothing caught."""
    if not _CRASH_END.fullmatch(cursor.line):
        return None
    above = list(cursor.behind())
    depth = next((index for index, line in enumerate(above) if _THROWN.match(line)), None)
    if depth is None:
        return None
    return [Fact(Sign.EXPLAINS, Cause.OTHER, "\n".join(above[depth::-1][: EXCERPT_LINES // 2]).rstrip())]


PARSERS = (
    Parser(triggers=(r"(?:✘|X|▲) \[",), read=_read_esbuild),
    Parser(triggers=(r"(?:ERROR|WARNING|[A-Z]\]) in ",), read=_read_webpack),
    explains(
        Cause.BUILD,
        ("error during build:", "Failed to compile", "Build error occurred"),
        r"error during build:|Failed to compile\.|> Build error occurred",
        continues=r".|$",
    ),
    explains(
        Cause.LINT, ("ESLint found too many", "Max warnings exceeded"), r"ESLint found too many .+|Max warn.+"
    ),
    explains(
        Cause.BUILD,
        (r"code E[A-Z0-9]{3}",),
        r"npm (?:ERR!|error) code E(?:RESOLVE|USAGE|TARGET|404|NOENT|BADENGINE|INTEGRITY|JSONPARSE|OVERRIDE)",
        continues=r"npm (?:ERR!|error)(?! Usage:)",
    ),
    explains(
        Cause.BUILD,
        (
            "ERR_PNPM_",
            "lockfile needs to be updated",
            "lockfile would have been modified",
            "is incompatible with",
        ),
        r"\W*ERR_PNPM_(?:(?:OUTDATED|NO)_LOCKFILE|LOCKFILE_\w+|NO_MATCHING_VERSION|PEER_DEP_ISSUES|UNSUPPORTED_ENGINE|FETCH_404)\s.+"
        r"|error Your lockfile needs to be updated.+|➤ YN0028: .*lockfile would have been modified.+"
        r"|error \S+ The engine .+",
    ),
    Parser(triggers=(r"Node\.js v[0-9]",), read=_read_crash),
)

TOOLS = (
    Tool(
        name="esbuild",
        title="esbuild",
        reads="errors and warnings",
        cause=Cause.BUILD,
        command=r"\besbuild\b",
    ),
    Tool(
        name="webpack",
        title="webpack",
        reads="errors and warnings",
        cause=Cause.BUILD,
        command=r"\bwebpack\b",
        fatal=r"ts1\d{3}",
        settings=files("webpack.config.*"),
    ),
)
