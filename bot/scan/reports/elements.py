"""Streams the elements of an XML report, forgiving the characters that test runners fail to escape."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from bot.limits import KB, MAX_XML_DEPTH, MAX_XML_TAG_BYTES, in_words
from bot.model.scan import UnreadableError

_KEPT_CHARACTERS = 32 * KB
_KEPT_DETAILS = 100
_CONTROL_BYTES = bytes([*range(0x09), 0x0B, 0x0C, *range(0x0E, 0x20)])
_REFERENCE = re.compile(r"&#(?:x(?P<hex>[0-9a-fA-F]{1,8})|(?P<decimal>[0-9]{1,10}));")
_LONGEST_REFERENCE = 13
# XML cannot hold ESC. This stands in for it, so that colour can still be found and removed.
ESCAPE = "\u241b"


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    parent: "Element | None"
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def text_at(self, *path: str) -> str:
        """The text of the first element at this path of tags, or ""."""
        if not path:
            return self.text
        return next((child.text_at(*path[1:]) for child in self.all(path[0])), "")

    def ancestors(self) -> Iterator["Element"]:
        element = self.parent
        while element:
            yield element
            element = element.parent


def elements(text: Iterable[str], records: set[str], details: set[str]) -> Iterator[Element]:
    """Each element of `records` as it closes, with its `details` below it. Nothing else is kept.

    `text` begins at the root, so there is no DTD, and no entity can be defined or fetched.
    """
    builder = _Builder(records, details)
    parser = expat.ParserCreate("utf-8")
    parser.UseForeignDTD(True)  # Makes an undefined entity, such as &nbsp;, no error.
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.characters
    fed = 0
    for data in _legal(text):
        try:
            parser.Parse(data, False)
        except expat.ExpatError as error:
            if not builder.done:
                reason = f"{expat.ErrorString(error.code)}, at line {error.lineno}"
                raise UnreadableError(f"its XML is malformed: {reason}") from None
            if b"</" in data[max(0, parser.ErrorByteIndex - fed) :]:
                raise UnreadableError(f"a second XML document begins at line {error.lineno}") from None
            yield from builder.take()
            return
        fed += len(data)
        if fed - parser.CurrentByteIndex > MAX_XML_TAG_BYTES:
            raise UnreadableError(f"it has an XML tag of over {in_words(MAX_XML_TAG_BYTES)}")
        yield from builder.take()
    try:
        parser.Parse(b"", True)
    except expat.ExpatError:
        if not builder.done:
            raise UnreadableError("it is truncated: the XML ends before its root element closes") from None
    yield from builder.take()


class _Builder:
    def __init__(self, records: set[str], details: set[str]) -> None:
        self.done = False
        self._records = records
        self._details = details
        self._open: Element | None = None
        self._depth = 0
        self._kept = 0
        self._closed: list[Element] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_XML_DEPTH:
            raise UnreadableError(f"its XML is nested more than {MAX_XML_DEPTH} deep")
        parent = self._open
        self._open = element = Element(name.rpartition(":")[2], attributes, parent)
        if element.tag in self._records:
            self._kept = 0
        elif (
            parent and element.tag in self._details and max(self._kept, len(parent.children)) < _KEPT_DETAILS
        ):
            self._kept += 1
            parent.children.append(element)

    def end(self, _name: str) -> None:
        assert self._open
        self._depth -= 1
        if self._open.tag in self._records:
            self._closed.append(self._open)
        self._open = self._open.parent
        self.done = self._open is None

    def characters(self, text: str) -> None:
        element = self._open
        if element and element.tag in self._details and len(element.text) < _KEPT_CHARACTERS:
            element.text += text[:_KEPT_CHARACTERS]

    def take(self) -> list[Element]:
        closed, self._closed = self._closed, []
        return closed


def _legal(text: Iterable[str]) -> Iterator[bytes]:
    """The text in UTF-8, without the characters that XML forbids, written out or referred to."""
    held = ""
    for piece in text:
        piece = held + piece
        cut = piece.rfind("&", max(0, len(piece) - _LONGEST_REFERENCE))
        piece, held = (piece, "") if cut < 0 else (piece[:cut], piece[cut:])
        yield _cleaned(piece)
    yield _cleaned(held)


def _cleaned(text: str) -> bytes:
    text = _REFERENCE.sub(_legal_reference, text).replace("\x1b", ESCAPE)
    return text.replace("\ufffe", "").replace("\uffff", "").encode().translate(None, _CONTROL_BYTES)


def _legal_reference(match: re.Match[str]) -> str:
    code = int(match["hex"], 16) if match["hex"] else int(match["decimal"])
    if code in (0x09, 0x0A, 0x0D) or 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE:
        return match[0]
    return match[0] if 0x10000 <= code <= 0x10FFFF else ESCAPE if code == 0x1B else ""
