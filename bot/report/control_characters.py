"""Characters that steer a terminal or reorder a page, made visible and harmless."""

import re

# C0 and C1 controls apart from tab and line feed, Unicode's line separators, the marks that set the
# direction of text, and lone surrogates, which cannot be encoded.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_LINE_BREAKS = re.compile(r"\r\n?")


def harmless(text: str) -> str:
    """The text with its lines, and each control character spelt as an escape."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], _LINE_BREAKS.sub("\n", text))


def harmless_line(text: str) -> str:
    """The same, on one line."""
    lines = (line.strip() for line in harmless(text).replace("\t", " ").split("\n"))
    return " ".join(filter(None, lines))
