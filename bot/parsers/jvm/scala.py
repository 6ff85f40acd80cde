"""The Scala compilers, sbt, and the test frameworks ScalaTest and MUnit."""

from itertools import islice, takewhile

from bot.model.scan import Cause, Severity
from bot.parsers.base import (
    Cursor,
    Fact,
    FactLine,
    Found,
    LineParser,
    Parser,
    Rank,
    Sign,
    regex,
)
from bot.parsers.diagnostic_builders import failed_test, first_text, from_groups
from bot.parsers.jvm.logger import (
    FILE,
    LINE_AND_MAYBE_COLUMN,
    TAGS,
    tagged_severity,
    untagged,
    untagged_ahead,
)
from bot.parsers.shapes import (
    NUMBER,
    gutter_source,
    in_gutter,
    is_carets,
    is_indented,
    number,
    severity_of,
    take,
)
from bot.parsers.totals import total_line

_PLACE = rf"(?P<path>{FILE}\.(?:scala|sbt|sc)):{LINE_AND_MAYBE_COLUMN}"
_SCALA_2 = regex(rf"{TAGS}{_PLACE}:(?: (?P<severity>warning|error):)? (?P<message>.+)")
_SCALA_3 = regex(
    rf"{TAGS}-- (?:\[(?P<code>E\d+)\] )?(?P<title>[A-Za-z ]{{0,40}}(?P<severity>Warning|Error)): "
    rf"{_PLACE}(?: -*)?"
)
_ANY_PLACE = regex(r"\.(?:scala|sbt|sc|java):\d")
# A message may run to several lines before the source is quoted.
_CARET_REACH = 12

_SUITE = regex(r"(?P<suite>[\w.$]+):")
_SCALATEST = regex(r" *- (?P<name>.+) \*\*\* FAILED \*\*\*(?: \([^()]+\))?")
_ABORTED = regex(r"(?P<name>[\w.$]+) \*\*\* ABORTED \*\*\*(?: \([^()]+\))?")
_SCALATEST_PLACE = regex(rf" \((?P<path>[\w$]+\.scala):(?P<line>{NUMBER})\)$")
_MUNIT = regex(r"==> X (?P<name>\S.*?)  ?\d{1,9}\.\d{1,9}s ?(?P<message>.*)")
_MUNIT_PLACE = regex(rf"[\w.$]+: (?P<path>{FILE}\.scala):(?P<line>{NUMBER}) ?(?P<message>.*)")
_SBT_FAILURE = regex(r"\[error\] \([\w ./:-]+\) (?P<why>.+)")


def _read_scala_2(cursor: Cursor) -> Found | None:
    if not (found := _SCALA_2.fullmatch(cursor.line)):
        return None
    word = found["severity"]
    if not (severity := severity_of(word) if word else tagged_severity(found["tags"])):
        return None
    own = takewhile(lambda line: not _ANY_PLACE.search(line), untagged_ahead(cursor))
    near = list(islice(own, _CARET_REACH))
    caret = next((index for index, line in enumerate(near) if is_carets(line)), 0)
    if not caret:
        return [from_groups(found, "scalac", severity)]
    cursor.consume(caret + 1)
    column = number(found["column"]) or near[caret].index("^") + 1
    message = found["message"]
    if message.endswith(";"):
        # "type mismatch;" leaves the two types to the next lines.
        message = " ".join(" ".join([message, *near[: caret - 1][:2]]).split())
    source = near[caret - 1].strip()
    return [from_groups(found, "scalac", severity, message=message, column=column, source=source)]


def _read_scala_3(cursor: Cursor) -> Found | None:
    if not (found := _SCALA_3.fullmatch(cursor.line)):
        return None
    rows = [untagged(line) for line in take(cursor, lambda line: in_gutter(untagged(line)))]
    remarks = (row.lstrip()[1:] for row in rows if row.lstrip().startswith("|"))
    return [
        from_groups(
            found,
            "scalac",
            Severity(found["severity"].lower()),
            message=first_text(text for text in remarks if not is_carets(text)) or found["title"],
            source=gutter_source(rows, number(found["line"])),
        )
    ]


