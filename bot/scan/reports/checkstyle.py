"""Checkstyle XML, which many linters besides Checkstyle write."""

import re
from collections.abc import Iterable

from bot.model.scan import Scan, Severity
from bot.scan.paths import repo_path
from bot.scan.reports.elements import elements
from bot.scan.reports.places import Place, number
from bot.scan.reports.results import ScanCollector

_ANY_LINTER = "checkstyle"
_SILENT = {"info", "ignore", "style", "note", "notice"}
# The format has no field for the tool, but most tools' rule names give them away.
# A clean report therefore names no tool.
_SOURCES = tuple(
    (tool, re.compile(pattern))
    for tool, pattern in (
        ("eslint", r"eslint\.rules\.(?P<code>.+)"),
        ("stylelint", r"stylelint\.rules\.(?P<code>.+)"),
        ("shellcheck", r"ShellCheck\.(?P<code>SC\d+)"),
        ("hadolint", r"(?P<code>(?:DL|SC)\d{4})"),
        ("rubocop", r"com\.puppycrawl\.tools\.checkstyle\.(?P<code>\w+/[\w/]+)"),
        ("checkstyle", r"com\.puppycrawl\.tools\.checkstyle\.(?:\w+\.)*(?P<code>\w+?)(?:Check)?"),
        ("detekt", r"detekt\.(?P<code>.+)"),
        ("swiftlint", r"swiftlint\.rules\.(?P<code>.+)"),
    )
)


def read_checkstyle(text: Iterable[str]) -> Scan:
    results = ScanCollector()
    for element in elements(text, {"file", "error"}, set()):
        file = element if element.tag == "file" else element.parent
        path = repo_path(file.get("name")) if file and file.get("name") else ""
        severity = element.get("severity").lower()
        if element.tag == "file":
            results.checked.add(path)
        elif severity not in _SILENT:
            tool, code = _rule(element.get("source"), path)
            place = Place(path, number(element.get("line")), number(element.get("column"))) if path else None
            level = Severity.ERROR if severity in ("error", "fatal") else Severity.WARNING
            results.complaint(tool, level, code, element.get("message"), place)
    return results.scan()


def _rule(source: str, path: str) -> tuple[str, str]:
    """The tool and its code for the rule."""
    for tool, pattern in _SOURCES:
        if match := pattern.fullmatch(source):
            return tool, match["code"]
    return "golangci-lint" if path.endswith(".go") else _ANY_LINTER, source
