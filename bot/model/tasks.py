"""Work for a worker. A task only says what to look at. Queued tasks outlive a deploy: a stored format."""

from msgspec import Struct

from bot.model.github import Repo, Run
from bot.model.merge_queue import QueueGroup
from bot.model.verdict import Answer, Note


class Resolve(Struct, frozen=True, kw_only=True, tag="resolve"):
    """A run ended: refresh each pull request that it heads, or that waits on it as a baseline."""

    repo: Repo
    run: Run


class ResolveEarly(Struct, frozen=True, kw_only=True, tag="resolve-early"):
    """A job failed: refresh each pull request that its run heads, unless the run has ended too."""

    repo: Repo
    run_id: int
    turn: int  # Keeps a look that is due from absorbing one that is booked for later.


class Refresh(Struct, frozen=True, kw_only=True, tag="refresh"):
    """Write the comment and the check run that the pull request's present state calls for."""

    repo: Repo
    pull: int
    ended: Run | None = None  # The run that called for it, which can be listed while the rest is asked for.


class ScanRun(Struct, frozen=True, kw_only=True, tag="scan-run"):
    """A run of the default branch ended: scan and record it. Of another branch's re-run, learn the flakes."""

    repo: Repo
    run: Run


class ReadBack(Struct, frozen=True, kw_only=True, tag="read-back"):
    """Record those of the default branch's last commits whose runs were never heard of."""

    repo: Repo
    writes_check: bool = True  # Not where it is only to date a pull request's failure.


class RefreshGroup(Struct, frozen=True, kw_only=True, tag="refresh-group"):
    """Write the check run of a commit in the merge queue, and tell its pull request of a failure."""

    repo: Repo
    group: QueueGroup


class Forget(Struct, frozen=True, kw_only=True, tag="forget"):
    """Delete what is stored for an installation, or for one of its repositories."""

    installation: int
    repo_id: int | None = None


class Upkeep(Struct, frozen=True, kw_only=True, tag="upkeep"):
    """Ask for missed deliveries again, and prune what is old."""


Task = Resolve | ResolveEarly | ScanRun | ReadBack | Refresh | RefreshGroup | Forget | Upkeep


class Ticket(Struct, frozen=True, kw_only=True):
    """A queued task, with what the logs and the retry policy need to know of it."""

    task: Task
    delivery: str | None = None
    received_at: float | None = None  # When its event came; None for a second look that nobody asked for.
    failures: int = 0
    looks: int = 0
    deaths: int = 0  # Of workers that were running it.
    retrials: int = 0  # Times that it was let read logs again after too many deaths.


class QueuedCommand(Struct, frozen=True, kw_only=True):
    """A slash command, or a press of the Re-run button, kept until it is answered."""

    key: str  # The same for every delivery of it.
    comment_id: int | None
    user: str
    verb: str
    target: str = ""
    reason: str = ""
    problem: Note | None = None
    received_at: float
    flood: bool = False  # It came past the limit on commands in a minute.
    reacted: bool = False
    answer: Answer | None = None
    answered_on: str | None = None  # The head commit at the time.
