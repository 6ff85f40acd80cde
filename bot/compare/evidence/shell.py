"""A script's commands and words, as far as they can be told without running it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

_CLOSER = {"(": ")", "{": "}", '"': '"', "'": "'", "`": "`"}
_OPERATORS = ";&|\n()"
_ASSIGNMENT = re.compile(r"\$?(?P<name>[A-Za-z_]\w*+)\+?=(?P<value>.*)", re.DOTALL)
_REDIRECTION = re.compile(r"[\d&]?(?:>>?|<{1,3})(?P<target>.*)", re.DOTALL)
_TO_FILE = re.compile(r"(?:^| )1?>>? ?([^\s&>]\S*)")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?['"]?(?P<end>[A-Za-z_]\w*+)""")
_DECLARES = ("export", "local", "readonly", "declare", "env", "sudo", "time", "exec")
_KEYWORDS = ("if", "then", "elif", "else", "do", "while", "until", "!", "{", "}")
_READS = ("read", "mapfile", "readarray")
_DEEPEST = 3

Words = tuple[str, ...]


class Pipeline(NamedTuple):
    """Commands joined by `|`. Their words have lost their quotes, and keep `$NAME` and `$(...)` whole."""

    commands: tuple[Words, ...]
    is_fallback: bool = False  # It follows `||`.
    is_conditional: bool = False  # An `if`, a `case` or an early `exit` may pass it by.
    in_loop: bool = False
    output: str = ""  # The file that takes what it prints.

    @property
    def text(self) -> str:
        return " | ".join(map(" ".join, self.commands))


class Script(NamedTuple):
    pipelines: tuple[Pipeline, ...]
    variables: dict[str, str]  # Every value that the script gives each, joined by spaces.


@lru_cache(1024)
def parse_script(text: str, depth: int = 0) -> Script:
    reader = _Reader(depth)
    # PowerShell continues a line with a backtick after a space. Any other closes a command.
    for token in _tokens(_without_stray_quotes(text).replace("\\\n", " ").replace(" `\n", " ")):
        reader.take(token)
    reader.take(_Token("\n", is_operator=True))
    return Script(tuple(reader.pipelines), reader.variables)


def _without_stray_quotes(text: str) -> str:
    """In a here-document, a lone quote is only text. Left in, it would swallow the commands after it."""
    if "<<" not in text:
        return text
    lines, end = text.split("\n"), None
    whole_lines = set(map(str.strip, lines))
    for at, line in enumerate(lines):
        if end is None:
            opening = _HERE_DOCUMENT.search(line)
            end = opening["end"] if opening and opening["end"] in whole_lines else None
        elif line.strip() == end:
            end = None
        else:
            lines[at] = line.translate({ord(quote): None for quote in "'\"`" if line.count(quote) % 2})
    return "\n".join(lines)


def split_words(text: str) -> list[str]:
    return [token.text for token in _tokens(text) if not token.is_operator]


class _Token(NamedTuple):
    text: str
    is_operator: bool = False


def _tokens(text: str) -> list[_Token]:
    """`shlex` knows nothing of `$(...)`, whose words belong to another command."""
    tokens: list[_Token] = []
    word: list[str] = []
    closers: list[str] = []
    in_comment = False
    for before, char in zip(f" {text}", f"{text}\n", strict=True):
        if in_comment and char != "\n":
            continue
        in_comment = char == "#" and not word and not closers
        inner = closers[-1] if closers else ""
        is_quote = char in "\"'" and before != "\\"
        if char == inner and (before != "\\" or inner == "'"):
            closers.pop()
        elif inner != "'" and _opens(before, char, inner):
            closers.append(_CLOSER[char])
        elif not inner and (char.isspace() or in_comment or (char in _OPERATORS and before not in "<>")):
            tokens += [_Token("".join(word))] if word else []
            word.clear()
            if char in "&|" and before == char and tokens[-1:] == [_Token(char, is_operator=True)]:
                tokens[-1] = _Token(char * 2, is_operator=True)
            elif char in _OPERATORS:
                tokens.append(_Token(char, is_operator=True))
            continue
        is_outer_quote = is_quote and closers in ([], [char])
        word.append("" if is_outer_quote else char)
    return tokens + ([_Token("".join(word))] if word else [])


