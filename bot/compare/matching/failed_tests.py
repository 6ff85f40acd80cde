"""The passes that match failed tests: by id, and then through what renames a test."""

import re
from collections.abc import Hashable
from functools import cached_property

from bot.compare import testnames
from bot.compare.entries import MOST_ON_A_LINE, cases_named, is_reported
from bot.compare.matching.lookalikes import where
from bot.compare.matching.pool import Item, Pool
from bot.compare.message_identity import template, wording
from bot.compare.random_values import fills_in, random_values
from bot.compare.testruns import Edits
from bot.diff.changes import Changes

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W_]+")


def match_tests(pool: Pool, forward: Changes, backward: Changes) -> None:
    pool.pair(lambda item: [item.test])
    cases = _Cases(forward, backward)
    _match_respelt(pool, forward, cases)
    edits = {forward: Edits(forward), backward: Edits(backward)}

    def when_redefined(item: Item) -> list[Hashable]:
        """A test that was moved keeps its name, and one that was renamed keeps its assertion."""
        test, diagnostic = item.test, item.entry.diagnostic
        failure = testnames.parameters(test), template(wording(diagnostic.message))
        if item.own_line and item.uncharted:
            renamed = [(item.path, wording(diagnostic.message))] if edits[item.changes].defines(test) else []
            return [(testnames.own_name(test), item.own_line, failure), *renamed]
        if not edits[item.changes].defines(test):
            return []
        return [
            (testnames.own_name(test), failure),
            *([(item.path, item.line, failure)] if item.line else []),
        ]

    def when_parametrised(item: Item) -> list[Hashable]:
        """A test that gains cases fails in one of them as it did alone. The key names the side with cases."""
        test = item.test
        if not edits[item.changes].defines(test):
            return []
        head_has_cases = item.changes.backwards == bool(testnames.parameters(test))
        return [(item.path, testnames.own_name(test), wording(item.entry.diagnostic.message), head_has_cases)]

    def when_regrouped(item: Item) -> list[Hashable]:
        """A class, module or suite that is renamed renames each test in it."""
        test = item.test
        if not edits[item.changes].defines_group_of(test):
            return []
        name = testnames.own_name(test), testnames.parameters(test)
        return [(name, item.path, item.line), (name, template(wording(item.entry.diagnostic.message)))]

    pool.pair(when_redefined)
    pool.pair(when_regrouped)
    pool.pair(when_parametrised)
    pool.pair(_when_renumbered)
    pool.pair(_with_any_parameters, where(cases.is_redrawn))
    pool.pair(_with_any_numbers, where(cases.is_redrawn))


def _when_renumbered(item: Item) -> list[Hashable]:
    """Runners number the cases that they cannot name, so adding one renames those after it."""
    if not (item.line and item.changes.lists(item.own_path)):
        return []
    message = wording(item.entry.diagnostic.message)
    return [(item.path, item.line, testnames.unnumbered(item.test), message)]


def _with_length(item: Item) -> list[Hashable]:
    return [(item.path, item.line, len(item.test), template(item.entry.wordings[0]))]


def _with_any_parameters(item: Item) -> list[Hashable]:
    """The same failure in a test whose file is as it was."""
    if not (item.own_path and testnames.parameters(item.test)) or item.changes.may_differ(item.own_path):
        return []
    name = *testnames.groups(item.test), testnames.own_name(item.test)
    return [(name, item.path, item.line, template(item.entry.wordings[0]))]


def _with_any_numbers(item: Item) -> list[Hashable]:
    """The very same failure, under a title in which any word that holds a digit may differ."""
    title = ["" if _DIGIT.search(word) else word for word in item.test.split()]
    return [(item.path, item.line, item.entry.wordings[0], *title)] if "" in title and any(title) else []


def _match_respelt(pool: Pool, forward: Changes, cases: "_Cases") -> None:
    renames = testnames.module_renames(forward.renames)

    def spelling(item: Item) -> list[Hashable]:
        words = testnames.words(item.test)
        return [words] if item.changes.backwards else [testnames.renamed(words, renames), words]

    def with_values(item: Item) -> list[Hashable]:
        return [(words, *random_values(item.test)) for words in spelling(item)]

    pool.pair(with_values)
    unless_cases = where(lambda old, new: not cases.differ(old, new))
    pool.pair(lambda item: [(words, len(item.test)) for words in spelling(item)], unless_cases)
    pool.pair(_with_length, where(cases.is_one_random))
    pool.pair(spelling, unless_cases)
    index = testnames.IdIndex((testnames.words(new.test), new) for new in pool.news)
    for old in pool.olds:
        namesakes = index.find(testnames.renamed(testnames.words(old.test), renames))[:MOST_ON_A_LINE]
        # Only a log and a report qualify one test differently.
        respelt = (new for new in namesakes if is_reported(new.entry) != is_reported(old.entry))
        if new := next((new for new in respelt if not new.partner and not cases.differ(old, new)), None):
            old.partner, new.partner = new, old


def _own_words(one: str, other: str) -> list[set[str]]:
    words, others = set(_WORD.findall(one)), set(_WORD.findall(other))
    return [words - others, others - words]


class _Cases:
    """Whether a value in a test's id names a case for good, or was made for one run."""

    def __init__(self, forward: Changes, backward: Changes) -> None:
        self._sides = forward, backward
        self._by_job: dict[int, set[tuple[str, ...]]] = {}

    def differ(self, old: Item, new: Item) -> bool:
        """For ids that differ only in what looks random."""
        values = [set(random_values(item.test)) for item in (old, new)]
        return values[0] != values[1] and self._are_fixed(old, new, values)

    def is_one_random(self, old: Item, new: Item) -> bool:
        """For ids of which only one looks random."""
        if not (fills_in(old.test, new.test) or fills_in(new.test, old.test)):
            return False
        return not self._are_fixed(old, new, _own_words(old.test, new.test))

    def is_redrawn(self, old: Item, new: Item) -> bool:
        """For parameters of any look: both sides list their tests, and nothing explains the other case."""
        if not all(is_reported(item.entry) or self._named(item) for item in (old, new)):
            return False
        return not self._are_fixed(old, new, _own_words(old.test, new.test))

    def _are_fixed(self, old: Item, new: Item, values: list[set[str]]) -> bool:
        """Whether the values are fixed ones: the patch spells them, or both sides ran a case with one."""
        if any(words and words <= self._written for words in values):
            return True
        return any(testnames.case(one.test) in self._named(other) for one, other in ((old, new), (new, old)))

    def _named(self, item: Item) -> set[tuple[str, ...]]:
        job = item.entry.occurrences[0].source.job
        if id(job) not in self._by_job:
            self._by_job[id(job)] = cases_named(job)
        return self._by_job[id(job)]

    @cached_property
    def _written(self) -> set[str]:
        lines = (side.code(path, line) for side in self._sides for path, line, _ in side.changed_lines())
        paths = (path for side in self._sides for path in side.paths)
        return {word for text in (*lines, *paths) for word in _WORD.findall(text)}
