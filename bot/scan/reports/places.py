"""Finds where a test failed, in the stack trace that a report quotes."""

import re
from typing import NamedTuple

from bot.parsers.jvm import frames as jvm


class Place(NamedTuple):
    path: str
    line: int | None = None
    column: int | None = None


_LONGEST_LINE = 500
_PATH = r"(?P<path>(?:file://)?/?(?:[A-Za-z]:)?[^\s:()<>'\"]+\.[A-Za-z]\w*)"
_LINE = r"(?P<line>\d{1,9})"
_FRAMES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"at (?>.*?\) in )(?P<path>.+):line {_LINE}$",  # .NET
        rf"at .*?\) \[0x\w+\] in {_PATH}:{_LINE}$",  # Mono
        rf'File "(?P<path>[^"]+)", line {_LINE}',  # Python
        rf"at .*? \({_PATH}:{_LINE}:\d+\)",  # JavaScript
        rf"thread .*? panicked at {_PATH}:{_LINE}",  # Rust
        rf"(?:at |# |❯ (?:\S+ )?)?{_PATH}:{_LINE}(?::|$)",
    )
)
_JVM_FRAME = re.compile(jvm.FRAME)
_FOREIGN = re.compile(
    r"node_modules|(?:site|dist)-packages|[/\\](?:vendor|gems|rustc|lib[/\\]python[\d.]*)[/\\]"
)


def number(text: str) -> int | None:
    """A line or column. Tools write 0 or -1 where there is none."""
    text = text.strip()
    return int(text) or None if text.isdecimal() and len(text) < 10 else None


def place_in_class(trace: str, test: str) -> Place | None:
    """Where a JVM test failed, as its log would give it."""
    frames = (_JVM_FRAME.match(line.strip()[:_LONGEST_LINE]) for line in trace.splitlines())
    own = jvm.own_frame(frames, test)
    return Place(jvm.path_of(own), number(own["line"])) if own else None


def place_in_trace(trace: str, file: str = "") -> Place | None:
    """The first frame in the test's own `file` where that is known, else the first outside libraries."""
    name = file.replace("\\", "/").rpartition("/")[2]
    for line in trace.splitlines():
        line = line.strip()
        if name not in line or len(line) > _LONGEST_LINE:
            continue
        match = next(filter(None, (frame.match(line) for frame in _FRAMES)), None)
        if match and match["path"].endswith(name) and not _FOREIGN.search(match["path"]):
            return Place(file or match["path"], number(match["line"]))
    return None
