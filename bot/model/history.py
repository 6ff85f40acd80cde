"""What is remembered of the default branch. Down to `Trail`, these records are stored formats."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.model.github import Run
from bot.model.scan import Cause, Diagnostic, Outcome
from bot.model.verdict import Flake, JobRef, Landing


@dataclass(frozen=True, slots=True, kw_only=True)
class CommitRecord:
    sha: str
    parent: str | None  # The first parent: where the branch stood before.
    title: str = ""
    pull: int | None = None
    pull_is_known: bool = False  # The title names it, or GitHub has been asked.


@dataclass(frozen=True, slots=True, kw_only=True)
class Error:
    """One of the errors that failed a job."""

    key: str
    test: str | None = None
    can_flake: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Execution:
    """How one attempt of a job ended."""

    outcome: Outcome
    url: str | None = None
    cause: Cause | None = None
    errors: tuple[Error, ...] = ()  # Empty unless the code can be the cause.
    complete: bool = False  # The step that failed got to its end, and `errors` are all that it had.
    steps: tuple[str, ...] = ()  # A hash of each step's command.
    failed_step: str | None = None
    tests: int | None = None  # How many passed or failed, where a runner gave its total.
    selective: bool = False  # It chose its tests by what changed.
    sharded: bool = False

    @property
    def ran_all(self) -> bool:
        return not (self.selective or self.sharded)

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(error.key for error in self.errors)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobRecord:
    name: str
    executions: tuple[Execution, ...]  # Oldest first.
    seconds: float | None = None
    tools: frozenset[str] = frozenset()  # Those seen at work.
    whole: bool = False  # Its log was read, and no build error or cancellation ended it early.

    @property
    def last(self) -> Execution:
        return self.executions[-1]


@dataclass(frozen=True, slots=True, kw_only=True)
class RunDelta:
    """What a run's comparison with an ancestor's run showed. A mark is a diagnostic's short hash."""

    against: str
    attempt: tuple[int, int]  # The id and attempt of the ancestor's run.
    added: frozenset[str] = frozenset()
    # The ancestor's mark for each that has another now. Empty for one that only took over another's mark.
    moved: Mapping[str, str] = field(default_factory=dict)
    fixed: int = 0
    uncompared: int = 0
    # The first few of each, to show.
    added_examples: tuple[Diagnostic, ...] = ()
    fixed_examples: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRecord:
    """One workflow on one commit."""

    run: Run
    scanner: str
    jobs: tuple[JobRecord, ...]
    # The name under which its `Marks` are stored. Runs with the same diagnostics share them.
    marks: str | None = None
    # Against the nearest ancestor with a run, and if that was not whole, also the nearest that was.
    changes: tuple[RunDelta, ...] = ()
    unchecked: frozenset[str] = frozenset()  # Tools that did not look again at all that they had found.

    def job(self, name: str) -> JobRecord | None:
        return next((job for job in self.jobs if job.name == name), None)

    @property
    def whole(self) -> bool:
        ran = [job for job in self.jobs if job.last.outcome is not Outcome.SKIPPED]
        return bool(ran) and all(job.whole for job in ran)


@dataclass(frozen=True, slots=True, kw_only=True)
class Marks:
    """A mark for each distinct diagnostic of a run. Warnings and errors are filed by tool."""

    warnings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    errors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tests: tuple[str, ...] = ()

    def __contains__(self, mark: str) -> bool:
        return any(mark in group for group in (*self.warnings.values(), *self.errors.values(), self.tests))


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """A job that failed with an error, on code on which it also passed."""

    url: str
    job: str = ""
    # Set while no pass has followed it: the commit or pull request, which may itself be the cause.
    suspect: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class FlakeRecord:
    test: str | None = None
    sightings: tuple[Sighting, ...] = ()  # Oldest first.


@dataclass(frozen=True, slots=True, kw_only=True)
class Breakage:
    """A job that fails on a commit of the base branch."""

    workflow_id: int
    commit: str
    job: str
    failure: Execution
    scanner: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Wait:
    """A breakage that a pull request shares or may share, and what its comment says of it."""

    breakage: Breakage
    since: tuple[str, str | None] | None  # The `sha` and `after` of the landing.
    is_mended: bool = False
    # The base's job did not finish on that commit, and `failure` is the pull request's own.
    is_guess: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Push:
    """How the jobs that ran tests ended on one head of a pull request."""

    head: str
    built_on: str
    started_at: float
    jobs: Mapping[str, Execution]  # By workflow and name.


@dataclass(frozen=True, slots=True, kw_only=True)
class Trail:
    """What history keeps of one pull request."""

    pushes: tuple[Push, ...] = ()  # The last few, oldest first.
    waits: tuple[Wait, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """A commit with its runs, by workflow. A line of them is a commit, its first parent, and so on."""

    commit: CommitRecord
    runs: Mapping[int, RunRecord]


@dataclass(frozen=True, slots=True, kw_only=True)
class CommitCounts:
    """Each count is None where the commit was not checked for it."""

    commit: CommitRecord
    warnings: int | None
    errors: int | None
    failed_tests: int | None
    failed_jobs: int | None
    by_tool: Mapping[str, int | None]  # Warnings and errors together.
    # The runs that were compared with an ancestor's.
    changes: tuple[RunDelta, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class BrokenJob:
    job: JobRef
    since: Landing
    tests: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class FlakyTest:
    test: str
    flake: Flake


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    """A branch's last commits, as the check run and `logscan history` show them."""

    repo_url: str
    branch: str
    commits: tuple[CommitCounts, ...]  # Oldest first.
    broken: tuple[BrokenJob, ...] = ()
    flaky: tuple[FlakyTest, ...] = ()  # The flakiest first.
    stopped: str | None = None  # Why the older commits were not read, in logscan's own words.