def _opens(before: str, char: str, inner: str) -> bool:
    if char in "({":
        return before == "$" or (char == "(" and (inner == ")" or (not inner and before in "<=")))
    return before != "\\" and (char in '"`' or (char == "'" and inner != '"'))


@dataclass
class _Reader:
    depth: int
    pipelines: list[Pipeline] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    commands: list[Words] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    operator: str = ""  # The one before the pipeline in hand.
    branches: int = 0
    loops: int = 0
    may_have_exited: bool = False
    output: str = ""

    def take(self, token: _Token) -> None:
        if not token.is_operator:
            self.words.append(token.text)
            return
        words, self.words = self.words, []
        if command := self._command(words):
            self.commands.append(command)
        if token.text == "|" or not words:
            return
        if self.commands:
            pipeline = Pipeline(
                tuple(self.commands),
                is_fallback=self.operator == "||",
                is_conditional=self.branches > 0 or self.may_have_exited or self.operator in ("&&", "||"),
                in_loop=self.loops > 0,
                output=self.output,
            )
            self.pipelines.append(pipeline)
        self.commands, self.operator = [], token.text

    def _command(self, words: list[str]) -> Words:
        """Without the keywords, assignments and redirections, which are noted."""
        start = 0
        for word in words:
            if assigned := _ASSIGNMENT.fullmatch(word):
                value = assigned["value"]
                self._assign(assigned["name"], value[1:-1] if value.startswith("(") else value)
            elif word not in _KEYWORDS and word not in _DECLARES:
                break
            self.branches += word == "if"
            self.loops += word in ("while", "until")
            start += 1
        if words:
            self.output = next((found[1] for found in _TO_FILE.finditer(" ".join(words))), "")
        plain, sources = _without_redirections(words[start:])
        program = plain[0] if plain else ""
        self.branches += (program == "case") - (program in ("fi", "esac"))
        self.loops += (program == "for") - (program == "done")
        self.may_have_exited |= plain in (["exit"], ["exit", "0"])
        if program == "for" and len(plain) > 3:
            self._assign(plain[1], " ".join(plain[3:]))
        elif program in _READS:
            piped = [f"$({Pipeline(tuple(self.commands)).text})"] if self.commands else []
            self._assign(plain[-1], " ".join(piped or sources or ["$(read)"]))
        elif program not in ("fi", "esac", "done", "case", "for"):
            return self._with_inner_script(plain)
        return ()

    def _with_inner_script(self, words: list[str]) -> Words:
        """In `sh -c "..."`, the commands that count are the quoted ones."""
        is_shell = len(words) > 2 and words[-3].endswith("sh") and words[-2] in ("-c", "-ec", "-lc")
        if not is_shell or self.depth >= _DEEPEST or self.commands:
            return tuple(words)
        inner = parse_script(words[-1], self.depth + 1)
        self.pipelines += inner.pipelines
        for name, value in inner.variables.items():
            self._assign(name, value)
        return ()

    def _assign(self, name: str, value: str) -> None:
        self.variables[name] = f"{self.variables[name]} {value}" if name in self.variables else value


def _without_redirections(words: list[str]) -> tuple[list[str], list[str]]:
    """The command's own words, and the commands whose output is fed to it, as `$(...)`."""
    plain, sources, is_target = [], [], False
    for word in words:
        redirection = _REDIRECTION.fullmatch(word)
        if word.startswith("<("):
            sources.append(f"${word[1:]}")
        elif is_target and word.startswith("$"):
            sources.append(word)
        elif not redirection and not is_target:
            plain.append(word)
        is_target = bool(redirection and not redirection["target"])
    return plain, sources
