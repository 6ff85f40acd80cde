"""Dart's analyser, as `dart analyze` and `flutter analyze` print it."""

from bot.model.scan import Cause
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, severity_of
from bot.parsers.tool import Tool, files

_TOOL = "dart-analyze"
_LEVEL = r" *(?P<severity>error|warning|info)"
_PLACE = rf"(?P<path>[^\s:]+\.(?:dart|yaml)):(?P<line>{NUMBER}):(?P<column>{NUMBER})"
_DART = regex(rf"{_LEVEL} [-•] {_PLACE} [-•] (?P<message>.+) [-•] (?P<code>[a-z_0-9]+)")
_FLUTTER = regex(rf"{_LEVEL} [-•] (?P<message>.+) [-•] {_PLACE} [-•] (?P<code>[a-z_0-9]+)")


def _read_issue(cursor: Cursor) -> Found | None:
    if not (found := _DART.fullmatch(cursor.line) or _FLUTTER.fullmatch(cursor.line)):
        return None
    if severity := severity_of(found["severity"]):
        return [from_groups(found, _TOOL, severity)]
    # Advice is no diagnostic, yet it is enough to make Flutter exit with 1.
    return [Fact(Sign.RAN, _TOOL), Fact(Sign.EXPLAINS, Cause.LINT)]


PARSERS = (
    Parser(triggers=(r"\.(?:dart|yaml):[0-9]+:[0-9]+ (?:-|•) ",), read=_read_issue),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"issues? found[.!]",),
        pattern=r"^(?:\d+ issues? found\.|No issues found!) \(ran in ",
        value=_TOOL,
    ),
)

TOOLS = (
    Tool(
        name=_TOOL,
        title="Dart's analyser",
        reads="`dart analyze` and `flutter analyze`",
        cause=Cause.LINT,
        command=r"\b(?:dart|flutter) analyze\b",
        fails_on_warnings=True,
        settings=files("analysis_options.yaml"),
    ),
)
