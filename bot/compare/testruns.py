"""What a job's output and a patch show of whether a test was run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from bot.compare import testnames
from bot.compare.index_cache import shared
from bot.diff.changes import Changes
from bot.diff.outline import Outline
from bot.diff.path_resolution import basename
from bot.diff.syntax import squeeze
from bot.model.scan import Diagnostic, Step
from bot.parsers.tool_traits import (
    FOCUS_MARK,
    HOLDS_CASES,
    SELECTS_TESTS,
    SKIP_MARK,
    SKIPS_MANY,
    TEST_SETTINGS,
    TITLED_CASE_SUFFIXES,
)

_IDENTIFIER = re.compile(r"\w+")
# These two are sought in lines that have lost their white space.
_TITLE = re.compile(
    r"""\b[xf]?(?:it|test|specify|TEST_CASE)(?:\.\w+)?\(?(?P<quote>['"`])(?P<title>.+?)(?P=quote)"""
)
_DEFINITION = re.compile(
    r"(?:pub|public|private|static|async|@Test|#\[test\])*(?:def|fn|function|func|fun|void|Task)(?P<name>\w+)[(<\[]"
)
_STARTS_A_TEST = re.compile(
    r"""(?:async|public|function)*+(?:(?:def|func|function)[tT]est|(?:it|test|specify)[("'`]|TEST(?:_[A-Z]++)?\()"""
    r"|@Test\b|#\[(?:\w++::)?test\]|\[(?:Test|TestMethod|Fact)\]"
)
_GROUP = re.compile(
    r"""\s*(?:\w+ ){0,3}(?:class|mod|module|object|namespace) (?P<name>\w+)"""
    r"""|\s*(?:\w+\.)?(?:describe|context|suite)[( ](?P<quote>['"`])(?P<title>.+?)(?P=quote)"""
)
_FILE_IN_ID = re.compile(r"[^\s:]+\.\w+(?=::| [>›] )")
_STRING = re.compile(r'"([^"]*)"')


class Roll:
    """The tests that a job's log and reports name. `renames` leads from the asker's ids to the job's."""

    def __init__(self, steps: Iterable[Step], renames: Mapping[testnames.Words, testnames.Words]) -> None:
        steps = list(steps)
        self._renames = renames
        self._passed = _index(tuple(step.passed_tests for step in steps))
        self._skipped = _index(tuple(step.skipped_tests for step in steps))

    def _spellings(self, test: str) -> set[testnames.Words]:
        return {testnames.words(test), testnames.renamed(testnames.words(test), self._renames)}

    def passed(self, test: str) -> bool:
        return any(
            self._passed.find(each) and not self._skipped.exactly(each) for each in self._spellings(test)
        )

    def skipped(self, test: str) -> bool:
        return any(map(self._skipped.find, self._spellings(test)))


@shared
def _index(by_step: tuple[frozenset[str], ...]) -> testnames.IdIndex[str]:
    return testnames.IdIndex((testnames.words(test), test) for tests in by_step for test in tests)


class Edits:
    """What a patch does to tests, for runners that do not name the tests that pass."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes

    @cached_property
    def _defined(self) -> dict[str, set[str]]:
        """The files in which changed lines define each name."""
        files = defaultdict(set)
        for path, _, text in self._changes.changed_lines():
            for name in _names_in(text):
                files[name].add(path)
        return dict(files)

    @cached_property
    def tests_defined(self) -> int:
        """How many of the changed lines begin a test."""
        return sum(_STARTS_A_TEST.match(text) is not None for _, _, text in self._changes.changed_lines())

    @cached_property
    def _skipped(self) -> set[str]:
        """The tests that changed lines mark to be skipped, and the files where a mark covers many."""
        skipped, outline = set(), Outline(self._changes)
        for path, line, text in self._changes.changed_lines():
            if SKIP_MARK.search(text):
                nearby = (self._changes.text(path, line + offset) or "" for offset in range(-1, 3))
                names = [name for each in nearby for name in _names_in(each)]
                home = outline.home(path, line) or ""
                names += [home] if home.lower().startswith("test") else []
                skipped.update([path] if SKIPS_MANY.search(text) or not names else names)
        return skipped

    @cached_property
    def _helpers_that_skip(self) -> set[str]:
        """The types of the files in which a changed line skips from within a function that is no test."""
        outline = Outline(self._changes)
        return {
            PurePosixPath(path).suffix
            for path, line, text in self._changes.changed_lines()
            if "test" in path.lower()
            and SKIP_MARK.search(text)
            and not text.startswith(("@", "#"))
            and not (outline.home(path, line) or "test").lower().startswith("test")
        }

    def skips_in_a_helper(self, path: str | None) -> bool:
        """Whether a changed line may skip any test in that file's language."""
        return PurePosixPath(path or "").suffix in self._helpers_that_skip

    @cached_property
    def _groups(self) -> set[str]:
        lines = (self._changes.code(path, line) for path, line, _ in self._changes.changed_lines())
        return {found["name"] or found["title"] for found in map(_GROUP.match, lines) if found}

    @cached_property
    def _case_words(self) -> dict[str, set[str]]:
        words: dict[str, set[str]] = defaultdict(set)
        for path, line, _ in self._changes.changed_lines():
            code = self._changes.code(path, line)
            if path.endswith(TITLED_CASE_SUFFIXES):
                words[basename(path)].update(title.replace(" ", "_") for title in _STRING.findall(code))
            elif HOLDS_CASES.search(code):
                words[basename(path)].update(_IDENTIFIER.findall(code))
        return dict(words)

    @cached_property
    def selections(self) -> set[str]:
        """The changed lines of settings that leave some tests out."""
        return {
            text
            for path, line, text in self._changes.changed_lines()
            if TEST_SETTINGS.search(path) and SELECTS_TESTS.search(self._changes.code(path, line))
        }

    @cached_property
    def focuses(self) -> bool:
        """Whether a changed line asks for some tests alone, which leaves out those of other files too."""
        return any(FOCUS_MARK.search(text) for _, _, text in self._changes.changed_lines())

    @property
    def skips_any(self) -> bool:
        return bool(self._skipped)

    def defines_group_of(self, test: str) -> bool:
        return not self._groups.isdisjoint(testnames.groups(test))

    def case_words(self, test: Diagnostic) -> set[str]:
        """The words of the test's parameters, or its subtest's title, that are in a changed list of cases."""
        name = test.test or ""
        words = [*_IDENTIFIER.findall(testnames.parameters(name)), name.rpartition("/")[2]]
        return self._case_words.get(basename(file_of(test) or test.path or ""), set()).intersection(words)

    def defines(self, test: str, path: str | None = None) -> bool:
        """Whether one of this side's changed lines defines the test: in that file, or else in any."""
        files = (self._defined.get(name, ()) for name in _spellings(test))
        return any(files) if path is None else any(path in each for each in files)

    def skips(self, test: str, path: str | None) -> bool:
        """Whether one of this side's changed lines may keep the test from running."""
        if path and not self._skipped.isdisjoint(self._changes.files_ending(path)):
            return True
        return not self._skipped.isdisjoint([*_spellings(test), test.partition("::")[0], path or ""])


def file_of(test: Diagnostic) -> str | None:
    """The file that holds a test, which may have failed in another."""
    named = _FILE_IN_ID.match(test.test or "")
    if named is None:
        return None
    # An id is relative to the runner's folder, where a path may have been resolved.
    return test.path if test.path and test.path.endswith(f"/{named[0]}") else named[0]


def _names_in(text: str) -> list[str]:
    defined = _DEFINITION.match(text)
    names = [defined["name"]] if defined else []
    arguments = _IDENTIFIER.findall(text) if text.startswith("TEST") else []
    return [*names, *arguments, *(found["title"] for found in _TITLE.finditer(text))]


def _spellings(test: str) -> list[str]:
    """A title follows its suites' titles with only a space between, so any tail of the name may be it."""
    words = testnames.own_name(test).split()
    return [squeeze("".join(words[start:])) for start in range(len(words))]
