"""Which fixes can be posted as suggested changes, and why the others cannot. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from bot.compare.ids import digest
from bot.limits import MAX_SUGGESTIONS
from bot.model.github import ReviewComment, Suggestion
from bot.model.patch import Patch
from bot.model.scan import Replacement
from bot.model.verdict import Finding
from bot.publish.fix_placement import LineEdit, fitted, in_pieces
from bot.report.review import can_be_posted, ids_in, suggestion_body

# The head's lines in each of a file's hunks, by their numbers.
_Hunks = Sequence[dict[int, str]]


class LeftOut(Enum):
    """Each value follows a count."""

    POSTED = "already suggested"
    OUTSIDE = "outside this pull request's diff"
    DIFFERS = "written for other text than the head has"
    OVERLAPS = "on the same lines as another"
    UNSAFE = "with text that cannot be posted as it is"
    TOO_MANY = f"past the limit of {MAX_SUGGESTIONS} in one review"


@dataclass(slots=True)
class Review:
    suggestions: list[Suggestion] = field(default_factory=list)
    # For each reason, the findings that lost all or a part of their fix to it.
    left_out: dict[LeftOut, list[Finding]] = field(default_factory=lambda: defaultdict(list))


def plan_review(findings: Sequence[Finding], patch: Patch, earlier: Sequence[ReviewComment]) -> Review:
    """`patch` is the pull request's, and `earlier` our own review comments on it."""
    review, posted = Review(), _Posted(earlier)
    hunks = _head_lines(patch)
    fixes = [(each, _changes(each, hunks.get(each.diagnostic.path or "", ()))) for each in findings]
    posted.recognise(
        [(each.diagnostic.path or "", change) for each, (changes, _) in fixes for change in changes]
    )
    taken = set(posted.lines)
    for finding, (changes, reasons) in fixes:
        path = finding.diagnostic.path or ""
        fresh = [change for change in changes if (path, change) not in posted.changes]
        free = [change for change in fresh if not any((path, line) in taken for line in change.lines)]
        fitting = free[: MAX_SUGGESTIONS - len(review.suggestions)]
        losses = (LeftOut.OVERLAPS, len(fresh) - len(free)), (LeftOut.TOO_MANY, len(free) - len(fitting))
        reasons += [reason for reason, count in losses if count]
        is_divisible = finding.diagnostic.line is None and all(change.is_layout for change in changes)
        for change in fitting if is_divisible or not reasons else ():
            taken.update((path, line) for line in change.lines)
            body = suggestion_body(
                finding, _id(path, change), change.new, parts=1 if is_divisible else len(changes)
            )
            review.suggestions.append(
                Suggestion(path=path, line=change.line, end_line=change.lines[-1], body=body)
            )
        for reason in dict.fromkeys(reasons + [LeftOut.POSTED] * (len(fresh) < len(changes))):
            review.left_out[reason].append(finding)
    return review


def _id(path: str, change: LineEdit) -> str:
    """It has no line number, so it outlasts a push."""
    return digest(repr((path, change.old, change.new)))


class _Posted:
    def __init__(self, comments: Sequence[ReviewComment]) -> None:
        places = [(id, each.line) for each in comments for id in ids_in(each.comment.body)]
        self._places, self._counts = set(places), Counter(id for id, _ in places)
        self.changes: set[tuple[str, LineEdit]] = set()
        self.lines: set[tuple[str, int]] = set()

    def recognise(self, changes: Sequence[tuple[str, LineEdit]]) -> None:
        """A file may need one change at several places. GitHub says where each comment now is, if it can."""
        named = [(_id(path, change), path, change) for path, change in dict.fromkeys(changes)]
        for id, path, change in sorted(
            named, key=lambda each: (each[0], each[2].lines[-1]) not in self._places
        ):
            if self._counts[id] > 0:
                self._counts[id] -= 1
                self.changes.add((path, change))
                self.lines.update((path, line) for line in change.lines)


def _head_lines(patch: Patch) -> dict[str, _Hunks]:
    return {
        file.new_path: [
            dict(enumerate((row[1:] for row in hunk.lines if row[:1] != "-"), hunk.new_start))
            for hunk in file.hunks or ()
        ]
        for file in patch.files
        if file.new_path
    }


def _changes(finding: Finding, hunks: _Hunks) -> tuple[list[LineEdit], list[LeftOut]]:
    """The parts of a fix that fit the head, and why any others do not."""
    changes: list[LineEdit] = []
    reasons = []
    for piece in _pieces(finding):
        first, last = piece[0].line, piece[-1].end_line
        head = next((hunk for hunk in hunks if first in hunk and last in hunk), None)
        change = head and fitted(piece, head)
        if not (head and change):
            reasons.append(LeftOut.DIFFERS if head else LeftOut.OUTSIDE)
        elif not can_be_posted((change := _not_blank(change, head)).new) or change.old == change.new:
            reasons.append(LeftOut.UNSAFE)
        elif changes and changes[-1].lines[-1] >= change.line:
            reasons.append(LeftOut.OVERLAPS)
        else:
            changes.append(change)
    return changes, reasons


def _pieces(finding: Finding) -> Iterator[list[Replacement]]:
    together: list[Replacement] = []
    for each in finding.diagnostic.fix:
        if together and not (each.columns and each.line == together[-1].end_line):
            yield together
            together = []
        if each.columns:
            together.append(each)
        else:
            yield from ([piece] for piece in (in_pieces(each) if finding.diagnostic.line is None else [each]))
    if together:
        yield together


def _not_blank(change: LineEdit, head: dict[int, str]) -> LineEdit:
    """A suggestion of blank lines alone looks like one that deletes, so it takes in a neighbour."""
    line, old, new = change
    if not new or any(map(str.strip, new)):
        return change
    if head.get(line - 1, "").strip():
        return LineEdit(line - 1, (head[line - 1], *old), (head[line - 1], *new))
    after = head.get(line + len(old))
    return change if after is None else LineEdit(line, (*old, after), (*new, after))
