"""A merge queue's groups. Each is one pull request on top of its parent: the branch, or the group ahead."""

import re
from dataclasses import dataclass

from bot.model.github import Run

_BRANCH = re.compile(r"gh-readonly-queue/.+/pr-(?P<pull>[1-9][0-9]{0,8})-(?P<parent>[0-9a-f]{7,64})")


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueGroup:
    """A stored format."""

    pull: int
    commit: str
    branch: str
    parent: str


def named_group(ref: str, commit: str, parent: str | None = None) -> QueueGroup | None:
    """Only the branch's name tells whose group it is."""
    match = _BRANCH.fullmatch(ref.removeprefix("refs/heads/"))
    if match is None:
        return None
    return QueueGroup(
        pull=int(match["pull"]), commit=commit, branch=match[0], parent=parent or match["parent"]
    )


def group_of(run: Run) -> QueueGroup | None:
    """The queue's branch also starts the workflows that run on every push."""
    return named_group(run.branch or "", run.commit) if run.event in ("merge_group", "push") else None
