"""One test under the ids that a log and a report give it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Generic, TypeVar

from bot.compare.message_identity import plain
from bot.compare.random_values import random_values, without_random_values

T = TypeVar("T")
Words = tuple[str, ...]

_EXTENSION = re.compile(r"\.(?:py|rb|php|[cm]?[jt]sx?)(?=::| [>›]|$)")
_SEPARATOR = re.compile(r"[\s.:/\\>›#$]+")
_ORDINAL = re.compile(r"(?<=[A-Za-z_])\d{1,9}(?=[-\]])")
# A case's number, as in GoogleTest's `Odd/1` and PHPUnit's `with data set #1`, is no level.
_LEVEL = re.compile(r"::| [>›] |\.|[/#](?!\d+$)")


def _split(text: str) -> tuple[str, str]:
    name, bracket, parameters = text.replace("()", "").partition("[")
    return _EXTENSION.sub("", name), bracket + parameters


def _split_parameters(test: str) -> tuple[str, str]:
    return _split(without_random_values(plain(test)))


def unqualified(text: str) -> str:
    """The test's own name and its parameters, with nothing masked."""
    name, parameters = _split(text)
    return _LEVEL.split(name)[-1].strip() + parameters


def case(test: str) -> tuple[str, ...]:
    """What any spelling of an id has, down to the values that look random."""
    return words(test)[-1], *random_values(test)


@lru_cache(1 << 14)
def words(test: str) -> Words:
    """An id without punctuation or random values: `tests/test_a.py::T::t` is `tests.test_a.T.t`."""
    name, parameters = _split_parameters(test)
    *scope, last = [word for word in _SEPARATOR.split(name) if word] or [""]
    return (*scope, last + parameters)


def own_name(test: str) -> str:
    """The test's name without its file, class or parameters: what its definition spells."""
    return _LEVEL.split(_split_parameters(test)[0])[-1].strip()


def groups(test: str) -> list[str]:
    """The files, modules, classes and suites that hold the test."""
    return [level.strip() for level in _LEVEL.split(_split_parameters(test)[0])[:-1]]


def parameters(test: str) -> str:
    return _split_parameters(test)[1]


def unnumbered(test: str) -> str:
    """The id without the ordinals in its parameters, as in `test_sum[rows2]`."""
    name, bracket, rest = test.partition("[")
    return name + bracket + _ORDINAL.sub("", rest)


def module_renames(renames: Mapping[str, str]) -> dict[Words, Words]:
    """Renamed files, as ids spell them: by path, or by bare name as a class is."""
    stems = [(words(old.rpartition(".")[0]), words(new.rpartition(".")[0])) for old, new in renames.items()]
    return {old[-1:]: new[-1:] for old, new in stems} | dict(stems)


def renamed(test: Words, renames: Mapping[Words, Words]) -> Words:
    if renames:
        for length in range(len(test), 0, -1):
            if test[:length] in renames:
                return renames[test[:length]] + test[length:]
        return (*(renames.get((word,), (word,))[-1] for word in test[:-1]), test[-1])
    return test


class IdIndex(Generic[T]):
    """Things filed by test id, and found by an id that is more or less fully qualified."""

    def __init__(self, items: Iterable[tuple[Words, T]] = ()) -> None:
        self._whole: dict[Words, list[T]] = defaultdict(list)
        self._by_tail: dict[Words, list[T]] = defaultdict(list)
        for test, item in items:
            self.add(test, item)

    def add(self, test: Words, item: T) -> None:
        self._whole[test].append(item)
        for start in range(1, len(test)):
            self._by_tail[test[start:]].append(item)

    def exactly(self, test: Words) -> list[T]:
        return self._whole.get(test, [])

    def find(self, test: Words) -> list[T]:
        if found := self._whole.get(test) or self._by_tail.get(test):
            return found
        shorter = (self._whole.get(test[start:]) for start in range(1, len(test)))
        return next(filter(None, shorter), [])
