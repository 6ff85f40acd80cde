"""The frames of a JVM stack trace, which logs and reports both quote."""

import re
from collections.abc import Iterable

from bot.parsers.shapes import NUMBER

FRAME = (
    r"at (?:[\w.@-]*/){0,2}(?P<package>(?:[a-z_]\w*\.)*)(?P<owner>[A-Z]\w*+)[^(]*"
    rf"\((?P<file>[\w$]+\.\w+):(?P<line>{NUMBER})\)"
)


def own_frame(frames: Iterable[re.Match[str] | None], test: str) -> re.Match[str] | None:
    """The innermost frame of the test's own class."""
    words = set(re.split(r"\W+", test))
    return next((frame for frame in frames if frame and frame["owner"] in words), None)


def path_of(frame: re.Match[str]) -> str:
    """It starts at the package, because a frame names no source folder."""
    return frame["package"].replace(".", "/") + frame["file"]
