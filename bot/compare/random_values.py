"""Values that a program makes anew on each run, as against those that a person wrote down."""

import re
from functools import lru_cache
from itertools import pairwise

_MASK = "…"

_BY_FORM = re.compile(
    r"(?<![0-9a-fA-F])[0-9a-fA-F]{8}(?:[-_][0-9a-fA-F]{4}){3}[-_][0-9a-fA-F]{12}"
    r"|(?<![^\W_])0x(?=0*[1-9a-fA-F][0-9a-fA-F]{8})(?![0fF78]+\b)[0-9a-fA-F]+\b"
    r"|(?<=[ _]at[ _])0x[0-9a-fA-F]+"  # Addresses.
    r"|(?<=[\w;]@)[0-9a-f]{5,8}\b|(?<=\$\$Lambda)[$/]\d+"  # The JVM's names for objects.
    # A time that a person writes is on the minute, or the day's last second.
    r"|(?:(?:\d{4}[-/]\d\d[-/]\d\d[T _]"
    r"|\b[A-Z][a-z]{2},? (?:[A-Z][a-z]{2} \d\d?|\d\d? [A-Z][a-z]{2})(?: \d{4})? )"
    r"|(?<![\d:]))\d\d:\d\d:(?:\d\d[.,](?!0+(?!\d)|9+(?!\d))\d+|(?!00|(?<=23:59:)59)\d\d(?![\d:]))"
    r"|(?<=datetime\()\d{4}(?:, \d{1,2}){5}, \d{3,6}"
    r"|(?<![\d.])(?=\d+\.\d{9}|\d{3,}\.\d{5})\d+\.(?!\d*(?:0000|9999))\d+"
    r"|(?<=\()\d+(?:\.\d+)? ?m?s(?=\)$)"
    r"|(?:(?<=localhost:)|(?<=127\.0\.0\.1:)|(?<=\[::1\]:))(?!\d*00\b)\d{5}\b|(?<=\bpid[ =])\d+"
    r"|(?<=/var/folders/)[^/\s]+/[^/\s]+|\btmp(?=[a-z]*[\d_])[a-z\d_]{8}\b"
)
# A temporary folder, and the numbered ones in it. The file at the end of the path tells cases apart.
_TEMPORARY = re.compile(
    r"((?<![\w.])/tmp|/T|[\\/](?:_temp|Temp))([\\/]+)(?![\w-]{1,12}\.[a-z]{1,5}\b)[\w.-]+"
    r"(?:[\\/]+[\w.-]*\d(?=[\\/]))*"
)
_WORD = re.compile(r"(?<![0-9A-Za-z])(?=[A-Za-z]*[0-9])[0-9A-Za-z]{5,}")
_SIGN = re.compile(rf"(?<![^\s\[(=,])-(?={_MASK})")  # A hash is as often negative as not.
_ANY_WORD = re.compile(r"[^\W_]+")
_HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+")
_EPHEMERAL_PORTS = range(32770, 65530)
# Far cheaper than the patterns that it spares most texts.
_MAY_HAVE_FORM = re.compile(r"[-_][0-9a-fA-F]{4}[-_]|0x|[@$]|[:(.][0-9]|pid|folders|[tT]e?mp|/T/")


@lru_cache(1 << 14)
def without_random_values(text: str) -> str:
    """A text without its UUIDs, clocks, addresses, ports, temporary folders and random tokens."""
    if _MAY_HAVE_FORM.search(text):
        text = _BY_FORM.sub(_MASK, _TEMPORARY.sub(rf"\1\2{_MASK}", text))
    text = _WORD.sub(lambda found: _MASK if _looks_random(found[0]) else found[0], text)
    return _SIGN.sub("", text) if _MASK in text else text


def random_values(text: str) -> list[str]:
    """The words of a text that masking takes out."""
    masked = without_random_values(text)
    kept = set(_ANY_WORD.findall(masked))
    return [] if masked == text else [word for word in _ANY_WORD.findall(text) if word not in kept]


def fills_in(text: str, other: str) -> bool:
    """Whether the other text has something as long in the place of this one's random value.

    Chance often makes a value that does not look random.
    """
    masked = without_random_values(text)
    before, _, after = masked.partition(_MASK)
    return masked != text and len(text) == len(other) and other.startswith(before) and other.endswith(after)


def _looks_random(word: str) -> bool:
    if word.isdigit():
        return _is_random_number(word)
    if _HEX.fullmatch(word):
        return len(word) >= 7 and len(set(word)) >= 4
    # A name such as `base64UrlSafe` or `sha512` changes between letters, capitals and digits seldom.
    kinds = ["0" if each.isdigit() else "A" if each.isupper() else "a" for each in word]
    changes = sum(one != other and (one, other) != ("A", "a") for one, other in pairwise(kinds))
    return len(word) >= 8 and changes >= max(4, len(word) // 3) and not word.startswith("0x")


def _is_random_number(digits: str) -> bool:
    """People write round numbers, runs such as 1234567, dates, and the limits of integer types."""
    if len(digits) > 40 or digits.endswith("000") or digits in "01234567890 9876543210":
        return False
    number = int(digits)
    if len(digits) < 7:
        return number in _EPHEMERAL_PORTS and len(set(digits)) > 2
    is_limit = any((number + step).bit_count() == 1 for step in range(-2, 3))
    return len(set(digits)) > 3 and not is_limit and not re.fullmatch(r"(?:19|20)\d\d[01]\d[0-3]\d", digits)
