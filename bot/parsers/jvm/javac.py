"""javac, and what prints like it: Error Prone, javadoc, Maven's compiler plugin, Eclipse's."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from bot.model.scan import Cause, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.jvm.logger import (
    FILE,
    LINE_AND_MAYBE_COLUMN,
    TAGS,
    tagged_severity,
    untagged,
    untagged_ahead,
)
from bot.parsers.jvm.progress import unit_of
from bot.parsers.shapes import NUMBER, is_carets, is_indented, number

# javac is translated into German, Japanese and Chinese.
_LEVELS = {
    **dict.fromkeys(("warning", "Warnung", "警告"), Severity.WARNING),
    **dict.fromkeys(("error", "Fehler", "エラー", "错误"), Severity.ERROR),
    **dict.fromkeys(("note", "Note", "Hinweis"), None),
}
_COMPLAINT = (
    rf"(?:(?P<severity>{'|'.join(_LEVELS)})(?: ?[:\uff1a] ?| - ))?"
    r"(?:\[(?P<code>[A-Za-z][\w.:-]*)\] )?(?P<message>.*)"
)
_JAVA_FILE = rf"(?P<path>{FILE}\.java)"
_NATIVE = regex(rf"{TAGS}(?:[we]: )?{_JAVA_FILE}:{LINE_AND_MAYBE_COLUMN}: {_COMPLAINT}")
# On Windows, Maven prints a slash before the drive letter.
_MAVEN = regex(
    rf"{TAGS}(?:/(?=[A-Za-z]:))?{_JAVA_FILE}:"
    rf"\[(?P<line>{NUMBER})(?:,(?:(?P<column>{NUMBER})|-1))?\] ?{_COMPLAINT}"
)
_UNPLACED = regex(
    rf"{TAGS}warning: \[(?P<code>options|path|processing|classfile|deprecation|removal|module)\] "
    r"(?P<message>.+)"
)
_REFUSAL = regex(
    r"error: (?P<message>release version \d+ not supported"
    r"|invalid (?:flag|source release|target release): .+)"
)
_ECLIPSE = regex(rf"{TAGS}\d+\. (?P<severity>WARNING|ERROR) in (?P<path>.+) \(at line (?P<line>{NUMBER})\)")
_OTHER_DIAGNOSTIC = regex(r"\.(?:java|kts?|scala):[\[ ]?\(?\d|\.java \(at line")
_TOTAL = regex(r"\s*\d+ (?:errors?|warnings?)\s*")
_SYMBOL = regex(r"\s*symbol ?: +(?P<symbol>\S.*)")
# How far the caret may be from its message: Gradle's headings and blank lines come between.
_CARET_REACH = 6


class _Body(NamedTuple):
    length: int
    source: str | None = None
    column: int | None = None
    details: tuple[str, ...] = ()


def _is_detail(text: str) -> bool:
    if not (is_indented(text) or _SYMBOL.match(text)):
        return False
    return not (_OTHER_DIAGNOSTIC.search(text) or _TOTAL.fullmatch(text))


def _is_interruption(line: str) -> bool:
    return not line.strip() or line.startswith("> Task ")


def _down_to_caret(cursor: Cursor) -> list[str]:
    """Empty if the message has no caret."""
    lines = []
    for line in islice(untagged_ahead(cursor), _CARET_REACH):
        lines.append(line)
        if is_carets(line):
            return lines
        if _OTHER_DIAGNOSTIC.search(line):
            break
    return []


def _body(cursor: Cursor) -> _Body:
    """The quoted source line, its caret and the details that follow a message."""
    near = _down_to_caret(cursor)
    quoted = len(near)
    details = tuple(takewhile(_is_detail, map(untagged, cursor.ahead(quoted))))
    if not quoted:
        return _Body(len(details), details=details)
    *above, caret = near
    source = next((line for line in reversed(above) if not _is_interruption(line)), "")
    # Gradle indents the whole diagnostic when it repeats it under "What went wrong".
    heading = untagged(cursor.line)
    indent = len(heading) - len(heading.lstrip(" "))
    interrupted = any(line.startswith("> Task ") for line in above)
    length = 0 if interrupted else quoted + len(details)
    return _Body(length, source.strip() or None, max(caret.index("^") - indent, 0) + 1, details)


def _full_message(message: str, details: tuple[str, ...]) -> str:
    """The message, with the symbol that "cannot find symbol" leaves to a later line."""
    symbol = next(filter(None, map(_SYMBOL.match, details)), None)
    return f"{message}: {symbol['symbol'].strip()}" if symbol else message


def _severity(found: re.Match[str], body: _Body) -> Severity | None:
    if found["severity"]:
        return _LEVELS[found["severity"]]
    if "[INFO]" in found["tags"] or "[info]" in found["tags"]:
        return tagged_severity(found["tags"])
    # Before Java 7, an error was the one kind that had no label.
    return tagged_severity(found["tags"]) or (Severity.ERROR if body.source else None)


def _read_placed(cursor: Cursor) -> Found | None:
    if not (found := _NATIVE.fullmatch(cursor.line) or _MAVEN.fullmatch(cursor.line)):
        return None
    body = _body(cursor)
    if not (severity := _severity(found, body)):
        return () if found["severity"] or found["tags"].strip() else None
    message = found["message"].strip()
    if not message and body.source:
        # Eclipse's compiler, under Tycho, puts the message below the carets.
        message = next(islice(untagged_ahead(cursor), 2, None), "").strip()
    cursor.consume(body.length)
    return [
        from_groups(
            found,
            "javac",
            severity,
            message=_full_message(message, body.details),
            column=number(found["column"]) or body.column,
            source=body.source,
            unit=unit_of(cursor, "compile", found["path"]) or unit_of(cursor, "javadoc", found["path"]),
        )
    ]


def _read_unplaced(cursor: Cursor) -> Found | None:
    if cursor.line == "error: warnings found and -Werror specified":
        return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.BUILD)]
    if refusal := _REFUSAL.fullmatch(cursor.line):
        return [from_groups(refusal, "javac", Severity.ERROR)]
    found = _UNPLACED.fullmatch(cursor.line)
    return [from_groups(found, "javac", Severity.WARNING)] if found else None


def _read_eclipse(cursor: Cursor) -> Found | None:
    found = _ECLIPSE.fullmatch(cursor.line)
    lines = list(islice(untagged_ahead(cursor), 3))
    if not found or len(lines) < 3:
        return None
    source, _, message = (line.strip() for line in lines)
    cursor.consume(3)
    severity = Severity(found["severity"].lower())
    return [from_groups(found, "javac", severity, message=message, source=source)]


PARSERS = (
    Parser(triggers=(r"\.java:(?:\[[0-9]|[0-9]+:)",), read=_read_placed),
    Parser(
        triggers=(r"warning: \[[a-z]", "error: (?:warnings found|invalid|release version) "),
        read=_read_unplaced,
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"\.java \(at line ",), read=_read_eclipse),
    FactLine(
        sign=Sign.STOPPED,
        triggers=("only showing the first ",),
        pattern=r"only showing the first \d+ (?:errors|warnings), of",
    ),
)
