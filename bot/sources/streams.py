"""Byte streams, and the limits on them."""

import io
from collections.abc import Callable, Iterator

from bot.limits import KB, MAX_INFLATED_BYTES, in_words
from bot.model.scan import UnreadableError

CHUNK_BYTES = 512 * KB

Chunks = Iterator[bytes]


class ArchiveLimitError(UnreadableError):
    """The outermost archive has met a limit, so nothing more is read from it."""


def chunks_of(read: Callable[[int], bytes]) -> Chunks:
    return iter(lambda: read(CHUNK_BYTES), b"")


def capped(chunks: Chunks, limit: int, what: str, declared: int | None) -> Chunks:
    """The stream, refused as soon as its declared or true size is known to pass `limit`."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if max(size, declared or 0) > limit:
            raise UnreadableError(f"it is larger than {in_words(limit)}, the limit for {what}")
        yield chunk


class InflationBudget:
    """What is left to inflate of one archive and those inside it."""

    def __init__(self) -> None:
        self._left = MAX_INFLATED_BYTES

    def charge(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self._left -= len(chunk)
            if self._left < 0:
                raise ArchiveLimitError(f"it inflates to more than {in_words(MAX_INFLATED_BYTES)}")
            yield chunk


class ForwardFile(io.BufferedIOBase):
    """A stream as a file that can only move forward, which is all that gzip and tarfile need."""

    def __init__(self, chunks: Chunks) -> None:
        self.last_read = b""
        self._chunks = chunks
        self._chunk = io.BytesIO()
        self._position = 0

    def read(self, size: int | None = -1, /) -> bytes:
        # tarfile reads a header's extension in one piece, at whatever size the header claims.
        if size is None or not 0 <= size <= CHUNK_BYTES:
            raise UnreadableError(f"it has a header of over {in_words(CHUNK_BYTES)}")
        data = self._chunk.read(size)
        while len(data) < size and (chunk := next(self._chunks, None)) is not None:
            self._chunk = io.BytesIO(chunk)
            data += self._chunk.read(size - len(data))
        self._position += len(data)
        self.last_read = data
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence != io.SEEK_SET or offset < self._position:
            raise UnreadableError("it is corrupt: its entries overlap")
        while self._position < offset and self.read(min(offset - self._position, CHUNK_BYTES)):
            pass
        return self._position
