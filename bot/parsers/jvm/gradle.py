"""Gradle's own lines: the tasks that it ran or reused, and what went wrong."""

from itertools import takewhile

from bot.model.scan import Cause, PartState
from bot.parsers.base import Cursor, Effect, Fact, Found, Parser, PartNews, Sign, regex
from bot.parsers.diagnostic_builders import excerpt
from bot.parsers.jvm.progress import progress
from bot.parsers.jvm.task_failures import cause_of
from bot.parsers.jvm.tasks import tools_of

_TASK = regex(r"> Task (?P<task>:\S+)(?: (?P<result>[A-Z-]+))? *")
_STATES = {
    "UP-TO-DATE": PartState.CACHED,
    "FROM-CACHE": PartState.CACHED,
    "SKIPPED": PartState.SKIPPED,
    "NO-SOURCE": PartState.SKIPPED,
    "FAILED": PartState.FAILED,
}
_NOT_RUN = ("UP-TO-DATE", "FROM-CACHE", "SKIPPED")
# The other tasks print no diagnostics, and a large build has thousands of them.
_CHECKING = regex("compile|test|javadoc|check|lint|detekt|kapt|ksp|pmd|spotbugs")
_END = regex(r"BUILD (?P<result>SUCCESSFUL|FAILED)(?: in .+)?")
_FAILED_TASK = regex(r"Execution failed for task '(?P<task>[^']+)'")
_SECTION_ENDS = ("* Try:", "* Exception is:", "* What went wrong:", "BUILD FAILED")
_VERSION = regex(r"Welcome to Gradle (?P<version>\d[\w.-]*)!")


def _read_task(cursor: Cursor) -> Found | None:
    if not (found := _TASK.fullmatch(cursor.line)):
        return None
    task, state = found["task"], progress(cursor)
    state.current = None
    if not _CHECKING.search(task.rpartition(":")[2].lower()):
        return [PartNews("gradle", Effect.CLOSES)]
    news = PartNews(
        "gradle",
        Effect.OPENS,
        task,
        _STATES.get(found["result"]),
        task.rpartition(":")[0],
        tools=tools_of(task),
    )
    if found["result"] in _NOT_RUN:
        state.abandon(task)
        return [news, Fact(Sign.REUSED, task), PartNews("gradle", Effect.CLOSES)]
    state.start(task)
    if found["result"] == "FAILED":
        state.abandon(task)
    return [news]


def _read_end(cursor: Cursor) -> Found | None:
    if not (found := _END.fullmatch(cursor.line)):
        return None
    # Gradle lets the tasks that it has started come to their ends.
    built: list[Fact | PartNews] = [
        PartNews("gradle", Effect.ENDS_RUN, state=PartState.PASSED),
        *progress(cursor).finish(),
    ]
    return [*built, Fact(Sign.STOPPED)] if found["result"] == "FAILED" else built


def _read_what_went_wrong(cursor: Cursor) -> Found | None:
    if cursor.line.strip() != "* What went wrong:":
        return None
    lines = list(takewhile(lambda line: not line.startswith(_SECTION_ENDS), cursor.ahead()))
    text = excerpt(lines)
    failed = _FAILED_TASK.search(text)
    cause = cause_of(failed["task"].rpartition(":")[2]) if failed else Cause.BUILD
    facts: list[Fact | PartNews] = [
        PartNews("gradle", Effect.CLOSES),
        Fact(Sign.STOPPED),
        Fact(Sign.EXPLAINS, cause, text),
    ]
    if failed:
        task = failed["task"]
        facts.append(PartNews("gradle", name=task, state=PartState.FAILED, package=task.rpartition(":")[0]))
        progress(cursor).abandon(failed["task"])
        if "There were failing tests" in text and "--fail-fast" not in cursor.script:
            facts += [Fact(Sign.BUILT, failed["task"]), Fact(Sign.FINISHED, "junit")]
    return facts


def _read_version(cursor: Cursor) -> Found | None:
    found = _VERSION.fullmatch(cursor.line)
    return [Fact(Sign.VERSION, "gradle", found["version"])] if found else None


PARSERS = (
    Parser(triggers=("> Task :",), read=_read_task, evidence_only=True),
    # Only these tasks, and only when they run, decide whether a line is a diagnostic.
    Parser(triggers=(r"> Task :[^ \n]*(?:[Kk]otlin|[Tt]est)[^ :\n]* *(?:\n|FAILED)",), read=_read_task),
    Parser(triggers=("BUILD (?:SUCCESS|FAIL)",), read=_read_end),
    Parser(triggers=("What went wrong:",), read=_read_what_went_wrong),
    Parser(triggers=("Welcome to Gradle ",), read=_read_version, evidence_only=True),
)
