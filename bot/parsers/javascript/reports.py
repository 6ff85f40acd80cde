"""What the test runners' reports share: stack traces, code frames and titles nested by indentation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from bot.model.scan import EXCERPT_LINES
from bot.parsers.base import Cursor, regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.shapes import NUMBER, gutter_source

SCRIPT_FILE = r"\.(?:[cm]?[jt]sx?|vue|svelte|coffee)"

_FRAME = regex(
    rf" *(?P<lead>at|❯) (?P<where>.+):(?P<line>{NUMBER}):(?P<column>{NUMBER})(?P<closed>\)?)(?: \{{)?"
)
_BUNDLED = regex(r"^webpack://[^/]*/")
_LIBRARY = regex(r"node_modules[\\/]|^(?:node|ext):|^internal[\\/]|^<|^https?:")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def own_frame(lines: Iterable[str]) -> Spot:
    """The innermost frame in the project's own code."""
    for frame in filter(None, map(_FRAME.fullmatch, lines)):
        path = frame["where"].removeprefix("async ")
        if frame["closed"]:
            path = path.partition(" (")[2]
        elif frame["lead"] == "❯":
            path = path.rpartition(" ")[2]
        path = _BUNDLED.sub("", path)
        if path and not _LIBRARY.search(path):
            return Spot(path, int(frame["line"]), int(frame["column"]))
    return Spot()


def framed_source(lines: Iterable[str], line: int | None) -> str | None:
    """The source line from a code frame, which marks it with `>`."""
    return gutter_source((text.lstrip().removeprefix(">") for text in lines), line)


def failure_from(heading: str, body: Sequence[str]) -> FailureDetails:
    """A failure whose first line is its message. A long diff gives way to the place."""
    said = [line for line in body if line.strip() and not _FRAME.fullmatch(line)]
    spot = own_frame(body)
    place = [f"    at {spot.path}:{spot.line}:{spot.column}"] if spot.path else []
    return FailureDetails(said[0] if said else "", spot, [heading, *said[: EXCERPT_LINES - 2], *place])


@dataclass
class SuiteStack:
    """The suites that are open at a line of a report, each with its indentation."""

    suites: list[tuple[int, str]] = field(default_factory=list)

    def titles(self, indent: int) -> list[str]:
        """Close the suites that cannot hold a line so indented, and name the others."""
        while self.suites and self.suites[-1][0] >= indent:
            self.suites.pop()
        return [title for _, title in self.suites]

    def open(self, indent: int, title: str) -> None:
        self.titles(indent)
        self.suites.append((indent, title))

    def catch_up(self, cursor: Cursor, seen: Callable[[str], object]) -> list[str]:
        """Name the suites around this line, from the bare titles between it and the last one `seen`."""
        indent = limit = indent_of(cursor.line)
        opened = []
        for line in cursor.behind():
            if seen(line) or limit <= 2:
                break
            if line.strip() and indent_of(line) in range(2, limit, 2):
                limit = indent_of(line)
                opened.append((limit, line.strip()))
        for suite in reversed(opened):
            self.open(*suite)
        return self.titles(indent)
