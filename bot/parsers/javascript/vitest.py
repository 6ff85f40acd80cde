"""Vitest. A test's id is as it prints it: the file and the titles, joined by " > "."""

from itertools import takewhile

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, FactLine, FileResult, Found, Parser, Rank, Sign, Watcher, regex
from bot.parsers.javascript.reports import SCRIPT_FILE, failure_from
from bot.parsers.shapes import take
from bot.parsers.tool import Closes, Family, Tool, Works, files
from bot.parsers.totals import total_line

_SUITE_TAIL = regex(r" \[ [^\[\]]+ \]$")
_OUTPUT = regex(r"std(?:out|err) \| \S.*")
_UNHANDLED = regex(r"⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception|(?:Startup )?Error) ⎯+")
_TOTAL = regex(r" +Test Files  (?P<counts>.+) \((?P<all>\d{1,9})\)")
_COUNT = regex(r"\b\d{1,9}\b")
_ROOT = regex(r" RUN  v\d\S* (?P<folder>.+)")
_FILE = regex(
    rf" (?P<mark>[✓❯↓]) +(?:\S+ +)?(?P<path>\S+{SCRIPT_FILE}) +\(\d+(?: tests?)?(?P<others> \|[^()]*)?\)"
)
_VERBOSE = rf" +(?P<value>\S.*?{SCRIPT_FILE} > .+?)(?: \d+ms)?(?: \(retry x\d+\))?$"


def _id(line: str) -> str | None:
    """The test, suite or file that a FAIL line names. Jest's names only a file, with nothing after it."""
    if not line.startswith(" FAIL  ") or not (" > " in line or line.endswith(" ]")):
        return None
    return _SUITE_TAIL.sub("", line.removeprefix(" FAIL  ").strip())


def _ends_block(line: str) -> bool:
    return line.startswith(("⎯", " Test Files ")) or _id(line) is not None


def _read_failure(cursor: Cursor) -> Found | None:
    if not _id(cursor.line):
        return None
    # Tests that failed with the same error are listed together above it.
    headings = [cursor.line, *takewhile(_id, cursor.ahead())]
    body = list(takewhile(lambda line: not _ends_block(line), cursor.ahead(len(headings) - 1)))
    cursor.consume(len(headings) - 1 + len(body))
    failed = [failure_from(heading, body).of("vitest", _id(heading) or "") for heading in headings]
    return [*failed, *(Fact(Sign.STOPPED) for heading in headings if _SUITE_TAIL.search(heading))]


def _read_root(cursor: Cursor) -> list[Fact]:
    root = _ROOT.fullmatch(cursor.line)
    return [Fact(Sign.RUNS_IN, "vitest", root["folder"])] if root else []


def _read_file(cursor: Cursor) -> list[FileResult]:
    if not (found := _FILE.match(cursor.line)):
        return []
    passed = found["mark"] == "✓" and not found["others"]
    return [
        FileResult(
            "vitest", found["path"], "." if passed else "F" if found["others"] == " | 1 failed" else "?"
        )
    ]


def _skip_output(cursor: Cursor) -> Found | None:
    if not _OUTPUT.fullmatch(cursor.line):
        return None
    # pnpm drops the blank line that ends it.
    take(cursor, lambda line: line.strip() and not (_ends_block(line) or line.startswith((" ✓ ", " ❯ "))))
    return []


def _read_unhandled(cursor: Cursor) -> Found | None:
    if not _UNHANDLED.fullmatch(cursor.line):
        return None
    lines = take(cursor, lambda line: not _ends_block(line))
    return [Fact(Sign.EXPLAINS, Cause.TEST, "\n".join([cursor.line, *lines[: EXCERPT_LINES - 1]]))]


def _read_total(cursor: Cursor) -> Found | None:
    if not (found := _TOTAL.fullmatch(cursor.line)):
        return None
    counted = sum(int(count[0]) for part in found["counts"].split("|") if (count := _COUNT.search(part)))
    return [Fact(Sign.FINISHED, "vitest") if counted == int(found["all"]) else Fact(Sign.STOPPED)]


PARSERS = (
    Parser(triggers=(" FAIL ",), read=_read_failure, rank=Rank.NARROW),
    Parser(triggers=(r"std(?:out|err) \| ",), read=_skip_output),
    Parser(
        triggers=(" Unhandled ", " Uncaught Exception ", " Startup Error ", "⎯ Error ", "[0-9]m Error "),
        read=_read_unhandled,
    ),
    Parser(triggers=(" Test Files ",), read=_read_total),
    FactLine(sign=Sign.PASSED_TEST, triggers=("✓",), pattern=f"^ ✓{_VERBOSE}"),
    FactLine(sign=Sign.SKIPPED_TEST, triggers=("↓",), pattern=f"^ ↓{_VERBOSE}"),
    Watcher(triggers=(" RUN  v",), read=_read_root, evidence_only=False),
    Watcher(triggers=(rf"{SCRIPT_FILE} +\([0-9]+[ )]",), read=_read_file),
    total_line("vitest", (" Tests  [0-9]",), r" +Tests  (\d.*) \(\d+\)$"),
)

TOOLS = (
    Tool(
        name="vitest",
        title="Vitest",
        reads="default and verbose",
        cause=Cause.TEST,
        command=r"\bvitest\b",
        works=Works.BY_FILE,
        closes=Closes.ALWAYS,
        family=Family.JAVASCRIPT_TEST_RUNNERS,
        settings=files("vitest.config.*", "vite.config.*"),
    ),
)
