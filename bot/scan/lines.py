"""Takes off what stands before a tool's own text: stamps, the runner's markers and wrappers' prefixes."""

import re

from bot.encoding import decode
from bot.limits import MAX_LINE_BYTES
from bot.model.scan import Severity

_ACTIONS_STAMP = r"\d\d\d\d-\d\d-\d\dT[\d:.]{8,18}+Z(?: |$)"
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?"
_OTHER_STAMP = rf"\[(?:\d{{4}}-\d\d-\d\d[T ])?{_TIME}\]|(?:\d{{4}}-\d\d-\d\d[T ])?{_TIME}"
_WRAPPERS = (
    rf"(?:{_OTHER_STAMP}|#\d++ \d++\.\d++)(?: |$)",  # The last is Docker's BuildKit.
    r"\[\d\d:\d\d:\d\d\]:(?: ▸)?(?: |$)",  # Fastlane.
    r" {0,5}\d{1,3}(?::\d{1,3})?>(?![>=])",  # An MSBuild node.
    r"\[INFO\] \[std(?:err|out)\](?: |$)",  # Rustwide, which builds for docs.rs and Crater.
    r"\[[A-Z]{4,9}\] \[(?:system\.(?:err|out)|org\.gradle\.[\w.]++)\](?: |$)",  # Gradle with --debug.
    r"(?:\d{1,9}|\d\d:\d\d) ++(?=\[(?:INFO|WARNING|ERROR)\])",  # Maven, when it is told to show the time.
    r"C/C\+\+:(?: |$)",  # Gradle's Android plugin.
    r" {0,8}\[(?:javac|javadoc|exec|apply|java|cc|scalac|kotlinc)\](?: |$)",  # Ant.
    r"[a-zA-Z][\w.-]{0,80}[-_]\d{1,3} ++\|(?: |$)",  # Compose.
)
# How each of the wrappers and a marker begin, which spares most lines the trial of them all.
_MAY_BE_PREFIX = (
    r"#(?!#\[g)|C/|[0-9]++(?:[-:>]| \[)| ++(?:[0-9]++[:>]|\[[a-z])|\[(?:[0-9]++[-:]|[a-z]|[A-Z]++\] \[)"
    r"|[a-zA-Z][a-zA-Z0-9_.-]*+ ++\|"
)
# Nearly every line has the runner's stamp and no other prefix. Dots match far faster than digits do.
STAMP = r"....-..-..T..:..:..\........Z "
ONLY_STAMP = rf"{STAMP}(?!{_MAY_BE_PREFIX})"
_ANY_PREFIX = (
    rf"(?:\xef\xbb\xbf)*+(?:{_ACTIONS_STAMP})?+(?:##\[(?P<marker>error|warning)\]|)"
    rf"(?:(?={_MAY_BE_PREFIX})(?:{'|'.join(_WRAPPERS)})){{0,4}}+"
)
_STAMP_BYTES = len("2026-03-01T10:25:46.1234567Z ")
_has_only_stamp = re.compile(ONLY_STAMP.encode()).match
_match_prefix = re.compile(_ANY_PREFIX.encode()).match
_MARKERS = {b"error": Severity.ERROR, b"warning": Severity.WARNING, None: None}
_LABEL = re.compile(r"(?P<label>\[[^\]]{1,160}+\](?!:)|[^|]{1,160}?(?=:| ++\|))(?::| ++\|)?(?: |$)")
_match_layer = re.compile(rf"(?:{_ACTIONS_STAMP})?+(?:##\[[a-z]++\])?+(#\d++) \d++\.".encode()).match
_NUMBERED = re.compile(r"\d{1,5}(?::|\.\d{1,3})(?: |$)")
_MOST_LABELS = 10_000


def clean(data: bytes, start: int, end: int) -> tuple[Severity | None, str]:
    """The level of the marker on the line `data[start:end]`, and its text."""
    if end - start > MAX_LINE_BYTES:
        end = start + MAX_LINE_BYTES
    if _has_only_stamp(data, start, end):
        marker, text = None, data[start + _STAMP_BYTES : end]
    else:
        prefix = _match_prefix(data, start, end)
        assert prefix, "every part of the pattern is optional"
        marker, text = _MARKERS[prefix[1]], data[prefix.end() : end]
    try:
        return marker, text.decode().rstrip()
    except UnicodeDecodeError:
        # Each tool in a log writes its own encoding, so this line is a text by itself.
        return marker, decode(text).rstrip()


def without_stamps(lines: list[bytes]) -> list[str]:
    """The texts of lines that each begin as `ONLY_STAMP` does, at a fraction of the cost of `clean`."""
    try:
        return [line[_STAMP_BYTES:].decode().rstrip() for line in lines]
    except UnicodeDecodeError:
        return [clean(line, 0, len(line))[1] for line in lines]


class Wrapping:
    """Prefixes that could be a tool's own text, and so count only after a wrapper has announced them."""

    __slots__ = ("active", "indent", "labels", "layered", "numbered", "prefixes")

    def __init__(self) -> None:
        self.active = False
        self.labels: set[str] = set()  # Such as "web:build".
        self.prefixes: list[re.Pattern[str]] = []  # For labels that nothing announces.
        self.layered = False
        self.indent = ""
        self.numbered = False

    def add_label(self, label: str) -> None:
        self.active = True
        if label.startswith("#"):
            self.layered = True
        elif len(self.labels) < _MOST_LABELS:
            self.labels.add(label)

    def expect_numbers(self) -> None:
        self.active = self.numbered = True

    def expect_prefix(self, prefix: re.Pattern[str]) -> None:
        self.active = True
        self.prefixes.append(prefix)

    def expect_indent(self, width: int) -> None:
        self.active, self.indent = True, " " * width

    def layer(self, data: bytes, start: int, end: int) -> str:
        """The label of the BuildKit layer that printed `data[start:end]`, or "". `clean` drops it."""
        found = _match_layer(data, start, end) if self.layered else None
        return found[1].decode() if found else ""

    def split(self, line: str) -> tuple[str, str]:
        """The label of the task that printed the line, or "", and the line without its prefixes."""
        label = ""
        match = _LABEL.match(line) if self.labels else None
        if not (match and match["label"] in self.labels):
            match = None
            for prefix in self.prefixes:
                match = match or prefix.match(line)
        if match:
            label, line = match["label"], line[match.end() :]
        if self.numbered and (match := _NUMBERED.match(line)):
            line = line[match.end() :]
        return label, line.removeprefix(self.indent)
