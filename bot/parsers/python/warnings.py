"""Python's warnings, as the interpreter prints them and as pytest's summary does."""

import re
from itertools import islice, takewhile

from bot.model.scan import Diagnostic, Severity
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.python.places import FRAME
from bot.parsers.shapes import PLACE, is_carets, number, severity_of

_WARNING = regex(rf"(?P<indent> *){PLACE}: (?P<code>[A-Za-z_]\w*):(?P<message>.*)")
# A warning that is printed while tests run follows their progress on its line.
_PROGRESS = regex(r"^(?:.* \.\.\. |(?:\S+\.py )?[.FEsx]+(?=/(?:home|opt|usr|tmp|Users|__w)/))")
_TELLING_CLASS = regex(r"(?:[A-Z]\w*)?(?:Deprecat|(?<=\w)Warning)")
# In a class's place, other tools put a severity, a rule's code or an exception.
_NO_CLASS = regex(r"[a-z]+|[A-Z\d_]+|Note|Info|Hint|Help|\w*(?:Error|Exception)")
_SUMMARY_INDENT = "  "
_MOST_MESSAGE_LINES = 10


def _bare_rest(cursor: Cursor, indent: str) -> list[str]:
    """The rest of the message and the source line under it, or nothing if no source is quoted."""
    lines = list(takewhile(lambda line: not _opens(line), islice(cursor.ahead(), _MOST_MESSAGE_LINES)))
    for count, line in enumerate(lines, 1):
        if line.startswith(f"{indent}  ") and not FRAME.match(line):
            # Further down, only the call itself shows that the lines between are the message's.
            return lines[:count] if count == 1 or "warn(" in line else []
    return []


def _opens(line: str) -> bool:
    found = _WARNING.fullmatch(line)
    return found is not None and (found["code"].endswith("Warning") or not _NO_CLASS.fullmatch(found["code"]))


def _is_warning(found: re.Match[str], cursor: Cursor, *, has_source: bool) -> bool:
    """A warning's class may have any name. Where that does not tell, the quoted source does."""
    name, path = found["code"], found["path"]
    if name.endswith("Warning") and name != "Warning":
        return True
    if found["column"] or (name != "Warning" and severity_of(name)):
        return False
    if _TELLING_CLASS.match(name):
        return path.endswith((".py", ">"))
    # A checker that quotes source also points into it.
    return path.endswith(".py") and has_source and not any(map(is_carets, islice(cursor.ahead(), 2)))


def _read_warning(cursor: Cursor) -> Found | None:
    if not (_opens(cursor.line) and (found := _WARNING.fullmatch(cursor.line))):
        return None
    indent = found["indent"]
    # pytest indents the whole of each warning in its summary.
    if indent == _SUMMARY_INDENT:
        lines = list(takewhile(lambda line: line.startswith(indent) and not _opens(line), cursor.ahead()))
    else:
        lines = _bare_rest(cursor, indent)
    quoted = [line.strip() for line in lines if line.startswith(f"{indent}  ") and line.strip()]
    if not _is_warning(found, cursor, has_source=bool(quoted)):
        return None
    cursor.consume(len(lines))
    path = _PROGRESS.sub("", found["path"])
    unplaced = path.startswith("<") or path == "sys"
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


PARSERS = (
    Parser(
        triggers=("Warning:", r"(?:\.py|>):[0-9]+: (?:[A-Z][A-Z]*[a-z]|[a-z]*_)"),
        read=_read_warning,
        rank=Rank.NARROW,
    ),
)
