"""Opens zip archives within the limits. `zipfile` would load a directory of any size."""

import io
import struct
import zipfile
from typing import IO

from bot.limits import KB, MAX_ARCHIVE_ENTRIES, MAX_ZIP_DIRECTORY_BYTES, in_words
from bot.model.scan import UnreadableError

# Enough of a zip's end to hold its longest comment and its closing records.
TAIL_BYTES = 65 * KB
# The comment of a zip that was fetched in part begins so, and goes on to say what it lacks.
LEFT_OUT = b"logscan left out: "

_END = struct.Struct("<12xLL2x")
_END64 = struct.Struct("<40xQQ")
_LOCATOR_BYTES = 20
_ENTRY = b"PK\x01\x02"


def directory_start(tail: bytes, size: int) -> int | None:
    """Where the directory begins in a zip of `size` bytes that ends in `tail`. None if it has none."""
    end = tail.rfind(b"PK\x05\x06")
    if end < 0 or len(tail) - end < _END.size:
        return None
    length, _ = _END.unpack_from(tail, end)
    end64 = end - _LOCATOR_BYTES - _END64.size
    if end64 >= 0 and tail.startswith(b"PK\x06\x06", end64):
        end = end64
        length, _ = _END64.unpack_from(tail, end)
    if length > MAX_ZIP_DIRECTORY_BYTES:
        raise UnreadableError(f"its list of entries is larger than {in_words(MAX_ZIP_DIRECTORY_BYTES)}")
    start: int = size - len(tail) + end - length
    return start if start >= 0 else None


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    size = file.seek(0, io.SEEK_END)
    file.seek(max(0, size - TAIL_BYTES))
    start = directory_start(file.read(), size)
    if start is None:
        raise UnreadableError("it is a truncated zip: the list of entries at its end is missing")
    file.seek(start)
    check_entry_count(file.read().count(_ENTRY))
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableError(f"it is a corrupt zip: {error}") from None


def check_entry_count(count: int) -> None:
    if count > MAX_ARCHIVE_ENTRIES:
        raise UnreadableError(f"it has more than {MAX_ARCHIVE_ENTRIES:,} entries")


def entry_name(name: str) -> str:
    """Windows PowerShell writes backslashes, and tar a leading "./"."""
    return name.replace("\\", "/").removeprefix("./").lstrip("/")
