"""What Python itself prints: warnings, and the traceback of an exception that nothing caught."""

from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Found, Parser, Rank, Tool, regex
from bot.parsers.python.places import CHAIN_LINKS, FRAME, TESTING, TRACEBACK, innermost_own
from bot.parsers.shapes import NUMBER, PATH, is_indented, number, take

# A test runner's dots may come before a warning that is printed while tests run.
_WARNING = regex(
    rf"(?P<indent> *)(?:\.+(?<!^\.)(?<!^\.\.)(?=/))?(?P<path>{PATH}):(?P<line>{NUMBER}): "
    r"(?P<code>(?:[A-Z]\w*)?Warning):(?P<message>.*)"
)
_PYTHON_SOURCE = regex(r"\.(?:py[iwx]?|ipynb)$")
_EXCEPTION = regex(r"(?P<code>[A-Za-z_][\w.]*)(?::(?: (?P<message>.*))?)?")
_SYNTAX_ERROR = regex(r"(?:Syntax|Indentation|Tab)Error: .+")
_LOG_RECORD = regex(r"\b(?:ERROR|WARNING|CRITICAL|INFO|DEBUG)\b|^Exception (?:ignored|in thread)")
_ENTRY_POINTS = ("<module>", "_run_module_as_main")


def _read_warning(cursor: Cursor) -> Found | None:
    if not (found := _WARNING.fullmatch(cursor.line)):
        return None
    path, indent = found["path"], found["indent"]
    unplaced = path.startswith("<") or path == "sys"
    if not (unplaced or _PYTHON_SOURCE.search(path) or found["code"] != "Warning"):
        return None
    # pytest indents the whole of each warning in its summary.
    if indent:
        lines = take(cursor, lambda line: line.startswith(indent) and not _WARNING.fullmatch(line))
    else:
        lines = [
            line for line in islice(cursor.ahead(), 1) if line.startswith("  ") and not FRAME.match(line)
        ]
        cursor.consume(len(lines))
    quoted = [line.strip() for line in lines if line.startswith(f"{indent}  ") and line.strip()]
    said = (line.strip() for line in [found["message"], *lines])
    return [
        Diagnostic(
            tool="pytest" if indent else "python",
            severity=Severity.WARNING,
            code=found["code"],
            message=next(filter(None, said), found["code"]),
            path=None if unplaced else path,
            line=None if unplaced else number(found["line"]),
            context=path if unplaced else None,
            source=quoted[-1] if quoted else None,
        )
    ]


def _crash(frames: list[str], exception: str) -> Found:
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


def _read_traceback(cursor: Cursor) -> Found | None:
    if cursor.line != TRACEBACK:
        return None
    frames = list(takewhile(is_indented, cursor.ahead()))
    rest = list(islice(cursor.ahead(), len(frames), len(frames) + 4))
    before = next(cursor.behind(), "")
    cursor.consume(len(frames) + bool(rest))
    if not frames or not rest or any(line.startswith(CHAIN_LINKS) for line in rest[1:4]):
        return []
    # The traceback of an exception that was caught begins where it was caught, not at the program's start.
    uncaught = frames[0].endswith(_ENTRY_POINTS) and not _LOG_RECORD.search(before)
    # A test may run a program that is meant to crash.
    in_test = cursor.memory.get(TESTING) and len(rest) > 3
    return _crash(frames, rest[0]) if uncaught and not in_test else []


def _read_syntax_error(cursor: Cursor) -> Found | None:
    """A program that does not compile never starts, so it has one frame and no traceback."""
    if not _SYNTAX_ERROR.fullmatch(cursor.line) or cursor.memory.get(TESTING):
        return None
    above = list(islice(cursor.behind(), 3))
    depth = next((index for index, line in enumerate(above) if FRAME.fullmatch(line)), None)
    return None if depth is None else _crash(above[depth::-1], cursor.line)


PARSERS = (
    Parser(triggers=(r"[0-9]: [A-Za-z0-9_]*Warning:",), read=_read_warning, rank=Rank.NARROW),
    Parser(triggers=(r"Traceback \(most recent",), read=_read_traceback),
    Parser(triggers=(r"(?:Syntax|Indentation|Tab)Error: ",), read=_read_syntax_error),
)

TOOLS = (
    Tool(
        name="python",
        title="Python",
        reads="warnings, syntax errors and uncaught tracebacks",
        cause=Cause.OTHER,
        command=r"\bpython[\d.]* ",
    ),
)
