"""Bazel, which names an action only when that prints something, and only after it has ended."""

import re

from bot.model.scan import PartState
from bot.parsers.base import Cursor, Effect, PartNews, regex
from bot.parsers.wrapper import PartLine, Wrapper

_TARGET = r"(?P<name>@{0,2}[\w.+~-]*//\S+)"
_COUNTS = regex(r" \(\d+ [^()]*\)| \[for \w+\]")


def _read_action(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [news._replace(name=_COUNTS.sub("", news.name))]


def _read_clipped(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """The notice may stand under no heading, so it is also a part by itself."""
    return [news._replace(name="", clipped=True), news]


def _read_test(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [news._replace(retried=line["status"] == "FLAKY")]


WRAPPERS = (
    Wrapper(
        name="bazel",
        title="Bazel",
        part="an action that prints something, or a test that does not simply pass",
        lines=(
            PartLine(
                trigger="INFO: From ",
                pattern="INFO: From (?!Testing )(?P<name>.+):$",
                effect=Effect.OPENS,
                name="{name}",
                state=PartState.PASSED,
                read=_read_action,
            ),
            PartLine(
                trigger=r" failed: \(",
                pattern=r"ERROR: \S+:\d+:\d+: (?P<name>.+?) failed: \((?:Exit (?P<exit>\d+))?",
                effect=Effect.OPENS,
                name="{name}",
                state=PartState.FAILED,
                read=_read_action,
            ),
            PartLine(
                trigger="= Test output for ",
                pattern=rf"=+ Test output for {_TARGET}(?: \(.*\))?:$",
                effect=Effect.OPENS,
                name="{name}",
            ),
            PartLine(
                trigger=" (?:NO STATUS|FLAKY, failed|FAILED TO BUILD|(?:FAILED|TIMEOUT) in [0-9])",
                pattern=rf"{_TARGET} +(?:\(.*cached\) )?"
                "(?P<status>NO STATUS|FLAKY|FAILED TO BUILD|FAILED|TIMEOUT)",
                name="{name}",
                state={
                    "NO STATUS": PartState.SKIPPED,
                    "FAILED TO BUILD": PartState.SKIPPED,
                    "FLAKY": PartState.PASSED,
                    "FAILED": PartState.FAILED,
                    "TIMEOUT": PartState.CUT,
                },
                read=_read_test,
            ),
            PartLine(
                trigger="exceeds maximum size of --",
                pattern=r"std(?:out|err) \(.* exceeds maximum size of --",
                name="clipped output",
                state=PartState.CUT,
                read=_read_clipped,
            ),
            PartLine(
                trigger="INFO: [0-9]+ process",
                pattern=r"INFO: \d+ process(?:es)?[:,](?:.* cache hit| \d+ internal\.$)",
                name="cached actions",
                state=PartState.CACHED,
            ),
            PartLine(
                trigger="INFO: Elapsed time: ",
                pattern="INFO: Elapsed time: ",
                effect=Effect.ENDS_RUN,
                state=PartState.PASSED,
            ),
        ),
    ),
)
