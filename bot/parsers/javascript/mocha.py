"""Mocha, whose report Cypress prints too. A test's id is its full title: all its titles, with spaces."""

from dataclasses import dataclass, field

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.javascript.reports import SuiteStack, failure_from
from bot.parsers.tool import Closes, Family, Flags, Suite, Tool, files
from bot.parsers.totals import total_line
from bot.parsers.under_test import MOCHA_RESULT, tests_began, tests_ended

_PASSED = regex(r"(?:  )+[✔✓√] (?P<title>.+?)(?: \(\d+ms\))?")
_PASSING = regex(r"  \d+ passing \(\w+\)")
_FAILING = regex(r"  (?P<count>\d{1,9}) failing")
_HEADING = regex(r"  \d+\)(?: (?P<title>.+))?")
_TITLE_INDENT = " " * 7


@dataclass
class _Run:
    outline: SuiteStack = field(default_factory=SuiteStack)
    # Many tools print ticks, so these count only once Mocha's total follows them.
    passed: list[str] = field(default_factory=list)


def _read_command(cursor: Cursor) -> None:
    """A package manager echoes the script that it runs."""
    if cursor.line.startswith(("> ", "$ ")):
        tests_began(cursor, MOCHA_RESULT)


def _read_passed(cursor: Cursor) -> Found | None:
    if not (found := _PASSED.fullmatch(cursor.line)):
        return None
    run = cursor.memory.setdefault("mocha", _Run())
    run.passed.append(" ".join([*run.outline.catch_up(cursor, _PASSED.fullmatch), found["title"]]))
    return None  # The line may yet be another tool's.


def _read_total(cursor: Cursor) -> Found | None:
    if failing := _FAILING.fullmatch(cursor.line):
        cursor.memory["mocha.failing"] = int(failing["count"])
        return []
    if not _PASSING.fullmatch(cursor.line):
        return None
    tests_ended(cursor)
    passed = cursor.memory.pop("mocha", _Run()).passed
    return [Fact(Sign.FINISHED, "mocha"), *(Fact(Sign.PASSED_TEST, test) for test in passed)]


def _take_failure(cursor: Cursor) -> list[str]:
    """A message's later lines are not indented, so only the end of its stack or the next heading ends it."""
    lines: list[str] = []
    for line in cursor.ahead():
        after_stack = lines and lines[-1].lstrip().startswith("at ") and not line.strip()
        if _HEADING.fullmatch(line) or after_stack or lines[-3:] == ["", "", ""]:
            break
        lines.append(line)
    cursor.consume(len(lines))
    return lines


def _read_failure(cursor: Cursor) -> Found | None:
    count = cursor.memory.get("mocha.failing")
    if not count or not (found := _HEADING.fullmatch(cursor.line)):
        return None
    cursor.memory["mocha.failing"] = count - 1
    lines = _take_failure(cursor)
    titles = [found["title"] or ""]
    for line in lines:
        # A suite may have no title, and then its line is blank.
        if not line.startswith(_TITLE_INDENT) and (line or any(titles)):
            break
        titles.append(line.strip())
    test = " ".join(filter(None, titles)).removesuffix(":")
    failure = failure_from(f"  {test}:", lines[len(titles) - 1 :]).of("mocha", test)
    # A failed hook keeps the rest of its suite from running.
    return [failure, *([Fact(Sign.STOPPED)] if '" hook' in test else [])]


PARSERS = (
    Parser(triggers=(r" mocha[ \n]",), read=_read_command),
    Parser(triggers=("✔|✓|√",), read=_read_passed),
    Parser(triggers=(r"[0-9] (?:passing|failing)",), read=_read_total),
    Parser(triggers=(r"  [0-9]+\) ",), read=_read_failure),
    total_line("mocha", ("[0-9] passing",), r"  \d+ passing \(", continues=r"  \d+ (?:pending|failing)$"),
)

TOOLS = (
    Tool(
        name="mocha",
        title="Mocha and Cypress",
        reads="spec, dot and list",
        cause=Cause.TEST,
        command=r"\b_?mocha\b|\bcypress run\b",
        closes=Closes.ALWAYS,
        family=Family.JAVASCRIPT_TEST_RUNNERS,
        settings=files(".mocharc.*", "package.json [mocha]"),
        flags=Flags(stop=r"\bmocha\b[^\n;&|]{0,200} -b\b"),
        suite=Suite(select="--grep"),
    ),
)
