"""The suggestions of rustc and Clippy. One among several, or one with a placeholder, is no fix."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from typing import Any

from bot.model.scan import Replacement
from bot.parsers.base import regex
from bot.parsers.fixes import Splice, as_text, from_hunk, spliced, tab_width, with_tabs
from bot.parsers.shapes import NUMBER

_TAB = 4
_ROW = regex(rf" *+(?P<line>{NUMBER}+|) *+(?P<sign>[-+~|])(?: (?P<text>.*)|)")
_INLINE = regex(r"(?P<indent> *+)(?P<marks>\^++|-++) help: (?P<saying>.+)")
_MUT = regex(r"mut +")
_PLACEHOLDER = regex(
    r"<[A-Z](?:, [A-Z]){0,9}>"
    r"|/\*|\.\.\.|…|\(\.\.\)|\{ ?\.\. ?\}|todo!|unimplemented!|(?<![\w:])<[a-z_ ]{1,40}>"
)
_CUT = ("...", "…")


def from_text(body: Sequence[str], line: int, column: int) -> tuple[Replacement, ...]:
    helps = [at for at, row in enumerate(body) if "help: " in row and "= help: " not in row]
    if len(helps) != 1:
        return ()
    [at], rows = helps, [_ROW.fullmatch(each) for each in body]
    quoted = next((index for index, row in enumerate(rows[:-1]) if row and row["line"] == str(line)), at)
    source, marks = (
        (row and row["text"]) or "" for row in (rows[quoted], rows[min(quoted + 1, len(rows) - 1)])
    )
    tabs = tab_width(source, len(marks) - len(marks.lstrip()), column - 1, _TAB)
    if body[at].startswith("help: "):
        below = [row.group("line", "sign", "text") for row in takewhile(bool, rows[at + 1 :]) if row]
        fix = _from_rows([(number, sign, text or "") for number, sign, text in below], source, tabs or 0)
    elif tabs is None or source.endswith(_CUT) or source.startswith(_CUT):
        return ()
    else:
        real = with_tabs(source, tabs)
        splice = _inline(real, column - 1, marks, body[at])
        fix = spliced(line, f"{real}\n", [splice], is_exact=False) if splice else ()
    return () if any(map(_has_placeholder, fix)) else fix


def _has_placeholder(fix: Replacement) -> bool:
    return len(_PLACEHOLDER.findall(fix.text)) > len(_PLACEHOLDER.findall(fix.old or ""))


def _inline(source: str, start: int, marks: str, saying: str) -> Splice | None:
    """A label such as `^^^ help: try: `text``."""
    if saying.endswith("help: remove this `mut`") and (keyword := _MUT.match(source, start)):
        return Splice(start, keyword.end(), "")
    label = _INLINE.fullmatch(marks)
    _, opened, text = label["saying"].partition(": `") if label else ("", "", "")
    if not (label and opened and text.endswith("`")) or ": `" in text:
        return None
    stop = start + len(label["marks"])
    old = source[start:stop]
    # A place between two characters gets one mark too.
    if not old.isascii() or (len(old) <= 1 and not (old and old in text[:-1])):
        return None
    return Splice(start, stop, text[:-1])


def _from_rows(rows: Sequence[tuple[str, str, str]], quoted: str, tabs: int) -> tuple[Replacement, ...]:
    """What stands under a `help:` of its own: a diff, or the new line with `+` under what it gains."""
    # A bare bar opens and closes each alternative.
    if len(rows) < 3 or any(not (number or text) for number, _, text in rows[1:-1]):
        return ()
    rows = [row for row in rows if row[0] or row[2]]
    signs = "".join(sign for _, sign, _ in rows)
    if not (rows and rows[0][0]):
        return ()
    line = int(rows[0][0])
    if signs == "||" and not rows[1][0] and not rows[1][2].strip("+ ") and rows[0][2].isascii():
        new, marks = rows[0][2], rows[1][2]
        old = "".join(each for at, each in enumerate(new) if marks[at : at + 1] != "+")
        # Spaces at the edge of an insertion get no mark.
        rows = [("", "-", quoted if "".join(quoted.split()) == "".join(old.split()) else old), ("", "+", new)]
    elif set(signs) == {"+"}:
        text = as_text(with_tabs(text, tabs) for _, _, text in rows)
        return (Replacement(line=line, end_line=line, text=text, columns=(1, 1)),)
    elif signs.rstrip("+").strip("-") or not _follow_each_other(line, rows):
        return ()
    fix = from_hunk(line, [sign + with_tabs(text, tabs) for _, sign, text in rows])
    return (replace(fix, is_exact=False),) if fix else ()


def _follow_each_other(line: int, rows: Sequence[tuple[str, str, str]]) -> bool:
    removed = [number for number, sign, _ in rows if sign == "-"]
    return removed == [str(line + at) for at in range(len(removed))]


def from_json(record: Any, path: str) -> tuple[tuple[Replacement, ...], bool]:
    """The fix, and whether `--fix` would apply it. Raises if the record has another shape."""
    offers = [
        spans
        for child in record["children"]
        if (
            spans := [
                span for span in child.get("spans", ()) if span.get("suggested_replacement") is not None
            ]
        )
    ]
    if len(offers) != 1 or any(span["file_name"] != path or not span["text"] for span in offers[0]):
        return (), False
    [spans] = offers
    grades = {span["suggestion_applicability"] for span in spans}
    places = {(span["line_start"], span["column_start"]) for span in spans}
    if len(places) < len(spans) or not grades <= {"MachineApplicable", "MaybeIncorrect"}:
        return (), False
    lines = {span["line_start"] + at: row["text"] for span in spans for at, row in enumerate(span["text"])}
    fixes = []
    for first in sorted(number for number in lines if number - 1 not in lines):
        run = list(takewhile(lines.__contains__, range(first, first + len(lines))))
        starts = dict(zip(run, accumulate((len(lines[each]) + 1 for each in run), initial=0), strict=False))
        splices = [
            Splice(
                starts[span["line_start"]] + span["column_start"] - 1,
                starts[span["line_end"]] + span["column_end"] - 1,
                span["suggested_replacement"],
            )
            for span in spans
            if span["line_start"] in starts and span["line_end"] in starts
        ]
        fixes.append(spliced(first, as_text(lines[each] for each in run), splices, is_exact=True))
    whole = tuple(each for fix in fixes for each in fix) if all(fixes) else ()
    is_usable = not any(map(_has_placeholder, whole))
    return whole if is_usable else (), grades == {"MachineApplicable"}
