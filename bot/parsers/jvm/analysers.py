"""Java's static analysers: Checkstyle, PMD, SpotBugs and Android lint."""

from itertools import islice

from bot.model.scan import Severity
from bot.parsers.base import Cursor, FactLine, Found, LineParser, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.jvm.logger import FILE, LINE_AND_MAYBE_COLUMN, TAGS, tagged_severity
from bot.parsers.jvm.progress import unit_of
from bot.parsers.shapes import NUMBER

_RULE = r"(?P<code>[A-Z]\w+)"
_CHECKSTYLE = regex(
    rf"{TAGS}(?P<path>{FILE}\.(?:java|properties|xml)):{LINE_AND_MAYBE_COLUMN}: "
    r"(?![Ww]arning: |[Ee]rror: )(?P<message>.+) \[(?P<code>[A-Za-z]\w+)\]"
)
_CHECKSTYLE_IN_MAVEN = regex(
    rf"{TAGS}(?P<path>{FILE}):\[(?P<line>{NUMBER})(?:,(?P<column>{NUMBER}))?\] "
    rf"\([a-z]+\) {_RULE}: (?P<message>.+)"
)
_PMD_IN_MAVEN = regex(
    rf"{TAGS}PMD (?:Failure|Warning): (?P<type>[\w.$]+):(?P<line>{NUMBER}) "
    rf"Rule:{_RULE} Priority:\d (?P<message>.+)"
)
_SPOTBUGS_PLACE = rf"[Aa]t (?P<file>[\w$]+\.(?:java|kt)):\[lines? (?P<line>{NUMBER})[-\d]*\]"
_SPOTBUGS_IN_MAVEN = regex(rf"{TAGS}(?:(?:High|Medium|Low): )?(?P<message>.+) (?P<code>[A-Z][A-Z\d]*_\w+)")
_SPOTBUGS = regex(r"(?P<tags>)[HML] [A-Z] (?P<code>\w+): (?P<message>.+)")
_SPOTBUGS_AT = regex(_SPOTBUGS_PLACE)
_SPOTBUGS_CLASS = regex(r" \[(?P<package>(?:[a-z_]\w*\.)*)[A-Z][^\[\]]*\] *$")
_ANDROID = regex(
    rf" *(?P<path>{FILE})(?::(?P<line>{NUMBER}))?: (?P<severity>Warning|Error): (?P<message>.+) "
    rf"\[{_RULE}(?: from [\w.:-]+)?\]"
)


def _read_checkstyle(cursor: Cursor) -> Found | None:
    if not cursor.line.lstrip().startswith("["):
        return None
    line = cursor.line
    found = (line.endswith("]") and _CHECKSTYLE.fullmatch(line)) or (
        "] (" in line and _CHECKSTYLE_IN_MAVEN.fullmatch(line)
    )
    if not found or not (severity := tagged_severity(found["tags"])):
        return None
    return [from_groups(found, "checkstyle", severity, unit=unit_of(cursor, "check"))]


def _read_pmd_in_maven(cursor: Cursor) -> Found | None:
    if not (found := _PMD_IN_MAVEN.fullmatch(cursor.line)):
        return None
    outermost = found["type"].partition("$")[0].removesuffix(".java")
    return [from_groups(found, "pmd", Severity.WARNING, path=outermost.replace(".", "/") + ".java")]


def _read_spotbugs(cursor: Cursor) -> Found | None:
    found = _SPOTBUGS.fullmatch(cursor.line) or _SPOTBUGS_IN_MAVEN.fullmatch(cursor.line)
    if not found or not (place := _SPOTBUGS_AT.search(found["message"])):
        return None
    message, path = found["message"][: place.start()], place["file"]
    if owner := _SPOTBUGS_CLASS.search(message):
        message, path = message[: owner.start()], owner["package"].replace(".", "/") + path
    severity = tagged_severity(found["tags"]) or Severity.WARNING
    return [from_groups(place, "spotbugs", severity, code=found["code"], message=message.strip(), path=path)]


def _read_android_lint(cursor: Cursor) -> Found | None:
    if not (found := _ANDROID.fullmatch(cursor.line)):
        return None
    below = [line.strip() for line in islice(cursor.ahead(), 2)]
    source = None
    if len(below) == 2 and below[1] and not below[1].strip("~^"):
        source = below[0]
        cursor.consume(2)
    return [from_groups(found, "android-lint", Severity(found["severity"].lower()), source=source)]


PARSERS = (
    Parser(
        triggers=(r"\.(?:java|properties|xml):(?:\[[0-9]|[0-9]+:)",),
        read=_read_checkstyle,
        rank=Rank.NARROW,
    ),
    FactLine(sign=Sign.RAN, triggers=(r"Audit done\.",), pattern=r"Audit done\.$", value="checkstyle"),
    Parser(triggers=("PMD (?:Failure|Warning): ",), read=_read_pmd_in_maven),
    LineParser(
        tool="pmd",
        triggers=(r"\.java:[0-9]+:\t",),
        pattern=rf"(?P<path>{FILE}):(?P<line>{NUMBER}):\t(?:{_RULE}:\t)?(?P<message>.+)",
    ),
    Parser(triggers=(r":\[lines? [0-9]",), read=_read_spotbugs),
    Parser(triggers=(r"[a-z0-9]: (?:Warning|Error): ",), read=_read_android_lint, rank=Rank.NARROW),
)
