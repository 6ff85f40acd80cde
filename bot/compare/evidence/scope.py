"""Whether one side asked its tool for less than the other did, by its command or by its settings."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from bot.compare.changes import Changes
from bot.compare.steps import called_at, script_of
from bot.compare.wording import rule
from bot.model.scan import Diagnostic, Step

_DIGIT = re.compile(r"\d")
_NARROWING = re.compile(
    r"-[kmwA]$|-Wno-(?!error)|--?(?:\w+-)?(?:exclude|ignore|skip|deselect|disable|filter|quiet|allow)"
)
_WIDENING = re.compile(
    r"-W(?!error|no-|l,)\w|/W[34a]|-Xlint|--?pedantic|--strict|--all-|--(?:\w+-)?(?:select|enable)"
)
# These change how a tool is started or what it prints about itself, and not what it checks.
_HARMLESS = re.compile(
    r"-(?:v+|q+|s|r[a-zA-Z]|Werror)$|--(?:verbose|(?:no-)?colou?r|tb|durations|cov|junit|output-format|pretty|show-)"
)
_LAUNCHER = re.compile(r"\b(?:python[\d.]* -m|(?:uv|poetry|pipenv|pdm) run|npx|uvx|bundle exec) ")
_END_OF_CALL = re.compile(r"[\n;&|<>]")
_SUBCOMMANDS = ("check", "run", "test")
_SWITCH = re.compile(r"-[vqsx]+|-r\w|--[\w-]+=.*")
_PATH = re.compile(r"[\w*][\w*-]*[/.][\w*/.-]*")

_SETTINGS = re.compile(
    r"(?:^|/)(?:(?:GNU)?[Mm]akefile|CMakeLists\.txt|meson\.build|pom\.xml|(?:package|tsconfig[^/]*|biome|pyrightconfig)\.json"
    r"|\.(?:flake8|clang-tidy|golangci[^/]*|rubocop\.yml|\w+rc(?:\.\w+)?|\w*lintignore)|pylintrc|eslint\.config\.\w+"
    r"|[^/]+\.(?:mk|cmake|toml|ini|cfg|gradle|gradle\.kts|props|csproj))$"
)
_SETTING = re.compile(r"[\w@./*:+-]+")
_EXCLUDES = re.compile(r"(?i)exclude|ignore")
_ALL_AT_ONCE = frozenset(
    {"-wall", "-wextra", "-wpedantic", "-pedantic", "-xlint", "-xlint:all", "/w4", "strict"}
)


class Scope:
    """How much less than one step's script another's may check."""

    def __init__(self, own: Step, other: Step, tool: str) -> None:
        own_words, self._other = _words(own), _words(other)
        self._lost = own_words - self._other if self._other else set()
        gained = self._other - own_words if own_words else set()
        self.mutes_rules = any(map(_WIDENING.match, self._lost)) or any(map(_NARROWING.match, gained))
        # Words with digits are versions and hashes, which differ on every run.
        self.is_narrower = self.mutes_rules or not all(map(_DIGIT.search, self._lost))
        own_call, other_call = _arguments(own, tool), _arguments(other, tool)
        self._other_takes_all = _takes_all(other_call)
        self._names_files = _takes_all(own_call) and _names_files(other_call or [])

    def leaves_out(self, own_path: str, other_path: str) -> bool:
        """Whether only the first script's arguments take in the file."""
        takes_it_in = self._names_files or (not self._other_takes_all and _covers(self._lost, own_path))
        return takes_it_in and not _covers(self._other, other_path)


def _words(step: Step) -> set[str]:
    return {word for word in _LAUNCHER.sub("", script_of(step)).split() if not _HARMLESS.match(word)}


def _arguments(step: Step, tool: str) -> list[str] | None:
    """The words that follow the tool's name, if the script calls it by name."""
    start = called_at(step, tool)
    if start is None:
        return None
    call = _END_OF_CALL.split(script_of(step)[start:].replace("\\\n", " "), maxsplit=1)[0]
    return [word for word in call.split()[1:] if word not in _SUBCOMMANDS]


def _takes_all(arguments: list[str] | None) -> bool:
    """Given no files, a tool finds its own."""
    return arguments is not None and all(word.startswith("-") for word in arguments)


def _names_files(arguments: list[str]) -> bool:
    """Whether one is a path, and not the value of an option."""
    return any(
        _PATH.fullmatch(word) and (not before.startswith("-") or _SWITCH.fullmatch(before))
        for before, word in pairwise(["", *arguments])
    )


def _covers(words: set[str], path: str) -> bool:
    arguments = (word.strip("\"'").removeprefix("./").removesuffix("...").rstrip("/") for word in words)
    return any(
        each in ("", ".") or path.startswith(f"{each}/") or fnmatchcase(path, each) for each in arguments
    )


def compiled_together(step: Step, tool: str, one: str, other: str) -> bool:
    """gcc and clang go on to each file of their command line, whatever became of those before it."""
    arguments = _arguments(step, tool) if tool in ("gcc", "clang") else None
    files = list(filter(_PATH.fullmatch, arguments or ()))
    return all(any(map(PurePosixPath(path).match, files)) for path in (one, other))


class Settings:
    """What a patch does to the files that hold tools' settings."""

    def __init__(self, forward: Changes, backward: Changes) -> None:
        self._forward, self._backward = forward, backward

    @cached_property
    def _edits(self) -> tuple[set[str], set[str], set[str]]:
        """The words that it removes and adds, and the paths that it adds to a list of exclusions."""
        (removed, _), (added, excluded) = _settings_in(self._forward), _settings_in(self._backward)
        return set(map(rule, removed - added)), set(map(rule, added - removed)), excluded - removed

    def may_silence(self, diagnostic: Diagnostic, path: str | None) -> bool:
        removed, added, excluded = self._edits
        if not (removed or added):
            return False
        code = rule(diagnostic.code)
        names = {code, code.replace("-w", "-wno-", 1), code.rpartition("::")[2]} - {""}
        if not names.isdisjoint(added) or code in removed:
            return True
        if diagnostic.tool in ("gcc", "clang", "msvc", "javac", "tsc", "mypy") and (
            "-w" in added or not _ALL_AT_ONCE.isdisjoint(removed)
        ):
            return True
        return bool(path) and _covers(excluded, path or "")


def _settings_in(changes: Changes) -> tuple[set[str], set[str]]:
    """The words on the changed lines of settings, and those of them that are in a list of exclusions."""
    words: dict[bool, set[str]] = defaultdict(set)
    for path in filter(_SETTINGS.search, changes.paths):
        for _, lines in changes.excerpts(path):
            excluding = is_list = path.endswith("ignore")
            for line, code in lines:
                if "=" in code or ":" in code:
                    excluding = is_list or _EXCLUDES.search(code) is not None
                if changes.touches(path, line):
                    found = {word.strip(":") for word in _SETTING.findall(code)}
                    words[excluding] |= found | {word.rpartition(":")[2] for word in found}
    return words[True] | words[False], words[True] - {"", "."}
