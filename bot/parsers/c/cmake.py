"""CMake's messages while it configures, and CTest's results."""

from itertools import takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.c.compilers import COMPILER
from bot.parsers.c.tests import CTEST_NAMES
from bot.parsers.failed_tests import FailureDetails
from bot.parsers.shapes import LABELS, NUMBER, PATH, is_indented, number, take
from bot.parsers.tool import Flags, Tool, files
from bot.parsers.totals import total_line

_HEADLINE = regex(
    rf"(?P<labels>{LABELS})CMake (?P<deprecation>Deprecation )?(?P<severity>Warning|Error)(?: \([\w-]+\))?"
    rf"(?: (?:at|in) (?P<path>{PATH})(?::(?P<line>{NUMBER})[^:]*)?)?:(?P<message>.*)"
)
_SOURCE_FOLDER = regex(r"\bcmake\b[^\n;&|]{0,500}? -S ?(?P<folder>\S+)")
_PLAIN_FOLDER = regex(r"(?:\./)?\w[\w./-]*")
_POLICY = regex(r"Policy (?P<code>CMP\d{4})")
_IDENTIFICATION = regex(r"-- The \w+ compiler identification is (?P<vendor>\w+) (?P<version>\d[\d.]*)")
_VENDORS = {"GNU": "gcc", "Clang": "clang", "AppleClang": "clang", "MSVC": "msvc", "NVIDIA": "nvcc"}

_TEST = r"Test +#\d+: (?P<value>\S(?:.*?[^ .])??) \.*"
_FAILED = regex(rf"\s*(?:\d+/\d+ +)?{_TEST}(?:\*\*\*|(?=Subprocess|Child))(?P<status>[A-Z].*\S) +[\d.]+ sec")
_BETWEEN_TESTS = regex(r"\s*(?:Start +\d+: |(?:\d+/\d+ +)?Test +#\d|\d+% tests passed|test \d+$)")
_LISTED = regex(r"\s*\d+ - (?P<test>.+) \((?P<status>[A-Z][\w :-]*)\)(?: [^()]*)?$")
_GTEST_ALONE = regex(r"Note: Google Test filter = (?P<test>[^\s*?:]+)")
_REPORTED = "ctest.reported"


def _belongs_to_message(line: str) -> bool:
    return (not line or is_indented(line) or line.startswith("Call Stack (")) and not _HEADLINE.match(line)


def _gist(body: list[str]) -> str:
    """The first paragraph, with those that a colon announces."""
    words: list[str] = []
    for line in takewhile(lambda line: "Call Stack (" not in line, body):
        if not line.strip() and words and not words[-1].endswith(":"):
            break
        words += line.split()
    return " ".join(words)


def _from_source_folder(path: str | None, script: str) -> str | None:
    """CMake gives paths from its source folder, which only the command names."""
    folders = set(_SOURCE_FOLDER.findall(script))
    if not path or len(folders) != 1 or path.startswith("/") or ":" in path:
        return path
    return f"{folder}/{path}" if _PLAIN_FOLDER.fullmatch(folder := folders.pop()) else path


def read_message(cursor: Cursor) -> Found | None:
    if not (match := _HEADLINE.match(cursor.line)):
        return None
    body: list[str] = []
    # Two blank lines end a message. What follows may be indented too, as under a build tool.
    label = match["labels"].strip()
    unlabelled = (line.removeprefix(label) for line in cursor.ahead())
    for line in takewhile(_belongs_to_message, unlabelled):
        if not line.strip() and body and not body[-1].strip():
            break
        body.append(line)
    cursor.consume(len(body))
    message = match["message"].strip() or _gist(body)
    policy = _POLICY.match(message)
    return [
        Diagnostic(
            tool="cmake",
            severity=Severity.ERROR if match["severity"] == "Error" else Severity.WARNING,
            code=policy["code"] if policy else None,
            message=message or cursor.line.strip(),
            path=_from_source_folder(match["path"], cursor.script),
            line=number(match["line"]),
            text="\n".join([cursor.line, *body]).rstrip(),
        )
    ]


def read_identification(cursor: Cursor) -> Found | None:
    match = _IDENTIFICATION.search(cursor.line)
    if not match or not (tool := _VENDORS.get(match["vendor"])):
        return None
    if tool in ("gcc", "clang"):
        cursor.memory[COMPILER] = tool
    return [Fact(Sign.VERSION, tool, match["version"])]


