"""How Python and its tools name a place in a source file."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from bot.parsers.base import regex
from bot.parsers.failed_tests import Spot
from bot.parsers.shapes import NUMBER, PATH, is_indented

PLACE_TRIGGER = r"\.(?:pyi?|ipynb):[0-9c]"
# A quote or a tab shows that the line only mentions a file, as quoted source may.
SOURCE_FILE = rf"(?![^:\"\t]*+[\"\t])(?P<path>{PATH}\.(?:pyi?|ipynb))"
TRACEBACK = "Traceback (most recent call last):"
# The line that joins two tracebacks of one chain.
CHAIN_LINKS = ("During handling of the above exception", "The above exception was the direct cause")
# A key of `Cursor.memory`, set once a test runner has spoken in the step.
TESTING = "python.testing"

FRAME = regex(rf' *File "(?P<path>[^"]+)", line (?P<line>{NUMBER})(?:, in (?P<function>.+))?')
_GROUP_MARGIN = regex(r"^  [|+] ")
_LIBRARY = regex(r"^<|(?:site|dist)-packages[\\/]|[\\/]lib[\\/]py(?:thon|py)\d|hostedtoolcache")


class Traceback(NamedTuple):
    frames: Sequence[str]
    said: Sequence[str]  # The exception, and whatever follows it.

    @property
    def exception(self) -> str:
        return self.said[0] if self.said else ""


def is_library(path: str) -> bool:
    return _LIBRARY.search(path) is not None


def innermost_own(lines: Sequence[str]) -> Spot:
    """The last frame that is the project's own, since a library's is seldom where the fault lies."""
    for line in reversed(lines):
        if (frame := FRAME.fullmatch(line)) and not is_library(frame["path"]):
            return Spot(frame["path"], int(frame["line"]))
    return Spot()


def last_traceback(lines: Sequence[str]) -> Traceback | None:
    lines = [_GROUP_MARGIN.sub("", line) for line in lines]
    starts = [index for index, line in enumerate(lines) if line.endswith(TRACEBACK)]
    if not starts:
        return None
    rest = lines[starts[-1] + 1 :]
    frames = list(takewhile(is_indented, rest))
    return Traceback(frames, rest[len(frames) :])
