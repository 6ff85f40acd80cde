"""What in a diagnostic's words is its identity, and what changes by itself from run to run."""

import re
from functools import lru_cache

from bot.model.scan import Diagnostic
from bot.parsers.tool_traits import WARNING_ALIAS

# Many jobs print the same messages, and each is asked for several times.
_CACHED = 1 << 14

_QUOTES = '‘’“”`"'
_VOLATILE = re.compile(
    r"\b0x[0-9a-fA-F]{5,}\b|(?<=\+)0x[0-9a-fA-F]+"  # Addresses, and offsets into a section.
    r"|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
    r"|\b(?=[0-9]{0,63}[a-f])[0-9a-f]{12,64}\b"
    r"|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?Z?|\b\d\d:\d\d:\d\d(?:[.,]\d+)?\b"
    r"|(?<![\w.'])\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?)\b"
    r"|(?:(?<![\w.])(?:/private)?(?:/var)?/tmp|/var/folders|[\\/](?:_temp|Temp))[\\/][^\s':,)]+"
    r"|(?:(?<=localhost:)|(?<=127\.0\.0\.1:)|(?<=\bpid[ =]))\d+"
)
# Far cheaper than the patterns that they spare most messages.
_MAY_BE_VOLATILE = re.compile(
    r"[0-9](?:[-:x]| ?[nµum]?s)|[0-9a-f]{8}"
    r"|[/\\](?:tmp|_temp|Temp|folders)|[: =][0-9]{2}"
)
_MAY_COUNT = re.compile(r"\b[0-9]")
_LINE_REFERENCE = re.compile(r"(?:\blines? |(?<![\w./\\-])[\w./\\-]*\.[A-Za-z]{1,5}[:(])\d+(?:[:,-]\d+)*")
_QUOTED = re.compile(r"(?<!\w)'[^']*'")
# A number that is quoted, or says which argument, names a thing. Any other counts something.
_NUMBERED = re.compile(r"\b(?i:arg|argument|parameter|operand|index|item|entry) #?\d+")
_COUNT = re.compile(rf"(?P<name>{_QUOTED.pattern}|{_NUMBERED.pattern})|(?<![\w.])\d+(?:\.\d+)*(?!\w)")
# What has no name is called by its kind and its line: 'If 4', 'lambda at 12:5', 'Loop@7'.
_NAMED_BY_LINE = re.compile(r"('(?<!\w')[A-Za-z][A-Za-z ]{0,30}[ @])\d+(?::\d+)?'")
_DIGITS = re.compile(r"\d+")


def plain(message: str) -> str:
    """A message without its style of spaces and quotes."""
    text = " ".join(message.split()).rstrip(".")
    for quote in _QUOTES:
        text = text.replace(quote, "'")
    return text


@lru_cache(_CACHED)
def wording(message: str) -> str:
    """A message without its style of quotes, addresses, times and temporary paths.

    Stored acceptances hold ids made from this and `without_lines`, so neither may mask more or less.
    """
    text = plain(message)
    return _VOLATILE.sub("…", text) if _MAY_BE_VOLATILE.search(text) else text


def without_lines(words: str) -> str:
    """A wording without the places that it mentions."""
    return _LINE_REFERENCE.sub("…", words) if _MAY_COUNT.search(words) else words


def without_line_names(words: str) -> str:
    return _NAMED_BY_LINE.sub(r"\1…'", words) if _NAMED_BY_LINE.search(words) else words


@lru_cache(_CACHED)
def without_counts(words: str) -> str:
    if not _MAY_COUNT.search(words):
        return words
    return _COUNT.sub(lambda found: found["name"] or "…", without_line_names(without_lines(words)))


def template(words: str) -> str:
    """A wording without its counts and quoted names: the sentence that the tool fills in."""
    return _QUOTED.sub("'…'", without_counts(words))


@lru_cache(_CACHED)
def rule(code: str | None) -> str:
    """A code as it is compared: `-Werror=format=` is `-Wformat`, and `clippy::a-b` is `clippy::a_b`."""
    return WARNING_ALIAS.sub("-w", (code or "").casefold()).rstrip("=").replace("_", "-")


def numbered_things(words: str) -> list[str]:
    """Such as "argument 2"."""
    return _NUMBERED.findall(words)


def quotations(words: str) -> set[str]:
    return {quoted[1:-1] for quoted in _QUOTED.findall(words)}


def quoted_names(words: str) -> set[str]:
    """The names that a wording quotes, without their quotes and qualifiers."""
    return set(map(_last_part, quotations(words)))


def share_a_name(one: str, other: str) -> bool | None:
    """Whether two wordings quote one name. None if either quotes nothing."""
    names, others = quotations(one), quotations(other)
    return not names.isdisjoint(others) if names and others else None


def same_fault(one: Diagnostic, other: Diagnostic) -> bool:
    """Whether two diagnostics about one line of code say one thing, if in other words."""
    words, other_words = wording(one.message), wording(other.message)
    short, long = sorted((without_counts(words), without_counts(other_words)), key=len)
    codes = rule(one.code), rule(other.code)
    # A report often gives the whole text where a log gives its first sentence, or puts the code before it.
    if short == long or (" " in short and short in long and (codes[0] == codes[1] or not all(codes))):
        return True
    form, other_form = template(words), template(other_words)
    if _DIGITS.sub("", form) == _DIGITS.sub("", other_form):
        same_column = one.column == other.column or None in (one.column, other.column)
        return form == other_form and same_column and share_a_name(words, other_words) is True
    return (
        all(codes)
        and _last_part(codes[0]) == _last_part(codes[1])
        and share_a_name(words, other_words) is not False
    )


def _last_part(code: str) -> str:
    """Reports qualify a rule by its tool or package, where logs do not."""
    return re.split(r"[:/.]", code)[-1]
