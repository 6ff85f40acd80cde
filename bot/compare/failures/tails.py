"""Finding the lines that explain a failure, where no parser knew the tool."""

import re
from collections.abc import Sequence

from bot.compare.wording import without_counts, without_lines, wording
from bot.model.scan import EXCERPT_LINES

# What any failure prints, whatever its cause.
_BOILERPLATE = re.compile(
    r"(?i)\bexit(?:ed)?(?: with)?(?: non-zero)?(?: exit)? (?:code|status|value)|non-zero (?:exit|code)"
    r"|\*\*\* .*Error \d|build stopped|ELIFECYCLE|operation was cancell?ed|complete log of this run"
    r"|^\W*(?:(?:error|fatal)\W+)?(?:the |some |one or more |\d+ )?"
    r"(?:(?:build|compilation|command|job|step|task|script|process|check|test|run|ci|lint)s? )*"
    r"(?:has |have )?(?:failed|failure|errors?)\b(?: in [\d.ms ]+| with (?:an exception|errors?))?\W*$"
)
_COMPLAINT = re.compile(
    r"(?i)error|fail|fatal|panic|exception|cannot|can't|could not|unable|not found|no such|denied|invalid"
    r"|missing|mismatch|unexpected|out of date|\b(?:is|does|did|must) not\b"
)
_LINES_BEFORE = 2


def clip(excerpt: str) -> str:
    return "\n".join(excerpt.strip("\n").split("\n")[:EXCERPT_LINES])


def is_boilerplate(line: str) -> bool:
    return not line.strip() or _BOILERPLATE.search(line) is not None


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
