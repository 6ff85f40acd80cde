"""A problem matcher's regular expression, from the runner's .NET syntax to RE2's."""

import re
from collections import deque
from collections.abc import Iterator

import re2

from bot.limits import MAX_MATCHER_LINE_CHARS, MAX_MATCHER_PROGRAM, MAX_MATCHER_REGEXP_CHARS
from bot.model.scan import UnreadableError

EVERY_LINE = r"[^\n]"

_TOKEN = re.compile(
    r"(?P<comment>\(\?#[^)]{0,1000}\))"
    r"|(?P<look>\(\?<?[=!])"
    r"|(?P<reference>\\[1-9]|\\k[<'])"
    r"|(?P<named>\(\?P?[<']\w+[>'])"
    r"|(?P<flags>\(\?[a-zA-Z-]+\))"
    r"|(?P<uncounted>\(\?(?:[a-zA-Z-]*:|>))"
    r"|(?P<numbered>\()"
    r"|(?P<close>\))"
    r"|(?P<either>\|)"
    r"|(?P<optional>(?:[*?]|\{0+(?:,\d*)?\})\??)"
    r"|(?P<repeat>(?:\+|\{\d+(?:,\d*)?\})\??)"
    r"|(?P<set>\[\^\]|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\]){0,1000}+\])"
    r"|(?P<literal>\\[ -/:-@\[-`{-~]|(?![.^$\\])[ -~])"
    r"|(?P<other>\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[pPx]\{\w+\}|[pPc].|0[0-7]{0,2}|.)|.)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u(?P<code>[0-9a-fA-F]{4})|c(?P<control>[A-Za-z])|(?P<character>.))", re.DOTALL)
_OPENERS = ("named", "numbered", "uncounted")
_MOST_NESTING = 100

_Token = tuple[str, str]  # Its kind, and its text.


class MatcherPattern:
    """Compiled with RE2 alone, so that matching takes time in proportion to the line."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_MATCHER_REGEXP_CHARS:
            raise UnreadableError(f"its regexp is longer than {MAX_MATCHER_REGEXP_CHARS:,} characters")
        tokens = [(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(source)]
        self._regex = _compile("".join(_translated(tokens)))
        groups = list(enumerate((kind for kind, _ in tokens if kind in ("named", "numbered")), 1))
        # .NET numbers the named groups after all the others.
        self._order = [0, *(index for index, _ in sorted(groups, key=lambda group: group[1] == "named"))]
        self.group_count = len(groups)
        required = _required(deque(token for token in tokens if token[0] != "comment"), 0)
        # A raw line has a timestamp where the pattern has its anchor, so only literal text can find it.
        self.trigger = f"(?i:{'|'.join(map(_hexadecimal, required))})" if required else EVERY_LINE

    def search(self, line: str) -> list[str] | None:
        """The text of each group, by the runner's numbers."""
        match = self._regex.search(line[:MAX_MATCHER_LINE_CHARS].encode(errors="replace"))
        if match is None:
            return None
        return [(match[index] or b"").decode(errors="replace") for index in self._order]


def _compile(source: str) -> "re2._Regexp":
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(source.encode(errors="replace"), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")[:200]
        raise UnreadableError(f"its regexp is not valid: {reason}") from None
    if compiled.programsize > MAX_MATCHER_PROGRAM:
        raise UnreadableError("its regexp is too large: use + or * in place of long counted repeats")
    return compiled


def _translated(tokens: list[_Token]) -> Iterator[str]:
    for kind, text in tokens:
        if kind in ("look", "reference"):
            what = "look-around" if kind == "look" else "a back-reference"
            raise UnreadableError(f"its regexp uses {what}, {text}, which RE2 does not support")
        if kind == "named":
            yield "("
        elif text == "(?>":
            yield "(?:"  # An atomic group guards against backtracking, and RE2 does none.
        elif text == "[^]":
            yield "(?s:.)"
        elif kind != "comment":
            yield _ESCAPE.sub(_set_escape if kind == "set" else _escape, text)


def _set_escape(match: re.Match[str]) -> str:
    return r"\x08" if match["character"] == "b" else _escape(match)


def _escape(match: re.Match[str]) -> str:
    if match["code"]:
        return rf"\x{{{match['code']}}}"
    if match["control"]:
        return _hexadecimal(chr(ord(match["control"]) % 32))
    character = match["character"]
    if not character.isascii() or character in "QC":  # RE2 alone gives these two a meaning.
        return character
    return {"e": r"\x1b", "Z": r"\z"}.get(character, match[0])


def _hexadecimal(text: str) -> str:
    return "".join(rf"\x{ord(character):02x}" for character in text)


def _required(tokens: deque[_Token], depth: int) -> tuple[str, ...]:
    """Texts of which every match holds one, or none if that is not known. Reads to the group's end."""
    if depth > _MOST_NESTING:
        raise UnreadableError(f"its regexp nests groups more than {_MOST_NESTING} deep")
    branches = [_required_in_branch(tokens, depth)]
    while tokens and tokens.popleft()[0] == "either":
        branches.append(_required_in_branch(tokens, depth))
    return tuple(text for branch in branches for text in branch) if all(branches) else ()


def _required_in_branch(tokens: deque[_Token], depth: int) -> tuple[str, ...]:
    candidates: list[tuple[str, ...]] = []
    run = ""
    while tokens and tokens[0][0] not in ("either", "close"):
        kind, text = tokens.popleft()
        inner = _required(tokens, depth + 1) if kind in _OPENERS else ()
        is_optional = bool(tokens) and tokens[0][0] == "optional"
        if kind == "literal" and not is_optional:
            run += text[-1]
            continue
        candidates += [(run,), () if is_optional else inner]
        run = ""
    return max([(), *candidates, (run,)], key=lambda texts: min(map(len, texts), default=0))
