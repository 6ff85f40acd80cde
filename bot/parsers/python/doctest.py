"""doctest, alone or under Sphinx. A test's id leaves out its line, which any edit above would change."""

from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Found, Parser, regex
from bot.parsers.diagnostic_builders import failed_test, first_text
from bot.parsers.shapes import NUMBER
from bot.parsers.tool import Tool

_PLACE = regex(rf'File "(?P<path>[^"]+)", line (?:(?P<line>{NUMBER})|\?), in (?P<name>.+)')
_PART = regex(r"\s|$|(?:Expected|Got|Exception raised|Differences)\b")


def _read_example(cursor: Cursor) -> Found | None:
    if cursor.line != "Failed example:" or not (place := _PLACE.fullmatch(next(cursor.behind(), ""))):
        return None
    body = list(takewhile(_PART.match, islice(cursor.ahead(), EXCERPT_LINES)))
    cursor.consume(len(body))
    name, path = place["name"], place["path"]
    # Sphinx names the group of examples, which is the same in most documents.
    test = name if path.endswith((".py", name)) else f"{path} {name}"
    text = "\n".join([place[0], cursor.line, *body]).rstrip()
    return [failed_test("doctest", test, f"Failed example: {first_text(body)}", place, text=text)]


PARSERS = (Parser(triggers=("Failed example:",), read=_read_example),)

TOOLS = (
    Tool(
        name="doctest",
        title="doctest (Python)",
        reads="failed examples, also under Sphinx",
        cause=Cause.TEST,
        command=r"-m doctest\b",
    ),
)
