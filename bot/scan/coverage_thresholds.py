"""A coverage threshold that was missed, though no test failed."""

import re

from bot.model.scan import EXCERPT_LINES
from bot.parsers.base import regex
from bot.scan.phrase_search import Phrases
from bot.scan.tail import Tail

_MISSED = Phrases(
    r"(?i)\bcoverage\b.{0,200}\b(?:not (?:met|reached)|(?:does|did) not meet"
    r"|is (?:below|less than|lower than))"
    r"|Rule violated for .{1,200} covered ratio|Uncovered count for .{1,100} exceeds",
    unless=r"(?i)^\W*(?:warn|echo |[+✓✔])",
)
# Spares most tails their cleaning.
_MAY_BE_MISSED = re.compile(rb"over(?:ed (?:ratio|count)|age\b.{0,400}\b(?i:not|is) )")
# Istanbul's table, which Jest, Vitest, nyc and c8 print, and coverage.py's.
_HEADING = regex(r"File +\| % Stmts \||Name +Stmts +Miss ")
_ISTANBUL_ROW = regex(r"[^|]++(?P<percents>(?:\| ++[\d.]++ ++){4})\|(?P<lines>.*)")
_PYTHON_ROW = regex(r"(?!TOTAL )\S++(?: ++\d++(?= )){2,4} ++(?P<percents>[\d.]++)%(?P<lines>.*)")
_PERCENT = regex(r"\d+")
_MOST_VERDICTS = 5
_WHOLE = 100


def missed_coverage(tail: Tail) -> list[str]:
    """The lines that say so, then the rows of the least covered files. Empty if none says so."""
    if not _MAY_BE_MISSED.search(tail.raw):
        return []
    lines = tail.last()
    verdicts = list(dict.fromkeys(_MISSED.among(lines)))[:_MOST_VERDICTS]
    if not verdicts:
        return []
    heading = list(filter(_HEADING.match, lines))[:1]
    rows = [row for line in lines if (row := _ISTANBUL_ROW.fullmatch(line) or _PYTHON_ROW.fullmatch(line))]
    # A folder's row has no lines of its own.
    rows = [row for row in rows if row["lines"].strip(" |")] or rows
    covered = {row[0]: _least(row["percents"]) for row in rows}
    lacking = sorted((row for row in covered if covered[row] < _WHOLE), key=covered.__getitem__)
    return [*verdicts, *(heading if lacking else ()), *lacking][:EXCERPT_LINES]


def is_coverage_row(line: str) -> bool:
    if "|" not in line and "%" not in line and not line.startswith("Name "):
        return False
    return bool(_ISTANBUL_ROW.fullmatch(line) or _PYTHON_ROW.fullmatch(line) or _HEADING.match(line))


def _least(percents: str) -> int:
    wholes = (_PERCENT.search(each) for each in percents.split("|"))
    return min((int(whole[0][:3]) for whole in wholes if whole), default=_WHOLE)
