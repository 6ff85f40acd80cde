"""`go test` as text, and gotestsum. A test's id is its package, a dot, and its name.

The package is named only after its last test, so results wait in memory for that line.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from itertools import dropwhile, islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic
from bot.parsers.base import LINES_AHEAD, Cursor, Fact, FileResult, Found, Parser, Rank, Sign, Watcher, regex
from bot.parsers.failed_tests import FailureDetails
from bot.parsers.go.code import PLACE_TRIGGER
from bot.parsers.go.failures import LOG_ENTRY, failure_from, panicked
from bot.parsers.shapes import is_indented, take
from bot.parsers.tool import Closes, Flags, Suite, Tool
from bot.parsers.totals import total_line

TOOL = "go-test"
# A test's output that lacks a line end comes before the result, on its line.
_RESULT = regex(
    r"(?:\s*|.*\S(?=--- FAIL))--- (?P<outcome>PASS|FAIL|SKIP): (?P<name>\S+)(?: \([\d.]+ ?s\w*\))?"
)
_TURN = regex(r"=== (?:RUN|CONT|NAME) +(?P<name>\S+)")
_PACKAGE = regex(r"(?:ok  |FAIL)\s+(?P<package>\S+)\s+(?:[\d.]+s|\(cached\)|\[\w+ failed\]).*")
_GOTESTSUM_RESULT = regex(
    r"(?P<outcome>PASS|FAIL) (?>(?P<package>\S+?)\.(?=Test|Example|Fuzz))(?P<name>\S+)"
    r" \(.+"
)
_GOTESTSUM_FAILURE = regex(r"=== FAIL: (?P<package>\S+) (?P<name>\S+)(?: \(re-run (?P<rerun>\d+)\))? \(\S+\)")
_GOTESTSUM_TOTAL = regex(r"DONE (?:(?P<runs>\d{1,9}) runs, )?\d+ tests?\b.* in \S+")
_STILL_RUNNING = regex(r"\t\t(?P<name>\S+) \(\w+\)")
_STARTED_BY_TEST = regex(
    r"created by (?>\S+?\.(?!TestMain\b)(?P<name>Test[A-Z_\d]\w*))(?:\.\S+)?(?: in goroutine \d+)?"
)
_TOTAL_TRIGGER = "DONE [0-9]+ (?:runs|test)"  # BuildKit ends each layer with "DONE 0.1s".
_LAST_FAILURES = "gotestsum.last_failures"
_FAILED_IN = "go-test.failed_in"
_FULL_IDS = "go-test.full_ids"
_UNBUILT = ("[build failed]", "[setup failed]")
_REASON_LINES = 5
_CLOSING_LINES = 2
_RESULTS_AT_ONCE = 50
KEPT_LINES = 200
# The scanner limits a look ahead by its size too.
_SURELY_IN_SIGHT_CHARS = 20_000
_SIGNS = {"PASS": Sign.PASSED_TEST, "SKIP": Sign.SKIPPED_TEST}


@dataclass
class _Run:
    # With `-v`, a test's output comes before its result.
    output: dict[str, deque[str]] = field(default_factory=dict)
    results: list[tuple[Sign, str]] = field(default_factory=list)
    failures: list[tuple[str, FailureDetails]] = field(default_factory=list)
    reported: set[str] = field(default_factory=set)
    parents: set[str] = field(default_factory=set)
    speaker: str = ""
    failed: bool = False
    aborted: bool = False


def _run(cursor: Cursor) -> _Run:
    if TOOL not in cursor.memory:
        cursor.memory[TOOL] = _Run()
    run: _Run = cursor.memory[TOOL]
    return run


def _is_output(line: str) -> bool:
    """Only a subtest's result is indented, so any other is a quotation."""
    return is_indented(line) and not ((result := _RESULT.fullmatch(line)) and "/" in result["name"])


def _read_log_entry(cursor: Cursor) -> Found | None:
    if not LOG_ENTRY.fullmatch(cursor.line):
        return None
    run = _run(cursor)
    turn = next(filter(None, map(_TURN.fullmatch, cursor.behind())), None)
    run.speaker = turn["name"] if turn else run.speaker
    run.output.setdefault(run.speaker, deque(maxlen=KEPT_LINES)).extend(
        [cursor.line, *take(cursor, _is_output)]
    )
    return []


def _in_package(cursor: Cursor, package: str, name: str, failure: FailureDetails) -> Diagnostic:
    cursor.memory.setdefault(_FULL_IDS, set()).add(f"{package}.{name}")
    cursor.memory.setdefault(_FAILED_IN, {}).setdefault(package, set()).add(f"{package}.{name}")
    return failure.of(TOOL, f"{package}.{name}")


