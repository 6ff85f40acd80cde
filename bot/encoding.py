"""Bytes to text. This is the only place that asks what encoding something has."""

import re
from functools import lru_cache
from typing import TypeVar

# Of the detectors tried on re-encoded logs, this one alone misread none in silence. charset-normalizer 3.5
# takes coloured UTF-16 for UTF-8, and chardet 7.7 swaps the byte order of UTF-16 that is rich in digits.
from bytesense import from_bytes

_Bytes = TypeVar("_Bytes", bytes, bytearray)
_UNICODE = ("utf_8", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be")
# Marks, patterns of zeros and valid UTF-8 reach this. A guess from the frequency of letters does not.
_SURE = 0.8
# Up to 512 bytes. The detector wants whole characters, so they do not end in half a UTF-16 pair.
_SAMPLE = re.compile(rb"(?s)(?:.{4}){0,127}..[^\xd8-\xdb]{2}|")
# In JSON: an escaped backslash, a whole surrogate pair, or half of one.
_ESCAPE = re.compile(rb"(?P<sound>\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")


def encoding_of(head: bytes) -> str:
    """The encoding of the file that begins with `head`. Decoding with it keeps a byte-order mark."""
    sample = _SAMPLE.match(head)
    assert sample, "the pattern may match nothing"
    return _encoding_of_sample(sample[0])


@lru_cache(maxsize=1)
def _encoding_of_sample(sample: bytes) -> str:
    """Each file is asked about several times in a row, as its kind is worked out."""
    return _detect(sample, usual="utf_8")


def decode_file(data: bytes) -> str:
    """A file that a program wrote, such as a patch. A stray byte spoils only itself."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def decode(data: bytes) -> str:
    """A short text that has one encoding throughout, and may come from a Windows tool or editor."""
    return data.decode(_detect(data, usual="cp1252"), "replace").removeprefix("\ufeff")


def _detect(data: bytes, *, usual: str) -> str:
    found = from_bytes(data, cp_isolation=[*_UNICODE, usual], encoding_hint=usual, min_confidence=_SURE)
    return found.encoding or usual


def mend_json(data: _Bytes) -> _Bytes | bytes:
    """JSON with U+FFFD for each escape of half a surrogate pair, which no file, table or page can hold."""
    if b"\\ud" not in data and b"\\uD" not in data:
        return data
    return _ESCAPE.sub(lambda match: match["sound"] or rb"\ufffd", data)


def mend(text: str) -> str:
    """The same for decoded text, such as a YAML string or a file's name. Whole pairs are joined."""
    return text.encode("utf_16_le", "surrogatepass").decode("utf_16_le", "replace")
