"""What GitHub says of a repository. `Repo`, `Run`, `Awaited`, `RunListing` and `CheckRun` are stored."""

from dataclasses import dataclass

from bot.model.jobs import ListedStep
from bot.model.patch import Patch

# Events whose runs are of the very commit that they name, the likeliest to match a pull request's first.
BASE_EVENTS = ("push", "merge_group", "schedule", "workflow_dispatch")


@dataclass(frozen=True, slots=True, kw_only=True)
class Repo:
    # Stored state is keyed by the two ids, because names change hands.
    installation: int
    id: int
    name: str  # "owner/name"
    default_branch: str | None = None
    url: str | None = None  # Its page.


@dataclass(frozen=True, slots=True, kw_only=True)
class Pull:
    number: int
    is_open: bool
    merged: bool
    author: str
    head: str
    head_branch: str
    head_repo_id: int | None  # None once the fork is deleted.
    # GitHub's `base.sha`: some commit of the base branch, often not the one that CI built on.
    base_hint: str
    base_branch: str
    repo_id: int
    repo_url: str
    mergeable: bool | None = True  # False with conflicts, and None until GitHub has worked it out.
    # Set where this stands for the pull request's group in the merge queue: the group's parent.
    queued_on: str | None = None
    default_branch: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: int
    attempt: int
    workflow_id: int
    workflow: str
    path: str
    event: str
    commit: str
    branch: str | None
    head_repo_id: int | None
    head_owner: str | None
    finished: bool
    conclusion: str | None
    created_at: float
    # Those of this repository only. Empty for a fork's run.
    pulls: tuple[int, ...] = ()
    # A later attempt is under way, and this record stands for the one before it.
    rerunning: bool = False

    @property
    def progress(self) -> int:
        """Grows as the run goes on, so that of two records of it the later is known."""
        return self.attempt * 2 + (self.finished and not self.awaits_approval)

    @property
    def awaits_approval(self) -> bool:
        """GitHub calls such a run completed, though nothing ran and it may go on as the same attempt."""
        return self.conclusion == "action_required"

    @property
    def is_red(self) -> bool:
        return self.conclusion in ("failure", "startup_failure", "timed_out")

    def is_from(self, repo_id: int) -> bool:
        """Whether its commit is that repository's own, and not a fork's."""
        return self.head_repo_id in (None, repo_id)


@dataclass(frozen=True, slots=True, kw_only=True)
class Awaited:
    """The runs of one commit whose ends could change a pull request's baseline. Join two with `|`."""

    runs: frozenset[int] = frozenset()
    workflows: frozenset[int] = frozenset()
    any_push: bool = False

    def __or__(self, other: "Awaited") -> "Awaited":
        return Awaited(
            runs=self.runs | other.runs,
            workflows=self.workflows | other.workflows,
            any_push=self.any_push or other.any_push,
        )

    def covers(self, run: Run) -> bool:
        is_wanted_push = self.any_push and run.event == "push"
        return run.id in self.runs or run.workflow_id in self.workflows or is_wanted_push


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedJob:
    id: int
    attempt: int
    name: str
    url: str | None
    conclusion: str | None
    started_at: float | None
    completed_at: float | None
    had_runner: bool  # It names one, or lists steps.
    asked_for_runner: bool
    names_runner: bool = True
    stopped_steps: tuple[ListedStep, ...] = ()  # Those that failed or were cancelled.


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedArtifact:
    id: int
    name: str
    size: int
    expired: bool
    created_at: float


@dataclass(frozen=True, slots=True, kw_only=True)
class RunListing:
    """The jobs of all of a run's attempts, and its artifacts."""

    jobs: tuple[ListedJob, ...]
    artifacts: tuple[ListedArtifact, ...] | None  # None when GitHub would not list them.


@dataclass(frozen=True, slots=True, kw_only=True)
class Compared:
    """One commit against another. As with git's three dots, the patch starts at the merge base."""

    merge_base: str
    behind_by: int
    patch: Patch


@dataclass(frozen=True, slots=True, kw_only=True)
class Comment:
    id: int
    body: str
    app_id: str | None  # Set only for a comment that an App wrote as itself.
    bot_login: str | None
    person: str | None = None  # Its author's login, unless that is a bot or a deleted account.
    created_at: float = 0
    edited: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewComment:
    comment: Comment
    line: int | None  # Its last line in the present head. None once a push has outdated it.


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """A review's comment on some lines of the head."""

    path: str
    line: int
    end_line: int
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckRun:
    id: int
    external_id: str
    conclusion: str | None
    title: str
    summary: str
    has_annotations: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """One try at delivering a webhook. Tries of one event share a `guid`."""

    id: int
    guid: str
    event: str
    action: str | None
    status: int  # 0 when the server could not be reached.
    delivered_at: float
