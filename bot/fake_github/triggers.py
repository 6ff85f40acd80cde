"""What starts a run: the workflow, the event and the commit, and the fork that it came from."""

from dataclasses import dataclass

from bot.fake_github.history import Commit
from bot.fake_github.job_logs import Checkout


@dataclass(frozen=True, slots=True)
class Fork:
    id: int
    owner: str
    name: str


@dataclass(frozen=True, slots=True)
class Workflow:
    id: int
    name: str
    path: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Trigger:
    event: str
    head: Commit
    branch: str
    fork: Fork | None
    actor: str
    checkout: Checkout


def direct_trigger(repository: str, commit: Commit, branch: str, event: str = "push") -> Trigger:
    """For a run that builds `commit` itself, and not a test merge."""
    checkout = Checkout(repository=repository, commit=commit, branch=branch, merge_of=None)
    return Trigger(event=event, head=commit, branch=branch, fork=None, actor="maintainer", checkout=checkout)
