"""pre-commit, prek and Lefthook, which name each hook and seldom show its command."""

import re

from bot.model.scan import PartState
from bot.parsers.base import Cursor, Effect, PartNews, regex
from bot.parsers.wrapper import PartLine, Wrapper

_LEFTHOOK = "lefthook.running"
_ID = regex(r"- hook id: (?P<id>\S+)")


def _read_hook(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """A hook's id heads its output, and both are left out if it passes, unless the run is verbose."""
    if hook := _ID.match(next(cursor.ahead(), "")):
        return [news._replace(runs=f"{news.runs}\n{hook['id']}")]
    state = PartState.QUIET if news.state is PartState.PASSED else news.state
    return [news._replace(state=state), PartNews(news.wrapper, Effect.CLOSES)]


def _read_banner(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory[_LEFTHOOK] = True
    return []


def _read_after_banner(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [news] if _LEFTHOOK in cursor.memory else []


WRAPPERS = (
    Wrapper(
        name="pre-commit",
        title="pre-commit and prek",
        part="a hook",
        runs_hooks=True,
        lines=(
            PartLine(
                trigger=r"\.\.Passed|\.\.Failed|[.)]Skipped",
                pattern=r"(?P<runs>\S.{0,200}?)\.{3,}+(?:\([a-z ]+\))?(?P<status>Passed|Failed|Skipped)$",
                effect=Effect.OPENS,
                name="{runs}",
                state={"Passed": PartState.PASSED, "Failed": PartState.FAILED, "Skipped": PartState.SKIPPED},
                read=_read_hook,
            ),
            PartLine(trigger="- exit code: ", pattern=r"- exit code: (?P<exit>-?\d+)$"),
            PartLine(trigger="All changes made by hooks", pattern="All changes made", effect=Effect.CLOSES),
        ),
    ),
    Wrapper(
        name="lefthook",
        title="Lefthook",
        part="a command",
        runs_hooks=True,
        lines=(
            PartLine(trigger="┃  ", pattern=r"┃  (?P<runs>\S.*) ❯$", effect=Effect.OPENS, name="{runs}"),
            PartLine(
                trigger=r" \(skip\) ",
                pattern=r"│  (?P<runs>\S.*) \(skip\) ",
                name="{runs}",
                state=PartState.SKIPPED,
            ),
            PartLine(trigger="exit status [0-9]", pattern=r"exit status (?P<exit>\d+)"),
            # Later releases have another layout.
            PartLine(trigger="› lefthook v", pattern="› lefthook v", read=_read_banner),
            PartLine(
                trigger="(?:\n|Z )│ [a-zA-Z]",
                pattern=r"│ (?P<runs>\w[^›│]*?)(?: › exit status (?P<exit>\d+))?$",
                effect=Effect.OPENS,
                name="{runs}",
                read=_read_after_banner,
            ),
            PartLine(
                trigger="  (?:✓|✗|○) [a-zA-Z][^\n]* · ",
                pattern=r"  (?P<status>[✓✗○]) (?P<runs>\w[^·]{0,200}?) ++· ",
                effect=Effect.CLOSES,
                name="{runs}",
                state={"✓": PartState.PASSED, "✗": PartState.FAILED, "○": PartState.SKIPPED},
                read=_read_after_banner,
            ),
            PartLine(
                trigger=r"summary: \(done in ",
                pattern=r"summary: \(done in ",
                effect=Effect.ENDS_RUN,
                state=PartState.PASSED,
            ),
        ),
    ),
)
