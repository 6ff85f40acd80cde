"""Minitest, with its own reporter and with that of Rails."""

from itertools import takewhile

from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Sign, regex
from bot.parsers.diagnostic_builders import excerpt, failed_test
from bot.parsers.shapes import NUMBER, PATH
from bot.parsers.totals import total_line

_HEADING = regex(r"(?: *\d+\) )?(?P<result>Failure|Error|Skipped):")
_NAME = regex(rf"(?P<name>[^#]+#test_.*?)(?: \[(?P<path>[^\[]+):(?P<line>{NUMBER})\])?:")
_FRAME = regex(rf" +(?P<path>{PATH}(?:_test|_spec|/test_\w{{1,80}})\.rb):(?P<line>{NUMBER}):in ")
_TOTAL = r"^\d+ (?:runs|tests), \d+ assertions, \d+ failures"
_END = regex(rf"{_TOTAL}|(?:bin/)?rails test ")


def _read_result(cursor: Cursor) -> Found | None:
    heading = _HEADING.fullmatch(next(cursor.behind(), ""))
    if not heading or not (found := _NAME.fullmatch(cursor.line)):
        return None
    if heading["result"] == "Skipped":
        return [Fact(Sign.SKIPPED_TEST, found["name"])]
    body = list(takewhile(lambda line: not (_HEADING.fullmatch(line) or _END.match(line)), cursor.ahead()))
    paragraph = list(takewhile(str.strip, body))
    cursor.consume(len(paragraph))
    said = takewhile(lambda line: not line.startswith("    "), paragraph[:2])
    place = found if found["path"] else next(filter(None, map(_FRAME.match, body)), None)
    message = " ".join(line.strip() for line in said)
    text = excerpt([cursor.line, *body])
    return [failed_test("minitest", found["name"], message, place, text=text)]


PARSERS = (
    FactLine(
        sign=Sign.PASSED_TEST,
        triggers=(r" s = \.",),
        pattern=r"^(?P<value>[^#]+#test_.*) = [\d.]+ s = \.$",
    ),
    Parser(triggers=("#test_",), read=_read_result),
    FactLine(sign=Sign.FINISHED, triggers=(" assertions, ",), pattern=_TOTAL, value="minitest"),
    total_line("minitest", (" assertions, ",), _TOTAL),
)
