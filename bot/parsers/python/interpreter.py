"""What Python itself prints: a syntax error, and the traceback of an exception that nothing caught."""

from collections.abc import Sequence
from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Found, Parser, regex
from bot.parsers.python.places import CHAIN_LINKS, FRAME, TESTING, TRACEBACK, innermost_own, last_traceback
from bot.parsers.shapes import is_indented, take
from bot.parsers.tool import Tool, Works

_EXCEPTION = regex(r"(?P<code>[A-Za-z_][\w.]*)(?::(?: (?P<message>.*))?)?")
_SYNTAX_ERROR = regex(r"(?:Syntax|Indentation|Tab)Error: .+")
_LOG_RECORD = regex(r"\b(?:ERROR|WARNING|CRITICAL|INFO|DEBUG)\b|^Exception (?:ignored|in thread)")
_LOGGED_CHAIN = "python.logged"
_ENTRY_POINTS = ("<module>", "_run_module_as_main")


def _crash(frames: Sequence[str], exception: str) -> Found:
    found = _EXCEPTION.fullmatch(exception)
    if not found or found["code"] == "KeyboardInterrupt":
        return []
    spot = innermost_own(frames)
    return [
        Diagnostic(
            tool="python",
            severity=Severity.ERROR,
            code=found["code"],
            message=found["message"] or found["code"],
            path=spot.path,
            line=spot.line,
            text="\n".join([*frames[4 - EXCERPT_LINES :], exception]),
        )
    ]


def _is_logged(cursor: Cursor) -> bool:
    return bool(cursor.memory.get(_LOGGED_CHAIN) or _LOG_RECORD.search(next(cursor.behind(), "")))


def _uncaught(cursor: Cursor, frames: Sequence[str]) -> bool:
    """A caught exception's traceback begins where it was caught, not at the program's start."""
    return bool(frames) and frames[0].endswith(_ENTRY_POINTS) and not _is_logged(cursor)


def _read_traceback(cursor: Cursor) -> Found | None:
    if cursor.line != TRACEBACK:
        return None
    frames = take(cursor, is_indented)
    rest = list(islice(cursor.ahead(), len(frames), len(frames) + 4))
    cursor.consume(len(frames) + 1)
    chained = any(line.startswith(CHAIN_LINKS) for line in rest[1:])
    uncaught = _uncaught(cursor, frames)
    cursor.memory[_LOGGED_CHAIN] = chained and _is_logged(cursor)
    # A test may run a program that is meant to crash.
    in_test = cursor.memory.get(TESTING) and len(rest) > 3
    return _crash(frames, rest[0]) if rest and uncaught and not (chained or in_test) else []


def _read_group(cursor: Cursor) -> Found | None:
    """An exception group is drawn in a box, with its members after it."""
    if cursor.line != f"  + Exception Group {TRACEBACK}" or cursor.memory.get(TESTING):
        return None
    own = takewhile(lambda line: line.startswith("  | "), take(cursor, is_indented))
    traceback = last_traceback([cursor.line, *own])
    if not traceback or not _uncaught(cursor, traceback.frames):
        return []
    return _crash(traceback.frames, traceback.exception)


def _read_syntax_error(cursor: Cursor) -> Found | None:
    """A program that does not compile never starts, so it has one frame and no traceback."""
    if not _SYNTAX_ERROR.fullmatch(cursor.line) or cursor.memory.get(TESTING):
        return None
    above = list(islice(cursor.behind(), 3))
    depth = next((index for index, line in enumerate(above) if FRAME.fullmatch(line)), None)
    return None if depth is None else _crash(above[depth::-1], cursor.line)


PARSERS = (
    Parser(triggers=(r"Traceback \(most recent",), read=_read_traceback),
    Parser(triggers=("Exception Group Traceback",), read=_read_group),
    Parser(triggers=(r"(?:Syntax|Indentation|Tab)Error: ",), read=_read_syntax_error),
)

TOOLS = (
    Tool(
        name="python",
        title="Python",
        reads="warnings, syntax errors and uncaught tracebacks",
        cause=Cause.OTHER,
        command=r"\bpython[\d.]* (?:-u )?(?:-c|\S+\.py)\b",
        works=Works.BY_RUNNING,
    ),
)
