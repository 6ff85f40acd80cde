"""The last lines of a step's output."""

from collections.abc import Iterator

from bot.scan.lines import Wrapping, clean

_LINE_CHARS = 500
# With debugging on, the runner also repeats each workflow command.
_COMMANDS = ("group", "endgroup", "add-mask", "add-matcher", "remove-matcher", "set-output", "save-state")
_FRAME_LINES = (
    *(f"##[{marker}" for marker in ("group]", "endgroup]", "start-action", "end-action")),
    *(f"::{command}" for command in _COMMANDS),
)
_STAMP_END = b"Z "
_STAMP_BYTES = 32


class Tail:
    """Cleans its lines from the end, once each, and only as far back as anyone reads."""

    __slots__ = ("_cleaned", "_unread", "_wrapping", "raw")

    def __init__(self, raw: bytes = b"", wrapping: Wrapping | None = None) -> None:
        self.raw = raw
        self._wrapping = wrapping if wrapping and wrapping.active else None
        self._unread = len(raw)  # Where the lines that are not yet cleaned end.
        self._cleaned: list[str] = []

    def backwards(self) -> Iterator[str]:
        """The last line first. Blank lines and the runner's group markers are left out."""
        at, cleaned = 0, self._cleaned
        while at < len(cleaned) or self._clean_another():
            yield cleaned[at]
            at += 1

    def last(self, count: int | None = None) -> list[str]:
        """So many lines, or all, in their order."""
        while (count is None or len(self._cleaned) < count) and self._clean_another():
            pass
        return self._cleaned[:count][::-1]

    def ends_in_an_error(self) -> bool:
        """Whether the last message is marked as one. Only the first of a message's lines has a stamp."""
        before, _, after = self.raw.rpartition(b"##[error]")
        later = (line for line in after.split(b"\n")[1:] if _STAMP_END in line[:_STAMP_BYTES])
        is_stamped = before.endswith(_STAMP_END)
        return is_stamped and all(b"##[" in line or line.endswith(_STAMP_END) for line in later)

    def _clean_another(self) -> bool:
        while (end := self._unread) > 0:
            self._unread = self.raw.rfind(b"\n", 0, end)
            line = clean(self.raw, self._unread + 1, end)[1]
            if self._wrapping:
                line = self._wrapping.split(line)[1]
            if line and not (line[0] in "#:" and line.startswith(_FRAME_LINES)):
                self._cleaned.append(line[:_LINE_CHARS])
                return True
        return False


NOT_KEPT = Tail()
