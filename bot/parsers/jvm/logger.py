"""The tags that Maven, Ant and sbt put before a tool's lines: `[WARNING]`, `[javac]`, `[error]`."""

from collections.abc import Iterator

from bot.model.scan import Severity
from bot.parsers.base import Cursor, regex
from bot.parsers.shapes import NUMBER, severity_of

_STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
# In a browser, GitHub shows Maven's `[ERROR] ` as "Error:  ", and people copy that.
TAGS = rf"(?P<tags>(?:(?:Error|Warning):  )?+ *+(?:\[[\w:./-]{{1,40}}\] *+(?:{_STAMP} )?+)*+)"
# Unlike a plain path, it may be a URI, as Kotlin prints it.
FILE = r"(?:file:/{1,3}+)?(?:[A-Za-z]:(?=[\\/]))?[^\s:\[][^:]*"
LINE_AND_MAYBE_COLUMN = rf"(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?"

_TAGS = regex(r"^(?: *\[(?:[A-Za-z:]{3,20}|\d{1,9})\](?: |$)|^(?:Error|Warning):(?:  |$))+")
_LEVEL = regex(r"(?i)(?:\[|^)(?P<word>warn|warning|error|fatal)(?:\]|: )")


def untagged(line: str) -> str:
    """The line as the tool printed it, with its own indent."""
    tags = _TAGS.match(line)
    return line[tags.end() :] if tags else line


def untagged_ahead(cursor: Cursor) -> Iterator[str]:
    return map(untagged, cursor.ahead())


def tagged_severity(tags: str) -> Severity | None:
    level = _LEVEL.search(tags)
    return severity_of(level["word"]) if level else None
