"""From the triggers that hit a line to the readers that want it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from bot.model.scan import Diagnostic, ScanOptions
from bot.parsers import PARSERS
from bot.parsers.base import (
    EVIDENCE,
    Cursor,
    Declaration,
    FactLine,
    Found,
    LineParser,
    Parser,
    Sign,
    Watcher,
    regex,
)
from bot.parsers.shapes import number, severity_of
from bot.scan import runner_messages
from bot.scan.echoed_commands import ECHOES
from bot.scan.prefilter import AdaptivePrefilter, Hit, Re2Prefilter
from bot.scan.runner_lines import LANDMARKS, Landmark
from bot.scan.tool_status_lines import SIGNALS
from bot.scan.wrapper_lines import ANNOUNCEMENTS

Reader = Callable[[Cursor], Found | None]
Search = Callable[[str], re.Match[str] | None]
_Entry = Landmark | Declaration
_MOST_ROUTES = 4096


@dataclass(frozen=True, slots=True)
class Route:
    """Who is asked about a line, in this order."""

    landmarks: tuple[Landmark, ...]
    # Each with its fact's sign and value. The value is None where the pattern captures it.
    listings: tuple[tuple[Search, Sign, str | None], ...]
    watchers: tuple[Watcher, ...]
    readers: tuple[Reader, ...]
    # The line can only name a file or a test, so it need not be read in its turn.
    can_wait: bool
    has_only_readers: bool


class Dispatch:
    """Each entry has one bit in a hit's mask."""

    def __init__(self, custom: Sequence[Declaration], *, evidence: bool) -> None:
        self._evidence = evidence
        self._entries = (*_BUILT_IN, *custom)
        # A repository's patterns stay away from Hyperscan, where compiling one can take minutes.
        self._custom = Re2Prefilter(trigger_masks(custom, len(_BUILT_IN))) if custom else None
        self.route = lru_cache(_MOST_ROUTES)(self._route)

    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        hits = _built_in_prefilter(self._evidence).hits(data, start, stop)
        if self._custom is None:
            return hits
        masks = {(start, end): mask for start, end, mask in hits}
        for line_start, line_end, mask in self._custom.hits(data, start, stop):
            masks[line_start, line_end] = masks.get((line_start, line_end), 0) | mask
        return sorted((*line, mask) for line, mask in masks.items())

    def _route(self, mask: int) -> Route:
        entries = [self._entries[index] for index in _bits(mask)]
        parsers = [entry for entry in entries if isinstance(entry, Parser | LineParser)]
        return Route(
            tuple(entry for entry in entries if isinstance(entry, Landmark)),
            tuple(_listed(entry) for entry in entries if isinstance(entry, FactLine)),
            tuple(entry for entry in entries if isinstance(entry, Watcher)),
            tuple(_reader(parser) for parser in sorted(parsers, key=lambda parser: parser.rank)),
            all(isinstance(entry, FactLine) and entry.sign in EVIDENCE for entry in entries),
            len(parsers) == len(entries),
        )


_BUILT_IN: tuple[_Entry, ...] = (
    *LANDMARKS,
    *ANNOUNCEMENTS,
    *PARSERS,
    *runner_messages.PARSERS,
    *SIGNALS,
    ECHOES,
)


@lru_cache(maxsize=16)
def dispatch_for(options: ScanOptions) -> Dispatch:
    if not options.matchers:
        return Dispatch((), evidence=options.evidence)
    from bot.scan.matchers import load_matchers

    custom = [declaration for text in options.matchers for declaration in load_matchers(text)]
    return Dispatch(custom, evidence=options.evidence)


def expect_logs(size: int, options: ScanOptions) -> None:
    """Say how many bytes of logs are to come, so that the search for them is chosen once."""
    _built_in_prefilter(options.evidence).expect(size)


def trigger_masks(
    entries: Sequence[_Entry] = _BUILT_IN, first_bit: int = 0, *, evidence: bool = True
) -> dict[str, int]:
    masks: dict[str, int] = {}
    for bit, entry in enumerate(entries, first_bit):
        if not evidence and _is_only_evidence(entry):
            continue
        for trigger in _triggers(entry, evidence=evidence):
            masks[trigger] = masks.get(trigger, 0) | 1 << bit
    return masks


def _triggers(entry: _Entry, *, evidence: bool) -> Sequence[str]:
    if isinstance(entry, Landmark):
        return (entry.trigger,)
    return (isinstance(entry, Watcher) and not evidence and entry.lean_triggers) or entry.triggers


def _is_only_evidence(entry: _Entry) -> bool:
    if isinstance(entry, FactLine):
        return entry.sign in EVIDENCE
    if isinstance(entry, Watcher):
        return entry.evidence_only and not entry.tells_of_tries
    return isinstance(entry, Parser | Landmark) and entry.evidence_only


@cache
def _built_in_prefilter(evidence: bool) -> AdaptivePrefilter:
    return AdaptivePrefilter(trigger_masks(evidence=evidence))


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _listed(listing: FactLine) -> tuple[Search, Sign, str | None]:
    pattern = re.compile(listing.pattern)
    return pattern.search, listing.sign, None if "value" in pattern.groupindex else listing.value


def _reader(parser: Parser | LineParser) -> Reader:
    return parser.read if isinstance(parser, Parser) else partial(_read_line, parser, regex(parser.pattern))


def _read_line(parser: LineParser, pattern: re.Pattern[str], cursor: Cursor) -> Found | None:
    match = pattern.fullmatch(cursor.line)
    if not match:
        return None
    group = match.groupdict().get
    word = group("severity")
    severity = severity_of(word) if word else parser.severity
    if severity is None:
        return ()
    diagnostic = Diagnostic(
        tool=group("tool") or parser.tool,
        kind=parser.kind,
        severity=severity,
        code=group("code") or None,
        message=(group("message") or cursor.line).strip(),
        path=group("path"),
        line=number(group("line")),
        column=number(group("column")),
        test=group("test"),
        context=group("context"),
        source=group("source"),
        unit=group("unit"),
    )
    return (diagnostic,)
