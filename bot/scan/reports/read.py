"""The one way in for a report's bytes."""

import codecs
from collections.abc import Iterable, Iterator

from bot.limits import MAX_SARIF_BYTES, MAX_XML_BYTES
from bot.model.scan import Scan, UnreadableError
from bot.scan.reports import checkstyle, dotnet, junit
from bot.scan.reports.detect import Document, Format

_XML_READERS = {
    Format.JUNIT: junit.read_junit,
    Format.TRX: dotnet.read_trx,
    Format.NUNIT: dotnet.read_nunit,
    Format.XUNIT: dotnet.read_xunit,
    Format.CHECKSTYLE: checkstyle.read_checkstyle,
}


def size_limit(format: Format) -> int:
    return MAX_SARIF_BYTES if format is Format.SARIF else MAX_XML_BYTES


def scan_report(document: Document, chunks: Iterable[bytes]) -> Scan:
    """Read the whole file whose head `detect` found to be `document`."""
    if document.format is None:
        raise UnreadableError(f"its root element, <{document.root}>, is not that of a known report")
    if document.declares_entities:
        raise UnreadableError("it declares XML entities, which are never expanded")
    text = _decoded(chunks, document)
    if document.format is Format.SARIF:
        # Importing msgspec and building the decoder would slow every start.
        from bot.scan.reports.sarif import read_sarif

        return read_sarif(text)
    return _XML_READERS[document.format](text)


def _decoded(chunks: Iterable[bytes], document: Document) -> Iterator[str]:
    """The text from the root on. Only the prolog's line breaks are kept, so errors name the true line."""
    prolog = document.start
    for text in codecs.iterdecode(chunks, document.encoding, errors="replace"):
        yield "\n" * text.count("\n", 0, prolog) + text[prolog:] if prolog else text
        prolog = max(0, prolog - len(text))
