"""What one log or report says. A `Scan` is stored, so its fields are a stored format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar, dataclass_transform

EXCERPT_LINES = 20
# In `Step.reused`: the tool said that it had nothing to do, without naming what it skipped.
EVERYTHING = "*"

_Record = TypeVar("_Record")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def _plentiful(record: type[_Record]) -> type[_Record]:
    """A record that mypy keeps frozen. Python's own freezing makes building one several times slower."""
    return dataclass(slots=True, kw_only=True, unsafe_hash=True)(record)


class Kind(StrEnum):
    CODE = "code"
    TEST = "test"
    CI = "ci"


class Severity(StrEnum):
    WARNING = "warning"
    ERROR = "error"


class Cause(StrEnum):
    BUILD = "build"
    TEST = "test"
    LINT = "lint"
    INFRASTRUCTURE = "infrastructure"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    DOWNSTREAM = "downstream"
    OTHER = "other"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    TIMED_OUT = "timed_out"
    SKIPPED = "skipped"
    CUT = "cut"  # An Actions log that stops before the job's end.
    UNKNOWN = "unknown"  # A tool's bare output, or a report: nothing says how the job ended.


# Stopped from outside, whatever the work would have come to.
INTERRUPTED = (Outcome.CANCELLED, Outcome.TIMED_OUT)


class PartState(StrEnum):
    PASSED = "passed"  # It ran to its end, and its output is shown, though perhaps replayed from a cache.
    FAILED = "failed"  # It ran to its own end, and failed.
    QUIET = "quiet"  # It passed, and its wrapper shows output only on failure.
    CACHED = "cached"  # It was not run, and its earlier output was not replayed.
    SKIPPED = "skipped"
    CUT = "cut"  # It started, and its end or some of its output is not shown.


@dataclass(frozen=True, slots=True, kw_only=True)
class Replacement:
    """Whole lines of a file, and the text that a tool would put in their place."""

    line: int
    end_line: int
    text: str  # Each line has its "\n". Empty if the lines are to be deleted.
    old: str | None = None  # The lines as they are, where the tool showed them.
    # False where the tool shows a tab as spaces and no trailing blanks, so the file may differ in those.
    is_exact: bool = True
    # Where it did not show the lines: `text` replaces only from the first column up to the second, in
    # `end_line`. Both count characters from 1.
    columns: tuple[int, int] | None = None


