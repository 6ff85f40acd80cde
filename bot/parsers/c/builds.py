"""Make, Ninja, Meson and Bazel: what they compiled, where they stood, and whether they got to the end."""

import posixpath
from collections.abc import Iterator

from bot.model.scan import EVERYTHING, Cause, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, LineParser, Parser, Sign, regex
from bot.parsers.c.compilers import COMPILER, NINJA_FOLDER, SOURCE_SUFFIX
from bot.parsers.failed_tests import FailureDetails
from bot.parsers.shapes import LABELS, NUMBER, PATH, PLACE
from bot.parsers.tool import Tool, files
from bot.parsers.totals import total_line

_MAKE = rf"^{LABELS}(?:\S*[/\\])?(?:g|mingw32-)?make(?:\.exe)?(?:\[\d+\])?: "
_COMPILER = regex(
    r"[\s/\\-](?P<compiler>gcc|g\+\+|clang\+\+|clang|cc|c\+\+|nvcc|cl)(?:-[\d.]+)?(?:\.exe)?\"? "
)
_BANNER = regex(
    r"(?:\S*-)?(?:g?cc|g\+\+)(?:-\d+|\.exe)? \([^()]*\) (?P<gcc>\d+\.\d+\.\d+)"
    r"|(?:\w+ )?clang version (?P<clang>\d+\.\d+\.\d+)"
)
_SOURCE_END = regex(rf"{SOURCE_SUFFIX}[\"']?(?![^ ])")
_ARGUMENT = regex(r"[\"']?+(?P<path>[^\"'`-][^\"'`]*+)[\"']?")
_FAMILIES = {"gcc": "gcc", "g++": "gcc", "clang": "clang", "clang++": "clang"}
_CMAKE_OBJECT = regex(r"Building \w+ object (?P<object>\S+)\.o(?:bj)?\b")
_TARGET_FOLDER = regex(r"CMakeFiles/[^/]+\.dir/")
_NINJA_ENTERS = regex(r"\s*ninja: Entering directory [`'](?P<folder>.+)'")
_MESON_RESULT = regex(
    r" *\d+/\d+ (?P<test>\S(?:.*?\S)??) +(?P<status>OK|FAIL|SKIP|TIMEOUT|ERROR|EXPECTEDFAIL|UNEXPECTEDPASS)"
    r" +\d+\.\d+s(?P<reason>.*)"
)
_BAZEL_RESULT = regex(
    r"(?P<test>@{0,2}[\w.+~-]*//\S+) +(?:\(cached\) )?(?P<status>PASSED|FAILED|TIMEOUT)"
    r"(?P<reason>) in \d"
)
_PASSES = ("OK", "EXPECTEDFAIL", "PASSED")


def _sources(arguments: str) -> Iterator[str]:
    """Found by their suffixes, because a search for a dot is many times faster than one for a word."""
    arguments = arguments.replace("\t", " ")
    for suffix in _SOURCE_END.finditer(arguments):
        start, end = arguments.rfind(" ", 0, suffix.start()) + 1, suffix.end()
        if (word := _ARGUMENT.fullmatch(arguments, start, end)) and word.start("path") < suffix.start():
            yield word["path"]


def read_command(cursor: Cursor) -> Found | None:
    """An echoed compiler command names the files that were compiled."""
    line = f" {cursor.line}"
    if not (command := _COMPILER.search(line)) or ": warning" in line or ": error" in line:
        return None
    if family := _FAMILIES.get(command["compiler"]):
        cursor.memory[COMPILER] = family
    built = [Fact(Sign.BUILT, source) for source in _sources(line[command.end() :])]
    return [*built, Fact(Sign.RAN, family)] if built and family else built or None


def read_cmake_object(cursor: Cursor) -> Found | None:
    """CMake names an object `FOLDER/CMakeFiles/TARGET.dir/SOURCE.o`, with `__` for `..`."""
    # With parallel jobs, a compiler's message can follow on the same line.
    if ": " in cursor.line or not (match := _CMAKE_OBJECT.search(cursor.line)):
        return None
    source = _TARGET_FOLDER.sub("", match["object"].replace("\\", "/")).replace("__/", "../")
    return [Fact(Sign.BUILT, posixpath.normpath(source))]


def read_ninja_folder(cursor: Cursor) -> Found | None:
    if not (match := _NINJA_ENTERS.match(cursor.line)):
        return None
    cursor.memory[NINJA_FOLDER] = match["folder"]
    return []


def read_test_result(cursor: Cursor) -> Found | None:
    meson = _MESON_RESULT.match(cursor.line)
    if not (match := meson or _BAZEL_RESULT.match(cursor.line)):
        return None
    if match["status"] in _PASSES:
        return [Fact(Sign.PASSED_TEST, match["test"])]
    if match["status"] == "SKIP":
        return [Fact(Sign.SKIPPED_TEST, match["test"])]
    failure = FailureDetails(match["reason"].strip() or match["status"])
    return [failure.of("meson-test" if meson else "bazel-test", match["test"])]