def _report(cursor: Cursor, name: str, failure: FailureDetails) -> list[Diagnostic]:
    """Report a failure now if its package is in sight or will never come, so that a cut log keeps it."""
    run = _run(cursor)
    run.reported.add(name)
    run.failed = True
    if not run.failures:
        lengths = []
        for line in cursor.ahead():
            lengths.append(len(line))
            if end := _PACKAGE.fullmatch(line) or _GOTESTSUM_RESULT.fullmatch(line):
                return [_in_package(cursor, end["package"], name, failure)]
        if len(lengths) < LINES_AHEAD and sum(lengths) < _SURELY_IN_SIGHT_CHARS:
            return [failure.of(TOOL, name)]
    run.failures.append((name, failure))
    return []


def _take_good_results(cursor: Cursor, run: _Run, first: re.Match[str]) -> None:
    """Subtests' results come by the hundred, so those in a row are read at once."""
    results = [first]
    for line in islice(cursor.ahead(), _RESULTS_AT_ONCE):
        found = _RESULT.fullmatch(line)
        if not found or found["outcome"] == "FAIL" or "/" not in found["name"]:
            break
        results.append(found)
    for found in results:
        run.output.pop(found["name"], None)
        run.results.append((_SIGNS[found["outcome"]], found["name"]))
    output = takewhile(_is_output, cursor.ahead(len(results) - 1))
    cursor.consume(len(results) - 1 + len(list(output)))


def _read_result(cursor: Cursor) -> Found | None:
    if not (found := _RESULT.fullmatch(cursor.line)):
        return None
    run, name = _run(cursor), found["name"]
    if found["outcome"] != "FAIL":
        _take_good_results(cursor, run, found)
        return []
    output = [*run.output.pop(name, ()), *take(cursor, _is_output)]
    nested = takewhile(is_indented, cursor.ahead())
    # A parent fails with its subtests. Go lists it before them, and gotestsum after them.
    run.parents.add(name.rpartition("/")[0])
    if name in run.parents or any(line.lstrip().startswith(f"--- FAIL: {name}/") for line in nested):
        run.reported.add(name)
        return []
    after = next((line for line in cursor.ahead() if not is_indented(line)), "")
    if after.startswith("panic: ") and not after.startswith("panic: test timed out"):
        output += islice(cursor.ahead(), KEPT_LINES)
    return _report(cursor, name, failure_from(f"--- FAIL: {name}", output))


def _recovered(cursor: Cursor, runs: int) -> list[Fact]:
    """The tests that gotestsum's closing list shows as failing in some runs, but not in the last."""
    last_failures: dict[str, int] = cursor.memory.pop(_LAST_FAILURES, {})
    tests = [test for test, rerun in last_failures.items() if rerun < runs - 1]
    # The list names a package from the module's root, and Go's own output names it in full.
    in_full = [
        full
        for full in cursor.memory.get(_FULL_IDS, ())
        if full.endswith(tuple(f"/{test}" for test in tests))
    ]
    return [Fact(Sign.RECOVERED, test) for test in (*tests, *in_full)]


def _read_package(cursor: Cursor) -> Found | None:
    if total := _GOTESTSUM_TOTAL.fullmatch(cursor.line):
        return [*_recovered(cursor, int(total["runs"] or 1)), Fact(Sign.FINISHED, TOOL)]
    if not (found := _PACKAGE.fullmatch(cursor.line)):
        return None
    run, package = _run(cursor), found["package"]
    cursor.memory[TOOL] = _Run(reported=run.reported)
    # A package that fails with no failed test did not build, or died in `TestMain`.
    # A cached result counts as a run: Go replays only passes, and only for unchanged inputs.
    stopped = cursor.line.startswith("FAIL") and (run.aborted or not run.failed)
    return [
        *(_in_package(cursor, package, name, failure) for name, failure in run.failures),
        *(Fact(sign, f"{package}.{name}") for sign, name in run.results),
        Fact(Sign.STOPPED) if stopped else Fact(Sign.FINISHED, TOOL),
        *([Fact(Sign.EXPLAINS, Cause.BUILD, _why_unbuilt(cursor))] if cursor.line.endswith(_UNBUILT) else []),
    ]


def _why_unbuilt(cursor: Cursor) -> str:
    """The toolchain's complaint, which may name no file, stands above the package's result."""
    above = takewhile(lambda line: not _PACKAGE.fullmatch(line), islice(cursor.behind(), _REASON_LINES))
    return "\n".join([*reversed(list(above)), cursor.line])


def _read_package_result(cursor: Cursor) -> list[Fact | FileResult]:
    if not (found := _PACKAGE.fullmatch(cursor.line)):
        return []
    package = found["package"]
    if cursor.line.startswith("FAIL"):
        # A package whose tests all came to an end says so on a line of its own.
        is_whole = "FAIL" in islice(cursor.behind(), _CLOSING_LINES) and not cursor.line.endswith(_UNBUILT)
        return [FileResult(TOOL, package, "F" if is_whole else "?")]
    if "[no tests to run]" in cursor.line:
        return [FileResult(TOOL, package, "?")]
    failed = cursor.memory.get(_FAILED_IN, {}).pop(package, ())
    return [FileResult(TOOL, package, "."), *(Fact(Sign.PASSED_LATER, test) for test in failed)]


