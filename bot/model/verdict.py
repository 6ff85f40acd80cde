"""What a comparison concludes, and what a pull request is told."""

from dataclasses import dataclass
from enum import StrEnum

from bot.model.scan import Cause, Diagnostic


class Origin(StrEnum):
    NEW = "new"
    BASE = "base"
    FLAKY = "flaky"


@dataclass(frozen=True, slots=True, kw_only=True)
class JobRef:
    name: str
    workflow: str = ""
    url: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Acceptance:
    """A `/logscan ignore`."""

    target: str  # A diagnostic's id, or a rule's code.
    user: str
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Landing:
    """A commit of the base branch, and the pull request that it came from."""

    sha: str
    pull: int | None = None
    # The record goes back no further than this commit, so what it stands for may be older.
    or_earlier: bool = False
    # Set when the commits between this one and `sha` were not checked, so that any of them may be meant.
    after: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Flake:
    """How often an error that is known to come and go has been seen."""

    failures: int
    runs: int
    evidence_url: str | None = None  # A job in which it came and went.


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """A distinct diagnostic, with where it was seen and why it is judged as it is."""

    id: str
    # Placed in the head commit; a fixed or unverified one, in the baseline's.
    diagnostic: Diagnostic
    jobs: tuple[JobRef, ...]
    # A few of logscan's own words, such as "its job was cancelled". Never text from a log.
    why: str = ""
    on_changed_line: bool = False
    # A runner's notice, or a warning in a file outside the repository. These come and go by
    # themselves, so they never reach the comment's first line or `fail-on`.
    ambient: bool = False
    acceptance: Acceptance | None = None
    # Every id that it had or may have on another push begins one of these.
    long_ids: tuple[str, ...] = ()
    commit: str | None = None  # Set for one that is placed in a commit of the merge queue.
    on_base: Diagnostic | None = None  # For an unchanged one: as the baseline printed it.
    flake: Flake | None = None
    brought_by: Landing | None = None  # For one that the base has too.


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    """A failed, timed-out or cancelled job."""

    job: JobRef
    cause: Cause
    excerpt: str
    origin: Origin | None = None
    evidence_url: str | None = None  # The job that shows the origin.
    id: str = ""  # Short, and the same from push to push.
    url: str | None = None  # The job's page, at the step that failed.
    step: str | None = None
    command: str | None = None  # What that step ran. It is text from the log, and never advice.
    remedy: str | None = None  # A command that mends it, built from a tool's declaration.
    # With the origin BASE: the first commit that failed this way, and a later one that passes again.
    since: Landing | None = None
    mended: Landing | None = None
    flake: Flake | None = None
    # With the origin NEW: the pull request changes only prose, on which these tests do not seem to depend.
    prose_only: bool = False
    culprits: tuple[str, ...] = ()  # The ids of the findings that failed it.


@dataclass(frozen=True, slots=True, kw_only=True)
class RootCause:
    """Jobs that failed in one way. Cancelled and downstream jobs are never part of one."""

    failures: tuple[Failure, ...]
    # The part of a name that these jobs have and no other has, such as "MSVC14.16".
    shared: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class VersionChange:
    tool: str
    base: str
    head: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Inventory:
    """What some logs hold, with nothing to compare them to."""

    findings: tuple[Finding, ...] = ()
    failures: tuple[Failure, ...] = ()
    root_causes: tuple[RootCause, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """Each list of findings is in the order to show it, those on changed lines first."""

    new: tuple[Finding, ...] = ()
    fixed: tuple[Finding, ...] = ()
    unchanged: tuple[Finding, ...] = ()
    unverified: tuple[Finding, ...] = ()
    uncompared: tuple[Finding, ...] = ()
    accepted: tuple[Finding, ...] = ()
    failures: tuple[Failure, ...] = ()
    root_causes: tuple[RootCause, ...] = ()
    # Tools that differ between the sides, in jobs with new diagnostics away from the changed lines.
    version_changes: tuple[VersionChange, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """Something that the reader should know, such as a log that could not be read."""

    text: str  # logscan's own words. Each "{}" stands for one of `quoted`.
    quoted: tuple[str, ...] = ()  # Text from elsewhere, which must stay text.


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """The reply to one slash command. The reply to `help` and `explain` is written from the report."""

    user: str
    verb: str
    target: str = ""
    refused: bool = False
    note: Note | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Baseline:
    commit: str
    branch: str
    distance: int = 0  # How many commits it lies behind the one that the head was built on.


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueFailure:
    """The pull request failed in the merge queue. The report's verdict includes what went wrong there."""

    commit: str
    parent: str
    passed_alone: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """All that the comment and the check run say."""

    repo_url: str
    head: str
    verdict: Verdict = Verdict()
    baseline: Baseline | None = None
    has_results: bool = True  # False until a run of `head` has ended.
    # False when part of the head's results could not be read, so silence is not good news.
    complete: bool = True
    newer_head: str | None = None  # Set when the pull request has moved on to a commit with no results.
    pending: tuple[str, ...] = ()  # The names of the workflows that still run.
    restarted: bool = False  # Failed jobs have just been started again, which `pending` does not show yet.
    notes: tuple[Note, ...] = ()
    answers: tuple[Answer, ...] = ()
    queue_failure: QueueFailure | None = None
