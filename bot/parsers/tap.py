"""The Test Anything Protocol, from any producer: Mocha, Vitest, tape, AVA, Bats."""

from itertools import takewhile

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.failed_tests import Spot
from bot.parsers.javascript.reports import SuiteStack, failure_from, indent_of
from bot.parsers.shapes import NUMBER, PATH, number
from bot.parsers.tool import Tool
from bot.parsers.under_test import TAP_COMMENT, tests_began

_RESULT = regex(r" *(?P<outcome>ok|not ok) (?P<number>\d+) +(?:[-+] )?(?P<rest>\S.*)")
_DIRECTIVE = regex(r"(?i) # (?:(?P<excused>skip|todo)|time=)")
# Bats and PostgreSQL's runner put the time after the name.
_TIME = regex(r" (?:in )?\d+ ?ms$")
_PLAN = regex(r" *1\.\.\d+$|TAP version \d|# (?:tests|pass|fail) +\d+$")
_YAML_PLACE = regex(rf'\s+at: "(?P<path>{PATH}):(?P<line>{NUMBER}):\d+"')
_BATS_PLACE = regex(rf"# +\(?in test file (?P<path>.+), line (?P<line>{NUMBER})\)")
_BATS_MESSAGE = regex(r"# +(?P<message>`.+' failed.*)")
_YAML_MESSAGE = regex(r"\s+message: (?P<quote>[\"']?)(?P<message>[^|>].*?)(?P=quote)?")
_OUTLINE = "tap.outline"


def _read_plan(cursor: Cursor) -> Found | None:
    if _PLAN.match(cursor.line):
        cursor.memory.setdefault(_OUTLINE, SuiteStack())
    if cursor.line.startswith("TAP version "):
        tests_began(cursor, TAP_COMMENT)
    return None


def _is_detail(line: str) -> bool:
    return not (_RESULT.match(line) or _PLAN.match(line))


def _read_result(cursor: Cursor) -> Found | None:
    if not (found := _RESULT.fullmatch(cursor.line)):
        return None
    # Where the plan comes last, a first result counts if another, or the plan, is in sight.
    if _OUTLINE not in cursor.memory and (found["number"] != "1" or all(map(_is_detail, cursor.ahead()))):
        return None
    outline = cursor.memory.setdefault(_OUTLINE, SuiteStack())
    directive, indent = _DIRECTIVE.search(found["rest"]), indent_of(cursor.line)
    title = _TIME.sub("", found["rest"][: directive.start() if directive else None]).strip()
    if cursor.line.endswith(" {"):
        outline.open(indent, title.removesuffix(" {"))
        return []
    test = " > ".join([*outline.titles(indent), title])
    if directive and directive["excused"]:
        return [Fact(Sign.SKIPPED_TEST, test)]
    if found["outcome"] == "ok":
        return [Fact(Sign.PASSED_TEST, test)]
    details = [line for line in takewhile(_is_detail, cursor.ahead()) if line.strip(" -.")]
    failure = failure_from(f"not ok - {test}", details)
    for line in reversed(details):
        if place := _YAML_PLACE.fullmatch(line) or _BATS_PLACE.match(line):
            failure = failure._replace(spot=Spot(place["path"], number(place["line"])))
        elif said := _YAML_MESSAGE.fullmatch(line) or _BATS_MESSAGE.fullmatch(line):
            failure = failure._replace(message=said["message"])
    return [failure._replace(message=failure.message.lstrip("# ")).of("tap", test)]


PARSERS = (
    Parser(triggers=("TAP version 1", r"[ \n]1\.\.[0-9]+\n"), read=_read_plan),
    Parser(triggers=(r"not ok [0-9]", r"[ \n]ok 1 "), read=_read_result, rank=Rank.BROAD),
    Parser(triggers=(r"[ \n]ok [0-9]",), read=_read_result, rank=Rank.BROAD, evidence_only=True),
)

TOOLS = (
    Tool(
        name="tap",
        title="TAP",
        reads="failed tests from Mocha, Vitest, tape, Bats and other producers",
        cause=Cause.TEST,
        command=r"\bbats\b",
    ),
)
