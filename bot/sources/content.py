"""What a file is, judged by its first bytes."""

import re
from enum import Enum, auto

from bot.encoding import encoding_of
from bot.scan.reports.detect import Document, detect
from bot.sources.file_name_filter import Promise, extension, is_log_name, promise


class Content(Enum):
    ZIP = auto()
    GZIP = auto()
    TAR = auto()
    BINARY = auto()
    TEXT = auto()


ARCHIVES = (Content.ZIP, Content.GZIP, Content.TAR)

# Formats that may open with enough text to pass for it.
_BINARY_STARTS = (b"%PDF-", b"!<arch>\n", b"\x7fELF", b"\x89PNG", b"SQLite format 3\0")
# Text keeps the bell, backspace, white space and escape.
_CONTROLS = bytes(code for code in range(ord(" ")) if code not in b"\a\b\t\n\v\f\r\x1b")
_BINARY_SHARE = 0.05
_FEW_CONTROLS = 2
_ACTIONS_STAMP = re.compile(rb"(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z ")


def identify(head: bytes) -> Content | Document:
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Content.ZIP
    if head.startswith(b"\x1f\x8b"):
        return Content.GZIP
    if head[257:263] in (b"ustar\0", b"ustar "):
        return Content.TAR
    return detect(head) or (Content.BINARY if _is_binary(head) else Content.TEXT)


def is_report(content: Content | Document) -> bool:
    return isinstance(content, Document) and content.format is not None


def is_actions_log(head: bytes) -> bool:
    return bool(_ACTIONS_STAMP.match(head))


def is_wanted(name: str, head: bytes, content: Content | Document) -> bool:
    """Whether a file in an artifact is a report, a log, or an archive that may hold some."""
    if is_report(content):
        return True
    if promise(name) <= Promise.LITTLE:
        return False
    if isinstance(content, Document):
        return not content.root and extension(name) == "log"  # A log may open with a tool's JSON.
    if content is Content.TEXT:
        return is_log_name(name) or is_actions_log(head)
    return content in ARCHIVES


def _is_binary(head: bytes) -> bool:
    """A test may print a few raw bytes, and a killed process may leave a run of NULs, in a true log."""
    if head.startswith(_BINARY_STARTS):
        return True
    # Most text has none, and seeking each is quicker than counting them.
    if not any(code in head for code in _CONTROLS) or _count_controls(head) <= _FEW_CONTROLS:
        return False
    text = head.decode(encoding_of(head), errors="replace")
    if "\n" in text:
        text = re.sub(r"\x00{64,}", "", text)
    return _count_controls(text.encode()) > max(_FEW_CONTROLS, _BINARY_SHARE * len(text))


def _count_controls(data: bytes) -> int:
    return len(data) - len(data.translate(None, _CONTROLS))