def _remember_suite(cursor: Cursor) -> None:
    if found := _SUITE.fullmatch(untagged(cursor.line)):
        cursor.memory["scalatest.suite"] = found["suite"]


def _scope(cursor: Cursor) -> tuple[str, ...]:
    """The suite, and in the nested styles the "A stack" above "- should pop"."""
    logged = (untagged(line) for line in cursor.behind() if line.startswith("[info] "))
    above = next((line for line in logged if not line.startswith(("- ", " "))), "")
    if heading := _SUITE.fullmatch(above):
        return (heading["suite"],)
    return cursor.memory.get("scalatest.suite", ""), above


def _is_scalatest_detail(line: str) -> bool:
    text = untagged(line)
    return is_indented(text) and not text.lstrip().startswith("- ")


def _read_scalatest(cursor: Cursor) -> Found | None:
    line = untagged(cursor.line)
    if found := _SCALATEST.fullmatch(line):
        test = " ".join(filter(None, (*_scope(cursor), found["name"])))
    elif found := _ABORTED.fullmatch(line):
        test = found["name"]
    else:
        return None
    details = [untagged(line) for line in take(cursor, _is_scalatest_detail)]
    place = next(filter(None, map(_SCALATEST_PLACE.search, details)), None)
    return [failed_test("scalatest", test, _SCALATEST_PLACE.sub("", first_text(details)), place)]


def _read_munit(cursor: Cursor) -> Found | None:
    if not (found := _MUNIT.fullmatch(untagged(cursor.line))):
        return None
    place = _MUNIT_PLACE.fullmatch(found["message"])
    message = place["message"] if place else found["message"]
    take(cursor, lambda line: line[:1].isdigit() or line.startswith(("    at ", "=> ", "-", "+")))
    return [failed_test("munit", found["name"], message, place)]


def _read_sbt_failure(cursor: Cursor) -> Found | None:
    if not (found := _SBT_FAILURE.fullmatch(cursor.line)):
        return None
    if "TestsFailedException" in found["why"]:
        cause = Cause.TEST
    else:
        cause = Cause.LINT if "scalafmt" in cursor.line or "scalafix" in cursor.line else Cause.BUILD
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, cause)]


PARSERS = (
    Parser(triggers=(r"\.(?:scala|sbt|sc):[0-9]+:",), read=_read_scala_2),
    Parser(triggers=(r"\.(?:scala|sc):[0-9]+:[0-9]",), read=_read_scala_3, rank=Rank.NARROW),
    Parser(triggers=(r"(?:Spec|Suite|Tests?):[^ :0-9A-Za-z]",), read=_remember_suite),
    Parser(triggers=(r"\*\*\* (?:FAILED|ABORTED) \*\*\*",), read=_read_scalatest),
    Parser(triggers=("==> X ",), read=_read_munit),
    Parser(triggers=(r"error\] \(",), read=_read_sbt_failure),
    FactLine(
        sign=Sign.RAN,
        triggers=(" Scala source",),
        pattern=r"[Cc]ompiling \d+ Scala source",
        value="scalac",
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("Tests: succeeded ",),
        pattern=r"Tests: succeeded \d+, failed",
        value="scalatest",
    ),
    LineParser(
        tool="scalastyle",
        triggers=(r"\.scala message=",),
        pattern=r"(?P<severity>warning|error) file=(?P<path>[^=]+) message=(?P<message>.+?)"
        rf"(?: line=(?P<line>{NUMBER})(?: column=(?P<column>{NUMBER}))?)?",
    ),
    total_line("scalatest", ("Tests: succeeded ",), r"(?:\[info\] )?Tests: succeeded \d+, failed"),
)
