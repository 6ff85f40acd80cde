"""Turborepo, Nx, Lerna and their kin, which run a workspace's tasks side by side and cache them."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from bot.model.scan import PartState
from bot.parsers.base import Cursor, Effect, PartNews, regex
from bot.parsers.wrapper import MINGLED, PartLine, Wrapper

GROUP = r"(?:##\[group\]|::group::)?"
_TASK = r"(?P<package>[^\s:#]+)[:#](?P<task>[\w:./-]*\w)"
_NAME = "{package}:{task}"

_CACHE = r"cache (?:miss|bypass|hit(?: \([^()]*\))?, (?P<status>replaying|suppressing))"
_CACHE_STATES = {"replaying": PartState.PASSED, "suppressing": PartState.CACHED}
_HEADING = regex(rf"{GROUP}{_TASK}")
_GROUPED = "turbo.grouped"
_SCOPE = "turbo.scope"
_MOST_TASKS = 20
_NX_RUNS = "nx.running"
_RUNNING = regex(r" *• Running (?P<tasks>.+) in \d+ packages?")
_CACHED = regex(r"Cached: +[1-9]")
_FAILED = regex(r"Failed: +(?P<tasks>.+)")
_LISTED = regex(rf" *- {_TASK}")
_MOON_ENDED = regex(r"\bcached\b|\b\d+m?s\b")
_LISTS = {"Failed tasks": PartState.FAILED, "Tasks not run": PartState.SKIPPED}
# A task that is cancelled gets a cross too, so only the closing list shows a failure.
_TICKS = {"✅": PartState.PASSED, "❌": PartState.CUT}


def _about(news: PartNews, task: re.Match[str]) -> PartNews:
    return _at_root(news._replace(name=_NAME.format_map(task.groupdict()), package=task["package"]))


def _at_root(news: PartNews) -> PartNews:
    """Turborepo calls the workspace itself `//`."""
    return news._replace(package="") if news.package == "//" else news


def _read_prefixed(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [_at_root(news)]


def _read_grouped(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """The task's name is on the line above: as a group's title, or bare if the task failed."""
    above = next(cursor.behind(), "")
    if not (heading := _HEADING.fullmatch(above)):
        if line.re.match(above):
            cursor.memory[MINGLED] = True
        return [news._replace(effect=Effect.TELLS)]
    task = _about(news, heading)
    # A task is printed as it ends. Those before the first that fails cannot have been cancelled by it.
    passed: list[PartNews] | None = cursor.memory.setdefault(_GROUPED, [])
    if not heading.start("package"):
        cursor.memory[_GROUPED] = None
        return [*(passed or ()), task]
    if passed is not None and not task.state:
        passed.append(task._replace(effect=Effect.TELLS, state=PartState.PASSED))
    return [task]


def _read_scope(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    if running := _RUNNING.fullmatch(next(cursor.ahead(), "")):
        cursor.memory[_SCOPE] = line["packages"].split(", "), running["tasks"].split(", ")
    return []


def _read_summary(news: PartNews, line: re.Match[str], cursor: Cursor) -> Iterator[PartNews]:
    cursor.memory.pop(_GROUPED, None)
    below = list(islice(cursor.ahead(), 4))
    failed = [name for found in map(_FAILED.match, below) if found for name in found["tasks"].split(", ")]
    for task in filter(None, map(_HEADING.fullmatch, failed)):
        yield _about(news._replace(effect=Effect.TELLS, state=PartState.FAILED), task)
    # A task that a sibling's failure cancels is printed just as one that passed.
    all_ended = int(line["passed"]) + len(failed) == int(line["all"])
    # Some modes print nothing for a task that passes, and the summary does not say which were cached.
    hidden = PartState.CACHED if any(map(_CACHED.match, below)) else PartState.QUIET
    packages, tasks = cursor.memory.pop(_SCOPE, ((), ()))
    unnamed = PartNews(news.wrapper, state=hidden if all_ended else PartState.SKIPPED)
    in_scope = tuple(
        _at_root(unnamed._replace(name=f"{package}:{task}", package=package))
        for package in packages
        for task in tasks[:_MOST_TASKS]
    )
    yield news._replace(
        state=PartState.PASSED if all_ended else PartState.CUT, planned=(int(line["all"]), in_scope)
    )


def _read_nx_start(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory[_NX_RUNS] = True
    return []


def _read_nx_task(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    # Lerna's heading is no more than `> web:build`, as is npm's for a script of that name.
    if "nx run " not in line[0] and _NX_RUNS not in cursor.memory:
        return []
    # With `--output-style=stream`, the task's lines begin with its project.
    state = PartState.PASSED if line["cached"] else news.state
    return [news._replace(label=news.package, state=state)]


def _read_nx_list(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    listed = takewhile(lambda row: not row or _LISTED.match(row), cursor.ahead())
    return [_about(news, task) for task in map(_LISTED.match, listed) if task]


def _read_nx_end(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """Nx lets every task end, and lists those that failed, unless it is told to bail out."""
    bailed = any(row.startswith("Tasks not run") for row in islice(cursor.ahead(), 3))
    return [news._replace(state=PartState.CUT if bailed else PartState.PASSED)]


def _read_moon_task(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """One form serves a task's start and its end. A task from the cache has its output replayed."""
    if not _MOON_ENDED.search(line["notes"] or ""):
        return [news]
    return [news._replace(effect=Effect.CLOSES, state=PartState.PASSED)]


