"""What a line of code shows of itself, in any of the common languages and with no parser."""

import re
from functools import lru_cache

# Longer lines are generated or minified, and their start says enough.
LONGEST_LINE = 300
_NAME = re.compile(r"([^\W\d]\w*)")
_WORD = re.compile(r"\w+")
_KEYWORDS = (
    "return|import|from|use|using|new|await|in|not|and|or|is|if|elif|else|case|throw|raise|yield|assert|del"
    "|delete|while|for|switch|match|catch|except|with|go|defer|goto|typeof|sizeof|instanceof|extends"
    "|implements|throws|include|echo|do|then|when|unless|synchronized|try|default|require"
)
_NOT_A_TYPE = re.compile(_KEYWORDS.replace("|for|", "|"))
_FUNCTION = re.compile(
    r"(?:[\w()]+ ){0,4}?(?:def|fn|fun|func|function|sub)\b\*? (?:\([^()]*\) )?(?P<keyed>\w+)"
    rf"|(?!(?:{_KEYWORDS}|class|pub\(\w+\))\b)"
    r"(?:[\w:<>,\[\]*&]+ ){1,6}[*&]*(?:\w+::)*(?P<typed>\w+)\([^;]*$"
    # JavaScript's methods and the shell's functions, and then functions that are assigned to a name.
    rf"|(?!(?:{_KEYWORDS}|function|foreach|lock)\b)(?P<bare>\w+) ?\([^()'\"]*\)(?:: [^=;]+)? \{{$"
    r"|(?:\w+ ){0,2}(?:\w+\.)*(?P<assigned>\w+) ?[=:] (?:async )?(?:function\b|\([^()]*\) =>)"
)
_IMPORT = re.compile(
    r"\s*(?:import|from \S+ import|(?:pub )?use|using|# *include)\b|.{0,100}\brequire\(|\s*\"[\w./-]+\"\s*$"
)
_AFTER_A_TYPE = re.compile(r"[>\]]* +[*&]*|[*&]+ +")
_ASSIGNS = re.compile(r"\s*(?::=|=(?!=)|:[^=]+=(?!=))")
_OPENS_FIELD, _TYPES_FIELD = re.compile(r"(?:^|[{;])\s*$"), re.compile(r"\??: ")
_OPENS_PARAMETER = re.compile(r"[(,]\s*[*&]*$")


def names_and_gaps(line: str) -> tuple[list[str], list[str]]:
    """The names in a text, and what stands before, between and after them."""
    pieces = _NAME.split(line[:LONGEST_LINE])
    return pieces[1::2], pieces[::2]


def likeness(one: str, other: str) -> float:
    """Judged by the shorter line, so that a wrapped line is like each of its parts."""
    return max(share_kept(one, other), share_kept(other, one))


def share_kept(one: str, other: str) -> float:
    """The share of the first line's words that the other has too."""
    words, others = (set(_WORD.findall(line[:LONGEST_LINE])) for line in (one, other))
    return len(words & others) / (len(words) or 1)


def function_defined(line: str) -> str | None:
    found = _FUNCTION.match(" ".join(line[:LONGEST_LINE].split()))
    return found and (found["keyed"] or found["typed"] or found["bare"] or found["assigned"])


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def _declared_at(line: str) -> list[int]:
    """Which of a line's names it declares, as against those that it only uses."""
    names, gaps = names_and_gaps(line)
    if is_import(line):
        return [at for at in range(1, len(names)) if names[at - 1] == "as"]
    function = function_defined(line)

    def is_declared(at: int) -> bool:
        if names[at] == function:
            return True
        if (
            _OPENS_FIELD.search(gaps[at])
            and (at == 0 or gaps[at].strip())
            and _TYPES_FIELD.match(gaps[at + 1])
        ):
            return True
        if at == 0 or (names[at - 1] in ("self", "this") and gaps[at] in (".", "->")):
            return _ASSIGNS.match("x".join(gaps[at + 1 :])) is not None
        if function and _OPENS_PARAMETER.search(gaps[at]):
            # In C, what opens a parameter is its type.
            return not _AFTER_A_TYPE.fullmatch(gaps[at + 1]) or "func" in names
        return bool(_AFTER_A_TYPE.fullmatch(gaps[at])) and not _NOT_A_TYPE.fullmatch(names[at - 1])

    return list(filter(is_declared, range(len(names))))


@lru_cache(256)
def declared_names(line: str) -> frozenset[str]:
    names = names_and_gaps(line)[0]
    return frozenset(names[at] for at in _declared_at(line))


def squeeze(source: str) -> str:
    """A source line without its white space, which moving or reformatting it changes."""
    return "".join(source.split())
