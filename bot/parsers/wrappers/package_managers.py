"""pnpm, npm, Yarn and Bun, as they run a script in each package of a workspace. And concurrently."""

import re

from bot.model.scan import PartState
from bot.parsers.base import Cursor, Effect, PartNews, regex
from bot.parsers.wrapper import MINGLED, PartLine, Wrapper

_SCRIPT = regex(r"[>$] (?P<command>.+)")
_YARN_BANNER = regex(r"yarn run v1\.")
_IN_WORKSPACES = r"npm (?:[^ \n]+ ){0,4}(?:--workspace|-ws|-w |--filter|--recursive|-r |-F )"
_RUNS_WORKSPACES = regex(rf"{_IN_WORKSPACES}|\b(?:turbo|nx|lerna|workspaces) ")
_BAILED = "pnpm.bailed"
_EXIT = r"(?P<exit>-?\d+|SIG[A-Z]+)"


def _read_pnpm_script(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    # pnpm drops the start of a long folder. A dependency's is foreign whatever its start.
    is_shortened = news.folder.startswith("...") and "node_modules/" not in news.folder
    package = "" if news.folder == "." else news.folder
    return [news._replace(package=package, folder="" if is_shortened else news.folder)]


def _read_heading(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    if MINGLED in cursor.memory:
        return []
    script = _SCRIPT.match(next(cursor.ahead(), ""))
    if script and not news.folder and _RUNS_WORKSPACES.search(script["command"]):
        return [PartNews(news.wrapper, Effect.CLOSES)]
    # After a failure, pnpm starts one more script as it exits.
    state = PartState.CUT if cursor.memory.pop(_BAILED, False) else None
    return (
        [news._replace(command=script["command"] if script else "", state=state)]
        if script or news.folder
        else []
    )


def _read_failure(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory[_BAILED] = "FIRST_FAIL" in line[0]
    return [news]


def _read_yarn_heading(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [news] if _YARN_BANNER.match(next(cursor.ahead(), "")) else []


WRAPPERS = (
    Wrapper(
        name="pnpm",
        title="pnpm",
        part="a package's script, or a dependency's install script",
        lines=(
            PartLine(
                trigger=r"\w\$ \S",
                pattern=r"(?P<label>(?P<folder>[\w./@+-]+) (?P<task>[\w:-]+))\$ (?P<command>.+)",
                effect=Effect.LABELS,
                name="{folder}:{task}",
                read=_read_pnpm_script,
            ),
            PartLine(
                trigger=": (?:Done|Failed)\n",
                pattern="(?P<status>Done|Failed)$",
                state={"Done": PartState.PASSED, "Failed": PartState.FAILED},
            ),
        ),
    ),
    Wrapper(
        name="npm",
        title="npm",
        part="a workspace's script. pnpm's too, where it runs one at a time",
        command=_IN_WORKSPACES,
        in_turn=True,
        guesses=True,
        lines=(
            PartLine(
                trigger=r"> [@a-zA-Z][^ \n]*@[0-9a-z.+-]* [a-z]",
                pattern=r"> (?P<package>\S[^\s@]*)@\S* (?P<task>\S+)(?: (?P<folder>(?:/|[A-Z]:\\).*))?$",
                effect=Effect.OPENS,
                name="{package}:{task}",
                read=_read_heading,
            ),
            PartLine(
                trigger="npm (?:error|ERR!) +(?:at )?location",
                pattern=r"npm (?:error|ERR!) +(?:at )?location:? (?P<folder>.+)",
                state=PartState.FAILED,
            ),
            PartLine(
                trigger="ELIFECYCLE|_RUN_FIRST_FAIL",
                pattern=rf"\W*(?:ELIFECYCLE(?:.* exit code {_EXIT})?|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL)",
                state=PartState.FAILED,
                read=_read_failure,
            ),
        ),
    ),
    Wrapper(
        name="yarn",
        title="Yarn",
        part="a workspace's script, under `workspaces run` or a verbose `workspaces foreach`",
        command=r"workspaces foreach|\]: Process started|\[@[a-z0-9-]+/[a-z0-9.-]+\]: ",
        prefix=r"\[(?P<package>[@\w][\w/.-]{0,160})\]:",
        in_turn=True,
        lines=(
            PartLine(
                trigger=r"(?:\n|Z )> [@a-z][^ \n]*\n",
                pattern=r"> (?P<package>\S+)$",
                effect=Effect.OPENS,
                name="{package}",
                read=_read_yarn_heading,
            ),
            PartLine(
                trigger="Done in [0-9]",
                pattern=r"Done in [\d.]+s\.$",
                effect=Effect.CLOSES,
                state=PartState.PASSED,
            ),
            PartLine(trigger="error Command failed with", pattern=rf"error Command failed with \D*?{_EXIT}"),
            PartLine(trigger="Directory: ", pattern="Directory: (?P<folder>.+)"),
            PartLine(trigger=r"Process started", pattern="Process started$"),
            PartLine(trigger=r"Process exited \(", pattern=rf"Process exited \(exit code {_EXIT}\)"),
            PartLine(
                trigger="The command failed in workspace ",
                pattern=rf"The command failed in workspace (?P<package>\S[^\s@]*)@workspace:(?P<folder>\S+) "
                rf"with exit code {_EXIT}",
                name="{package}",
            ),
        ),
    ),
    Wrapper(
        name="bun",
        title="Bun",
        part="a package's script, under `--filter`",
        command=r"bun (?:[^ \n]+ ){0,3}(?:--filter|-F |--workspaces)",
        prefix=r"(?P<package>[@a-z][a-z0-9/._-]{0,160}) (?!error:|warning:)(?P<task>[a-z][\w:-]{0,60}):",
        prefix_name="{package}:{task}",
        lines=(PartLine(trigger=": (?:Exited|Signaled) with code ", pattern=rf"\w+ed with code {_EXIT}$"),),
    ),
    Wrapper(
        name="concurrently",
        title="concurrently",
        part="a command",
        command="concurrently [^a-z]|concurrently npm",
        prefix=r"\[(?P<name>[\w:@/.-]{1,60})\]",
        prefix_name="{name}",
        lines=(
            PartLine(trigger=" exited with code ", pattern=rf"(?P<command>.+) exited with code {_EXIT}$"),
        ),
    ),
)
