"""Finding the lines that explain a failure, where no parser knew the tool."""

import re
from collections.abc import Sequence

from bot.compare.wording import without_counts, without_lines, wording
from bot.model.scan import EXCERPT_LINES
from bot.scan.boilerplate import is_boilerplate

_COMPLAINT = re.compile(
    r"(?i)error|fail|fatal|panic|exception|cannot|can't|could not|unable|not found|no such|denied|invalid"
    r"|missing|mismatch|unexpected|out of date|\b(?:is|does|did|must) not\b"
)
_LINES_BEFORE = 2


def clip(excerpt: str) -> str:
    return "\n".join(excerpt.strip("\n").split("\n")[:EXCERPT_LINES])


def specific_lines(excerpt: str) -> list[str]:
    """The complaints in an excerpt that could tell one failure from another."""
    lines = (line for line in excerpt.split("\n") if not is_boilerplate(line))
    return [
        without_lines(wording(line)) for line in lines if _COMPLAINT.search(line) and len(line.split()) > 2
    ]


def unusual_lines(tail: Sequence[str], passing_tail: Sequence[str]) -> str:
    """The lines of a failed step that its passing run lacks. Of too many, those from the first complaint."""
    usual = {without_counts(wording(line)) for line in passing_tail}
    lines = [line for line in tail if not is_boilerplate(line) and without_counts(wording(line)) not in usual]
    last_start = max(len(lines) - EXCERPT_LINES, 0)
    first_complaint = next((at for at, line in enumerate(lines) if _COMPLAINT.search(line)), len(lines))
    start = min(max(first_complaint - _LINES_BEFORE, 0), last_start)
    return "\n".join(lines[start : start + EXCERPT_LINES])
