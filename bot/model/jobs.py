"""The two sides of a comparison."""

from dataclasses import dataclass

from bot.model.patch import UNKNOWN_PATCH, Patch
from bot.model.scan import Outcome, Scan


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedStep:
    """A step as GitHub lists it, and a stored format."""

    name: str
    number: int
    started_at: float | None = None
    completed_at: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotation:
    """A job's annotation. It keeps what the log drops: a notice's place, and why a job was stopped."""

    level: str  # "notice", "warning" or "failure"
    message: str
    title: str = ""
    path: str | None = None
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ScannedFile:
    """A file's scan, or why it has none."""

    name: str
    scan: Scan | None = None
    problem: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Artifact:
    name: str
    files: tuple[ScannedFile, ...] = ()
    problem: str | None = None  # Why it could not be read at all, such as "it has expired".


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """One job's results. A file on the command line, or an artifact that no job claims, is one too."""

    name: str
    workflow: str = ""
    url: str | None = None
    # GitHub's word, which outranks the log's. UNKNOWN leaves it to the log.
    outcome: Outcome = Outcome.UNKNOWN
    scan: Scan | None = None
    problem: str | None = None  # Why there is no scan, such as "its log has expired".
    artifacts: tuple[Artifact, ...] = ()
    artifacts_unlisted: bool = False  # GitHub would not list its run's, so it may have any.
    annotations: tuple[Annotation, ...] = ()
    had_runner: bool = True
    stopped_steps: tuple[ListedStep, ...] = ()  # Those that GitHub lists as failed or cancelled.
    # True for the holder of an unclaimed artifact: it has no log, and never counts as a failed job.
    artifact_only: bool = False
    # The same job in the run's earlier attempts, where those were looked at.
    earlier: tuple["Job", ...] = ()

    @property
    def scans(self) -> list[Scan]:
        """The log's, and those of the files in its artifacts."""
        files = (file.scan for artifact in self.artifacts for file in artifact.files)
        return [scan for scan in (self.scan, *files) if scan]


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    """A job on both sides, or on one."""

    head: Job | None
    base: Job | None
    # Why one side has no job, such as "the base's run has not finished".
    why_alone: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """Jobs whose baselines share one commit, and whose heads built one commit."""

    pairs: tuple[Pair, ...]
    # From the baseline's commit to the commit that the head's jobs built.
    patch: Patch = UNKNOWN_PATCH
    # Set when the baseline is not the commit built on: the pull request's own changes, ending at the
    # commit that was built. Only a difference that they account for is new or fixed.
    own: Patch | None = None
    # Path filters skipped these jobs on each commit in between, so the others' changes are ruled out.
    filtered_since: bool = False
    # Set when a test merge was built: from the head commit to that merge, to map places back.
    from_head: Patch | None = None
