"""RSpec."""

from itertools import dropwhile, takewhile

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import excerpt, failed_test
from bot.parsers.shapes import NUMBER, PATH, take
from bot.parsers.totals import total_line

_NUMBERED = regex(r"  \d+\) (?P<name>.+)")
_OPENING = regex(r" {5,9}(?:Failure/Error:|Got \d+ failures?\b)")
_FRAME = regex(rf" +# (?P<path>{PATH}):(?P<line>{NUMBER})(?::in .*)?")
_RERUN = regex(rf"rspec '?(?P<path>[^\s:\[]+)(?::(?P<line>{NUMBER})|\[[\d:]+\])'? # (?P<name>.+)")
_TOTAL = regex(r"\d+ examples?, \d+ failures?(?P<rest>(?:, .+)?)")
_OUTSIDE = regex(r"An error occurred (?:while loading|in an? `\w+\(:\w+\)` hook)")
# An exception's class and its message take a line each, as do "expected" and "got".
_MESSAGE_LINES = 2


def _is_body(line: str) -> bool:
    return not line.strip() or line.startswith("    ")


def _message(body: list[str]) -> str:
    """What follows the quoted statement, or the statement itself if nothing does."""
    first = list(takewhile(lambda line: not _FRAME.fullmatch(line), body))
    statement = list(dropwhile(lambda line: "Failure/Error:" not in line, first))
    # A statement of several lines stands under the label, and a blank line ends it.
    below = dropwhile(str.strip, statement) if "".join(statement[:1]).endswith("Error:") else statement[1:]
    said = [line.strip() for line in below if line.strip()] or statement or first
    return " ".join(line.strip() for line in said[:_MESSAGE_LINES])


def _read_failure(cursor: Cursor) -> Found | None:
    # A pending example is listed alike, but its reason comes between the name and the failure.
    heading = _NUMBERED.fullmatch(next(cursor.behind(), ""))
    if not heading or not _OPENING.match(cursor.line):
        return None
    body = [cursor.line, *take(cursor, _is_body)]
    frames = [frame for line in body if (frame := _FRAME.fullmatch(line))]
    place = next((frame for frame in frames if frame["path"].endswith("_spec.rb")), None)
    name = heading["name"].strip()
    cursor.memory.setdefault("rspec.explained", set()).add(name)
    return [failed_test("rspec", name, _message(body), place, text=excerpt([heading[0], *body]))]


def _read_rerun(cursor: Cursor) -> Found | None:
    if not (found := _RERUN.fullmatch(cursor.line)):
        return None
    name = found["name"].strip()
    if name in cursor.memory.get("rspec.explained", ()):
        return ()
    return [failed_test("rspec", name, place=found)]


def _read_pending(cursor: Cursor) -> Found | None:
    lines = take(cursor, lambda line: not line.strip() or line.startswith("  "))
    headings = filter(None, map(_NUMBERED.fullmatch, lines))
    return [Fact(Sign.SKIPPED_TEST, heading["name"].strip()) for heading in headings]


def _read_total(cursor: Cursor) -> Found | None:
    if not (found := _TOTAL.fullmatch(cursor.line)):
        return None
    if "outside of examples" in found["rest"]:
        return [Fact(Sign.RAN, "rspec"), Fact(Sign.STOPPED)]
    return [Fact(Sign.FINISHED, "rspec")]


def _read_error_outside(cursor: Cursor) -> Found | None:
    if not _OUTSIDE.match(cursor.line):
        return None
    lines = takewhile(lambda line: not line.startswith(("Finished in", "An error")), cursor.ahead())
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.TEST, excerpt([cursor.line, *lines]))]


PARSERS = (
    Parser(triggers=("Failure/Error:", "Got [0-9]+ failure"), read=_read_failure, rank=Rank.NARROW),
    Parser(triggers=(r"rspec '?\.?/",), read=_read_rerun),
    Parser(triggers=(r"Pending: \(Failures listed here",), read=_read_pending),
    Parser(triggers=(r" examples?, [0-9]",), read=_read_total),
    Parser(triggers=("An error occurred (?:while loading|in a)",), read=_read_error_outside),
    total_line("rspec", (r" examples?, [0-9]",), r"(\d+ examples?, \d+ failures?(?:, \d+ pending)?)"),
)
