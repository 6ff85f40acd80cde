"""What the runner and actions say themselves: notices, workflow commands and versions."""

from urllib.parse import unquote

from bot.model.scan import Diagnostic, Kind, Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.shapes import NUMBER, PLACE, number
from bot.scan.boilerplate import is_exit_report

TOOL = "actions"
RUNNER_IMAGE = "runner image"

_COMMAND = regex(r"\s*::(?P<level>warning|error)(?: (?P<properties>.*?))?::(?P<message>.*)")
# Where one begins after other text. A name such as `std::error::Error` is none.
_MID_LINE = regex(
    r"(?<![\w:>])::(?:warning|error)(?: [a-z]+=|::)|::(?:warning|error) (?:file|title)="
    r"|(?<!std)(?<!core)(?<!crate)::error::(?=[A-Z][a-z]*:? [^ ]+ )"
)
# Source code, a traced command or a diff, which only quotes one.
_QUOTES = regex(
    r"""["'`]$|\b(?:echo|print\w*|console|Write-\w+|expected|assert\w*)\b|^\s*(?:[-+#] |\d+ *\|)"""
)
_PROPERTY = regex(r"(?:^|,) ?(?P<name>[A-Za-z]+)=(?P<value>[^,]*)")
_RULE_IN_TITLE = regex(
    r"[\w-]+ ?\((?P<bracketed>[\w/-]+)\)|(?P<bare>[A-Z]+\d+|lint/[\w/]+)|(?P<tool>Pyrefly) (?P<own>[a-z-]+)"
)
_NUMBER = regex(NUMBER)
_PLACED = regex(rf"{PLACE}(?::? +|:(?=[A-Z]+\d+[: ]))(?P<message>\S.*)")
# Actions that wrap a tool repeat its totals as notices.
_TOTAL = regex(
    r"(?:error: |warning: )?(?:could not compile |aborting due to |\d+ (?:warning|error|problem|issue)s?\b"
    r"|`[^`]*` \(.*\) generated \d+ warning|Found \d+ (?:error|warning))"
)
_VERDICT = regex(
    r"(?i)(?:[\w./-]+:? ){0,3}?(?:(?:issues|problems|errors|violations|warnings) (?:were )?(?:found|detected)"
    r"|(?:found|detected|reported)(?: [\w-]+){0,4}? (?:issue|problem|error|violation|warning)s?"
    r"|failed(?: with errors)?)[.!]?"
)
_FILE_NAME = regex(r"\S*\.[A-Za-z]\w{0,9}")
_IMAGE_DETAIL = regex(r"(?:Image|Environment|Version): (?P<value>.+)")
_SET_UP = regex(
    r"Successfully set ?up (?P<tool>CPython|PyPy|Go) (?:version |\()(?P<version>\d[\w.]*)"
    r"|Found in cache @ .*?"
    r"[\\/](?P<cached>node|go)[\\/](?P<cached_version>\d[\w.]*)"
    r"|(?P<named>node): v(?P<named_version>\d[\w.]*)$"
    r"|(?:Resolved|Downloading) (?P<java>Java) (?P<java_version>\d[\w.+-]*)"
)


def command_trigger(level: str) -> str:
    """Where a workflow command may begin. Rust's paths, such as `io::error::tests`, come by the hundred."""
    return rf"\W::{level}:|::{level}(?: |::[A-Z])"


def unread_command(line: str) -> int:
    """Where a workflow command begins that the runner missed, as it reads only a line's start. Else 0."""
    found = _MID_LINE.search(line)
    return found.start() if found and not _QUOTES.search(line, 0, found.start()) else 0


def only_sums_up(notice: Diagnostic) -> bool:
    """Whether it says no more than that a tool found something, as "issues found" does."""
    return notice.kind is Kind.CI and _VERDICT.fullmatch(notice.message) is not None


def _read_marked(cursor: Cursor) -> Found | None:
    """A marked line that no parser knew."""
    message = cursor.line.strip()
    if cursor.marker is None or not message or _TOTAL.match(message) or is_exit_report(message):
        return None
    placed = _PLACED.fullmatch(message)
    if placed and cursor.line == message and _FILE_NAME.fullmatch(placed["path"]):
        line, column = number(placed["line"]), number(placed["column"])
        return [
            Diagnostic(
                tool=TOOL,
                severity=cursor.marker,
                message=placed["message"],
                path=placed["path"],
                line=line,
                column=column,
            )
        ]
    return [Diagnostic(tool=TOOL, kind=Kind.CI, severity=cursor.marker, message=message)]


def _read_command(cursor: Cursor) -> Found | None:
    """`::warning file=a.py,line=3::text`, which keeps its place where no runner has read it."""
    command = _COMMAND.match(cursor.line) or _COMMAND.match(cursor.line, unread_command(cursor.line))
    if not command:
        return None
    given = {each["name"]: unquote(each["value"]) for each in _PROPERTY.finditer(command["properties"] or "")}
    text = command["message"].replace("%0D", "").replace("%0A", "\n").replace("%25", "%").strip()
    message, path = text.partition("\n")[0], given.get("file") or None
    if not path and is_exit_report(message):
        return ()
    if path and (placed := _PLACED.fullmatch(message)) and path.endswith(placed["path"]):
        message = placed["message"]
    rule = _RULE_IN_TITLE.fullmatch(given.get("title", "")) if path else None
    code = rule and (rule["bracketed"] or rule["bare"] or rule["own"])
    message = message.removeprefix(f"{code} ") if code else message
    line, column = (_NUMBER.fullmatch(given.get(name, "")) if path else None for name in ("line", "col"))
    return [
        Diagnostic(
            tool=rule["tool"].lower() if rule and rule["tool"] else TOOL,
            kind=Kind.CODE if path else Kind.CI,
            severity=Severity(command["level"]),
            code=code,
            message=message or given.get("title", ""),
            path=path,
            line=number(line and line[0]),
            column=number(column and column[0]),
            text=text,
        )
    ]


def _read_image(cursor: Cursor) -> Found | None:
    if cursor.line not in ("##[group]Runner Image", "##[group]Virtual Environment"):
        return None
    lines = cursor.ahead()
    details = [_IMAGE_DETAIL.fullmatch(next(lines, "")) for _ in ("name", "version")]
    image = " ".join(detail["value"] for detail in details if detail)
    return [Fact(Sign.VERSION, RUNNER_IMAGE, image)] if image else None


def _read_set_up(cursor: Cursor) -> Found | None:
    match = _SET_UP.match(cursor.line)
    if not match:
        return None
    tool, version = filter(None, match.groups())
    return [Fact(Sign.VERSION, tool.lower().removeprefix("c"), version)]


# Asked after every tool's parser.
PARSERS = (
    Parser(
        triggers=(r"##\[group\](?:Runner Image|Virtual Environment)",), read=_read_image, evidence_only=True
    ),
    Parser(
        triggers=("Successfully set ?up ", "Found in cache @ ", "node: v", "(?:Resolved|Downloading) Java "),
        read=_read_set_up,
        evidence_only=True,
    ),
    Parser(triggers=(command_trigger("(?:warning|error)"),), read=_read_command, rank=Rank.FALLBACK),
    Parser(triggers=(r"##\[error\]", r"##\[warning\]"), read=_read_marked, rank=Rank.FALLBACK),
)
