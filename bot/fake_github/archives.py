"""Zips as GitHub writes them: streamed, so that sizes follow the data and only the directory is reliable."""

import io
import shutil
import struct
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

# Large content stays on disk.
Content = bytes | Path

_DIRECTORY_ENTRY_SIZE = 46
_END_RECORD_SIZE = 22
_ZIP64_VERSION = 45


class _Stream(io.BytesIO):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        raise io.UnsupportedOperation("seek")


def size_of(content: Content) -> int:
    return content.stat().st_size if isinstance(content, Path) else len(content)


def reader_of(content: Content) -> IO[bytes]:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def zip_of(entries: Iterable[tuple[str, Content]]) -> bytes:
    stream = _Stream()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in entries:
            large = size_of(content) >= 1 << 30
            with reader_of(content) as source, archive.open(name, "w", force_zip64=large) as member:
                shutil.copyfileobj(source, member)
    return stream.getvalue()


def as_zip64(data: bytes) -> bytes:
    """The same small archive, with the directory that a large one has."""
    count, _, start = struct.unpack_from("<HII", data, len(data) - _END_RECORD_SIZE + 10)
    directory, position = b"", start
    for _ in range(count):
        (name_size,) = struct.unpack_from("<H", data, position + 28)
        entry = bytearray(data[position : position + _DIRECTORY_ENTRY_SIZE + name_size])
        position += len(entry)
        packed, inflated = struct.unpack_from("<II", entry, 20)
        (offset,) = struct.unpack_from("<I", entry, 42)
        extra = struct.pack("<HHQQQ", 1, 24, inflated, packed, offset)
        entry[20:28], entry[42:46] = b"\xff" * 8, b"\xff" * 4
        struct.pack_into("<H", entry, 6, _ZIP64_VERSION)
        struct.pack_into("<H", entry, 30, len(extra))
        directory += entry + extra
    end64 = struct.pack("<4sQHH8x", b"PK\6\6", 44, _ZIP64_VERSION, _ZIP64_VERSION)
    end64 += struct.pack("<4Q", count, count, len(directory), start)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, start + len(directory), 1)
    end = b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2)
    return data[:start] + directory + end64 + locator + end
