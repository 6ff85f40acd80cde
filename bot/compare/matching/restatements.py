"""Whether two different messages about one piece of code are one fault."""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from pathlib import PurePosixPath

from bot.compare.entries import MOST_ON_A_LINE, distance
from bot.compare.matching.pool import Item, Pairing
from bot.compare.message_identity import (
    numbered_things,
    quotations,
    rule,
    same_fault,
    share_a_name,
    template,
    without_counts,
    wording,
)
from bot.compare.tools import compiles
from bot.diff.syntax import LONGEST_LINE, likeness, squeeze
from bot.model.scan import Diagnostic

_NAME = re.compile(r"[^\W\d]\w*")
_NUMBER = re.compile(r"\d{1,9}")
_QUALIFIED_NAME = re.compile(r"[\w.:$@/*-]+")
# How much of their words two messages must share, with a rule in common and with no rule to go by.
_ALIKE_IN_ONE_RULE, _ALIKE = 0.5, 0.75
# So many words in a row, in both a message and its line, are a quotation of the line.
_ECHO = 3
_LONGEST_STATEMENT = 20


def by_fault(is_one: Callable[[Item, Item], bool]) -> Pairing:
    """Pair what is said of one line of code, each with the likest that is the same fault."""

    def pairing(olds: list[Item], news: list[Item]) -> Iterator[tuple[Item, Item]]:
        candidates = news[:MOST_ON_A_LINE]
        for old in olds[:MOST_ON_A_LINE]:
            if alike := [new for new in candidates if is_one(old, new)]:
                said = _after_rename(old)
                nearest = min(alike, key=lambda new: distance(said, new.entry.diagnostic))
                candidates.remove(nearest)
                yield old, nearest

    return pairing


def restates(old: Item, new: Item) -> bool:
    """For a line whose text is the same on both sides."""
    one, other = old.entry.diagnostic, new.entry.diagnostic
    if one.tool != other.tool:
        # Two compilers may share no codes, but they point at the same name.
        switched = compiles(one.tool) and compiles(other.tool)
        if (one.code and one.code == other.code) or (switched and share_a_name(_words(old), _words(new))):
            return True
    if same_fault(one, other) or same_fault(_after_rename(old), other):
        return one.tool != other.tool or not _name_other_things(old, new)
    return one.column == other.column and (_only_adds_advice(one, other) or is_reworded(old, new))


def _only_adds_advice(one: Diagnostic, other: Diagnostic) -> bool:
    """A tool may have another code for the same fault with a "Did you mean"."""
    short, long = sorted((wording(one.message), wording(other.message)), key=len)
    return one.tool == other.tool and bool(quotations(short)) and long.startswith(f"{short}. ")


def is_reworded(old: Item, new: Item, renamed: Set[str] = frozenset()) -> bool:
    """Whether one rule says much the same of the same thing, as after an edit or an upgrade.

    `renamed` holds the old and the new name of each thing that the patch renames.
    """
    one, other = old.entry.diagnostic, new.entry.diagnostic
    words, other_words = _words(old), _words(new)
    # Some tools name a rule only the first time that it is broken.
    has_rule = bool(one.code and other.code)
    if one.tool != other.tool or (has_rule and rule(one.code) != rule(other.code)):
        return False
    if numbered_things(words) != numbered_things(other_words) and not _is_renumbered(old, new):
        return False
    statements = squeeze(_statement(old)), squeeze(_statement(new))
    is_edited = all(statements) and statements[0] != statements[1]
    if not is_edited and _quote_other_names(words, other_words) and not _has_a_new_home(old, new):
        return False
    if _name_other_things(old, new, renamed):
        return False
    is_about_one_name = not is_edited and set() != quotations(words) == quotations(other_words)
    forms = (template(" ".join(_own_words(item))).casefold() for item in (old, new))
    return likeness(*forms) >= (_ALIKE_IN_ONE_RULE if has_rule or is_about_one_name else _ALIKE)


