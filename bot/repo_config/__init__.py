"""A repository's own settings. What cannot be understood is named in a note, and has its default."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import TypeVar

import yaml

from bot.model.scan import Severity
from bot.model.verdict import Note
from bot.repo_config.document import BrokenFileError, is_null, line_of, read_document
from bot.repo_config.ignore import Ignore

__all__ = ["CONFIG_PATHS", "CommentMode", "Ignore", "RepoConfig", "RetryMode", "parse_config"]

CONFIG_PATHS = (".github/logscan.yml", ".github/logscan.yaml")

_T = TypeVar("_T")


class CommentMode(StrEnum):
    ALWAYS = "always"
    ON_CHANGE = "on-change"
    NEVER = "never"


class RetryMode(StrEnum):
    NEVER = "never"
    FLAKY = "flaky"


@dataclass(frozen=True, slots=True, kw_only=True)
class RepoConfig:
    comment: CommentMode = CommentMode.ALWAYS
    fail_on: Severity | None = None
    ignore: Ignore = field(default_factory=Ignore)
    matchers: tuple[str, ...] = ()  # Paths in the repository.
    retry: RetryMode = RetryMode.NEVER


_KEYS = tuple(each.name.replace("_", "-") for each in fields(RepoConfig))
_IGNORE_KEYS = tuple(each.name for each in fields(Ignore))
# The first of each is the default.
_COMMENT = {mode.value: mode for mode in CommentMode}
_RETRY = {mode.value: mode for mode in RetryMode}
_FAIL_ON = {"never": None, "error": Severity.ERROR, "warning": Severity.WARNING}
_SYNONYMS = {
    **dict.fromkeys(("off", "no", "false", "none"), "never"),
    **dict.fromkeys(("on", "yes", "true"), "always"),
}
_MOST_NOTES = 10


def parse_config(data: bytes, path: str) -> tuple[RepoConfig, tuple[Note, ...]]:
    """The settings in a file, and a note for each thing that is wrong with it. Never raises."""
    reader = _Reader(path)
    try:
        root = read_document(data)
    except BrokenFileError as error:
        reader.complain(error.line, f"{error.words}. The default settings apply.", *error.quoted)
        root = None
    config = reader.config(root)
    return config, tuple(reader.notes[:_MOST_NOTES])


def _recognise(typed: str, known: Collection[str]) -> str | None:
    """The known word that was meant, whatever its letter case, separators or plural."""

    def stem(word: str) -> str:
        return re.sub(r"[-_\s]", "", word.lower()).removesuffix("s")

    word = _unquoted(typed)
    meant = stem(_SYNONYMS.get(word.lower(), word))
    return next((each for each in known if stem(each) == meant), None)


def _unquoted(text: str) -> str:
    """Without the curly quotes of a word processor or a phone, which YAML takes for part of the text."""
    return text[1:-1] if text[:1] + text[-1:] in ("“”", "‘’") else text


def _hint(typed: str, known: Collection[str]) -> tuple[str, ...]:
    """A sentence, and the words that it quotes."""
    if close := difflib.get_close_matches(typed.lower()[:40], known, n=1):
        return ("Did you mean {}?", *close)
    return (f"The choices are {', '.join(['{}'] * len(known))}.", *known)


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self.notes: list[Note] = []

    def complain(self, line: int, words: str, *quoted: str) -> None:
        self.notes.append(Note(text=f"{{}}, line {line}: {words}", quoted=(self._path, *quoted)))

    def config(self, root: yaml.Node | None) -> RepoConfig:
        values = self._mapping(root, _KEYS, self._path)
        ignored = self._mapping(values.get("ignore"), _IGNORE_KEYS, "ignore")
        return RepoConfig(
            comment=self._choice(values.get("comment"), "comment", _COMMENT),
            fail_on=self._choice(values.get("fail-on"), "fail-on", _FAIL_ON),
            ignore=Ignore(**{key: self._texts(node, key) for key, node in ignored.items()}),
            matchers=self._texts(values.get("matchers"), "matchers"),
            retry=self._choice(values.get("retry"), "retry", _RETRY),
        )

    def _mapping(self, node: yaml.Node | None, known: tuple[str, ...], owner: str) -> dict[str, yaml.Node]:
        """The values that are not null, by key."""
        if node is None or not node.value:
            return {}
        if not isinstance(node, yaml.MappingNode):
            how = "no dash before it" if isinstance(node, yaml.SequenceNode) else "a space after the colon"
            words = f"expected keys, such as {{}} with {how}, so {{}} has no effect."
            self.complain(line_of(node), words, f"{known[0]}:", owner)
            return {}
        values: dict[str, yaml.Node] = {}
        for key_node, value in node.value:
            typed = key_node.value if isinstance(key_node, yaml.ScalarNode) else "?"
            key = _recognise(typed, known)
            if key is None:
                self._unknown_key(line_of(key_node), typed, known)
                continue
            if key in values:
                self.complain(line_of(key_node), "{} is set twice. Only the last counts.", key)
            values[key] = value
        return {key: value for key, value in values.items() if not is_null(value)}

    def _unknown_key(self, line: int, typed: str, known: tuple[str, ...]) -> None:
        if _recognise(typed, _IGNORE_KEYS):
            hint, *quoted = "Indent it under {}.", "ignore:"
        elif _recognise(typed, _KEYS):
            hint, *quoted = "It does not belong under {}.", "ignore:"
        else:
            hint, *quoted = _hint(typed, known)
        self.complain(line, f"the unknown key {{}} has no effect. {hint}", typed, *quoted)

    def _choice(self, node: yaml.Node | None, key: str, choices: Mapping[str, _T]) -> _T:
        default = next(iter(choices))
        if node is None:
            return choices[default]
        typed = node.value if isinstance(node, yaml.ScalarNode) else ""
        if word := _recognise(typed, choices):
            return choices[word]
        hint, *quoted = _hint(typed, choices)
        fault, *about = ("{} cannot be {}", key, typed) if typed else ("{} takes one word", key)
        self.complain(line_of(node), f"{fault}, so {{}} applies. {hint}", *about, default, *quoted)
        return choices[default]

    def _texts(self, node: yaml.Node | None, key: str) -> tuple[str, ...]:
        if node is None:
            return ()
        # Aliases give one node many times over.
        items = dict.fromkeys(node.value if isinstance(node, yaml.SequenceNode) else [node])
        in_brackets = isinstance(node, yaml.SequenceNode) and bool(node.flow_style)
        texts: list[str] = []
        for item in items:
            if fault := _fault(item, in_brackets=in_brackets) or (item is node and _list_fault(item, key)):
                self.complain(line_of(item), f"an entry of {{}} is left out: {fault}.", key)
            elif not is_null(item):
                texts += [_unquoted(text.strip()) for text in _entries(item, key, is_whole=item is node)]
        if key == "matchers":
            texts = [text.replace("\\", "/").removeprefix("./").lstrip("/") for text in texts]
        return tuple(dict.fromkeys(filter(None, texts)))


def _entries(item: yaml.Node, key: str, *, is_whole: bool) -> list[str]:
    """A block has an entry on each line, as in a workflow's inputs, and codes may share one line."""
    if key == "codes" and "{" not in item.value:
        return re.split(r"[,\s]" if is_whole and not _style(item) else r"[,\n]", item.value)
    return list(item.value.split("\n")) if _style(item) == "|" else [item.value]


