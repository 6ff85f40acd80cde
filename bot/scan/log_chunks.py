"""A log's bytes, however they were saved, as blocks of whole lines without colour or debug lines."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from bot.encoding import encoding_of
from bot.limits import MAX_LINE_BYTES

BLOCK_BYTES = 512 * 1024
_SNIFFED_BYTES = 4096
_STRETCH_BYTES = 2048

_LONE_RETURN = re.compile(rb"\r(?!\n)")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
_CONTROL = rb"\[[0-?]*+[@-~]"
_LINK = rb"\][^\a\x1b\n]*+(?:\a|\x1b\\)"
_ESCAPES = re.compile(rb"\x1b(?:%b|%b|[()][0-9A-B]|[78=>M]|)" % (_CONTROL, _LINK))
# Narrower, because `^[[:alpha:]]` and `^[(a]` also occur in quoted regular expressions.
_SPELT_ESCAPES = re.compile(rb"\^\[(?:\[[0-9;?]*+[mKGJAHhl]|\(B|\]8;[^\n^]*+\^(?:G|\[\\))")
# Copied from a web page, a docs.rs or Crater log keeps its prefixes and loses its line breaks.
_RUSTWIDE = (b"[INFO] [stderr]", b"[INFO] [stdout]", b"[INFO] running `")
_LOST_BREAK = re.compile(rb" (?=\[(?:INFO|WARN|ERROR)\] )")
_DEBUG = b"##[debug]"
_DEBUG_LINE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?+(?:[\dT:.-]{19,40}+Z )?+##\[debug\].*+\n")
# The one such line that says what no other does.
_DOCKER_FAILED = re.compile(rb"##\[debug\](?=Docker Action run completed with exit code [1-9])")
_TWO_LINES = re.compile(rb"[^\r\n].*+\n[^\r\n].*+\n")
_TRAILING_BYTES = len(b" [ERROR] ")


def blocks(chunks: Iterable[bytes], size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Yield blocks that end in a line feed, in UTF-8 or a one-byte encoding."""
    head, chunks = peek(chunks, _SNIFFED_BYTES)
    if (encoding := encoding_of(head)) != "utf_8":
        head, chunks = peek(_transcoded(chunks, encoding), _SNIFFED_BYTES)
    pieces = _with_line_feeds(_resized(chunks, size))
    if _lost_its_breaks(head):
        pieces = _with_breaks_restored(pieces)
    if _is_double_spaced(head):
        pieces = _single_spaced(pieces)
    return map(_without_debugging, map(_plain, _whole_lines(pieces)))


def peek(chunks: Iterable[bytes], count: int) -> tuple[bytes, Iterator[bytes]]:
    """The first `count` bytes, and the whole stream again."""
    rest = iter(chunks)
    taken: list[bytes] = []
    size = 0
    while size < count and (chunk := next(rest, None)) is not None:
        taken.append(chunk)
        size += len(chunk)
    return b"".join(taken)[:count], chain(taken, rest)


def _transcoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    texts = codecs.iterdecode(_resized(chunks, BLOCK_BYTES), encoding, "replace")
    return (text.encode() for text in texts)


def _resized(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """The same bytes in pieces of one size, so that nothing later depends on how they arrived."""
    held: list[bytes] = []
    room = size
    for chunk in chunks:
        start = 0
        while len(chunk) - start >= room:
            yield b"".join([*held, chunk[start : start + room]])
            held, start, room = [], start + room, size
        if start < len(chunk):
            held.append(chunk[start:])
            room -= len(chunk) - start
    if held:
        yield b"".join(held)


def _with_line_feeds(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        piece, held = held + piece, b""
        if b"\r" in piece:
            kept = piece.rstrip(b"\r")
            held = piece[len(kept) :][:2]
            piece = _rewritten(kept, b"\r", _without_returns)
        yield piece


def _without_returns(text: bytes) -> bytes:
    if not _LONE_RETURN.search(text):
        return text.replace(b"\r", b"")
    # CRLF that was converted twice is still one line end.
    return text.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _lost_its_breaks(head: bytes) -> bool:
    starts = [b" " + start for start in _RUSTWIDE if start in head]
    return any(start in line and line.count(b"[INFO] ") > 1 for start in starts for line in head.split(b"\n"))


def _with_breaks_restored(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        piece = _LOST_BREAK.sub(b"\n", held + piece)
        held = piece[-_TRAILING_BYTES:]
        yield piece[:-_TRAILING_BYTES]
    yield held


def _is_double_spaced(head: bytes) -> bool:
    """Whether an empty line follows every line, as when CRLF was taken for two line ends."""
    if _TWO_LINES.match(head):
        return False
    lines = head.replace(b"\r\n", b"\n").lstrip(b"\n").split(b"\n")[:-1]
    return len(lines) >= 16 and not any(lines[1::2])


def _single_spaced(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        piece = held + piece
        unpaired = (len(piece) - len(piece.rstrip(b"\n"))) % 2
        held = b"\n" * unpaired
        yield piece[: len(piece) - unpaired].replace(b"\n\n", b"\n")


def _whole_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        end = piece.rfind(b"\n") + 1
        if not end:
            held += piece[: max(0, MAX_LINE_BYTES - len(held))]
            continue
        yield b"".join((held, memoryview(piece)[:end])) if held else piece[:end]
        held = piece[end:]
    if held:
        yield held + b"\n"


def _plain(block: bytes) -> bytes:
    """Without colour, and without the no-break spaces that copying from a web page leaves."""
    block = _rewritten(block, _NO_BREAK_SPACE, lambda text: text.replace(_NO_BREAK_SPACE, b" "))
    block = _rewritten(block, b"\x1b", lambda text: _ESCAPES.sub(b"", text))
    return _rewritten(block, b"^[", lambda text: _SPELT_ESCAPES.sub(b"", text))


def _without_debugging(block: bytes) -> bytes:
    """The runner's debug lines quote scripts and errors, and part lines that belong together."""
    if block.rfind(_DEBUG) < 0:  # From the end, CPython's search is a third faster.
        return block
    return _DEBUG_LINE.sub(b"", _DOCKER_FAILED.sub(b"##[error]", block))


def _rewritten(data: bytes, mark: bytes, rewrite: Callable[[bytes], bytes]) -> bytes:
    """Apply `rewrite` only to the stretches that begin with `mark`, each up to the end of a line."""
    parts: list[bytes | memoryview] = []
    view, done = memoryview(data), 0
    while (start := _find(data, mark, done)) >= 0:
        stop = data.find(b"\n", start + _STRETCH_BYTES) + 1 or len(data)
        parts += view[done:start], rewrite(data[start:stop])
        done = stop
    return b"".join([*parts, view[done:]]) if parts else data


def _find(data: bytes, mark: bytes, start: int) -> int:
    # Searching for one byte is many times faster than for two, and few lines hold the first.
    while (first := data.find(mark[0], start)) >= 0:
        start = data.find(b"\n", first) + 1 or len(data)
        if (found := data.find(mark, first, start)) >= 0:
            return found
    return -1
