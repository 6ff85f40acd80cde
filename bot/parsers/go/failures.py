"""What a failed test's own output says: its log lines, testify's tables, or a panic."""

from collections.abc import Iterable, Sequence

from bot.model.scan import EXCERPT_LINES
from bot.parsers.base import regex
from bot.parsers.failed_tests import FailureDetails, Spot
from bot.parsers.shapes import NUMBER, PATH

LOG_ENTRY = regex(rf"\s+(?P<path>[^\s:]+\.go):(?P<line>{NUMBER}):(?: (?P<message>.*))?")
_TESTIFY = regex(r"\s+(?P<label>Error Trace|Error):\s(?P<value>.*)")
_FRAME = regex(rf"\s*(?P<path>{PATH}\.go):(?P<line>{NUMBER})(?: \+0x\w+)?")
_LIBRARY = regex(
    r"/pkg/mod/|/src/(?:runtime|testing|reflect|internal|sync|time)/|hostedtoolcache|/local/go/|^_test"
)


def own_frame(lines: Iterable[str]) -> Spot:
    frames = (frame for frame in map(_FRAME.fullmatch, lines) if frame and not _LIBRARY.search(frame["path"]))
    return next((Spot(frame["path"], int(frame["line"])) for frame in frames), Spot())


def panicked(heading: str, lines: Sequence[str]) -> FailureDetails:
    spot = own_frame(lines)
    place = [f"\t{spot.path}:{spot.line}"] if spot.path else []
    return FailureDetails(lines[0].partition(" [recovered")[0], spot, [heading, lines[0], *place])


def _first_statement(lines: Iterable[str]) -> str:
    """A label such as quicktest's `error:` has its words on the next line."""
    said = filter(None, map(str.strip, lines))
    first = next(said, "")
    return f"{first} {next(said, '')}".rstrip() if first.endswith(":") else first


def failure_from(heading: str, output: Sequence[str]) -> FailureDetails:
    """`t.Log` and `t.Error` print alike, so the last entry is taken for the complaint."""
    for index, line in enumerate(output):
        if line.startswith("panic: "):
            return panicked(heading, output[index:])
    entries = [(index, entry) for index, entry in enumerate(map(LOG_ENTRY.fullmatch, output)) if entry]
    if not entries:
        return FailureDetails(lines=[heading, *output])
    # A bare entry opens one of testify's tables, which is always a complaint.
    index, entry = next((pair for pair in entries if not (pair[1]["message"] or "").strip()), entries[-1])
    rest = output[index + 1 :]
    table = {row["label"]: row["value"] for row in map(_TESTIFY.fullmatch, reversed(rest)) if row}
    message = (entry["message"] or "").strip() or table.get("Error") or _first_statement(rest)
    traced = own_frame([table.get("Error Trace", "")])
    # The testing package itself reports a race.
    logged = Spot() if entry["path"] == "testing.go" else Spot(entry["path"], int(entry["line"]))
    shown = output if len(output) < EXCERPT_LINES else output[index:]
    return FailureDetails(message, traced if traced.path else logged, [heading, *shown])
