"""PHPStan."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from bot.model.scan import Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, LineParser, Listing, Parser, Sign, regex
from bot.parsers.shapes import NUMBER, PATH, number

_CONTEXT = r"(?: \(in context of [^()]*\))?"
_HEADING = regex(rf" +Line +(?P<path>\S.*?){_CONTEXT}")
_BORDER = regex(r" *-+ -+ *")
# Within a margin of a few spaces. A wrapped message is indented further.
_ROW = regex(rf" {{1,3}}:?(?P<line>{NUMBER}|-1) +(?P<message>\S.*)")
_IDENTIFIER = "🪪"
_ASIDES = (_IDENTIFIER, "💡", "✏")
_EDITOR_LINK = regex(r"at \S+:\d+")


def _entries(rows: Sequence[str]) -> Iterator[Sequence[str]]:
    starts = [index for index, row in enumerate(rows) if _ROW.match(row)]
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
        yield rows[start:stop]


def _is_message(text: str) -> bool:
    return not (text.startswith(_ASIDES) or _EDITOR_LINK.fullmatch(text))


def _diagnostic(path: str, entry: Sequence[str]) -> Diagnostic:
    line, _, start = entry[0].strip().partition(" ")
    texts = [text.strip() for text in (start, *entry[1:])]
    identifiers = (text[1:].split() for text in texts if text.startswith(_IDENTIFIER))
    return Diagnostic(
        tool="phpstan",
        severity=Severity.ERROR,
        code=next((words[0] for words in identifiers if words), None),
        message=" ".join(takewhile(_is_message, texts)).strip(),
        path=path,
        line=None if line.endswith("-1") else number(line.lstrip(":")),
        text="\n".join([path, *(row.rstrip() for row in entry)]),
    )


def _read_table(cursor: Cursor) -> Found | None:
    heading = _HEADING.fullmatch(cursor.line.rstrip())
    if not heading or not _BORDER.fullmatch(next(cursor.ahead(), "")):
        return None
    rows = list(takewhile(lambda row: not _BORDER.fullmatch(row), islice(cursor.ahead(), 1, None)))
    is_closed = next(islice(cursor.ahead(), len(rows) + 1, None), None) is not None
    cursor.consume(len(rows) + 1)
    found: list[Diagnostic | Fact] = [_diagnostic(heading["path"], e) for e in _entries(rows)]
    # The rest of a table that outruns the look-ahead is unread, and must not pass for fixed.
    return found if is_closed else [*found, Fact(Sign.STOPPED)]


PARSERS = (
    Parser(triggers=(r"Line   ",), read=_read_table),
    LineParser(
        tool="phpstan",
        triggers=(r"\.php(?: \(in context of [^()\n]*\))?:[0-9]+:[A-Z]",),
        pattern=rf"(?P<path>{PATH}\.php){_CONTEXT}:(?P<line>{NUMBER}):(?P<message>[A-Z].*?)"
        r"(?: \[identifier=(?P<code>[\w.]+)\])?",
        severity=Severity.ERROR,
    ),
    Listing(
        sign=Sign.FINISHED,
        triggers=(r"\[ERROR\] Found [0-9]", r"\[OK\] No errors"),
        pattern=r"^ \[(?:ERROR\] Found \d+ errors?|OK\] No errors) *$",
        value="phpstan",
    ),
    Listing(
        sign=Sign.STOPPED,
        triggers=("Result is (?:incomplete|limited)",),
        pattern="Result is (?:incomplete because of severe errors|limited to the first)",
    ),
)
