"""The scanner's view of one line and its neighbours."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from bot.model.scan import Severity
from bot.parsers.base import LINES_AHEAD, LINES_BEHIND, regex
from bot.parsers.shapes import in_gutter
from bot.scan.lines import ONLY_STAMP, STAMP, Wrapping, clean, without_stamps
from bot.scan.time_limits import TIMED_OUT

# The scanner holds this much on each side of a line, so a reader sees the same wherever a block ends.
BYTES_AHEAD = 96 * 1024
BYTES_BEHIND = 64 * 1024

STEP_HEADER = "##[group]Run "
POST_STEP = "Post job cleanup."
JOB_END = "Cleaning up orphan processes"
_GROUP_EDGE = re.compile(rb"##\[(?:(?P<end>endgroup\] *\n)|group\]Run |(?<=Z ##\[)(?P<error>error\]))")
_STAMP = re.compile(rb"(?:\xef\xbb\xbf)?(2\d{3}-(?:0[1-9]|1[0-2])-\d\dT\d\d:\d\d:\d\d)")
_STEP_BOUNDARIES = (STEP_HEADER, POST_STEP, JOB_END)
# Most lines are short, bear only a stamp and end no step. One match finds such a line's text and its end.
_match_usual_line = re.compile(
    rf"\n{ONLY_STAMP}(?!{'|'.join(map(re.escape, _STEP_BOUNDARIES))})(.{{0,2000}}+)(?=\n)".encode()
).match
# Half of the lines that are read ahead are rows of a quotation, so one match takes a whole run of them.
_match_usual_rows = re.compile(
    rf"(?:\n{STAMP} *+[0-9]{{0,9}}+ *+\|.{{0,200}}+(?=\n)){{1,{LINES_AHEAD}}}".encode()
).match
STEP_ENDING = regex(
    r"(?P<failed>Process completed with exit code -?\d+|Docker (?:build|run|pull) failed with exit code"
    r"|Docker Action run completed with exit code|The runner has received a shutdown signal)"
    r"|(?P<cancelled>(?:The operation|A task) was cancell?ed\.)"
    rf"|(?P<timed_out>{TIMED_OUT})"
)


class LineCursor:
    """A `Cursor` over a buffer of whole lines. One serves a whole log, moved from hit to hit.

    Tasks that run side by side label their lines. Each has its own neighbours, memory and claims.
    """

    __slots__ = (
        "_claims",
        "_ends",
        "_following",
        "_memories",
        "consumed",
        "data",
        "end",
        "floor",
        "in_action",
        "label",
        "layer",
        "line",
        "marker",
        "memory",
        "script",
        "start",
        "wrapping",
    )

    def __init__(self) -> None:
        self.data = b"\n"  # So that the first line, like every other, follows a line feed.
        self.start = self.end = 0
        self.line = ""
        self.marker: Severity | None = None
        self.consumed = 0
        self._following: list[str] = []  # The lines read ahead.
        self._ends: list[int] = []  # Where each of them ends.
        self.begin_step("", len(self.data))
        self.in_action = False

    def begin_step(self, script: str, floor: int) -> None:
        self.script = script
        self.in_action = not script
        self.floor = floor  # Where the step's output starts. Negative once that has left the buffer.
        self.memory: dict[str, Any] = {}
        self._memories = {"": self.memory}
        self._claims: dict[str, int] = {}  # For each label, the end of its last line that was consumed.
        self.wrapping = Wrapping()
        self.label = ""
        self.layer = ""  # BuildKit's label, which is the line's unless another stands behind it.

    def slide(self, dropped: int, block: bytes) -> None:
        """Drop bytes from the buffer's start, and add a block at its end."""
        self.data = b"".join((memoryview(self.data)[dropped:], block))
        self.floor -= dropped
        self._claims = {label: end - dropped for label, end in self._claims.items() if end > dropped}

    def move(self, start: int, end: int) -> None:
        self.start, self.end, self.consumed = start, end, 0
        if self._following:
            self._following, self._ends = [], []
        self.marker, self.line = clean(self.data, start, end)
        if self.wrapping.active:
            label, unwrapped = self.wrapping.split(self.line)
            self.layer = self.wrapping.layer(self.data, start, end)
            self.label = label or self.layer
            self.memory = self._memories.setdefault(self.label, {})
            if unwrapped and len(unwrapped) == len(self.line):
                self.wrapping.indent = ""
            self.line = unwrapped

    def ahead(self, skipped: int = 0) -> Iterator[str]:
        if skipped > len(self._following):
            yield from islice(self.ahead(), skipped, None)
            return
        following, ends, data = self._following, self._ends, self.data
        wrapping, limit, index = self.wrapping, self.end + BYTES_AHEAD, skipped
        end = ends[index - 1] if index else self.end
        for _ in range(skipped, LINES_AHEAD):
            if index < len(following):
                line, end = following[index], ends[index]
            elif end < limit:
                start = end + 1
                if usual := _match_usual_line(data, end):
                    end = usual.end()
                    try:
                        line = usual[1].decode().rstrip()
                    except UnicodeDecodeError:
                        line = clean(data, start, end)[1]
                elif (end := data.find(b"\n", start)) < 0:
                    return
                else:
                    marker, line = clean(data, start, end)
                    if line.startswith(_STEP_BOUNDARIES) or (marker and STEP_ENDING.match(line)):
                        return
                if wrapping.active:
                    label, line = wrapping.split(line)
                    if self.label and (label or wrapping.layer(data, start, end)) != self.label:
                        continue
                following.append(line)
                ends.append(end)
            else:
                return
            index += 1
            yield line

    def quotation(self) -> list[str]:
        end, rows = self.end, []
        if not (self._following or self.wrapping.active) and (usual := _match_usual_rows(self.data, end)):
            lines = usual[0][1:].split(b"\n")
            rows = without_stamps(lines)
            self._following += rows
            self._ends += [(end := end + len(line) + 1) for line in lines]
        return [*rows, *takewhile(in_gutter, self.ahead(len(rows)))]

    def untrimmed(self) -> Iterator[str]:
        for index, line in enumerate(self.ahead()):
            end = self._ends[index]
            raw = self.data[self.data.rfind(b"\n", 0, end) + 1 : end]
            yield line and line + raw[len(raw.rstrip(b" \t")) :].decode()

    def behind(self) -> Iterator[str]:
        start = self.start
        floor = max(0, self.floor, start - BYTES_BEHIND)
        for _ in range(LINES_BEHIND):
            if start <= floor:
                return
            end = start - 1
            start = self.data.rfind(b"\n", 0, end) + 1
            line = clean(self.data, start, end)[1]
            if self.wrapping.active:
                label, line = self.wrapping.split(line)
                if self.label and (label or self.wrapping.layer(self.data, start, end)) != self.label:
                    continue
            yield line

    def consume(self, count: int) -> None:
        if count > len(self._following):
            count = len(list(islice(self.ahead(), count)))
        if count > self.consumed:
            self.consumed = count

    def claimed_end(self) -> int:
        """The offset of the line feed up to which no line is left to read."""
        if not self.consumed:
            return self.end
        end = self._ends[self.consumed - 1]
        if not self.label:
            return end
        # Other tasks' lines may lie among those that were consumed.
        self._claims[self.label] = end
        return self.end

    def is_claimed(self) -> bool:
        """Whether a reader of the same task's earlier line has consumed this one."""
        return self.end <= self._claims.get(self.label, -1)

    def claimed_text(self) -> str:
        if not self.consumed:
            return self.line
        return "\n".join([self.line, *self._following[: self.consumed]]).rstrip()

    def group(self) -> tuple[Iterator[str], int]:
        """The lines of the group that this line opens, and the end of its closing line."""
        data, start = self.data, self.end + 1
        closing = _GROUP_EDGE.search(data, start, start + BYTES_AHEAD - 1)
        if closing is None:
            return iter(()), self.end
        stop = data.rfind(b"\n", 0, closing.start())
        lines = _lines_between(data, start, stop) if start < stop else iter(())
        if closing["error"]:  # The runner gave up on the step while it described it.
            return lines, stop
        return lines, data.find(b"\n", closing.start()) if closing["end"] else self.end

    def stamp(self) -> str:
        """The runner's stamp on this line, to the second, or ""."""
        found = _STAMP.match(self.data, self.start)
        return found[1].decode() if found else ""

    def output_before(self, stop: int) -> bytes:
        """The last whole lines of the step's output, up to offset `stop`."""
        start = max(0, self.floor)
        if stop - start > BYTES_BEHIND:
            start = self.data.find(b"\n", stop - BYTES_BEHIND) + 1
        return self.data[start:stop]


def _lines_between(data: bytes, start: int, stop: int) -> Iterator[str]:
    """`stop` is the offset of the last line's line feed."""
    while start <= stop:
        end = data.find(b"\n", start)
        yield clean(data, start, end)[1]
        start = end + 1
