"""Maven's own lines: the goals that it ran, and the one that failed."""

import re
from itertools import islice, takewhile

from bot.model.scan import EVERYTHING, Cause, PartState
from bot.parsers.base import Cursor, Effect, Fact, Found, Parser, PartNews, Sign, regex
from bot.parsers.diagnostic_builders import excerpt
from bot.parsers.jvm.progress import progress
from bot.parsers.jvm.task_failures import cause_of
from bot.parsers.jvm.tasks import tools_of

_GOAL = regex(
    r"\[INFO\] --- (?P<plugin>[\w.-]+):[\w.-]+:(?P<goal>[\w-]+) (?:\([^()]*\) )?"
    r"@ (?P<module>[\w.-]+) ---"
)
_IDLE = regex(r"\[INFO\] (?:Nothing to compile|Tests are skipped|Not compiling (?:main|test) sources)")
_END = regex(r"\[INFO\] BUILD (?P<result>SUCCESS|FAILURE)")
_FAILURE = regex(
    r"\[ERROR\] (?:Failed to execute goal (?:[\w.-]+:(?P<work>[\w.:-]+) )?"
    r"|The build could not read |Plugin \S+ or one of its dependencies )"
)
_FAILED_GOAL = regex(
    r"(?P<plugin>[\w.-]+):[\w.-]+:(?P<goal>[\w-]+) (?:\([^()]*\) )?on project (?P<module>[\w.-]+)"
)
_POM = regex(r"\[INFO\]   from (?P<folder>.+)[\\/]pom\.xml")
_MODULE = regex(r"\[INFO\] -+< [\w.-]+:(?P<module>[\w.-]+) >-")
_SKIPPED = regex(r"\[INFO\] (?P<module>\S.*?)(?: \d[\w.-]*)?(?: \.++)? SKIPPED")
_PLUGIN_WORDS = regex("^maven-|(?:-maven)?-plugin$")
_FOLDERS = "maven.folders"
_ADVICE = ("[ERROR] -> [Help", "[ERROR] To see the full stack trace")
_VERSION = regex(r"(?:Apache Maven (?P<maven>\d[\w.-]*)|Java version: (?P<javac>\d[\w.+-]*),)")


def _about(goal: re.Match[str], cursor: Cursor) -> PartNews:
    """Releases before 3.9 give a plugin's name in full. A lone module is no package among others."""
    work, module = f"{_PLUGIN_WORDS.sub('', goal['plugin'])}:{goal['goal']}", goal["module"]
    folders = cursor.memory.get(_FOLDERS)
    return PartNews(
        "maven",
        name=f"{module}:{work}",
        package="" if folders is None else module,
        folder=(folders or {}).get(module, ""),
        command=work,
        tools=tools_of(work.replace(":", "-")),
    )


def _read_reactor(cursor: Cursor) -> Found | None:
    if cursor.line == "[INFO] Reactor Build Order:":
        cursor.memory[_FOLDERS] = {}
    elif skipped := _SKIPPED.fullmatch(cursor.line):
        return [PartNews("maven", name=skipped["module"], state=PartState.SKIPPED)]
    elif (pom := _POM.fullmatch(cursor.line)) and _FOLDERS in cursor.memory:
        for module in filter(None, map(_MODULE.match, islice(cursor.behind(), 2))):
            cursor.memory[_FOLDERS][module["module"]] = pom["folder"]
    return None


def _read_goal(cursor: Cursor) -> Found | None:
    if not (found := _GOAL.fullmatch(cursor.line)):
        return None
    progress(cursor).start(f"{found['module']}:{found['goal']}")
    # The lines of parallel modules do not say whose they are.
    news = _about(found, cursor)._replace(effect=Effect.TELLS if progress(cursor).parallel else Effect.OPENS)
    ran = Fact(Sign.RAN, "javac" if "compiler" in found["plugin"] else "maven")
    return [news, ran, Fact(Sign.ECHOED, news.command)]


def _read_idle(cursor: Cursor) -> Found | None:
    state = progress(cursor)
    if not _IDLE.match(cursor.line):
        return None
    state.abandon(state.current)
    idle = PartState.CACHED if "Nothing to compile" in cursor.line else PartState.SKIPPED
    reused = Fact(Sign.REUSED, EVERYTHING if state.parallel else state.current or EVERYTHING)
    return [reused, PartNews("maven", state=idle)]


def _remember_threads(cursor: Cursor) -> None:
    progress(cursor).parallel = True


def _abandon_goal(cursor: Cursor) -> None:
    state = progress(cursor)
    state.abandon(state.current)


def _read_end(cursor: Cursor) -> Found | None:
    if not (found := _END.fullmatch(cursor.line)):
        return None
    state = progress(cursor)
    if state.parallel:
        state.started.clear()
    is_sure = found["result"] == "SUCCESS" or not state.parallel
    end = PartNews("maven", Effect.ENDS_RUN, state=PartState.PASSED if is_sure else PartState.CUT)
    if found["result"] == "SUCCESS":
        return [end, *state.finish(), Fact(Sign.FINISHED, "maven")]
    state.abandon(state.current)
    return [end, *state.finish(), Fact(Sign.STOPPED)]


def _read_failure(cursor: Cursor) -> Found | None:
    if not (found := _FAILURE.match(cursor.line)):
        return None
    below = takewhile(
        lambda line: line.startswith("[ERROR]") and not line.startswith(_ADVICE), cursor.ahead()
    )
    cause = cause_of(found["work"]) if found["work"] else Cause.BUILD
    goal = _FAILED_GOAL.match(cursor.line, found.start("work")) if found["work"] else None
    failed = [_about(goal, cursor)._replace(state=PartState.FAILED)] if goal else []
    return [*failed, Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, cause, excerpt([cursor.line, *below]))]


def _read_version(cursor: Cursor) -> Found | None:
    if not (found := _VERSION.match(cursor.line)):
        return None
    return [Fact(Sign.VERSION, tool, text) for tool, text in found.groupdict().items() if text]


PARSERS = (
    Parser(triggers=(r"\] --- ",), read=_read_goal),
    Parser(triggers=("Nothing to compile", "Tests are skipped", "Not compiling "), read=_read_idle),
    Parser(triggers=("Reactor Build Order", r"\]   from ", " SKIPPED\n"), read=_read_reactor),
    Parser(triggers=("Using the MultiThreadedBuilder",), read=_remember_threads),
    Parser(triggers=("COMPILATION ERROR",), read=_abandon_goal),
    Parser(triggers=("BUILD (?:SUCCESS|FAIL)",), read=_read_end),
    Parser(
        triggers=("Failed to execute goal ", "build could not read ", "one of its dependencies "),
        read=_read_failure,
    ),
    Parser(triggers=("Apache Maven [0-9]", "Java version: "), read=_read_version, evidence_only=True),
)
