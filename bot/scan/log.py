"""Reads one job's log as a stream."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from bot.model.scan import Cause, Diagnostic, Scan, ScanOptions
from bot.parsers import TOOLS
from bot.parsers.under_test import RUNNING, is_from_a_passing_test
from bot.scan.builder import ScanBuilder
from bot.scan.cursor import BYTES_AHEAD, BYTES_BEHIND, LineCursor
from bot.scan.dispatch import Route, dispatch_for
from bot.scan.lines import clean
from bot.scan.log_chunks import BLOCK_BYTES, blocks

DEFAULT_OPTIONS = ScanOptions()
_CHECKERS = frozenset(name for name, tool in TOOLS.items() if tool.cause in (Cause.BUILD, Cause.LINT))


def scan_log(chunks: Iterable[bytes], options: ScanOptions = DEFAULT_OPTIONS) -> Scan:
    """Scan a log in any encoding, given in chunks of any size."""
    return scan_blocks(blocks(chunks), options)


def scan_blocks(lines: Iterable[bytes], options: ScanOptions = DEFAULT_OPTIONS) -> Scan:
    _keep_freed_memory()
    scanner = LogScanner(options)
    for block in lines:
        scanner.feed(block)
    return scanner.finish()


@cache
def _keep_freed_memory() -> None:
    """glibc keeps twice the largest buffer that it has freed. With less, each block costs page faults."""
    bytes(16 * BLOCK_BYTES)


def _complains(items: Iterable[object]) -> bool:
    return not _CHECKERS.isdisjoint([item.tool for item in items if isinstance(item, Diagnostic)])


class LogScanner:
    def __init__(self, options: ScanOptions) -> None:
        self._dispatch = dispatch_for(options)
        self._builder = ScanBuilder(options)
        self._cursor = LineCursor()
        self._evidence = options.evidence
        self._waiting: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        # The offset in the cursor's buffer of the first line not yet read or claimed.
        self._unread = len(self._cursor.data)

    def feed(self, block: bytes) -> None:
        """Take a block of whole lines, and read those that now have enough lines after them."""
        cursor = self._cursor
        dropped = cursor.data.rfind(b"\n", 0, max(0, self._unread - BYTES_BEHIND - 1)) + 1
        cursor.slide(dropped, block)
        self._unread -= dropped
        self._read_to(cursor.data.rfind(b"\n", 0, max(0, len(cursor.data) - BYTES_AHEAD)) + 1)

    def finish(self) -> Scan:
        self._read_to(len(self._cursor.data))
        self._builder.end_step(self._cursor, len(self._cursor.data))
        return self._builder.scan()

    def _read_to(self, stop: int) -> None:
        unread, cursor, route_of, waiting = self._unread, self._cursor, self._dispatch.route, self._waiting
        if unread >= stop:
            return
        for start, end, mask in self._dispatch.hits(cursor.data, unread, stop):
            if start < unread:
                continue
            route = route_of(mask)
            if route.can_wait and not cursor.wrapping.active:
                waiting[mask].append((start, end))
                continue
            if waiting and route.landmarks:
                self._read_waiting()
            cursor.move(start, end)
            if cursor.label and cursor.is_claimed():
                continue
            unread = self._read_line(route) + 1
        self._read_waiting()
        self._unread = max(unread, stop)

    def _read_waiting(self) -> None:
        """Read listings many lines at a time, before the step or the buffer changes."""
        data = self._cursor.data
        for mask, spans in self._waiting.items():
            lines = [clean(data, start, end)[1] for start, end in spans]
            for search, sign, fixed in self._dispatch.route(mask).listings:
                matches = filter(None, map(search, lines))
                self._builder.add_evidence(sign, [fixed or match["value"] for match in matches])
        self._waiting.clear()

    def _read_line(self, route: Route) -> int:
        """Offer the cursor's line to those who want it. Returns the end of what they claimed."""
        cursor, builder = self._cursor, self._builder
        if not route.has_only_readers and (end := self._show_line(route)):
            return end
        for read in route.readers:
            found = read(cursor)
            if found is not None:
                # A generator consumes its lines only as it runs, and they are its diagnostics' text.
                items = tuple(found)
                if (
                    items
                    and RUNNING in cursor.memory
                    and _complains(items)
                    and is_from_a_passing_test(cursor)
                ):
                    items = ()
                for item in items:
                    builder.add(item, cursor)
                return cursor.claimed_end()
            cursor.consumed = 0
        return cursor.end

    def _show_line(self, route: Route) -> int | None:
        """Show the line to all but the parsers. Returns the end of what a landmark claimed."""
        cursor, builder = self._cursor, self._builder
        for landmark in route.landmarks:
            if (match := landmark.pattern.match(cursor.line)) and (
                end := landmark.note(match, cursor, builder)
            ):
                return end
        for search, sign, fixed in route.listings:
            if match := search(cursor.line):
                builder.add_fact(sign, match["value"] if fixed is None else fixed, "", cursor)
        for watcher in route.watchers:
            if self._evidence or not watcher.evidence_only or builder.plans_to_retry():
                for seen in watcher.read(cursor):
                    builder.add(seen, cursor)
        return None
