"""The diff that Ruff draws under a finding. Its rows are numbered as they will be once it is applied."""

from collections.abc import Sequence
from itertools import groupby

from bot.model.scan import Replacement
from bot.parsers.base import regex
from bot.parsers.fixes import from_hunk
from bot.parsers.shapes import NUMBER

_ROW = regex(rf" *+(?:(?P<line>{NUMBER}+) ++(?P<sign>[|+])|(?<= )-)(?: (?P<text>.*)|)")
_GAP = "---------"


def drawn_fix(lines: Sequence[str]) -> tuple[Replacement, ...]:
    """`lines` have their trailing blanks."""
    fix, growth = [], 0
    for is_gap, section in groupby(lines, key=lambda line: line.startswith(_GAP)):
        rows = [] if is_gap else [row for row in map(_ROW.fullmatch, section) if row]
        if not rows:
            continue
        first = next((int(row["line"]) for row in rows if row["line"]), 1)
        signs = [(row["sign"] or "-").replace("|", " ") for row in rows]
        hunk = [sign + (row["text"] or "") for sign, row in zip(signs, rows, strict=True)]
        if replacement := from_hunk(first - growth, hunk):
            fix.append(replacement)
        growth += signs.count("+") - signs.count("-")
    return tuple(fix)