def _is_renumbered(old: Item, new: Item) -> bool:
    """Whether "argument 2" and "argument 3" are one argument, in a call that has gained or lost another."""
    (arguments, at), (others, other_at) = _numbered_argument(old), _numbered_argument(new)
    if (
        at not in range(len(arguments))
        or other_at not in range(len(others))
        or arguments[at] in others[at : at + 1]
    ):
        return False
    return likeness(arguments[at], others[other_at]) >= _ALIKE_IN_ONE_RULE


def _numbered_argument(item: Item) -> tuple[list[str], int]:
    """The arguments of its statement's first call, and the index of the one that its message numbers."""
    numbers = _NUMBER.findall(" ".join(numbered_things(_words(item))))
    inside = _statement(item).partition("(")[2].rpartition(")")[0]
    return [each.strip() for each in inside.split(",")], int(numbers[0]) - 1 if len(numbers) == 1 else -1


def _has_a_new_home(old: Item, new: Item) -> bool:
    """Whether both speak of one name in a line that moved, and differ only on such things as its class."""
    one, other = quotations(_words(old)), quotations(_words(new))
    names = set(_NAME.findall(_line(old)))
    has_moved = old.is_touched and new.is_touched and (old.path, old.block) != (new.path, new.block)
    return has_moved and not names.isdisjoint(one & other) and names.isdisjoint(one ^ other)


def _name_other_things(old: Item, new: Item, renamed: Set[str] = frozenset()) -> bool:
    """Whether each message names something in its line that the other does not, as two unused imports do."""
    said, other_said = (set(_NAME.findall(" ".join(_own_words(item)))) - renamed for item in (old, new))
    return all(
        not only.isdisjoint(_NAME.findall(_statement(item) or _line(item)))
        for item, only in ((old, said - other_said), (new, other_said - said))
    )


def _quote_other_names(words: str, other_words: str) -> bool:
    """Where no edit explains it, another bare name is another subject. `list[int]` is only a type."""
    one, other = quotations(words.casefold()), quotations(other_words.casefold())
    return all(any(map(_QUALIFIED_NAME.fullmatch, only)) for only in (one - other, other - one))


def _own_words(item: Item) -> list[str]:
    """The message without what only repeats its line."""
    text, line = without_counts(_words(item)), squeeze(_line(item))
    for quoted in quotations(text):
        if " " in quoted and squeeze(quoted) in line:
            text = text.replace(f"'{quoted}'", "'…'")
    words = text.split()
    runs = set(_runs(_line(item).split()))
    if not runs:
        return words
    echoed = {at + step for at, run in enumerate(_runs(words)) if run in runs for step in range(_ECHO)}
    return [word for at, word in enumerate(words) if at not in echoed]


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    if len(words) < _ECHO:
        return []
    bare = ["".join(_NAME.findall(word)) for word in words]
    return [tuple(bare[at : at + _ECHO]) for at in range(len(bare) - _ECHO + 1)]


def _words(item: Item) -> str:
    return wording(_after_rename(item).message)


def _line(item: Item) -> str:
    return (item.code or item.entry.diagnostic.source or "")[:LONGEST_LINE]


def _statement(item: Item) -> str:
    """Its line and those up to the end of its brackets, or "" if the patch does not show so far."""
    text = _line(item)
    for step in range(1, _LONGEST_STATEMENT):
        if text.count("(") + text.count("[") <= text.count(")") + text.count("]"):
            return text
        text += " " + item.changes.code(item.own_path, item.own_line + step)[:LONGEST_LINE]
    return ""


def _after_rename(item: Item) -> Diagnostic:
    """Messages name their own module, which follows its file's name."""
    diagnostic = item.entry.diagnostic
    if item.path == item.own_path:
        return diagnostic
    stem, new_stem = PurePosixPath(item.own_path).stem, PurePosixPath(item.path).stem
    return replace(
        diagnostic, message=re.sub(rf"\b{re.escape(stem)}\b", lambda _: new_stem, diagnostic.message)
    )
