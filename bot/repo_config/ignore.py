"""What a repository asks logscan to leave out, and the globs that say it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import re2

from bot.limits import MB
from bot.model.scan import Diagnostic


@dataclass(frozen=True, slots=True, kw_only=True)
class Ignore:
    codes: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()
    workflows: tuple[str, ...] = ()
    artifacts: tuple[str, ...] = ()

    def hides(self, diagnostic: Diagnostic) -> bool:
        return (
            _matches(self.codes, diagnostic.code)
            or _matches(self.paths, diagnostic.path, _path_pattern)
            or _matches(self.messages, diagnostic.message)
        )

    def hides_job(self, name: str) -> bool:
        return _matches(self.jobs, name)

    def hides_workflow(self, name: str, path: str) -> bool:
        return any(_matches(self.workflows, text) for text in (name, path, path.rpartition("/")[2]))

    def hides_artifact(self, name: str) -> bool:
        return _matches(self.artifacts, name)


def _name_pattern(glob: str) -> str:
    return f"(?i:{_translate(glob, '.')})"


def _path_pattern(glob: str) -> str:
    """As in .gitignore: a name with no slash inside matches at any depth, and a folder covers its files."""
    glob = glob.replace("\\", "/").rstrip("/")
    start = "/?" if "/" in glob else "(?:.*/)?"
    return f"{start}{_translate(glob.removeprefix('./').lstrip('/'), '[^/]')}(?:/.*)?"


def _matches(
    globs: tuple[str, ...], text: str | None, to_pattern: Callable[[str], str] = _name_pattern
) -> bool:
    if not globs or not text:
        return False
    return _compile(globs, to_pattern)(text.encode(errors="replace")) is not None


@lru_cache(maxsize=64)
def _compile(globs: tuple[str, ...], to_pattern: Callable[[str], str]) -> Callable[[bytes], object]:
    # RE2 takes linear time, whatever the pattern.
    options = re2.Options()
    options.dot_nl = True
    options.log_errors = False
    options.max_mem = 32 * MB
    pattern = re2.compile("|".join(map(to_pattern, globs)).encode(errors="replace"), options)
    fullmatch: Callable[[bytes], object] = pattern.fullmatch
    return fullmatch


_WILDCARD = re.compile(
    r"(?P<folders>\*\*/) | (?P<anything>\*{2,}) | (?P<star>\*) | (?P<one>\?)"
    r"| \[(?P<negated>[!^])?(?P<members>[^\[\]]+)\] | \{(?P<choices>[^{},]*,[^{}]*)\} | .",
    re.VERBOSE | re.DOTALL,
)
_MEMBER = re.compile(r"(?P<low>.)-(?P<high>.)|.", re.DOTALL)


def _translate(glob: str, character: str) -> str:
    """A glob as a pattern, in which `character` is what `*` and `?` may stand for."""

    def piece(match: re.Match[str]) -> str:
        literal = _literal(match[0])
        match match.lastgroup:
            case "folders":
                return "(?:.*/)?"
            case "anything":
                return ".*"
            case "star":
                return f"{character}*"
            case "one":
                return character
            # Names such as "build [gcc]" hold brackets and braces, so those also stand for themselves.
            case "members":
                members = _MEMBER.sub(_member, match["members"])
                as_typed = _literal("[") + _translate(match[0][1:], character)
                return f"(?:[{'^' if match['negated'] else ''}{members}]|{as_typed})"
            case "choices":
                choices = (_translate(choice, character) for choice in match["choices"].split(","))
                return f"(?:{'|'.join(choices)}|{literal})"
        return literal

    return _WILDCARD.sub(piece, glob)


def _member(match: re.Match[str]) -> str:
    if match["low"] and match["low"] <= match["high"]:
        return f"{_literal(match['low'])}-{_literal(match['high'])}"
    return _literal(match[0])


def _literal(text: str) -> str:
    return "".join(char if char.isalnum() else f"\\x{{{ord(char):x}}}" for char in text)
