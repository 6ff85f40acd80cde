"""Finds the few lines that can matter, without a Python loop over the others."""

import threading
from collections.abc import Mapping
from functools import cached_property
from typing import Protocol, cast

# A line's start, its line feed's offset, and the union of the masks of the triggers that hit it.
Hit = tuple[int, int, int]

_LINE_FEED = ord("\n")
# RE2 has searched this much by the time that Hyperscan could have loaded its triggers, or compiled them.
_SMALL_BYTES = 256 * 1024
_WORTH_COMPILING_BYTES = 4 * 1024 * 1024


class Prefilter(Protocol):
    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        """The lines of `data[start:stop]` that a trigger hits.

        These are whole lines, and a line feed stands before them. A trigger may match it.
        """


class HyperscanPrefilter:
    def __init__(self, triggers: Mapping[str, int]) -> None:
        from bot.scan.trigger_cache import compiled

        self._masks = list(triggers.values())
        self._database = compiled(list(triggers))
        # The database has one scratch space, which two threads cannot share.
        self._lock = threading.Lock()

    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        matches: list[tuple[int, int]] = []
        note, masks = matches.append, self._masks
        # Hyperscan takes any buffer, though its annotations say otherwise.
        view = cast("bytes", memoryview(data)[start - 1 : stop])
        with self._lock:
            self._database.scan(view, lambda index, _, end, _flags, _context: note((end, index)))
        matches.sort()
        hits: list[Hit] = []
        line_start, line_end, mask = 0, -1, 0
        for end, index in matches:
            last = start + end - 2
            if last > line_end:
                if mask:
                    hits.append((line_start, line_end, mask))
                line_start, line_end, mask = data.rfind(b"\n", 0, last) + 1, data.find(b"\n", last), 0
            mask |= masks[index]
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
        while match := self._any.search(data, start - 1, stop):
            inside = match.start() + (data[match.start()] == _LINE_FEED)
            if inside >= stop:
                break
            line_start, line_end = data.rfind(b"\n", 0, inside) + 1, data.find(b"\n", inside)
            mask = 0
            for index in self._each.Match(data[line_start - 1 : line_end + 1]) or ():
                mask |= self._masks[index]
            if mask:
                hits.append((line_start, line_end, mask))
            start = line_end + 1
        return hits


class AdaptivePrefilter:
    """RE2 while the process has had little to search, then Hyperscan where it is installed."""

    def __init__(self, triggers: Mapping[str, int]) -> None:
        self._triggers = triggers
        self._searched = self._expected = 0

    def expect(self, size: int) -> None:
        """Note that so many bytes are about to be searched, which may make RE2 not worth building."""
        self._expected = self._searched + size

    def hits(self, data: bytes, start: int, stop: int) -> list[Hit]:
        self._searched += stop - start
        size = max(self._searched, self._expected)
        is_little = size < _SMALL_BYTES or (size < _WORTH_COMPILING_BYTES and not self._is_compiled)
        return (self._for_little if is_little else self._for_much).hits(data, start, stop)

    @cached_property
    def _is_compiled(self) -> bool:
        try:
            from bot.scan.trigger_cache import is_saved
        except ImportError:
            return False
        return is_saved(list(self._triggers))

    @cached_property
    def _for_little(self) -> Prefilter:
        return Re2Prefilter(self._triggers)

    @cached_property
    def _for_much(self) -> Prefilter:
        try:
            return HyperscanPrefilter(self._triggers)
        except ImportError:
            return self._for_little
