"""A tool's fix, laid on the lines that the head really has. Pure."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from bot.model.scan import Replacement
from bot.parsers.fixes import Splice, as_text, spliced

# How many spaces stand for a tab in a given cell: with gcc and clang, with rustc, and with older ones.
_TAB_WIDTHS: tuple[Callable[[int], int], ...] = (lambda cell: 8 - cell % 8, lambda _: 4, lambda _: 1)
_BRACKETS = ("()", "[]", "{}")


class LineEdit(NamedTuple):
    """Some lines from `line` on, and those that take their place."""

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def lines(self) -> range:
        return range(self.line, self.line + len(self.old))

    @property
    def is_layout(self) -> bool:
        """Whether it moves no word and no bracket elsewhere, and so is sound without the rest of its fix."""
        return _substance(self.old) == _substance(self.new)


def _substance(lines: Sequence[str]) -> tuple[Counter[str], list[int]]:
    text = "".join(lines)
    depths = [text.count(opening) - text.count(closing) for opening, closing in map(tuple, _BRACKETS)]
    return Counter(filter(str.isalnum, text.lower())), depths


def _lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")[:-1])


def in_pieces(fix: Replacement) -> Iterator[Replacement]:
    """A formatter's hunk may join changes that have nothing to do with each other."""
    old, new = _lines(fix.old or ""), _lines(fix.text)
    if not fix.is_exact or len(old) < 3:
        yield fix
        return
    top = new_top = 0
    pieces = []
    for start, new_start, size in SequenceMatcher(None, old, new).get_matching_blocks():
        change = LineEdit(fix.line + top, old[top:start], new[new_top:new_start])
        # An insertion needs a line to replace, so it stays with what follows it.
        if (change.old and change.is_layout) or not size or change.old == change.new:
            pieces += [change] if change.old != change.new else []
            top, new_top = start + size, new_start + size
    if not all(piece.old for piece in pieces):
        yield fix
        return
    for piece in pieces:
        text, was = as_text(piece.new), as_text(piece.old)
        yield Replacement(line=piece.line, end_line=piece.lines[-1], text=text, old=was)


def fitted(fix: Sequence[Replacement], head: Mapping[int, str]) -> LineEdit | None:
    """One replacement, or several that share a line. None if the head's text is not what it expects."""
    first, last = fix[0], fix[-1]
    real = tuple(head[line] for line in range(first.line, last.end_line + 1))
    if first.columns:
        return _by_columns(fix, real)
    if first.old is None or _lines(first.old) == real:
        return LineEdit(first.line, real, _lines(first.text))
    return None if first.is_exact else _by_appearance(first, real)


def _by_columns(fix: Sequence[Replacement], real: tuple[str, ...]) -> LineEdit | None:
    top = fix[0].line
    starts = list(accumulate((len(line) + 1 for line in real), initial=0))
    splices = []
    for each in fix:
        start, stop = (column - 1 for column in each.columns or (0, 0))
        first, last = real[each.line - top], real[each.end_line - top]
        # Tools disagree on how to count other characters.
        if start > len(first) or stop > len(last) or not (first[:start] + last[:stop]).isascii():
            return None
        splices.append(Splice(starts[each.line - top] + start, starts[each.end_line - top] + stop, each.text))
    whole = spliced(top, as_text(real), splices, is_exact=True)
    return LineEdit(top, _lines(whole[0].old or ""), _lines(whole[0].text)) if whole else None


def _by_appearance(fix: Replacement, real: tuple[str, ...]) -> LineEdit | None:
    """Only what the fix changes is taken from the log, so that the file keeps its tabs."""
    source = as_text(real)
    for width in _TAB_WIDTHS:
        cells = _as_shown(real, width)
        old, new = ("".join(_as_shown(_lines(text), width)) for text in (fix.old or "", fix.text))
        if "".join(cells) != old:
            continue
        same_start = _shared_length(old, new)
        same_end = _shared_length(old[same_start:][::-1], new[same_start:][::-1])
        offsets = list(accumulate(map(len, cells), initial=0))
        start = offsets.index(max(offset for offset in offsets if offset <= same_start))
        stop = next(at for at in range(start, len(offsets)) if offsets[at] >= len(old) - same_end)
        middle = new[offsets[start] : len(new) - (len(old) - offsets[stop])]
        if "\t" in source[start:stop]:
            return None
        return LineEdit(fix.line, real, _lines(source[:start] + middle + source[stop:]))
    return None


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def _as_shown(lines: Sequence[str], tab_width: Callable[[int], int]) -> list[str]:
    """What a compiler shows for each character, line breaks included."""
    shown = []
    for line in lines:
        cell, end = 0, len(line.rstrip())
        for at, character in enumerate(line):
            shown.append("" if at >= end else " " * tab_width(cell) if character == "\t" else character)
            cell += len(shown[-1]) + (unicodedata.east_asian_width(character) in "WF")
        shown.append("\n")
    return shown
