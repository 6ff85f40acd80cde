"""Failed tests as JUnit, Maven's Surefire and Failsafe, and Gradle print them."""

from collections.abc import Sequence
from itertools import takewhile

from bot.model.scan import Diagnostic
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.diagnostic_builders import excerpt, failed_test, first_text
from bot.parsers.jvm.frames import FRAME, own_frame, path_of
from bot.parsers.jvm.logger import untagged, untagged_ahead
from bot.parsers.jvm.progress import progress, unit_of
from bot.parsers.shapes import NUMBER, is_indented, number, take
from bot.parsers.totals import total_line

_SUREFIRE = regex(r"(?P<name>\S.*?)(?:  | -- | )Time elapsed: [\d.,]+ ?s(?:ec)? +<<< (?:FAILURE|ERROR)!")
_METHOD_THEN_CLASS = regex(r"(?P<method>.+)\((?P<owner>(?:[a-z_]\w*\.)*[A-Z][\w$]*)\)")
_NUMBERED = regex(r"\d+\) (?P<name>\S+\))")
_RUNNING = regex(r"<<< FAILURE!(?: --?)? in (?P<owner>[\w.$]+)")
_FRAME = regex(rf"\s+{FRAME}")
_SUMMARY_HEADING = regex(r"(?:Failures|Errors|Failed tests|Tests in error): *")
_SUMMARY_ROW = regex(r"  (?P<name>[A-Z][\w$>.]*\.[\w$]+)(?::\d\S*)?(?: (?:» )?(?P<message>.*))?")
_TOTAL = regex(r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?")

_MESSAGE_LINES = 15

_GRADLE = regex(r"(?P<name>(?=.* > )[^\s>].+) (?P<result>FAILED|PASSED|SKIPPED)(?: \([\dms. ]+\))? ?")
_GRADLE_WORKER = regex(r"^Gradle Test Run \S+ > Gradle Test Executor \d+ > ")
_GRADLE_SHORT = regex(rf"(?P<thrown>[\w.$]+) at (?P<path>[\w$]+\.\w+):(?P<line>{NUMBER})")


def _failure(cursor: Cursor, test: str, trace: Sequence[str]) -> Diagnostic:
    """The failure, placed at the innermost frame of the test's own class."""
    own = own_frame(map(_FRAME.match, trace), test)
    thrown = list(takewhile(lambda line: not _FRAME.match(line), trace))
    message = first_text(thrown)
    if message.endswith(":"):
        message = f"{message} {first_text(thrown[1:])}"
    path, line = None, None
    if own:
        path, line = path_of(own), number(own["line"])
    elif short := _GRADLE_SHORT.fullmatch(message):
        message, path, line = short["thrown"], short["path"], number(short["line"])
    # A framework's own frames can push the test's far down the trace.
    text = excerpt([cursor.line, *([*thrown[:_MESSAGE_LINES], own.string] if own else trace)])
    return failed_test("junit", test, message, path=path, line=line, unit=unit_of(cursor, "test"), text=text)


def _surefire_id(printed: str, owner: str | None) -> str:
    """`shop.TillTest.adds`, as Surefire 3 prints it, from the forms of older releases too."""
    old = _METHOD_THEN_CLASS.fullmatch(printed)
    if old and ("." in old["owner"] or old["owner"] == owner):
        is_repeated = old["method"].startswith(old["owner"])
        return old["method"] if is_repeated else f"{old['owner']}.{old['method']}"
    return printed if not owner or printed.startswith(owner) else f"{owner}.{printed}"


def _is_trace(line: str) -> bool:
    return not line.startswith(("[", "Error:  ", "Running ", "Results", "Tests run: ")) and "<<< " not in line


def _trace(cursor: Cursor) -> list[str]:
    """Consume an exception: its message, which may hold blank lines, and its frames."""
    lines: list[str] = []
    for line in takewhile(_is_trace, cursor.ahead()):
        if not line.strip() and lines and lines[-1].startswith("\t"):
            break
        lines.append(line)
    cursor.consume(len(lines))
    return lines


def _read_surefire(cursor: Cursor) -> Found | None:
    line = untagged(cursor.line)
    if line.startswith("Tests run: "):
        running = _RUNNING.search(line)
        cursor.memory["surefire.class"] = running["owner"] if running else None
        return ()
    if not (found := _SUREFIRE.fullmatch(line)):
        return None
    cursor.memory["surefire.detailed"] = True
    owner = cursor.memory.get("surefire.class")
    name = found["name"].strip()
    is_qualified = "." in name.partition("(")[0].partition("[")[0]
    test, trace = _surefire_id(name, None if is_qualified else owner), _trace(cursor)
    return [_failure(cursor, test, trace)]


def _read_console(cursor: Cursor) -> Found | None:
    """JUnit 4's own runner, which Bazel uses too."""
    found = _NUMBERED.fullmatch(cursor.line)
    if not found or not _METHOD_THEN_CLASS.fullmatch(found["name"]):
        return None
    trace = list(takewhile(lambda line: not _NUMBERED.match(line), takewhile(str.strip, cursor.ahead())))
    cursor.consume(len(trace))
    return [_failure(cursor, _surefire_id(found["name"], None), trace)]


def _read_summary(cursor: Cursor) -> Found | None:
    """The closing list, whose shortened names serve only where the traces were not printed."""
    if not _SUMMARY_HEADING.fullmatch(untagged(cursor.line)):
        return None
    lines = list(takewhile(is_indented, untagged_ahead(cursor)))
    rows = [row for line in lines if (row := _SUMMARY_ROW.fullmatch(line))]
    if not rows:
        return None
    cursor.consume(len(lines))
    if "surefire.detailed" in cursor.memory:
        return ()
    return [failed_test("junit", row["name"], row["message"] or "", text=row[0]) for row in rows]


def _read_flakes(cursor: Cursor) -> Found | None:
    """The tests that this module's results list as passing when they were run again."""
    if untagged(cursor.line) != "Flakes:":
        return None
    listed = takewhile(lambda line: not _TOTAL.fullmatch(line), untagged_ahead(cursor))
    return [
        Fact(Sign.RECOVERED, _surefire_id(line, None)) for line in listed if line and not is_indented(line)
    ]


def _read_total(cursor: Cursor) -> Found | None:
    if not _TOTAL.fullmatch(untagged(cursor.line)):
        return None
    unit = unit_of(cursor, "test")
    return [Fact(Sign.FINISHED, "junit"), *([Fact(Sign.BUILT, unit)] if unit else [])]


def _read_gradle(cursor: Cursor) -> Found | None:
    if not (found := _GRADLE.fullmatch(cursor.line)):
        return None
    test = _GRADLE_WORKER.sub("", found["name"])
    # The retry plugin works within a task. In another, the name may be another project's test.
    attempt, failed = (progress(cursor).current, test), cursor.memory.setdefault("gradle.failed", set())
    if found["result"] == "FAILED":
        failed.add(attempt)
        return [_failure(cursor, test, take(cursor, is_indented))]
    if found["result"] == "PASSED" and attempt in failed:
        return [Fact(Sign.RECOVERED, test)]
    return [Fact(Sign.PASSED_TEST if found["result"] == "PASSED" else Sign.SKIPPED_TEST, test)]


PARSERS = (
    Parser(triggers=("<<< (?:FAILURE|ERROR)!",), read=_read_surefire),
    Parser(
        triggers=(r"\] (?:Failures|Errors):", "Failed tests:", "Tests in error:"),
        read=_read_summary,
    ),
    Parser(triggers=(r"\] Flakes:",), read=_read_flakes),
    Parser(triggers=(r"[0-9]\) [a-z][^ (\n]*\([a-z]+\.",), read=_read_console),
    Parser(triggers=("Tests run: ",), read=_read_total),
    Parser(triggers=(r" > [^\n]* (?:FAILED|PASSED|SKIPPED)",), read=_read_gradle),
    total_line(
        "junit",
        ("Tests run: ",),
        r"(?:\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$",
    ),
    total_line("junit", (" completed, [0-9]",), r"\d+ tests? completed, \d+ failed"),
)
