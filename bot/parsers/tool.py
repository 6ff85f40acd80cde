"""How a tool behaves, which decides what its silence proves. Each is declared beside its parser."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from bot.model.scan import Cause


class Works(Enum):
    """How a tool gets through the code."""

    BY_FILE = auto()  # It takes every file, whatever is wrong with the others. Usual for a linter.
    BY_UNIT = auto()  # It may stop at a unit that fails, or take some from a cache. Usual for a build.
    BY_PROGRAM = auto()  # It takes all files as one, so a fatal error in one ends the checking of all.
    BY_RUNNING = auto()  # It finds only what the run reaches. Usual for tests.


class Closes(Enum):
    """When a tool prints the line that its parser reports as `Sign.FINISHED`."""

    SOMETIMES = auto()  # Once, but a clean run may print nothing at all.
    ALWAYS = auto()  # Once, also when it finds nothing.
    EACH_PROGRAM = auto()  # After each test program or module, where a failure may hold back the next.


class Family(Enum):
    """Tools that do one job. A project that takes up one of them has usually dropped another."""

    C_COMPILERS = auto()
    PYTHON_LINTERS = auto()
    PYTHON_TYPE_CHECKERS = auto()
    JAVASCRIPT_LINTERS = auto()
    JAVASCRIPT_TEST_RUNNERS = auto()


class Limit(NamedTuple):
    """How many diagnostics a tool prints by default, of those that agree in the fields `per`."""

    most: int
    per: tuple[Literal["code", "message", "severity", "unit"], ...] = ()


class SettingsFile(NamedTuple):
    """A file that a tool takes its settings from."""

    name: str  # In any folder. A `*` stands for any text.
    # In a file that tools share, the table, section or key that is this tool's, with all that is under it.
    section: str | None = None


def files(*names: str) -> tuple[SettingsFile, ...]:
    """Settings files, each written as `name` or `name [section]`."""
    parts = (name.removesuffix("]").partition(" [") for name in names)
    return tuple(SettingsFile(name, section or None) for name, _, section in parts)


class Flags(NamedTuple):
    """Patterns for a tool's own options. Those that many tools share are in `tool_traits`."""

    # These three are matched at the start of one word of a command.
    narrow: str = ""  # It checks less with this.
    widen: str = ""  # It checks more with this.
    harmless: str = ""  # This changes only what it prints about itself.
    # Searched for in a script: it stops at the first failed test, and prints its usual total all the same.
    stop: str = ""
    # Words that switch on many rules at once, in lower case.
    rule_sets: tuple[str, ...] = ()


class Units(NamedTuple):
    """What is peculiar about a compiler's units."""

    are_folders_of: str = ""  # It never names a unit, but each folder of files with this suffix is one.
    built_last: str = ""  # A pattern for the files that it builds after their unit, and not if that fails.
    are_arguments: bool = False  # It goes on to each file of its command, whatever became of the others.


class Suite(NamedTuple):
    """Patterns for how a runner's tests are written and chosen."""

    # These two are searched for in a line of a test's source that has lost its white space.
    skip: str = ""  # It may keep a test from running.
    skip_many: str = ""  # Such a mark covers more than the test beside it.
    select: str = ""  # A line of its settings that leaves tests out.
    cases: str = ""  # A line of source that lists a test's cases.
    titled_cases_in: str = ""  # In files with this suffix, any string may be the title of a case.
    unloaded: str = ""  # The id of a failed test that stands for a file which could not be loaded.
    hides_skips: bool = False  # A file or a package that it lists as passed may hold skipped tests.


class Remedy(NamedTuple):
    """How a tool is told to mend what it finds. The patterns are for its call, from its name on."""

    command: str  # It may end in `{files}`.
    when: str = ""  # Matched at the call's start. The first remedy that fits is taken.
    before: str = ""  # Matched against its command up to that start, such as a launcher.
    keeps: str = ""  # Options that are repeated from the call. None may need quoting.
    unless: str = ""  # Options that change the result and cannot safely be repeated.
    # For files too many to name, if the command cannot take their folder. It may hold `{globs}`.
    for_many: str = ""
    runs_in: str = ""  # Matched at a path's start: its group `folder` is where the command must be run.
    project: str = ""  # Files that mark that folder, where an earlier step's input names one.
    strict: str = ""  # Options under which warnings fail the step too.
    leaves: str = ""  # Codes for which the tool prints a fix that this command does not apply.


CRATE_FOLDER = r"(?!(?:src|tests|examples|benches)/)(?P<folder>.+?)/(?:src|tests|examples|benches)/"


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    """A tool whose output is read. Most need only the first five fields."""

    name: str  # As in `Diagnostic.tool`.
    title: str
    reads: str  # Which of its outputs are understood.
    cause: Cause  # What its complaints make of a failed job: BUILD, LINT or TEST.
    # A pattern for the commands that run it, searched for in a step's script.
    # It is joined to others, so a flag must be scoped, as in `(?i:...)`.
    command: str | None = None
    # The programs that start it, where they do not begin as its name does.
    programs: tuple[str, ...] = ()
    works: Works | None = None  # None for what is usual for its cause.
    closes: Closes = Closes.SOMETIMES
    # With its default settings it exits non-zero on any finding, even a warning. So a pass means none.
    fails_on_warnings: bool = False
    family: Family | None = None
    # Patterns for whole codes, in lower case and with "-" for "_".
    fatal: str = ""  # It gives up after these. A plain syntax error needs no mention.
    needs_clean_file: str = ""  # It seeks these last, and not in a file that has an error.
    about_many_files: str = ""  # It reports these in whichever file it read last.
    limits: tuple[Limit, ...] = ()
    settings: tuple[SettingsFile, ...] = ()
    flags: Flags = field(default_factory=Flags)
    units: Units = field(default_factory=Units)
    suite: Suite = field(default_factory=Suite)
    # False if it gives a file's name or its place in a package, and not its path from where it runs.
    whole_paths: bool = True
    judges_files: bool = False  # It says that a file is wrong as a whole, as a formatter does.
    remedies: tuple[Remedy, ...] = ()  # For those of its diagnostics that are `fixable`.

    @property
    def compiles(self) -> bool:
        return self.works is Works.BY_UNIT or (self.works is None and self.cause is Cause.BUILD)

    @property
    def runs_the_code(self) -> bool:
        return self.works is Works.BY_RUNNING or self.cause is Cause.TEST

    @property
    def closes_once(self) -> bool:
        """Whether its closing line ends its whole run."""
        return self.closes is not Closes.EACH_PROGRAM and not self.compiles
