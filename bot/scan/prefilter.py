"""Finds the few lines that can matter, without a Python loop over the others."""

import threading
from collections.abc import Mapping
from typing import Protocol

# A line's start, its line feed's offset, and the union of the masks of the triggers that hit it.
Hit = tuple[int, int, int]


class Prefilter(Protocol):
    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        """The lines of `data[start:stop]`, which is whole lines, that a trigger hits."""


class HyperscanPrefilter:
    def __init__(self, triggers: Mapping[str, int]) -> None:
        import hyperscan

        self._masks = list(triggers.values())
        self._database = hyperscan.Database()
        expressions = [trigger.encode() for trigger in triggers]
        self._database.compile(expressions=expressions, ids=list(range(len(expressions))))
        # The database has one scratch space, which two threads cannot share.
        self._lock = threading.Lock()

    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        matches: list[tuple[int, int]] = []
        with self._lock:
            self._database.scan(
                data[start:stop], lambda index, _start, end, _flags, _context: matches.append((end, index))
            )
        matches.sort()
        hits: list[Hit] = []
        line_start, line_end, mask = 0, -1, 0
        for end, index in matches:
            last = start + end - 1
            if last > line_end:
                if mask:
                    hits.append((line_start, line_end, mask))
                line_start, line_end, mask = data.rfind(b"\n", 0, last) + 1, data.find(b"\n", last), 0
            mask |= self._masks[index]
        if mask:
            hits.append((line_start, line_end, mask))
        return hits


class Re2Prefilter:
    """Slower to search than Hyperscan, but quick to build, and there on every platform."""

    def __init__(self, triggers: Mapping[str, int]) -> None:
        import re2

        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.max_mem = 64 * 1024 * 1024
        options.never_capture = True
        self._masks = list(triggers.values())
        self._any = re2.compile("|".join(f"(?:{trigger})" for trigger in triggers).encode(), options)
        self._each = re2.Set.SearchSet(options)
        for trigger in triggers:
            self._each.Add(trigger.encode())
        self._each.Compile()

    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        hits: list[Hit] = []
        while start < stop and (match := self._any.search(data, start, stop)):
            line_start, line_end = data.rfind(b"\n", 0, match.start()) + 1, data.find(b"\n", match.start())
            mask = 0
            for index in self._each.Match(data[line_start : line_end + 1]) or ():
                mask |= self._masks[index]
            hits.append((line_start, line_end, mask))
            start = line_end + 1
        return hits


def fastest_prefilter(triggers: Mapping[str, int]) -> Prefilter:
    try:
        return HyperscanPrefilter(triggers)
    except ImportError:
        return Re2Prefilter(triggers)
