"""Whether a run of the Action reports, or leaves that to a later one. Pure.

Each run starts with nothing and so reads every log again, while all of a repository's workflows share 1,000
requests an hour.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.action.comment_state import Basis, progress_of
from bot.model.github import Run

_REQUESTS_FOR_A_PUSH = 120
# What it takes to find that there is nothing to do, and beyond that to report, and to read one workflow.
_TO_LOOK = 6
_TO_REPORT = 14
_TO_READ = 6
# To find since when the base has failed one job.
_TO_READ_BACK = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportPlan:
    basis: Basis
    put_off: frozenset[int] = frozenset()  # The ids of workflows.
    jobs_read_back: int = 0


def whole_report(head: str, runs: Sequence[Run], spent: int = 0) -> ReportPlan:
    basis = Basis(head=head, runs=progress_of(runs), final=all(run.finished for run in runs))
    return ReportPlan(basis=basis, jobs_read_back=max(_spare(runs, spent) // _TO_READ_BACK, 0))


def plan_report(head: str, runs: Sequence[Run], last: Basis) -> ReportPlan | None:
    """None where the last report will do for now. `runs` are the head's."""
    last = last if last.head == head else Basis()
    if all(run.finished for run in runs):
        return whole_report(head, runs, last.spent) if runs and progress_of(runs) != last.runs else None
    if progress_of(run for run in runs if run.is_red) <= last.runs:
        return None
    ended = {run.workflow_id for run in runs if run.finished}
    passed = ended - {run.workflow_id for run in runs if run.is_red or not run.finished}
    spare = _spare(runs, last.spent)
    # A whole report, as before a re-run, is never replaced by a part.
    if _cost(len(ended)) <= spare or (last.head and not last.spent):
        passed = set()
    elif last.spent and _cost(len(ended - passed)) > spare:
        return None
    spent = last.spent + _cost(len(ended - passed))
    return ReportPlan(basis=Basis(head=head, runs=progress_of(runs), spent=spent), put_off=frozenset(passed))


def base_has_news(last: Basis, commit: str, runs: Sequence[Run]) -> bool:
    """Whether the runs that the report awaited on this commit have all ended, and some since it was made."""
    awaited = [run for run in runs if commit in last.awaited and last.awaited[commit].covers(run)]
    return all(run.finished for run in awaited) and not progress_of(awaited) <= last.base_runs


def _spare(runs: Sequence[Run], spent: int) -> int:
    """What is left of a push's requests, once each run has looked and the last has reported."""
    workflows = len({run.workflow_id for run in runs})
    return _REQUESTS_FOR_A_PUSH - _TO_LOOK * workflows - _cost(workflows) - spent


def _cost(workflows: int) -> int:
    return _TO_REPORT + _TO_READ * workflows
