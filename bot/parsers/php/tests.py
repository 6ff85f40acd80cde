"""PHPUnit and Pest."""

import re
from collections.abc import Iterable
from itertools import takewhile

from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import excerpt, failed_test, first_text
from bot.parsers.shapes import NUMBER, PATH, take
from bot.parsers.totals import total_line

_FRAME = regex(rf"(?:  at )?(?P<path>{PATH}\.phpt?):(?P<line>{NUMBER})")

_SECTION = regex(r"There (?:was|were) \d+ (?P<kind>[\w ]+?)s?:|\d+ tests? triggered .+:")
# A data set's values are left out of the id: they may hold times and addresses.
_DEFECT = regex(
    r"\d+\) (?P<name>[\w\\]+::\w+(?: with data set (?:#\d+|\"[^\"]*\")|[#@].+?)?|\S+\.phpt|[\w\\]+Test)"
    r"(?: \(.*| with data .*)?"
)
_ENDS = ("FAILURES!", "ERRORS!", "WARNINGS!", "OK, but")
# It can also be told to stop at a warning, or at a skipped or risky test.
_STOPS_WITHOUT_FAILING = regex(r"--stop-on-(?!failure|error)")
_TOTAL = regex(r"Tests: \d+, Assertions: \d+|OK \(\d+ tests?, \d+ assertions?\)")

_TESTDOX_FAILURE = regex(r" ✘ (?P<name>.+?)(?: \[[\d.]+ ?ms\]| [\d.]+ ?ms)?")
_TESTDOX_MARGIN = regex(r"^ +[│┐├┊╵┴] ?")

_PEST_SUITE = regex(r" {2,3}(?:FAIL|PASS|WARN) {2}(?P<suite>\w+\\[\w\\]+) *")
_PEST_FAILURE = regex(r" {2,3}(?:FAILED {2}|• )(?P<suite>\w+\\[\w\\]+) > (?P<name>\S.*)")
_PEST_ROW = regex(r"  [\u2a2f✕] (?P<name>\S.*)")


def _place_in_test(lines: Iterable[str]) -> re.Match[str] | None:
    frames = [frame for line in lines if (frame := _FRAME.fullmatch(line.rstrip()))]
    own = [frame for frame in frames if "vendor" not in frame["path"]]
    in_test = [frame for frame in own if frame["path"].endswith("Test.php")]
    return next(iter(in_test or own), None)


def _remember_section(cursor: Cursor) -> None:
    if found := _SECTION.fullmatch(cursor.line):
        cursor.memory["phpunit.section"] = found["kind"]


def _is_in_defect(line: str) -> bool:
    return not (line == "--" or line.startswith(_ENDS) or _DEFECT.match(line) or _SECTION.match(line))


def _read_defect(cursor: Cursor) -> Found | None:
    if not (found := _DEFECT.fullmatch(cursor.line)):
        return None
    section = cursor.memory.get("phpunit.section")
    if section in ("skipped test", "incomplete test"):
        return [Fact(Sign.SKIPPED_TEST, found["name"])]
    if section not in ("failure", "error", "PHPUnit error"):
        return None
    body = take(cursor, _is_in_defect)
    text = excerpt([cursor.line, *body])
    return [failed_test("phpunit", found["name"], first_text(body), _place_in_test(body), text=text)]


def _read_testdox(cursor: Cursor) -> Found | None:
    found = _TESTDOX_FAILURE.fullmatch(cursor.line)
    if not found or not _TESTDOX_MARGIN.match(next(cursor.ahead(), "")):
        return None
    suite = next((line for line in cursor.behind() if line[:1].strip()), None)
    # In a long class the heading is out of reach, so it is kept from the failure before.
    suite = cursor.memory["testdox.suite"] = suite or cursor.memory.get("testdox.suite")
    body = [_TESTDOX_MARGIN.sub("", line) for line in take(cursor, _TESTDOX_MARGIN.match)]
    test = f"{suite}: {found['name']}" if suite else found["name"]
    return [failed_test("phpunit", test, first_text(body), _place_in_test(body))]


def _first_column(text: str) -> str:
    """Pest aligns a duration, or an exception's class, at the right of the same line."""
    return text.partition("  ")[0].strip()


def _remember_pest_names(cursor: Cursor) -> None:
    if found := _PEST_SUITE.fullmatch(cursor.line):
        rows = filter(None, map(_PEST_ROW.match, takewhile(str.strip, cursor.ahead())))
        cursor.memory[f"pest.{found['suite']}"] = [_first_column(row["name"]) for row in rows]


def _whole_name(cursor: Cursor, suite: str, printed: str) -> str:
    """The heading of a failure is cut to fit the terminal, but the suite's list has the name."""
    unclaimed: list[str] = cursor.memory.get(f"pest.{suite}", [])
    start = printed.partition("…")[0]
    name = next((name for name in unclaimed if name.startswith(start)), printed)
    if name in unclaimed:
        unclaimed.remove(name)
    return name if "…" in printed else printed


def _is_in_pest_failure(line: str) -> bool:
    return not (_PEST_FAILURE.match(line) or line.lstrip().startswith(("───", "Tests: ")))


def _read_pest(cursor: Cursor) -> Found | None:
    if not (found := _PEST_FAILURE.match(cursor.line)):
        return None
    name = _whole_name(cursor, found["suite"], _first_column(found["name"]))
    body = take(cursor, _is_in_pest_failure)
    text = excerpt([cursor.line, *body])
    test = f"{found['suite']} > {name}"
    return [failed_test("pest", test, first_text(body), _place_in_test(body), text=text)]


def _read_total(cursor: Cursor) -> Found | None:
    if not _TOTAL.match(cursor.line):
        return None
    if _STOPS_WITHOUT_FAILING.search(cursor.script) and not cursor.line.startswith("OK"):
        return [Fact(Sign.STOPPED)]
    return [Fact(Sign.FINISHED, "phpunit")]


PARSERS = (
    Parser(triggers=("There (?:was|were) [0-9]", r" tests? triggered [0-9]"), read=_remember_section),
    Parser(
        triggers=(
            r"[0-9]\) [A-Z][\w\\]*(?:::|Test)",
            r"\.phpt",
        ),
        read=_read_defect,
    ),
    Parser(triggers=(r"\xe2\x9c\x98",), read=_read_testdox),
    Parser(triggers=(r", Assertions: [0-9]", r"OK \([0-9]+ test"), read=_read_total),
    Parser(triggers=(r"FAIL [^\n]*Tests\\",), read=_remember_pest_names, rank=Rank.NARROW),
    Parser(triggers=(r"Test > ",), read=_read_pest, rank=Rank.NARROW),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r" assertions\)",),
        pattern=r"^ +Tests: (?!.*pending).* \(\d+ assertions\)",
        value="pest",
    ),
    total_line(
        "phpunit",
        (r", Assertions: [0-9]", r"OK \([0-9]+ test"),
        r"Tests: \d+, Assertions: |OK \(\d+ tests?, ",
    ),
    total_line("pest", (r" assertions\)",), r" +Tests: .* \(\d+ assertions\)"),
)
