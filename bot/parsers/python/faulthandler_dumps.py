"""The interpreter's death, as faulthandler reports it, most often in the middle of pytest's progress."""

from itertools import islice, pairwise

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.failed_tests import FailureDetails
from bot.parsers.python.places import FRAME
from bot.parsers.python.pytest import INHERITED, NODE, TOTAL

_CRASH = regex(r"(?:Fatal Python error|Windows fatal exception): .+")
_RUNNING_TEST = regex(rf"(?P<id>{NODE}){INHERITED} |(?P<file>[^\s:]+\.py) ")


def _running(cursor: Cursor, file: str) -> str | None:
    """Without `-v`, the test is the function that pytest called. A frame does not name its class."""
    for inner, outer in pairwise(cursor.ahead()):
        if outer.endswith(" in pytest_pyfunc_call") and f'{file}", line ' in inner:
            return f"{file}::{inner.rpartition(' ')[2]}"
    return None


def _read_crash(cursor: Cursor) -> Found | None:
    """No summary follows. xdist outlives a worker, and does list its test."""
    crash = _CRASH.search(cursor.line)
    if not crash or any(map(TOTAL.fullmatch, cursor.ahead())):
        return None
    frames = [line for line in islice(cursor.ahead(), EXCERPT_LINES) if FRAME.match(line)]
    lines = [cursor.line, *frames[: EXCERPT_LINES // 2]]
    found = _RUNNING_TEST.match(cursor.line, 0, crash.start())
    if found and (test := found["id"] or _running(cursor, found["file"])):
        return [FailureDetails(crash[0], lines=lines).of("pytest", test), Fact(Sign.STOPPED)]
    cause = Cause.TEST if "pytest" in cursor.memory else Cause.OTHER
    return [Fact(Sign.EXPLAINS, cause, "\n".join(lines)), Fact(Sign.STOPPED)]


PARSERS = (Parser(triggers=("Fatal Python error", "Windows fatal exception"), read=_read_crash),)
