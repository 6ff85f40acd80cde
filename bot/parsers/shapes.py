"""Shapes that the output of many tools shares."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from bot.model.scan import Severity
from bot.parsers.base import Cursor, regex

# The trigger for `place: severity`, as gcc and its many imitators print it.
SEVERITY_AFTER_COLON = r": (?:warning|error|fatal error)"

# Parts of patterns. A number is bounded, because `int` refuses a huge one.
NUMBER = "[0-9]{1,9}"
# A path may hold spaces, but no colon other than a drive letter's. So matching it takes linear time.
PATH = r"(?:[A-Za-z]:(?=[\\/])|)[^\s:][^:]*"
# The same where a colon must follow. It gives nothing back, so other lines fail at once.
WHOLE_PATH = rf"{PATH}+"
PLACE = rf"(?P<path>{WHOLE_PATH}):(?P<line>{NUMBER})(?::(?P<column>{NUMBER})|)"
# What Ant, Jenkins and many scripts put before a tool's line: indentation, and labels in brackets.
LABELS = r"\s*(?:\[[^\]]{1,60}\] +){0,3}"
GUTTER = rf" *+(?P<line>{NUMBER}+|\+\+\+|) *+[|│]"

_GUTTER = re.compile(GUTTER)
_CARETS = re.compile(r"[ \t~]*+\^[ \t~^]*+")
_LABEL_END = regex(r"(?:[>|$#]| -[^ ]+| \.\.\.) +(?=[^ -])| (?=\.{0,2}/)")
# How a line of progress begins that names what is being worked on.
ACTIVITIES = ("Generating ", "Parsing ", "Preprocessing ", "Searching ", "Reading ", "Building ")
_PROGRESS = regex(
    r"[a-z][a-z -]+\.\.\. "
    rf"|(?:{'|'.join(ACTIVITIES)}).{{0,500}}?(?=[A-Z]:[\\/]|/(?:home|Users|__w|github)/\S+:\d)"
    r"|(?:(?!: ).){0,1024}?(?=/(?:(?:home|Users)/runner/work|__w)/(?P<name>[^/]++)/(?P=name)/)"
)
_USUAL_WORDS = {"warning": Severity.WARNING, "error": Severity.ERROR}
_ERROR_WORDS = ("err", "fatal", "fail", "critical", "severe", "catastrophic", "internal")


def severity_of(word: str) -> Severity | None:
    """The severity that a tool's word stands for. None for a note, a hint and the like."""
    if usual := _USUAL_WORDS.get(word):
        return usual
    word = word.lower()
    if word.startswith("warn"):
        return Severity.WARNING
    return Severity.ERROR if word.startswith(_ERROR_WORDS) else None


def number(digits: str | None) -> int | None:
    """A line or column that may be missing. Tools print 0 when they do not know it."""
    return int(digits) or None if digits else None


def without_label(path: str) -> str:
    """A path less what a build tool put before it on the line, such as `[cc] ` or a command."""
    if " " not in path:
        return path
    return path[max((label.end() for label in _LABEL_END.finditer(path)), default=0) :]


def without_progress(text: str) -> str:
    """A message on standard error may begin in the middle of a line of progress on standard output."""
    if " " not in text and "/runner/work/" not in text and "/__w/" not in text:
        return text
    progress = _PROGRESS.match(text)
    return text[progress.end() :] if progress else text


def take(cursor: Cursor, belongs: Callable[[str], object]) -> list[str]:
    """Consume the following lines for as long as they belong, and return them."""
    lines = list(takewhile(belongs, cursor.ahead()))
    if lines:
        cursor.consume(len(lines))
    return lines


def is_indented(line: str) -> bool:
    return line.startswith((" ", "\t"))


def in_gutter(line: str) -> bool:
    """Whether the line is part of a quotation such as `12 | int n;` over `   |     ^`."""
    return _GUTTER.match(line) is not None


def is_carets(line: str) -> bool:
    """Whether the line only points at the one above it."""
    return "^" in line and _CARETS.fullmatch(line) is not None


def gutter_source(lines: Iterable[str], line: int | None) -> str | None:
    """The text of source line `line`, if a numbered quotation holds it."""
    label = str(line)
    for text in lines:
        if label in text and (row := _GUTTER.match(text)) and row["line"] == label:
            return text[row.end() :].strip() or None
    return None


def quoted_source(lines: Sequence[str], line: int | None) -> str | None:
    """The source line that follows a message: numbered, or bare above a line of carets."""
    if len(lines) > 1 and is_carets(lines[1]):
        return lines[0].strip() or None
    return gutter_source(lines, line)


def take_underlined(cursor: Cursor) -> str | None:
    """Consume a bare source line and the carets below it, if they come next, and return the source."""
    lines = cursor.ahead()
    source = next(lines, "")
    if not is_carets(next(lines, "")):
        return None
    cursor.consume(2)
    return source.strip() or None