def _read_gotestsum(cursor: Cursor) -> Found | None:
    if (result := _GOTESTSUM_RESULT.fullmatch(cursor.line)) and result["outcome"] == "PASS":
        return [Fact(Sign.PASSED_TEST, f"{result['package']}.{result['name']}")]
    if not (found := _GOTESTSUM_FAILURE.fullmatch(cursor.line)):
        return None
    output = take(cursor, lambda line: not line.startswith(("=== ", "DONE ")))
    name, test = found["name"], f"{found['package']}.{found['name']}".lstrip(".")
    cursor.memory.setdefault(_LAST_FAILURES, {})[test] = int(found["rerun"] or 0)
    # The closing list repeats what a verbose format has printed, and lists a parent after its subtests.
    parent = cursor.memory.get("gotestsum.last", "").startswith(f"{test}/")
    cursor.memory["gotestsum.last"] = test
    if parent or name in _run(cursor).reported:
        return []
    return [failure_from(f"--- FAIL: {name}", output).of(TOOL, test)]


def _read_panic(cursor: Cursor) -> Found | None:
    if not cursor.line.startswith(("panic: ", "fatal error: ")):
        return None
    lines = [cursor.line, *islice(cursor.ahead(), KEPT_LINES)]
    if not any(line.startswith("goroutine ") for line in lines):
        return None
    _run(cursor).aborted = True
    names = [found["name"] for found in map(_STILL_RUNNING.fullmatch, takewhile(bool, lines)) if found]
    hung = [name for name in names if not any(other.startswith(f"{name}/") for other in names)]
    failed = [
        _report(cursor, name, FailureDetails(cursor.line, lines=[cursor.line, f"\t{name}"])) for name in hung
    ]
    # The testing package sees no panic in a goroutine that a test has started, and so gives no result.
    stack = takewhile(bool, dropwhile(lambda line: not line.startswith("goroutine "), lines))
    if not names and (starter := next(filter(None, map(_STARTED_BY_TEST.fullmatch, stack)), None)):
        failed.append(_report(cursor, starter["name"], panicked(starter["name"], lines)))
    testing = any(
        line.startswith("testing.") or "testing.(*T)" in line or _PACKAGE.fullmatch(line) for line in lines
    )
    detail = "\n".join(panicked("", lines).lines[1:])
    explained = Fact(Sign.EXPLAINS, Cause.TEST if testing else Cause.OTHER, detail)
    return [*(diagnostic for report in failed for diagnostic in report), explained]


def _read_race(cursor: Cursor) -> Found | None:
    if cursor.line != "WARNING: DATA RACE":
        return None
    lines = take(cursor, lambda line: not line.startswith("====="))
    return [Fact(Sign.EXPLAINS, Cause.TEST, "\n".join([cursor.line, *lines[: EXCERPT_LINES - 1]]))]


PARSERS = (
    Parser(triggers=(PLACE_TRIGGER,), read=_read_log_entry, rank=Rank.NARROW),
    Parser(triggers=(r"--- (?:PASS|FAIL|SKIP): ",), read=_read_result, rank=Rank.NARROW),
    Parser(triggers=(r"ok  [\t ]", r"FAIL(?:\t|  )", _TOTAL_TRIGGER), read=_read_package),
    Parser(triggers=(r"=== FAIL", r"PASS [^ \n]+\.Test"), read=_read_gotestsum),
    Parser(triggers=("panic: ", "fatal error: "), read=_read_panic, rank=Rank.NARROW),
    Parser(triggers=("WARNING: DATA RACE",), read=_read_race, rank=Rank.NARROW),
    Watcher(triggers=(r"ok  [\t ]", r"FAIL(?:\t|  )"), read=_read_package_result, tells_of_tries=True),
    total_line(TOOL, (_TOTAL_TRIGGER,), r"DONE (?:\d+ runs, )?(\d+ tests?\b.*) in \S+$"),
)

TOOLS = (
    Tool(
        name=TOOL,
        title="go test",
        reads="text and JSON, with panics, races and time-outs; gotestsum, testify and Ginkgo",
        cause=Cause.TEST,
        whole_paths=False,
        command=r"\bgo test\b|\bgotestsum\b|\bginkgo\b",
        closes=Closes.EACH_PROGRAM,
        flags=Flags(narrow="-short$"),
        suite=Suite(
            skip=r"[.@]Skip(?:f|Now)?\b|^//go:build",
            skip_many="^//go:build",
            titled_cases_in="_test.go",
            hides_skips=True,
        ),
    ),
)
