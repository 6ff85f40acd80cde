"""Docker's builders. Only a layer that runs a command is a part."""

import re

from bot.model.scan import PartState
from bot.parsers.base import Cursor, Effect, PartNews
from bot.parsers.shapes import take
from bot.parsers.wrapper import PartLine, Wrapper

_RUN = r"RUN (?:--\S+ +)*(?P<command>.+)"
_SHOWN = "buildkit.shown"


def _read_layer(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory[_SHOWN] = True
    command = " ".join(news.command.split())
    stage = " ".join(word for word in line.groupdict().get("stage", "").split() if not word[0].isdigit())
    return [news._replace(name=f"RUN {command}", command=command, stage=stage)]


def _skip_repeat(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """BuildKit prints a failed layer's last lines again, without the headings that say whose they are."""
    if _SHOWN in cursor.memory:
        take(cursor, lambda repeated: repeated != "------")
    return []


WRAPPERS = (
    Wrapper(
        name="buildkit",
        title="Docker BuildKit",
        part="a `RUN` layer, also under Compose and `docker/build-push-action`",
        lines=(
            PartLine(
                trigger=r"\] RUN ",
                pattern=rf"(?P<label>#\d+) \[(?P<stage>[^\]]+)\] {_RUN}",
                effect=Effect.LABELS,
                read=_read_layer,
            ),
            PartLine(
                trigger="#[0-9]+ (?:DONE|CACHED|CANCELED|ERROR)",
                pattern=r"(?P<label>#\d+) (?P<status>[A-Z]+)(?:.* exit code: (?P<exit>\d+)$)?",
                state={
                    "DONE": PartState.PASSED,
                    "CACHED": PartState.CACHED,
                    "CANCELED": PartState.CUT,
                    "ERROR": PartState.FAILED,
                },
            ),
            PartLine(
                trigger="output clipped, log limit",
                pattern=r".*\[output clipped, log limit ",
                read=lambda news, line, cursor: [news._replace(clipped=True)],
            ),
            PartLine(trigger=r" > \[", pattern=r" > \[[^\]]+\] RUN .*:$", read=_skip_repeat),
        ),
    ),
    Wrapper(
        name="docker",
        title="Docker's classic builder",
        part="a `RUN` layer",
        lines=(
            PartLine(
                trigger=" : RUN ", pattern=rf"Step \d+/\d+ : {_RUN}", effect=Effect.OPENS, read=_read_layer
            ),
            PartLine(
                trigger=" ---> ",
                pattern=r" ---> (?:(?P<status>Using cache)|[0-9a-f]{12})$",
                effect=Effect.CLOSES,
                state={"Using cache": PartState.CACHED, "": PartState.PASSED},
            ),
            PartLine(
                trigger="returned a non-zero code",
                pattern=r"The command .* returned a non-zero code: (?P<exit>\d+)",
                effect=Effect.CLOSES,
            ),
        ),
    ),
)