def _style(item: yaml.Node) -> str | None:
    """A scalar's quote or block mark, or None for a bare one."""
    return item.style if isinstance(item, yaml.ScalarNode) else None


def _list_fault(item: yaml.Node, key: str) -> str | None:
    """Why bare text in a list's place looks like a mistyped list, which would match nothing."""
    if _style(item):
        return None
    # A compiler's option does start with a dash, and can be a code or begin a message.
    if re.match(r"-(?!W)[A-Z]+\d{3}" if key in ("codes", "messages") else "-", item.value):
        return "a dash needs a space after it"
    if key != "codes" and item.end_mark.line > item.start_mark.line:
        return "its lines run together, so start each with a dash and a space"
    outside_brackets = re.sub(r"\(.{0,500}?\)|\{.{0,500}?\}|\[.{0,500}?\]", "", item.value)
    if key not in ("codes", "messages") and "," in outside_brackets:
        return "it holds a comma, so put square brackets around a list, or quotes around one entry"
    return None


def _fault(item: yaml.Node, *, in_brackets: bool) -> str | None:
    """Why a list's entry cannot be taken as the text that was meant."""
    if not isinstance(item, yaml.ScalarNode):
        return "it must be text, so put quotes around one that holds a colon or starts with a bracket"
    if item.tag.startswith("!") or item.value.startswith("!"):
        return "a leading exclamation mark does not make an exception"
    if in_brackets and not item.style and item.value.count("(") != item.value.count(")"):
        return "a comma splits it, so put quotes around it"
    return None
