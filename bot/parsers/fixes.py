"""The changes that tools print, as whole lines replaced by text. In doubt there is no fix."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.model.scan import Replacement


class Splice(NamedTuple):
    """Text to put in place of `source[start:stop]`."""

    start: int
    stop: int
    text: str


def as_text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def from_hunk(first_line: int, rows: Sequence[str]) -> Replacement | None:
    """A hunk's changes as one range. Each row begins with " ", "-" or "+", or is empty."""
    changed = [at for at, row in enumerate(rows) if row.startswith(("-", "+"))]
    if not changed:
        return None
    start, stop = changed[0], changed[-1] + 1
    if all(row.startswith("+") for row in rows[start:stop]):
        # An insertion replaces the line beside it.
        start, stop = (start - 1, stop) if start else (start, stop + 1)
    old = [row[1:] for row in rows[start:stop] if not row.startswith("+")]
    new = [row[1:] for row in rows[start:stop] if not row.startswith("-")]
    line = first_line + start
    if not old or old == new or line < 1:
        return None
    return Replacement(line=line, end_line=line + len(old) - 1, text=as_text(new), old=as_text(old))


def spliced(line: int, source: str, splices: Iterable[Splice], *, is_exact: bool) -> tuple[Replacement, ...]:
    """`source` is whole lines from `line` on, each with its end."""
    text, done = "", 0
    for start, stop, inserted in sorted(splices, key=lambda splice: splice[:2]):
        if not done <= start <= stop <= len(source):
            return ()
        text, done = text + source[done:start] + inserted, stop
    text += source[done:]
    if text == source or (text and not text.endswith("\n")):
        return ()
    # A range that ends at the start of a line leaves that line alone.
    last = source[source.rfind("\n", 0, -1) + 1 :]
    if last != source and f"\n{text}".endswith(f"\n{last}"):
        source, text = source.removesuffix(last), text.removesuffix(last)
    end_line = line + source.count("\n") - 1
    return (Replacement(line=line, end_line=end_line, text=text, old=source, is_exact=is_exact),)


def with_tabs(shown: str, width: int) -> str:
    """The line, indented by tabs of this width. A width of 0 leaves it as it is."""
    count = (len(shown) - len(shown.lstrip(" "))) // width if width else 0
    return "\t" * count + shown[count * width :]


def tab_width(shown: str, shown_at: int, real_at: int, width: int) -> int | None:
    """Compilers show a tab as spaces. One place's offset as shown and in the file tells whether they did.

    Gives `width` if the line is indented by tabs, 0 if it has none so far, and None if neither fits.
    """
    if not shown[:shown_at].isascii():
        return None
    if shown_at == real_at:
        return 0
    return width if shown_at - real_at == len(shown) - len(with_tabs(shown, width)) else None
