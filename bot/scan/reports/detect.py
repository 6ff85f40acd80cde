"""Tells a report from other text by how it begins."""

import codecs
import re
from dataclasses import dataclass
from enum import Enum

from bot.encoding import encoding_of
from bot.limits import KB

# How much of a file `detect` should be given.
HEAD_BYTES = 32 * KB
# A title, or the banner of the `npm run` whose output was redirected, may stand above a report.
_TITLE_LINES = 5


class Format(Enum):
    SARIF = "SARIF"
    JUNIT = "JUnit XML"
    TRX = "TRX"
    NUNIT = "NUnit XML"
    XUNIT = "xUnit XML"
    CHECKSTYLE = "Checkstyle XML"


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A file that is XML, HTML or one JSON value, and so is no log."""

    format: Format | None  # None when it is no report either.
    root: str = ""  # The root element. JSON has none.
    encoding: str = "utf-8"
    start: int = 0  # How many characters precede the root.
    declares_entities: bool = False


_ROOTS = {
    "testsuites": Format.JUNIT,
    "testsuite": Format.JUNIT,
    "testcase": Format.JUNIT,
    "TestRun": Format.TRX,
    "test-results": Format.NUNIT,
    "test-run": Format.NUNIT,
    "test-suite": Format.NUNIT,
    "assemblies": Format.XUNIT,
    "assembly": Format.XUNIT,
    "checkstyle": Format.CHECKSTYLE,
}
_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")
_XML_START = re.compile(
    r"(?P<prolog>(?:<\?.*?\?>|<!--.*?-->|<!(?i:doctype)[^>\[]*+(?:\[.*?\]\s*+)?>|[\s\ufeff])*+)"
    r"<(?:[\w.-]++:)?(?P<root>[\w.-]++)(?=[\s/>])",
    re.DOTALL,
)
_MORE_MARKUP = re.compile(r"""(?:\s++[\w:.-]++=(?:"[^"]*+"|'[^']*+'))*+\s*+(?:>\s*+<|/>\s*+$)""")
_DECLARED = re.compile(
    rb"[\t-~]*?<\?xml[^>]{0,80}?encoding\s*=\s*[\"'](?P<name>(?i:iso-?8859|latin|windows|cp)[\w-]*)"
)
_SARIF_START = re.compile(r'\{\s*"(?:\$schema|version|runs|properties|inlineExternalProperties)"')
_SARIF_SIGN = re.compile(
    r'"\$schema"\s*:\s*"[^"]*sarif'
    r'|\A(?>.*?"runs"\s*:\s*\[\s*\{).*?"(?:driver|ruleId|physicalLocation|artifacts)"'
    r'|"version"\s*:\s*"2\.1\.0"\s*,\s*"runs"',
    re.DOTALL,
)
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[{"]|\[\s*[\d"{\[]|\]\s*$)')
# A tool that prints one object on each line, as cargo and `go test` can, writes a log.
_JSON_LINES = re.compile(r'\{"(?:reason|\$message_type)"|\{[^\n]*\}[ \r]*\n\s*\S')


def detect(head: bytes) -> Document | None:
    """What document `head` begins, or None if it may be a log."""
    encoding = _declared_encoding(head) or encoding_of(head)
    text = head[:HEAD_BYTES].decode(encoding, errors="replace")
    for number, line in zip(range(_TITLE_LINES + 1), _LINE.finditer(text), strict=False):
        if text[line.start()] not in "<{[":
            continue
        document = _xml(text, line.start(), encoding) or _json(text, line.start(), encoding)
        if document and (document.format or number == 0):
            return document
    return None


def _declared_encoding(head: bytes) -> str | None:
    """The one-byte encoding that XML names for itself. Behind a byte-order mark, the name is out of date."""
    declared = _DECLARED.match(head, 0, KB) if b"<?xml" in head[:KB] else None
    try:
        return codecs.lookup(declared["name"].decode()).name if declared else None
    except LookupError:
        return None


def _xml(text: str, start: int, encoding: str) -> Document | None:
    match = _XML_START.match(text, start)
    if not match:
        return None
    root = match["root"]
    format = _ROOTS.get(root)
    # Maven's descriptors and Windows manifests also have the root <assembly>.
    if root == "assembly" and not re.match(r"[^>]*\s(?:total|run-date)\s*=", text[match.end() :]):
        format = None
    # A compiler's "<stdin>:1:1: error" opens a log.
    if not (format or match["prolog"] or root.lower() == "html" or _MORE_MARKUP.match(text, match.end())):
        return None
    return Document(
        format=format,
        root=root,
        encoding=encoding,
        start=match.end("prolog"),
        declares_entities="<!ENTITY" in match["prolog"],
    )


def _json(text: str, start: int, encoding: str) -> Document | None:
    if _SARIF_START.match(text, start) and _SARIF_SIGN.search(text[start:]):
        return Document(format=Format.SARIF, encoding=encoding, start=start)
    if _JSON_START.match(text, start) and not _JSON_LINES.match(text, start):
        return Document(format=None)
    return None
