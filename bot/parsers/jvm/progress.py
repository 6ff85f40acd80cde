"""Which Gradle task or Maven goal is running, and which have run."""

from dataclasses import dataclass, field

from bot.parsers.base import Cursor, Fact, Sign


@dataclass(slots=True)
class BuildProgress:
    """A unit's start does not show that it saw all of its sources, so it counts once it is over."""

    current: str | None = None
    started: set[str] = field(default_factory=set)
    parallel: bool = False
    ran_kotlin: bool = False

    def start(self, unit: str) -> None:
        self.current = unit
        self.started.add(unit)
        self.ran_kotlin = self.ran_kotlin or "kotlin" in unit.rpartition(":")[2].lower()

    def abandon(self, unit: str | None) -> None:
        self.started -= {unit}

    def finish(self) -> list[Fact]:
        built = [Fact(Sign.BUILT, unit) for unit in sorted(self.started)]
        self.started.clear()
        self.current, self.ran_kotlin = None, False
        return built


def progress(cursor: Cursor) -> BuildProgress:
    if "jvm.progress" not in cursor.memory:
        cursor.memory["jvm.progress"] = BuildProgress()
    known: BuildProgress = cursor.memory["jvm.progress"]
    return known


def unit_of(cursor: Cursor, work: str, path: str | None = None) -> str | None:
    """The running unit, if it can have printed this: its name holds `work`, and the file is its own.

    The output of parallel tasks often lands under another's heading, and a wrong unit would let a
    cached file pass for a compiled one.
    """
    state = progress(cursor)
    if state.current is None or state.parallel:
        return None
    project, _, task = state.current.rpartition(":")
    if work not in task.lower():
        return None
    if path is None:
        return state.current
    folders = path.replace("\\", "/").split("/")
    is_gradle_subproject = project.startswith(":")
    if is_gradle_subproject and project.rpartition(":")[2] not in folders:
        return None
    source_set = folders[folders.index("src") + 1 :][:1] if "src" in folders else []
    if source_set and ("test" in source_set[0].lower()) != ("test" in task.lower()):
        return None
    return state.current