@_plentiful
class Diagnostic:
    """A warning, an error or a failed test. Two printings of it compare equal, whichever step they are in."""

    tool: str
    kind: Kind = Kind.CODE
    severity: Severity
    code: str | None = None
    message: str
    # From the repository's root as far as the log shows it, and absolute for a file outside. Always with "/".
    path: str | None = None
    line: int | None = None
    column: int | None = None
    test: str | None = None
    # What tells apart two diagnostics that share a message and have no place.
    context: str | None = None
    # The package or folder that its path and test id belong to, where others could share them.
    package: str = ""
    # The source line, if the tool quoted it.
    source: str | None = field(default=None, compare=False)
    # The piece of the build that printed it, named as in `Step.built`.
    unit: str | None = field(default=None, compare=False)
    # All that the tool printed for it, notes and help included.
    text: str = field(default="", compare=False)
    # Its step's index in `Scan.steps`.
    step: int = field(default=0, compare=False)
    # Its part's index in `Step.parts`. None if no part printed it, or the log does not show which.
    part: int | None = field(default=None, compare=False)
    # The change to its file that the tool proposes, from the top down.
    fix: tuple[Replacement, ...] = field(default=(), compare=False)
    # The log shows that the tool would mend it, if run as `Tool.remedies` says.
    fixable: bool = field(default=False, compare=False)
    # How often the log has it, where each time may be of another folder with the same path or test.
    printings: int = field(default=1, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Total:
    """The counts with which a test runner ended one run."""

    tool: str
    run: int = 0  # Those that passed or failed.
    failed: int = 0
    left_out: int = 0  # Skipped, deselected or expected to fail.
    deselected: int = 0  # Those of them that a filter dropped, and that leave no mark beside their file.


@dataclass(frozen=True, slots=True, kw_only=True)
class FilesRun:
    """What a runner that names files, and not tests, showed of each file."""

    tool: str
    passed: frozenset[str] = frozenset()  # Each of their tests passed.
    failed_once: frozenset[str] = frozenset()  # One test failed, and each other that ran passed.
    # The name of every file that ran, without its folder. Empty if the list may not be whole.
    all_names: frozenset[str] = frozenset()
    in_order: bool = False  # Each file's tests ran from its top to its bottom.


@_plentiful
class Step:
    """One step, and the evidence of what it checked. Bare output and reports are a single step."""

    command: str = ""  # The text after "Run " in the step's header.
    script: str = ""  # The whole echoed script.
    # The settings in its header, each as "with NAME=VALUE" or "env NAME=VALUE".
    inputs: tuple[str, ...] = ()
    outcome: Outcome = Outcome.UNKNOWN
    killed: bool = False  # A signal or a time limit ended it, and not its own exit.
    selective: bool = False  # A tool said that it chose its work by what changed or failed.
    # The step's other fields hold what all of these show, together.
    parts: tuple["Part", ...] = ()
    # Tools seen at work, named as in `Diagnostic.tool`.
    tools: frozenset[str] = frozenset()
    # Tools that printed the closing line which shows that they looked at everything.
    finished: frozenset[str] = frozenset()
    # A tool said that it gave up early, so its exit does not mean that it saw everything.
    stopped: bool = False
    # Source files as printed, and larger units (a crate, a Gradle task, a project), that were compiled.
    built: frozenset[str] = frozenset()
    # The same, but taken from a cache or found up to date.
    reused: frozenset[str] = frozenset()
    # Ids as in `Diagnostic.test`, where the output names them.
    passed_tests: frozenset[str] = frozenset()
    skipped_tests: frozenset[str] = frozenset()
    # Each total that a test runner printed, in order.
    totals: tuple[Total, ...] = ()
    files_run: tuple[FilesRun, ...] = ()
    # The commands that make, a package manager, tox or `set -x` printed before running them, in order.
    echoes: tuple[str, ...] = ()
    # A program could not start, or died. In bare output, which has no exit status, the last lines say so.
    crashed: bool = False
    # The last lines, for excerpts. Kept for a step that did not pass, or if `ScanOptions.keep_tails` asks.
    tail: tuple[str, ...] = ()
    # Only in records from before `totals`: the last few lines of a step that ran tests. Nothing reads it.
    closing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """A piece of a step that a wrapper runs by itself: a package's task, a layer, a session or a hook."""

    name: str  # The same from run to run.
    package: str = ""  # Set for a workspace's package, whose paths and test ids are its own.
    folder: str = ""  # From the repository's root, where the log shows it.
    state: PartState
    is_hook: bool = False  # It checks the files that its runner hands it, whatever its own command.
    # What it alone shows. The script is its own command, where the wrapper prints that.
    work: Step = field(default_factory=Step)


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkout:
    """What the checkout step says was built. A job writes its own log, so this is a claim."""

    commit: str | None = None  # Abbreviated, after a checkout by archive.
    # From "Merge <head> into <base>", when a pull request's test merge was checked out.
    merged_head: str | None = None
    merged_into: str | None = None
    pull: int | None = None  # From the ref that was checked out, "refs/remotes/pull/N/merge".

    def names(self, commit: str) -> bool:
        """Either SHA may be abbreviated."""
        return self.commit is not None and (commit.startswith(self.commit) or self.commit.startswith(commit))


@dataclass(frozen=True, slots=True, kw_only=True)
class Breakdown:
    """Why a job did not pass, as far as its own log tells."""

    cause: Cause
    excerpt: str
    step: int = 0
    # False when nothing was recognised, and the excerpt is only a guess from the step's last lines.
    recognised: bool = True
    # When the step began, such as "2026-03-01T10:25:46", which finds it in GitHub's list of steps.
    began: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Scan:
    """All that later steps ask of a log or report, because the raw text is never kept."""

    diagnostics: tuple[Diagnostic, ...] = ()
    steps: tuple[Step, ...] = ()
    outcome: Outcome = Outcome.UNKNOWN
    breakdown: Breakdown | None = None
    # The same for other steps that may have failed, since only GitHub knows for sure which one did.
    other_breakdowns: tuple[Breakdown, ...] = ()
    job_name: str | None = None  # The name that the log gives itself.
    checkout: Checkout = Checkout()
    # Such as {"gcc": "13.2.0", "runner image": "ubuntu-24.04 20260112.1"}.
    versions: Mapping[str, str] = field(default_factory=dict)
    artifact_ids: frozenset[int] = frozenset()  # Those that the job uploaded.
    is_report: bool = False  # A structured report, such as SARIF or JUnit XML.
    # Why `diagnostics` may lack some that the input holds, such as a limit that was met.
    incomplete: str | None = None
    outdated: bool = False  # Other parsers than today's made it, and its input is gone.


@dataclass(frozen=True, slots=True, kw_only=True)
class ScanOptions:
    # The JSON text of each problem-matcher file.
    matchers: tuple[str, ...] = ()
    keep_tails: bool = False
    # False leaves out what only a comparison needs, such as units, passed tests, versions and the commit.
    evidence: bool = True


class UnreadableError(Exception):
    """One input cannot be read. The message names the cause, in words fit to show to a user."""
