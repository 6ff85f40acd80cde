"""The scanner's view of one line and its neighbours."""

from collections.abc import Iterator
from typing import Any

from bot.limits import MAX_LINE_BYTES
from bot.model.scan import Severity
from bot.parsers.base import LINES_AHEAD, LINES_BEHIND, regex
from bot.scan.blocks import decode
from bot.scan.lines import Wrapping, split_prefix

# The scanner holds this much on each side of a line, so a reader sees the same wherever a block ends.
BYTES_AHEAD = 96 * 1024
BYTES_BEHIND = 64 * 1024

STEP_HEADER = "##[group]Run "
POST_STEP = "Post job cleanup."
JOB_END = "Cleaning up orphan processes"
_STEP_BOUNDARIES = (STEP_HEADER, POST_STEP, JOB_END)
STEP_ENDING = regex(
    r"(?P<failed>Process completed with exit code -?\d+|Docker (?:build|run|pull) failed with exit code"
    r"|The runner has received a shutdown signal)"
    r"|(?P<cancelled>(?:The operation|A task) was cancell?ed\.)"
    r"|(?P<timed_out>The action (?:'.*' )?has timed out|The job .*has exceeded the maximum execution time)"
)


class LineCursor:
    """A `Cursor` over a buffer of whole lines. One serves a whole log, moved from hit to hit."""

    __slots__ = (
        "_following",
        "consumed",
        "data",
        "end",
        "floor",
        "folder",
        "line",
        "marker",
        "memory",
        "script",
        "start",
        "wrapping",
    )

    def __init__(self) -> None:
        self.data = b""
        self.start = self.end = 0
        self.line = ""
        self.marker: Severity | None = None
        self.folder = ""  # Where the line's wrapper says that its tool runs.
        self.consumed = 0
        self._following: list[tuple[str, int]] = []  # The lines read ahead, each with its end.
        self.begin_step("", 0)

    def begin_step(self, script: str, floor: int) -> None:
        self.script = script
        self.floor = floor  # Where the step's output starts. Negative once that has left the buffer.
        self.memory: dict[str, Any] = {}
        self.wrapping = Wrapping()

    def move(self, start: int, end: int) -> None:
        self.start, self.end, self.consumed, self._following = start, end, 0, []
        self.marker, line = split_prefix(decode(self.data[start : min(end, start + MAX_LINE_BYTES)]))
        self.folder = ""
        if self.wrapping.active:
            self.folder, unwrapped = self.wrapping.split(line)
            if line and unwrapped is line:
                self.wrapping.indent = ""
            line = unwrapped
        self.line = line

    def ahead(self) -> Iterator[str]:
        following = self._following
        for index in range(LINES_AHEAD):
            if index == len(following) and not self._read_ahead():
                return
            yield following[index][0]

    def behind(self) -> Iterator[str]:
        start = self.start
        floor = max(0, self.floor, start - BYTES_BEHIND)
        for _ in range(LINES_BEHIND):
            if start <= floor:
                return
            end = start - 1
            start = self.data.rfind(b"\n", 0, end) + 1
            yield self._clean(start, end)[1]

    def consume(self, count: int) -> None:
        while len(self._following) < count and self._read_ahead():
            pass
        self.consumed = max(self.consumed, min(count, len(self._following)))

    def claimed_end(self) -> int:
        """The offset of the line feed after the last line consumed."""
        return self._following[self.consumed - 1][1] if self.consumed else self.end

    def claimed_text(self) -> str:
        if not self.consumed:
            return self.line
        return "\n".join([self.line, *[line for line, _ in self._following[: self.consumed]]]).rstrip()

    def unbounded_ahead(self) -> Iterator[tuple[str, int]]:
        """The following lines with their ends, whichever step they are in."""
        end = self.end
        while (start := end + 1) < len(self.data) and start - self.end <= BYTES_AHEAD:
            end = self.data.find(b"\n", start)
            yield self._clean(start, end)[1], end

    def output_before(self, stop: int) -> bytes:
        """The last whole lines of the step's output, up to offset `stop`."""
        start = max(0, self.floor)
        if stop - start > BYTES_BEHIND:
            start = self.data.find(b"\n", stop - BYTES_BEHIND) + 1
        return self.data[start:stop]

    def _read_ahead(self) -> bool:
        start = (self._following[-1][1] if self._following else self.end) + 1
        if start >= len(self.data) or start - self.end > BYTES_AHEAD:
            return False
        end = self.data.find(b"\n", start)
        marker, line = self._clean(start, end)
        if line.startswith(_STEP_BOUNDARIES) or (marker and STEP_ENDING.match(line)):
            return False
        self._following.append((line, end))
        return True

    def _clean(self, start: int, end: int) -> tuple[Severity | None, str]:
        marker, line = split_prefix(decode(self.data[start : min(end, start + MAX_LINE_BYTES)]))
        return marker, self.wrapping.split(line)[1] if self.wrapping.active else line
