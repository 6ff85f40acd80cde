"""Gradle and Maven. Their parsers read the lines, since those also tell what was built."""

from collections.abc import Sequence

from bot.model.scan import Diagnostic, Kind
from bot.parsers.jvm.tasks import could_have_read, tools_of
from bot.parsers.wrapper import Wrapper

_SAME_FOLDER = 3


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _likeness(task: str, path: str) -> int:
    """How well the task's project fits the folder above the file's `src`, which need not bear its name."""
    before, src, _ = f"/{path}".partition("/src/")
    project = task.rpartition(":")[0]
    if not (src and project):
        return _SAME_FOLDER if src and not before else 0
    folder, name = _squeezed(before.rpartition("/")[2]), _squeezed(project.rpartition(":")[2])
    if _squeezed(before) == _squeezed(project):
        return _SAME_FOLDER
    return 2 if folder == name else int(name in folder)


def _is_able(task: str, found: Diagnostic) -> bool:
    return found.tool in tools_of(task) and could_have_read(task, found.path or "")


def _gradle_task(found: Diagnostic, heading: str, ran: Sequence[str]) -> str | None:
    """Standard error comes before or after its own task's line. A test's result is on standard output."""
    if found.kind is Kind.TEST:
        return heading or None
    path = found.path or ""
    if _is_able(heading, found) and _likeness(heading, path) == _SAME_FOLDER:
        return heading
    able = [task for task in ran if _is_able(task, found)]
    likeness = {task: _likeness(task, path) for task in able}
    best = max(likeness.values(), default=0)
    likely = [task for task in able if likeness[task] == best]
    return likely[0] if len(likely) == 1 else heading if heading in likely else None


def _maven_goal(found: Diagnostic, heading: str, ran: Sequence[str]) -> str | None:
    """The parser opens no heading in a parallel build."""
    return heading or None


WRAPPERS = (
    Wrapper(
        name="gradle",
        title="Gradle",
        part="a task that compiles, checks or tests",
        parts_are_units=True,
        attribute=_gradle_task,
    ),
    Wrapper(
        name="maven",
        title="Maven",
        in_turn=True,
        part="a module's goal, or a module that is skipped",
        attribute=_maven_goal,
    ),
)
