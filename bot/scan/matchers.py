"""GitHub's problem-matcher files, read as the runner reads them."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast

from bot.encoding import mend_json
from bot.limits import MAX_MATCHER_BYTES, MAX_MATCHER_PATTERNS, in_words
from bot.model.scan import Diagnostic, Severity, UnreadableError
from bot.parsers.base import Cursor, Declaration, Found, Parser, Rank
from bot.scan.matcher_patterns import MatcherPattern
from bot.scan.paths import is_absolute, with_slashes
from bot.scan.reports.places import number

# A repository knows its own tools best, so its matchers are asked before every built-in parser.
_FIRST = cast(Rank, Rank.NARROW - 1)
_FIELDS = ("file", "fromPath", "line", "column", "severity", "code", "message")
_REMARKS = ("notice", "note", "info", "hint", "help")
# The runner's JSON reader allows comments and trailing commas.
_LENIENCY = re.compile(r'(?P<string>"(?:\\.|[^"\\])*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.DOTALL)

_Values = dict[str, str]


@dataclass(frozen=True, slots=True)
class _Pattern:
    regex: MatcherPattern
    groups: Mapping[str, int]  # The group that fills each field.
    loop: bool

    def values(self, line: str) -> _Values | None:
        texts = self.regex.search(line)
        if texts is None:
            return None
        return {field: text for field, group in self.groups.items() if (text := texts[group].strip())}


@dataclass(frozen=True, slots=True, eq=False)
class _Matcher:
    owner: str
    defaults: _Values
    patterns: tuple[_Pattern, ...]

    def parser(self) -> Parser:
        starts = (self.patterns[0], *(pattern for pattern in self.patterns if pattern.loop))
        return Parser(triggers=tuple(p.regex.trigger for p in starts), read=self.read, rank=_FIRST)

    def read(self, cursor: Cursor) -> Found | None:
        *leading, last = self.patterns
        lines = _lines(cursor)
        heading: list[str] = []
        shared = self._unfinished_loop(cursor)
        if shared is None:
            shared = dict(self.defaults)
            for pattern in leading:
                line = next(lines, None)
                if line is None or (values := pattern.values(line)) is None:
                    return None
                shared |= values
                heading.append(line)
        matched: list[tuple[str, _Values]] = []
        for line in lines:
            if (values := last.values(line)) is None:
                break
            matched.append((line, shared | values))
            if not last.loop:
                break
        else:
            if matched:
                cursor.memory[self._memory_key] = matched[-1][0], shared
        if not any("message" in values for _, values in matched):
            return None
        cursor.consume(len(heading) + len(matched) - 1)
        found = (self._diagnostic(values, "\n".join([*heading, line])) for line, values in matched)
        return list(filter(None, found))

    @property
    def _memory_key(self) -> str:
        return f"matcher {id(self)}"

    def _unfinished_loop(self, cursor: Cursor) -> _Values | None:
        """What a loop's heading said, if the loop ran on beyond where the cursor could look."""
        line, shared = cursor.memory.pop(self._memory_key, (None, None))
        goes_on = shared is not None and next(cursor.behind(), None) == line
        return shared if goes_on and self.patterns[-1].values(cursor.line) is not None else None

    def _diagnostic(self, values: _Values, text: str) -> Diagnostic | None:
        level = values.get("severity", "error").lower()
        if "message" not in values or level.startswith(_REMARKS):
            return None
        path = with_slashes(values.get("file", ""))
        if path and not is_absolute(path):
            path = posixpath.join(posixpath.dirname(with_slashes(values.get("fromPath", ""))), path)
        return Diagnostic(
            tool=self.owner,
            severity=Severity.ERROR if level.startswith(("e", "f")) else Severity.WARNING,
            code=values.get("code"),
            message=values["message"],
            path=path or None,
            line=number(values.get("line", "")),
            column=number(values.get("column", "")),
            text=text,
        )


def load_matchers(text: str) -> tuple[Declaration, ...]:
    """The parsers that a problem-matcher file describes."""
    if len(text) > MAX_MATCHER_BYTES:
        raise UnreadableError(f"it is larger than {in_words(MAX_MATCHER_BYTES)}")
    document = _json(text)
    entries = document.get("problemmatcher") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UnreadableError('it needs a "problemMatcher" key that holds a list of matchers')
    if sum(len(_patterns_of(entry)) for entry in entries) > MAX_MATCHER_PATTERNS:
        raise UnreadableError(f"it has more than {MAX_MATCHER_PATTERNS} patterns")
    return tuple(_matcher(entry).parser() for entry in entries)


def _json(text: str) -> Any:
    strict = _LENIENCY.sub(
        lambda match: match["string"] or "\n" * match[0].count("\n"), text.lstrip("\ufeff")
    )
    try:
        return json.loads(
            mend_json(strict.encode()), object_hook=lambda pairs: {key.lower(): pairs[key] for key in pairs}
        )
    except json.JSONDecodeError as error:
        raise UnreadableError(f"it is not valid JSON: {error.msg} at line {error.lineno}") from None
    except (RecursionError, ValueError):
        raise UnreadableError("it is not valid JSON: a value is too deep or too long") from None


def _patterns_of(entry: dict[str, Any]) -> list[Any]:
    patterns = entry.get("pattern") or []
    return patterns if isinstance(patterns, list) else [patterns]


def _matcher(entry: dict[str, Any]) -> _Matcher:
    owner = entry.get("owner")
    if not isinstance(owner, str) or not owner.strip():
        raise UnreadableError('a matcher has no "owner"')
    owner = owner.strip()[:100].encode(errors="replace").decode()
    described = _patterns_of(entry)
    patterns = []
    for position, description in enumerate(described, 1):
        try:
            patterns.append(_pattern(description, may_loop=1 < position == len(described)))
        except UnreadableError as error:
            raise UnreadableError(f'pattern {position} of "{owner}": {error}') from None
    if not any("message" in pattern.groups for pattern in patterns):
        raise UnreadableError(f'"{owner}" needs a "pattern" that sets "message"')
    defaults = {
        field: str(value) for field in ("severity", "fromPath") if (value := entry.get(field.lower()))
    }
    if defaults.get("severity", "error").lower() not in ("error", "warning", "notice"):
        raise UnreadableError(f'the "severity" of "{owner}" must be error, warning or notice')
    return _Matcher(owner, defaults, tuple(patterns))


def _pattern(description: Any, *, may_loop: bool) -> _Pattern:
    source = description.get("regexp") if isinstance(description, dict) else None
    if not isinstance(source, str) or not source:
        raise UnreadableError('it has no "regexp"')
    regex = MatcherPattern(source)
    groups = {}
    for field in _FIELDS:
        if (group := description.get(field.lower())) is not None:
            if str(group) not in map(str, range(regex.group_count + 1)):
                raise UnreadableError(f'"{field}" must be a group\'s number, from 0 to {regex.group_count}')
            groups[field] = int(group)
    if description.get("loop") and not may_loop:
        raise UnreadableError('only the last of several patterns may "loop"')
    return _Pattern(regex, groups, bool(description.get("loop")))


def _lines(cursor: Cursor) -> Iterator[str]:
    yield cursor.line
    yield from cursor.ahead()
