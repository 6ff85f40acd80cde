"""remark-lint, alex and the other tools of unified, which all report through vfile."""

import re

from bot.model.scan import Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH

TOOL = "remark"
_PLACE = rf"(?P<line>{NUMBER}):(?P<column>{NUMBER})(?P<range>-{NUMBER}:{NUMBER})?"
_ROW = regex(rf"(?P<indent> *+)(?:{_PLACE} +)?(?P<severity>warning|error) +(?P<rest>\S.*)")
_PRETTY_ROW = regex(rf"  (?P<mark>[⚠✖]) +{_PLACE} +(?P<rest>\S.*)")
_NAME = regex(r"[a-z][a-z\d]*(?:[-:][a-z\d]+)*")
_KNOWN_SOURCE = regex(r"(?:re(?:mark|text|hype|cma|dot)|micromark|mdast|hast)-")
_FILE = regex(rf"(?:  )?(?P<path>{PATH}\.\w+)(?:: written|(?::{NUMBER}){{2}})?")
_TOTAL = regex(r"(?:[⚠✖]|\d+ messages \([⚠✖]) \d+ (?:warning|error)s?(?:, ⚠ \d+ warnings?)?\)?")
_FILE_KEY = "vfile.file"


def _columns(rest: str) -> tuple[str, str | None, str]:
    """A row's message, rule and source. The longest message has one space after it, like any of its words."""
    before, _, source = rest.rpartition(" ")
    message, _, rule = before.rstrip().rpartition(" ")
    is_set_apart = _KNOWN_SOURCE.match(source) or message.endswith(" ") or ("-" in rule and "-" in source)
    if is_set_apart and _NAME.fullmatch(rule) and _NAME.fullmatch(source):
        return message.rstrip(), rule, source
    return rest, None, ""


def _report(
    cursor: Cursor, row: re.Match[str], severity: Severity, message: str, rule: str | None
) -> Found | None:
    above = next(cursor.behind(), "")
    if "  " not in above.strip() and (heading := _FILE.fullmatch(above)):
        cursor.memory[_FILE_KEY] = heading["path"].partition(" > ")[0]
    if not (path := cursor.memory.get(_FILE_KEY)):
        return None
    text = f"{path}\n{' '.join(cursor.line.split())}"
    return [from_groups(row, TOOL, severity, path=path, message=message, code=rule, text=text)]


def _read_row(cursor: Cursor) -> Found | None:
    if not (row := _ROW.fullmatch(cursor.line)):
        return None
    message, rule, source = _columns(row["rest"])
    # ESLint's table looks the same, but is indented, and has no ranges and no sources.
    if not (_KNOWN_SOURCE.match(source) or row["range"] or (row["line"] and not row["indent"] and rule)):
        return None
    return _report(cursor, row, Severity(row["severity"]), message, rule)


def _read_pretty_row(cursor: Cursor) -> Found | None:
    if not (row := _PRETTY_ROW.fullmatch(cursor.line)):
        return None
    message, _, origin = row["rest"].rpartition("  ")
    if not (_KNOWN_SOURCE.match(origin) and ":" in origin):
        return None
    severity = Severity.ERROR if row["mark"] == "✖" else Severity.WARNING
    return _report(cursor, row, severity, message.rstrip(), origin.partition(":")[2])


def _read_total(cursor: Cursor) -> Found | None:
    # Other tools count in the same words.
    is_own = _TOTAL.fullmatch(cursor.line) and cursor.memory.pop(_FILE_KEY, None)
    return [Fact(Sign.FINISHED, TOOL)] if is_own else None


_SOURCE_TRIGGER = " re(?:mark|text|hype)-"
PARSERS = (
    Parser(triggers=(r":[0-9]+ +(?:error|warning) ", _SOURCE_TRIGGER), read=_read_row, rank=Rank.NARROW),
    Parser(triggers=(_SOURCE_TRIGGER,), read=_read_pretty_row),
    Parser(triggers=(r"(?:⚠|✖) [0-9]+ (?:warning|error)",), read=_read_total),
)