def _failed_alone(output: list[str]) -> str | None:
    """GoogleTest's name for the test, if the program ran just one and reported its failure."""
    alone = next(filter(None, map(_GTEST_ALONE.fullmatch, output)), None)
    failed = alone and any(line.startswith(f"[  FAILED  ] {alone['test']}") for line in output)
    return alone["test"] if alone and failed else None


def read_result(cursor: Cursor) -> Found | None:
    if not (match := _FAILED.match(cursor.line)):
        return None
    test, status = match["value"], " ".join(match["status"].split())
    if status in ("Skipped", "Not Run (Disabled)"):
        return [Fact(Sign.SKIPPED_TEST, test)]
    # The output is left for other parsers, which know the test framework or sanitizer that wrote it.
    output: list[str] = []
    for line in filter(str.strip, cursor.ahead()):
        if not _BETWEEN_TESTS.match(line):
            output.append(line)
        elif line.endswith(f": {test}"):
            # It starts again. If it keeps failing, its last result or the closing list says so.
            return []
        else:
            break
    cursor.memory.setdefault(_REPORTED, set()).add(test)
    # CTest renames parameterised tests, and its name is the one that shows when the test passes.
    if name := _failed_alone(output):
        cursor.memory.setdefault(CTEST_NAMES, {})[name] = test
        return []
    # With `-V` the output came first, and has been read.
    if not output and _failed_alone(
        list(takewhile(lambda line: not _BETWEEN_TESTS.match(line), cursor.behind()))
    ):
        return []
    return [FailureDetails(status, lines=[cursor.line, *output[1 - EXCERPT_LINES :]]).of("ctest", test)]


def read_failed_list(cursor: Cursor) -> Found | None:
    if cursor.line.strip() != "The following tests FAILED:":
        return None
    # "Errors while running CTest" comes on the other stream, so it can land inside the list.
    lines = take(cursor, lambda line: _LISTED.match(line) or "Errors while running" in line)
    reported = cursor.memory.get(_REPORTED, ())
    return [
        FailureDetails(match["status"], lines=[match.string.strip()]).of("ctest", match["test"])
        for match in map(_LISTED.match, lines)
        if match and match["test"] not in reported
    ]


def read_test_total(cursor: Cursor) -> Found | None:
    if "% tests passed" not in cursor.line:
        return None
    return [Fact(Sign.FINISHED, "ctest")]


PARSERS = (
    Parser(triggers=("CMake (?:Deprecation|Warning|Error)",), read=read_message, rank=Rank.NARROW),
    Parser(triggers=("compiler identification is",), read=read_identification),
    FactLine(
        sign=Sign.FINISHED, triggers=("-- Generating done",), pattern="-- Generating done", value="cmake"
    ),
    FactLine(
        sign=Sign.STOPPED,
        triggers=("Configuring incomplete", "Generate step failed"),
        pattern="-- Configuring incomplete|CMake Generate step failed",
    ),
    Parser(triggers=(r"[. ]\*\*\*[A-Z]", r"\.(?:Subprocess|Child) "), read=read_result),
    Parser(triggers=("The following tests FAILED",), read=read_failed_list),
    Parser(triggers=("% tests passed",), read=read_test_total),
    FactLine(
        sign=Sign.PASSED_TEST, triggers=("   Passed  ",), pattern=rf"^\s*(?:\d+/\d+ +)?{_TEST}   Passed "
    ),
    total_line("ctest", ("% tests passed",), r"\d+% tests passed, (\d+ tests? failed) (out of \d+)"),
)

TOOLS = (
    Tool(
        name="cmake",
        title="CMake",
        reads="Warnings and errors while configuring",
        cause=Cause.BUILD,
        command=r"\bcmake\s(?!\s*(?:--build|--install|-E)\b)",
        settings=files("CMakeLists.txt", "*.cmake", "CMakePresets.json"),
    ),
    Tool(
        name="ctest",
        title="CTest",
        reads="Results",
        cause=Cause.TEST,
        command=r"\bctest\b",
        flags=Flags(stop="--stop-on-failure"),
    ),
)
