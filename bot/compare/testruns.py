"""Whether a test that fails on one side was run on the other."""

import re
from collections import defaultdict
from functools import cached_property

from bot.compare import testnames
from bot.compare.changes import Changes
from bot.compare.outcomes import all_scans
from bot.compare.wording import squeeze
from bot.model.jobs import Job

_SKIP_MARK = re.compile(
    r"(?i)skip|xfail|\[ignore|@ignore|disabled|\bx(?:it|test|describe)\(|\.todo\(|expectedFailure"
)
_IDENTIFIER = re.compile(r"\w+")
_TITLE = re.compile(r"""(?P<quote>['"`])(?P<title>[^'"`]+)(?P=quote)""")
_DEFINITION = re.compile(r"(?:def|fn|func|function|fun|void|Task)(?P<name>\w+)")


class Roll:
    """The tests that a job's log and reports name."""

    def __init__(self, job: Job) -> None:
        steps = [step for scan in all_scans(job) for step in scan.steps]
        self._passed = testnames.IdIndex((testnames.words(t), t) for step in steps for t in step.passed_tests)
        self._skipped = testnames.IdIndex(
            (testnames.words(t), t) for step in steps for t in step.skipped_tests
        )

    def passed(self, test: testnames.Words) -> bool:
        return bool(self._passed.find(test)) and not self._skipped.exactly(test)

    def skipped(self, test: testnames.Words) -> bool:
        return bool(self._skipped.find(test))


class Edits:
    """What a patch does to tests, for runners that do not name the tests that pass."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    @cached_property
    def _defined(self) -> dict[str, set[str]]:
        """The function names and quoted titles on changed lines, with their files."""
        defined = defaultdict(set)
        for path, _, text in self._changes.changed_lines():
            for name in _names_in(text):
                defined[name].add(path)
        return defined

    @cached_property
    def _near_skips(self) -> set[str]:
        changes = self._changes
        marks = [(path, line) for path, line, text in changes.changed_lines() if _SKIP_MARK.search(text)]
        nearby = (changes.text(path, line + offset) or "" for path, line in marks for offset in range(-2, 4))
        return {name for text in nearby for name in _names_in(text)}

    def defines(self, test: str) -> bool:
        """Whether one of this side's changed lines defines the test."""
        return not self._defined.keys().isdisjoint(_spellings(test))

    def skips(self, test: str) -> bool:
        """Whether one of this side's changed lines marks the test to be skipped."""
        return not self._near_skips.isdisjoint(_spellings(test))


def _names_in(text: str) -> list[str]:
    names = [found["name"] for found in _DEFINITION.finditer(text)]
    arguments = _IDENTIFIER.findall(text) if text.startswith("TEST") else []
    return [*names, *arguments, *(found["title"] for found in _TITLE.finditer(text))]


def _spellings(test: str) -> list[str]:
    """A title follows its suites' titles with only a space between, so any tail of the name may be it."""
    words = testnames.own_name(test).split()
    return [squeeze("".join(words[start:])) for start in range(len(words))]
