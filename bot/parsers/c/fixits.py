"""The fix-it hints of gcc and clang: drawn under the carets, or from `-fdiagnostics-parseable-fixits`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile

from bot.model.scan import Replacement
from bot.parsers.base import regex
from bot.parsers.fixes import Splice, as_text, spliced, tab_width, with_tabs
from bot.parsers.shapes import NUMBER, is_carets

_TAB = 8
_PARSEABLE = "fix-it:"
_FIXIT = regex(
    rf'fix-it:"(?P<path>[^"]++)":\{{(?P<line>{NUMBER}):(?P<start>{NUMBER})-(?P=line):(?P<stop>{NUMBER})\}}'
    # Of the escapes, only those that stand for one plain character.
    r':"(?P<text>(?:[^"\\]|\\["\\])*+)"'
)
_ROW = regex(rf" *+(?P<line>{NUMBER}+|\+\+\+|) *+\|(?P<mark>.?)(?P<text>.*)")
_NAME = regex(r"[A-Za-z_]\w*+")
_CONVERSION = regex(r"%[-+ #0-9.*$]*+(?:hh|ll|[hlLqjzt])?[A-Za-z]")
_MOST_ROWS = 12


def fixits(
    path: str, line: int, column: int, message: str, below: Sequence[str], after: Iterator[str]
) -> tuple[Replacement, ...]:
    """`below` is the quotations and notes under a message, and `after` the lines that follow those.

    A note's hint is one of several choices, or only silences the warning, unless it adds an `#include`.
    """
    following = next(after, "")
    pairs = pairwise((*below, following))
    is_drawn = any(("^" in above and under[:1] == " ") or "+++ |" in under for above, under in pairs)
    if not (is_drawn or following.startswith(_PARSEABLE)):
        return ()
    lines = [*below, following, *islice(after, _MOST_ROWS)]
    source, under, rest = _quotation(line, lines)
    parseable = [_FIXIT.fullmatch(each) for each in takewhile(lambda each: each.startswith(_PARSEABLE), rest)]
    hints = _without_labels(under[1:])
    if not (parseable or hints):
        return _added_include(path, below)
    if not source or (tabs := tab_width(source, under[0].find("^"), column - 1, _TAB)) is None:
        return ()
    if parseable:
        own = [each for each in parseable if each and each["path"] == path and int(each["line"]) == line]
        return _from_parseable(line, source, tabs, hints, own) if len(own) == len(parseable) else ()
    splice = _from_hint(source, hints[0], message) if len(hints) == 1 else None
    if splice is None:
        return ()
    real = with_tabs(source, tabs)
    shift = len(source) - len(real)
    moved = Splice(splice.start - shift, splice.stop - shift, splice.text)
    return spliced(line, f"{real}\n", [moved], is_exact=False)


def _quotation(line: int, lines: Sequence[str]) -> tuple[str, list[str], Sequence[str]]:
    """The message's own source line, the rows drawn under it from its carets on, and what follows."""
    rows = list(takewhile(bool, map(_ROW.fullmatch, lines)))
    if not rows:
        if len(lines) < 3 or not is_carets(lines[1]):
            return "", [], ()
        end = 3 if lines[2].startswith(" ") else 2
        return lines[0], list(lines[1:end]), lines[end:]
    numbers, texts = [row["line"] for row in rows if row], [row["text"] for row in rows if row]
    if str(line) not in numbers:
        return "", [], ()
    at = numbers.index(str(line)) + 1
    under = texts[at : at + len(list(takewhile(lambda number: not number, numbers[at:])))]
    # A hint under another line would be a part of the same fix.
    others = (text for number, text in zip(numbers, texts, strict=True) if not number)
    is_whole = sum(not is_carets(f"{text}^") for text in others) <= len(under) - 1 and "+++" not in numbers
    if not (under and is_carets(under[0]) and is_whole):
        return "", [], ()
    return texts[at - 1], under, lines[len(rows) :]


def _without_labels(rows: list[str]) -> list[str]:
    """gcc hangs labels, such as types, on bars below the carets. Its hints come after them."""
    if not rows or rows[0].strip("| "):
        return rows
    bars, at = [index for index, mark in enumerate(rows[0]) if mark == "|"], 1
    while bars and at < len(rows):
        bars = [index for index in bars if rows[at][index : index + 1] in ("|", " ", "")]
        at += 1
    return rows[at:]


def _from_hint(source: str, row: str, message: str) -> Splice | None:
    """An insertion is drawn just as a replacement is, so only hints whose message tells which are read."""
    hint = row.strip()
    start = len(row) - len(row.lstrip())
    if not source[:start].isascii() or start > len(source):
        return None
    if hint in (";", ")", "]") and message.startswith("expected"):
        return Splice(start, start, hint)
    is_respelling = "did you mean" in message and hint in _NAME.findall(message)
    shape = _NAME if is_respelling else _CONVERSION
    old = shape.match(source, start) if shape.fullmatch(hint) else None
    return Splice(start, old.end(), hint) if old else None


def _from_parseable(
    line: int, source: str, tabs: int, hints: Sequence[str], found: Sequence[re.Match[str]]
) -> tuple[Replacement, ...]:
    splices = [
        Splice(int(each["start"]) - 1, int(each["stop"]) - 1, re.sub(r"\\(.)", r"\1", each["text"]))
        for each in found
    ]
    # These columns count bytes, and gcc's headline counts cells, so only its hint shows the tabs.
    drawn_at = len(hints[0]) - len(hints[0].lstrip()) if hints else None
    width = tabs if drawn_at is None else tab_width(source, drawn_at, min(splices).start, _TAB)
    if width is None:
        return ()
    real = with_tabs(source, width)
    reached = real[: max(splice.stop for splice in splices)]
    # Further on, a run of spaces may be a tab too.
    if not reached.isascii() or "  " in reached[min(splices).start :]:
        return ()
    return spliced(line, f"{real}\n", splices, is_exact=False)


def _added_include(path: str, below: Sequence[str]) -> tuple[Replacement, ...]:
    at = next((index for index, each in enumerate(below) if "+++ |+#include" in each), 0)
    note = next((each for each in reversed(below[:at]) if not _ROW.fullmatch(each)), "")
    if not note.startswith(f"{path}:"):
        return ()
    added, anchor = [*map(_ROW.fullmatch, below[at : at + 2]), None][:2]
    if not (added and anchor and anchor["line"].isdigit()):
        return ()
    insertion = Splice(0, 0, as_text([added["text"]]))
    return spliced(int(anchor["line"]), as_text([anchor["text"]]), [insertion], is_exact=False)
