"""Random edits to a random project, compared through git's own diff and the real scanner."""

import random
import re
import subprocess
from itertools import count

import pytest

from bot.diff.unified import parse_diff
from bot.model.patch import UNKNOWN_PATCH
from tests.support.comparisons import judge, logged, places
from tests.support.logs import run

# Few names, so that most faults have look-alikes.
NAMES = ("spare", "status", "n")


class Fault(str):
    """A line that draws a warning."""


class Project:
    """Files are lists of functions, and functions are lists of lines."""

    def __init__(self, seed):
        self.random, self._numbers = random.Random(seed), count()
        self.files = {self._path(): [self._function() for _ in range(5)] for _ in range(4)}
        self.plant(14)

    def _path(self):
        return f"src/{self.random.choice(('io', 'net'))}/f{next(self._numbers)}.c"

    def _statement(self):
        return f"    total += step({next(self._numbers)});"

    def _function(self):
        return [f"int f{next(self._numbers)}(int total) {{", *(self._statement() for _ in range(4)), "}", ""]

    def _any_file(self):
        return self.files[self.random.choice(sorted(self.files))]

    def _any_gap(self):
        """A function, and a place in it that has no fault on either side."""
        while True:
            function = self.random.choice(self._any_file())
            at = self.random.randrange(1, len(function) - 1)
            if not any(isinstance(line, Fault) for line in function[at - 1 : at + 1]):
                return function, at

    def plant(self, faults):
        planted = [Fault(f"    int {self.random.choice(NAMES)};") for _ in range(faults)]
        for fault in planted:
            function, at = self._any_gap()
            function.insert(at, fault)
        return planted

    def shift(self):
        function, at = self._any_gap()
        function[at:at] = [self._statement() for _ in range(self.random.randint(1, 6))]

    def add_function(self):
        file = self._any_file()
        file.insert(self.random.randint(0, len(file)), self._function())

    def move_function(self):
        source, target = self._any_file(), self._any_file()
        if len(source) > 1:
            function = source.pop(self.random.randrange(len(source)))
            target.insert(self.random.randint(0, len(target)), function)

    def rename(self):
        self.files[self._path()] = self.files.pop(self.random.choice(sorted(self.files)))

    def edit(self, *edits):
        for _ in range(self.random.randint(1, 8)):
            self.random.choice(edits)()

    def lines(self):
        for path, functions in self.files.items():
            for number, line in enumerate((line for function in functions for line in function), 1):
                yield path, number, line

    def places_of(self, faults):
        return sorted((path, number) for path, number, line in self.lines() if any(line is f for f in faults))

    def build(self, quotes):
        """Its job, with the warnings in the order of a parallel build."""
        messages = [
            [
                f"{path}:{number}:9: warning: unused variable '{line[8:-1]}' [-Wunused-variable]",
                *([f"{number:5} | {line}", "      |         ^"] if quotes else []),
            ]
            for path, number, line in self.lines()
            if isinstance(line, Fault)
        ]
        self.random.shuffle(messages)
        return logged(run("make", *(line for message in messages for line in message)))

    def write(self, folder):
        for path, functions in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text("".join(f"{line}\n" for function in functions for line in function))


def git_diff(folder):
    command = ["git", "diff", "--no-index", "--no-prefix", "--no-color", "-M", "a", "b"]
    text = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout
    return parse_diff(re.sub(" [ab]/src/", " src/", text))


@pytest.mark.parametrize("seed", range(40))
def test_exactly_the_planted_faults_are_new_and_the_reverse_are_fixed(seed, tmp_path):
    project, quotes = Project(seed), seed % 2 == 0
    project.write(tmp_path / "a")
    base = project.build(quotes)
    project.edit(project.shift, project.add_function, project.move_function, project.rename)
    planted = project.places_of(project.plant(seed % 5))
    project.write(tmp_path / "b")
    head = project.build(quotes)

    verdict = judge(base, head, git_diff(tmp_path))
    assert (places(verdict.new), verdict.fixed, len(verdict.unchanged)) == (planted, (), 14)

    for old, new in (("a", "c"), ("b", "a"), ("c", "b")):
        (tmp_path / old).rename(tmp_path / new)
    verdict = judge(head, base, git_diff(tmp_path))
    assert (verdict.new, places(verdict.fixed), len(verdict.unchanged)) == ((), planted, 14)


@pytest.mark.parametrize("seed", range(20))
def test_with_no_patch_the_counts_are_still_right(seed):
    project = Project(seed)
    base = project.build(quotes=True)
    project.edit(project.shift, project.add_function, project.move_function, project.rename)
    project.plant(seed % 5)
    verdict = judge(base, project.build(quotes=True), UNKNOWN_PATCH)
    assert (len(verdict.new), verdict.fixed, len(verdict.unchanged)) == (seed % 5, (), 14)