WRAPPERS = (
    Wrapper(
        name="turbo",
        title="Turborepo",
        part="a package's task",
        may_hide=True,
        lines=(
            PartLine(
                trigger=": cache (?:miss|hit|bypass)",
                pattern=rf"(?P<label>{_TASK}): {_CACHE}",
                effect=Effect.LABELS,
                name=_NAME,
                state=_CACHE_STATES,
                read=_read_prefixed,
            ),
            PartLine(
                trigger="cache (?:miss, exec|hit[^\n]* (?:replaying|suppressing) |bypass, force)",
                pattern=_CACHE,
                effect=Effect.OPENS,
                state=_CACHE_STATES,
                read=_read_grouped,
            ),
            PartLine(
                trigger=r"ERROR:? +command \(",
                pattern=rf" *(?:ERROR +)?{_TASK}: +(?:ERROR:? +)?command \((?P<folder>[^()]+)\) "
                r".* exited \((?P<exit>-?\d+)\)",
                name=_NAME,
                read=_read_prefixed,
            ),
            PartLine(
                trigger="Packages in scope: ",
                pattern=" *• Packages in scope: (?P<packages>.+)",
                read=_read_scope,
            ),
            PartLine(
                trigger=" Tasks:  ",
                pattern=r" *Tasks: +(?P<passed>\d{1,9}) successful, (?P<all>\d{1,9}) total",
                effect=Effect.ENDS_RUN,
                read=_read_summary,
            ),
        ),
    ),
    Wrapper(
        name="nx",
        title="Nx and Lerna",
        part="a project's task",
        lines=(
            PartLine(
                trigger=r"> nx run |(?:✅|❌|⏩|🔁) > |(?:\n|Z )> [@a-z][^ :\n]*:[a-z][^ \n]*(?:\n|  \[)",
                pattern=rf"{GROUP}(?:(?P<status>[^\w\s]+) )?> (?:nx run )?{_TASK}"
                r"(?: --[^\[]*+)?(?: *+\[(?P<cached>[a-z ,]{0,60}cache[a-z ,]{0,60})\])?$",
                effect=Effect.OPENS,
                name=_NAME,
                state=_TICKS,
                read=_read_nx_task,
            ),
            PartLine(
                trigger="Running targets? |lerna notice cli ",
                pattern=r" *(?:> +)?(?:NX|Lerna \(powered by Nx\)) +Running target(?!.* failed$)"
                "|lerna notice cli ",
                read=_read_nx_start,
            ),
            PartLine(
                trigger="✔ +nx run ",
                pattern=rf" *✔ +nx run {_TASK}",
                name=_NAME,
                state=PartState.QUIET,
                read=lambda news, line, cursor: [
                    news._replace(state=PartState.CACHED) if "cache" in line.string[line.end() :] else news
                ],
            ),
            PartLine(
                trigger="Successfully ran target|Running targets? [^\n]* failed",
                pattern=r" *(?:> +)?(?:NX|Lerna \(powered by Nx\)) +(?:Successfully ran|Running .* failed$)",
                effect=Effect.ENDS_RUN,
                read=_read_nx_end,
            ),
            PartLine(
                trigger="Failed tasks:|Tasks not run because",
                pattern=" *(?P<status>Failed tasks|Tasks not run)",
                state=_LISTS,
                read=_read_nx_list,
            ),
            # Lerna without Nx names a package only before its script's heading.
            PartLine(
                trigger=r": [>$] [@a-z]",
                pattern=r"(?P<label>(?P<package>[@\w][\w/.-]*)): (?:> \S[^\s@]*@\S+ |\$ \w)",
                effect=Effect.LABELS,
                name="{package}",
            ),
        ),
    ),
    Wrapper(
        name="rush",
        title="Rush",
        part="a project's operation",
        lines=(
            PartLine(
                trigger=r"\]==\n",
                pattern=r"==\[ (?P<package>\S+)(?P<phase> \([\w:-]+\))? \]=+\[ \d+ of \d+ \]==",
                effect=Effect.OPENS,
                name="{package}{phase}",
            ),
            PartLine(
                trigger='" (?:completed |failed to build|was restored from|was skipped|is blocked by)',
                pattern=r'"(?P<package>[^\s"]+)(?P<phase> \([\w:-]+\))?" '
                "(?P<status>completed (?:with|success)|failed to build|was restored|was skipped|is blocked)",
                effect=Effect.CLOSES,
                name="{package}{phase}",
                state={
                    # Without `--verbose`, it shows only what a project wrote to standard error.
                    "completed success": PartState.QUIET,
                    "completed with": PartState.PASSED,
                    "failed to build": PartState.FAILED,
                    "was restored": PartState.CACHED,
                    "was skipped": PartState.CACHED,
                    "is blocked": PartState.SKIPPED,
                },
            ),
        ),
    ),
    Wrapper(
        name="moon",
        title="moon",
        part="a project's task",
        command="(?:▪▪▪▪|▮▮▮▮) ",
        prefix=rf" {{0,80}}+{_TASK} \|",
        prefix_name=_NAME,
        may_hide=True,
        lines=(
            PartLine(
                trigger="(?:▪▪▪▪|▮▮▮▮) ",
                pattern=rf"[▪▮]{{4}} {_TASK}(?: \((?P<notes>[^()]+)\))?$",
                effect=Effect.OPENS,
                name=_NAME,
                read=_read_moon_task,
            ),
            PartLine(
                trigger=r"fail RunTask\(|Task [^ \n]+ (?:has )?failed",
                pattern=rf"(?:fail RunTask\(|(?:.{{0,100}} )?Task ){_TASK}(?:\)| (?:has )?failed)",
                name=_NAME,
                state=PartState.FAILED,
            ),
        ),
    ),
    Wrapper(
        name="lage",
        title="Lage",
        part="a package's task",
        lines=(
            PartLine(
                trigger=r"group[\]:]+[^ \n]+ [^ \n]+ (?:success|failed|skipped), took ",
                pattern=rf"{GROUP}(?P<package>\S+) (?P<task>\S+) (?P<status>success|failed|skipped), took ",
                effect=Effect.OPENS,
                name=_NAME,
                state={"success": PartState.PASSED, "failed": PartState.FAILED, "skipped": PartState.CACHED},
            ),
            PartLine(trigger=r"\[Tasks Count\] ", pattern=r"\[Tasks Count\] ", effect=Effect.CLOSES),
        ),
    ),
    # Its scripts' lines mingle with nothing to tell them apart, so a part only says whether its folder ran.
    Wrapper(
        name="wireit",
        title="Wireit",
        part="a package's script",
        lines=(
            PartLine(
                trigger=r"\] (?:Already fresh|Restored from|Executed succ|Killed|Failed with exit)",
                pattern=r"\S+ \[(?P<name>(?:(?P<folder>[\w.@-]*[\w@-](?:/[\w.@-]+)+):)?[\w:.-]+)\] "
                "(?P<status>Already|Restored|Executed|Killed|Failed)",
                name="{name}",
                state={
                    "Already": PartState.CACHED,
                    "Restored": PartState.CACHED,
                    "Executed": PartState.PASSED,
                    "Killed": PartState.CUT,
                    "Failed": PartState.FAILED,
                },
            ),
        ),
    ),
)
