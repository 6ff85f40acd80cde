"""Maven's own lines: the goals that it ran, and the one that failed."""

from itertools import takewhile

from bot.model.scan import EVERYTHING, Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.jvm.causes import cause_of
from bot.parsers.jvm.progress import progress
from bot.parsers.records import excerpt

_GOAL = regex(
    r"\[INFO\] --- (?P<plugin>[\w.-]+):[\w.-]+:(?P<goal>[\w-]+) (?:\([^()]*\) )?"
    r"@ (?P<module>[\w.-]+) ---"
)
_IDLE = regex(r"\[INFO\] (?:Nothing to compile|Tests are skipped|Not compiling (?:main|test) sources)")
_END = regex(r"\[INFO\] BUILD (?P<result>SUCCESS|FAILURE)")
_FAILURE = regex(
    r"\[ERROR\] (?:Failed to execute goal (?:[\w.-]+:(?P<work>[\w.:-]+) )?"
    r"|The build could not read |Plugin \S+ or one of its dependencies )"
)
_ADVICE = ("[ERROR] -> [Help", "[ERROR] To see the full stack trace")
_VERSION = regex(r"(?:Apache Maven (?P<maven>\d[\w.-]*)|Java version: (?P<javac>\d[\w.+-]*),)")


def _read_goal(cursor: Cursor) -> Found | None:
    if not (found := _GOAL.fullmatch(cursor.line)):
        return None
    progress(cursor).start(f"{found['module']}:{found['goal']}")
    return [Fact(Sign.RAN, "javac" if "compiler" in found["plugin"] else "maven")]


def _read_idle(cursor: Cursor) -> Found | None:
    state = progress(cursor)
    if not _IDLE.match(cursor.line):
        return None
    state.abandon(state.current)
    return [Fact(Sign.REUSED, EVERYTHING if state.parallel else state.current or EVERYTHING)]


def _remember_threads(cursor: Cursor) -> None:
    progress(cursor).parallel = True


def _abandon_goal(cursor: Cursor) -> None:
    state = progress(cursor)
    state.abandon(state.current)


def _read_end(cursor: Cursor) -> Found | None:
    if not (found := _END.fullmatch(cursor.line)):
        return None
    state = progress(cursor)
    if state.parallel:
        # The lines of parallel modules do not say whose they are.
        state.started.clear()
    if found["result"] == "SUCCESS":
        return [*state.finish(), Fact(Sign.FINISHED, "maven")]
    state.abandon(state.current)
    return [*state.finish(), Fact(Sign.STOPPED)]


def _read_failure(cursor: Cursor) -> Found | None:
    if not (found := _FAILURE.match(cursor.line)):
        return None
    below = takewhile(
        lambda line: line.startswith("[ERROR]") and not line.startswith(_ADVICE), cursor.ahead()
    )
    cause = cause_of(found["work"]) if found["work"] else Cause.BUILD
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, cause, excerpt([cursor.line, *below]))]


def _read_version(cursor: Cursor) -> Found | None:
    if not (found := _VERSION.match(cursor.line)):
        return None
    return [Fact(Sign.VERSION, tool, text) for tool, text in found.groupdict().items() if text]


PARSERS = (
    Parser(triggers=(r"\] --- ",), read=_read_goal),
    Parser(triggers=("Nothing to compile", "Tests are skipped", "Not compiling "), read=_read_idle),
    Parser(triggers=("Using the MultiThreadedBuilder",), read=_remember_threads),
    Parser(triggers=("COMPILATION ERROR",), read=_abandon_goal),
    Parser(triggers=("BUILD (?:SUCCESS|FAIL)",), read=_read_end),
    Parser(
        triggers=("Failed to execute goal ", "build could not read ", "one of its dependencies "),
        read=_read_failure,
    ),
    Parser(triggers=("Apache Maven [0-9]", "Java version: "), read=_read_version),
)
