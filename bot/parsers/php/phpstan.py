"""PHPStan."""

import re
from itertools import takewhile

from bot.model.scan import Diagnostic, Severity
from bot.parsers.base import Cursor, FactLine, Found, LineParser, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, take

_CONTEXT = r"(?: \(in context of [^()]*\))?"
_HEADING = regex(rf" +Line +(?P<path>\S.*?){_CONTEXT}")
_BORDER = regex(r" *-+ -+ *")
# Within a margin of a few spaces. A wrapped message is indented further.
_ROW = regex(rf" {{1,3}}:?(?:(?P<line>{NUMBER})|-1) +(?P<message>\S.*)")
_IDENTIFIER = "🪪"
_ASIDES = (_IDENTIFIER, "💡", "✏")
_EDITOR_LINK = regex(r"at \S+:\d+")


def _is_continuation(line: str) -> bool:
    return line.startswith("    ")


def _is_message(text: str) -> bool:
    return not (text.startswith(_ASIDES) or _EDITOR_LINK.fullmatch(text))


def _read_heading(cursor: Cursor) -> Found | None:
    heading = _HEADING.fullmatch(cursor.line)
    if not heading or not _BORDER.fullmatch(next(cursor.ahead(), "")):
        return None
    cursor.memory["phpstan.file"] = heading["path"]
    # A row may begin with any word, which no trigger could find cheaply. Those out of sight are left to one.
    rows: list[list[str]] = []
    for line in cursor.ahead(1):
        if _ROW.fullmatch(line):
            rows.append([line])
        elif rows and _is_continuation(line):
            rows[-1].append(line)
        else:
            break
    cursor.consume(1 + sum(map(len, rows)))
    return [_error(heading["path"], row, rest) for first, *rest in rows if (row := _ROW.fullmatch(first))]


def _read_border(cursor: Cursor) -> None:
    if _BORDER.fullmatch(cursor.line):
        cursor.memory.pop("phpstan.file", None)


def _read_row(cursor: Cursor) -> Found | None:
    if not (path := cursor.memory.get("phpstan.file")) or not (row := _ROW.fullmatch(cursor.line)):
        return None
    return [_error(path, row, take(cursor, _is_continuation))]


def _error(path: str, row: re.Match[str], continued: list[str]) -> Diagnostic:
    texts = [row["message"], *map(str.strip, continued)]
    identifiers = (text[1:].split() for text in texts if text.startswith(_IDENTIFIER))
    code = next((words[0] for words in identifiers if words), None)
    message = " ".join(takewhile(_is_message, texts)).strip()
    text = "\n".join([row.string, *continued])
    return from_groups(row, "phpstan", Severity.ERROR, path=path, code=code, message=message, text=text)


PARSERS = (
    Parser(triggers=(r"Line   ",), read=_read_heading),
    Parser(triggers=(" ------ --",), read=_read_border),
    Parser(triggers=("  [0-9]+ {3,7}[A-Z$]", "  :[0-9]+ {3,7}[A-Z$]"), read=_read_row, rank=Rank.NARROW),
    LineParser(
        tool="phpstan",
        triggers=(r"\.php(?: \(in context of [^()\n]*\))?:[0-9]+:[A-Z]",),
        pattern=rf"(?P<path>{PATH}\.php){_CONTEXT}:(?P<line>{NUMBER}):(?P<message>[A-Z].*?)"
        r"(?: \[identifier=(?P<code>[\w.]+)\])?",
        severity=Severity.ERROR,
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"\[ERROR\] Found [0-9]", r"\[OK\] No errors"),
        pattern=r"^ \[(?:ERROR\] Found \d+ errors?|OK\] No errors) *$",
        value="phpstan",
    ),
    FactLine(
        sign=Sign.STOPPED,
        triggers=("Result is (?:incomplete|limited)",),
        pattern="Result is (?:incomplete because of severe errors|limited to the first)",
    ),
)
