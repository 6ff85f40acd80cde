"""No pattern in `bot` takes more than linear time, whatever text it meets.

To mend one, make a repeat possessive (`*+`), keep it from taking what follows it, or give it a bound.
"""

import re
import textwrap

import pytest

from bot.parsers import PARSERS, TOOLS
from bot.parsers.base import LineParser
from tests.support.backtracking import slow_text
from tests.support.patterns import uses


@pytest.fixture(scope="module")
def found():
    return uses()


def test_no_pattern_is_slow_on_a_long_run(found):
    faults = [
        f"{module}: {use.method} of {textwrap.shorten(repr(use.pattern), 200)} is slow on {text}"
        for use, module in found.items()
        if (text := slow_text(*use))
    ]
    assert not faults, "\n".join(faults)


def test_patterns_are_found_however_they_are_declared(found):
    methods = {(use.pattern, use.method) for use in found}
    assert {(each.pattern, "fullmatch") for each in PARSERS if isinstance(each, LineParser)} <= methods
    assert {(tool.command, "search") for tool in TOOLS.values() if tool.command} <= methods
    assert (r"\r\n?", "findall") in methods  # Written into a call of `re.sub`.
    assert (r"[#ℹ] tests \d+$", "match") in methods  # Held by a closure.
    assert {module.split(".")[1] for module in found.values()} >= {"compare", "diff", "report", "commands"}


@pytest.mark.parametrize(
    ("pattern", "method", "is_slow"),
    [
        (r"\s*x", "search", True),
        (r"\s*x", "match", False),
        (r"\s*+x", "search", True),
        (r"(?<!\s)\s*x", "search", False),
        (r"(?m)^\s*x", "search", True),
        (r"\b\w+!", "search", False),
        (r"\b[\w.]+!", "search", True),
        (r"\S+@\S+ ", "match", True),
        (r"[^\s@]+@\S+ ", "match", False),
        (r"(.+) (.+)", "fullmatch", False),
        (r"(.+) (.+)!", "fullmatch", True),
        (r"(?>.+ )(.+)!", "fullmatch", False),
        (r"(\w+ ?)+!", "match", True),
        (r"(\w++ ?)+!", "match", False),
        (r"begin .*end", "search", True),
        (r"begin .{0,80}end", "search", False),
        (r"begin .{0,8000}end", "search", True),
        (r"\w(?=.*!)", "findall", True),
        (r"a.*b|a", "search", False),
        (r"a.*b|a", "findall", True),
        (rb"(?i)x+Y", "search", True),
    ],
)
def test_the_check_tells_slow_patterns_from_linear_ones(pattern, method, is_slow):
    assert (slow_text(pattern, re.NOFLAG, method) is not None) == is_slow
