"""The bracketed name that ends a gcc-style message, and what it says about who printed it."""

from typing import NamedTuple

from bot.parsers.base import regex

_TIDY_CHECK = regex(r"(?!misra-|premium-)[a-z][a-z0-9]*-[\w.+#-]+")
_CPPCHECK_ID = regex(r"[A-Za-z]\w+|(?:misra|premium)-[\w.-]+")
_ANALYZER_CHECK = regex(r"[a-z]+\.[\w.]+")


class Coded(NamedTuple):
    message: str
    code: str | None = None
    tool: str | None = None  # None where the code does not tell.


def split_code(text: str) -> Coded:
    """Take the code off a message. `-Werror` is left out of it, so that a warning keeps its code."""
    message, bracket, names = text.removesuffix("]").rpartition(" [")
    if not (bracket and text.endswith("]")):
        return Coded(text)
    message = message.rstrip()
    first, *others = names.split(",")
    if first == "-Werror":
        return Coded(message, others[0], "clang") if others else Coded(message)
    if first.startswith("-Werror="):
        return Coded(message, "-W" + first.removeprefix("-Werror="), "gcc")
    if first.startswith(("-W", "-f", "-pedantic")):
        return Coded(message, first)
    if _TIDY_CHECK.fullmatch(first):
        return Coded(message, first, "clang-tidy")
    if _ANALYZER_CHECK.fullmatch(names):
        return Coded(message, names, "clang")
    if _CPPCHECK_ID.fullmatch(names):
        return Coded(message, names, "cppcheck")
    return Coded(text)
