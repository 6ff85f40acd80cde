"""Finding the lines that explain a failure, where no parser knew the tool."""

import re
from collections.abc import Sequence

from bot.compare.message_identity import without_counts, without_lines, wording
from bot.model.scan import EXCERPT_LINES
from bot.scan.boilerplate import is_boilerplate
from bot.scan.coverage_thresholds import is_coverage_row
from bot.scan.symptoms import ERROR_LINE
from bot.scan.telling_lines import GAP

_COMPLAINT = re.compile(
    r"(?i)error|fail|fatal|panic|exception|cannot|can't|could not|unable|not found|no such|denied|invalid"
    r"|missing|mismatch|unexpected|out of date|\b(?:is|does|did) not\b"
    r"|\b(?:must|broken|exceed(?:s|ed)|(?:has|have|needs?) to)\b"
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


def _unusual_lines(tail: Sequence[str], passing_tail: Sequence[str], room: int) -> list[str]:
    """The lines of a failed step that its passing run lacks. Of too many, those from the first complaint."""
    usual = {without_counts(wording(line)) for line in passing_tail}
    lines = [line for line in tail if not is_boilerplate(line) and without_counts(wording(line)) not in usual]
    lines = [line for line in dict.fromkeys(lines) if not is_coverage_row(line)]
    last_start = max(len(lines) - room, 0)
    first_complaint = next((at for at, line in enumerate(lines) if _COMPLAINT.search(line)), len(lines))
    start = min(max(first_complaint - min(_LINES_BEFORE, room // 2), 0), last_start)
    return lines[start : start + room]


def sharpened(excerpt: str, tail: Sequence[str], passing_tail: Sequence[str]) -> str:
    """The excerpt without what a passing run printed too, and with what else it lacks if there is room.

    A line leaves only if the passing run shows it to be harmless, so the reason cannot be lost.
    """
    harmless = set(map(wording, passing_tail))
    if harmless.issuperset(map(wording, tail)):
        return excerpt
    own = excerpt.split("\n")
    kept = [line for line in own if line != GAP and wording(line) not in harmless]
    if any(map(_COMPLAINT.search, kept)):
        return excerpt if len(kept) == len(own) - own.count(GAP) else "\n".join(kept)
    # The two runs may have printed one error, and only one of them have got over it.
    doubted = [line for line in ERROR_LINE.among(own) if line not in kept]
    room = EXCERPT_LINES - len(kept)
    more = _unusual_lines([line for line in tail if line not in own], passing_tail, room)
    if not (kept or more):
        return excerpt
    order = {line: at for at, line in enumerate(tail)}
    lines = sorted([*kept, *more], key=lambda line: order.get(line, -1))
    return clip("\n".join(lines if any(map(_COMPLAINT.search, more)) else [*lines, *doubted[-1:]]))