def read_banner(cursor: Cursor) -> Found | None:
    """What a compiler prints for `--version`."""
    match = _BANNER.match(cursor.line)
    if not match:
        return None
    return [Fact(Sign.VERSION, tool, version) for tool, version in match.groupdict().items() if version]


PARSERS = (
    Parser(triggers=(r"(?:cc|g\+\+)(?:-[0-9]+|\.exe)? \(", "clang version "), read=read_banner),
    Parser(triggers=(" [-/]c ", r"(?:cc|\+\+|clang) -[WOgIDfos]"), read=read_command, evidence_only=True),
    Parser(triggers=("Building [A-Z]+ object",), read=read_cmake_object, evidence_only=True),
    # Meson, Automake and Kbuild name only objects, which is enough to show that a build was partial.
    FactLine(
        sign=Sign.BUILT,
        triggers=(r"Compiling C(?:\+\+)? object", "  C(?:C|XX)  "),
        pattern=r"(?:Compiling C(?:\+\+)? object|^  C(?:C|XX)) +(?P<value>\S+\.(?:l?o|obj))$",
    ),
    FactLine(
        sign=Sign.ENTERED,
        triggers=(": Entering directory",),
        pattern=rf"{_MAKE}Entering directory [`'‘](?P<value>.+)['’]",
    ),
    FactLine(
        sign=Sign.LEFT,
        triggers=(": Leaving directory",),
        pattern=rf"{_MAKE}Leaving directory [`'‘](?P<value>.+)['’]",
    ),
    Parser(triggers=("ninja: Entering",), read=read_ninja_folder),
    FactLine(
        sign=Sign.REUSED,
        triggers=("Nothing to be done", "' is up to date", "no work to do"),
        # A sub-make speaks only for its own folder, and prints this in clean builds too.
        pattern=r"^\s*(?:g?make: (?:Nothing to be done|\S+ is up to date)|ninja: no work to do)",
        value=EVERYTHING,
    ),
    FactLine(
        sign=Sign.STOPPED,
        triggers=(r": \*\*\* ", "ninja: build stopped", "Build did NOT", "errors emitted"),
        pattern=rf"{_MAKE}\*\*\* |ninja: build stopped|Build did NOT complete|too many errors",
    ),
    FactLine(
        sign=Sign.EXPLAINS,
        triggers=(r": \*\*\* ", "ninja: (?:error|fatal)", r"BUILD(?:\.bazel)?:[0-9]"),
        pattern=rf"{_MAKE}\*\*\* No (?:rule|targets)|^ninja: (?:error|fatal): |^ERROR: \S+:\d+: ",
        value=Cause.BUILD,
    ),
    LineParser(
        tool="make",
        triggers=(r": \*\*\* ",),
        pattern=rf"(?P<path>{PATH}):(?P<line>{NUMBER}): \*\*\* (?P<message>.+)\.  Stop\.",
        severity=Severity.ERROR,
    ),
    LineParser(
        tool="make",
        triggers=("(?:overriding|ignoring old) (?:recipe|commands) for",),
        pattern=rf"{PLACE}: warning: (?P<message>(?:overriding|ignoring old) \w+ for target .+)",
    ),
    LineParser(
        tool="meson",
        triggers=(r"meson\.build:[0-9]",),
        pattern=rf"\s*+(?=[^:]*meson\.build:){PLACE}: "
        r"(?P<severity>WARNING|ERROR|DEPRECATION): (?P<message>.+)",
    ),
    Parser(
        triggers=(
            r"(?:OK|FAIL|SKIP|TIMEOUT|ERROR|PASS) * +[0-9]+\.[0-9][0-9]s",
            r"(?:PASSED|FAILED|TIMEOUT) in [0-9]",
        ),
        read=read_test_result,
    ),
    FactLine(
        sign=Sign.FINISHED, triggers=("Full log written",), pattern="^Full log written", value="meson-test"
    ),
    total_line(
        "meson-test",
        ("Ok:   ",),
        r"Ok: +\d+ *$",
        continues=r"(?:Expected Fail|Fail|Unexpected Pass|Skipped|Timeout): ",
    ),
)

TOOLS = (
    Tool(
        name="make",
        title="Make and Ninja",
        reads="Warnings and errors in makefiles, folders entered, files compiled, and builds that stopped",
        cause=Cause.BUILD,
        command=r"\b(?:g?make|ninja)\b",
        programs=("gmake", "ninja"),
        settings=files("Makefile", "makefile", "GNUmakefile", "*.mk"),
    ),
    Tool(
        name="meson",
        title="Meson",
        reads="Warnings and errors while configuring",
        cause=Cause.BUILD,
        command=r"\bmeson\s(?!\s*(?:test|compile|install)\b)",
        settings=files("meson.build", "meson.options", "meson_options.txt"),
    ),
    Tool(name="meson-test", title="meson test", reads="Results", cause=Cause.TEST, command=r"\bmeson test\b"),
    Tool(
        name="bazel-test",
        title="bazel test",
        reads="The summary of targets",
        cause=Cause.TEST,
        command=r"\bbazel(?:isk)? test\b",
    ),
)
