"""What to do with the check run. Pure.

Two kinds of reader pull in opposite ways. Actions that wait for all checks fail on `neutral` and hang on
`in_progress`. Branch protection takes `neutral` and `skipped` for a pass. Only an absent check holds a merge
and leaves those actions alone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from bot.assess.head_runs import PULL_EVENTS
from bot.model.github import Run
from bot.runs.find import newest_of_each

# How long after a commit is first seen its first workflow may yet start, and how long a further one may.
FIRST_RUN_SECONDS = 40
FURTHER_RUN_SECONDS = 15


class Decision(StrEnum):
    NOTHING = "nothing"
    WITHHOLD = "withhold"  # Write no check, and take back one that has passed.
    FAILURE = "failure"
    SKIPPED = "skipped"
    SUCCESS = "success"

    @property
    def passes(self) -> bool:
        return self in (Decision.SKIPPED, Decision.SUCCESS)


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    gated: bool  # The repository sets `fail-on`.
    fails: bool = False  # It is met.
    has_results: bool = True
    clean: bool = True  # Every job passed, and all was read and compared.
    outstanding: bool = False  # Something that could change the verdict is known to be coming.
    may_start: bool = False  # The commit is so new that a workflow may be about to start.


def decide(facts: Facts) -> Decision:
    if facts.gated and facts.fails:
        return Decision.FAILURE
    if facts.gated and facts.outstanding:
        return Decision.WITHHOLD
    if facts.may_start if facts.gated else not facts.has_results:
        return Decision.NOTHING
    is_sure = facts.has_results and facts.clean and not facts.outstanding
    return Decision.SUCCESS if is_sure else Decision.SKIPPED


def awaits_approval(runs: Sequence[Run]) -> bool:
    """`runs` are newest first."""
    return any(run.awaits_approval for run in newest_of_each(runs))


def expects_more(runs: Sequence[Run], lately: Iterable[Run], *, in_queue: bool) -> bool:
    """Whether the commit lacks a run of a kind that the repository has had lately."""
    events = ("merge_group",) if in_queue else PULL_EVENTS
    own = {run.workflow_id for run in runs if run.event in events}
    started = {run.workflow_id for run in runs}
    return not own or any(
        run.workflow_id not in (own if run.event in events else started)
        for run in lately
        if run.event in (*events, "push")
    )
