"""Tells what a passing test printed, which may quote any compiler or linter, from those tools' own output."""

import re

from bot.parsers.base import Cursor, regex

# The key of `Cursor.memory` that is set while a runner lets its tests print.
RUNNING = "under_test.result"

# Mocha begins with a blank line, which parts its tests' output from what a tool printed before it.
MOCHA_RESULT = regex(r"^(?:(?P<passed>(?:  )+[✔✓√] )|$|(?:  )+\d+\) )")
# Node prints a file's output before its results, so nothing tells whose it is, and all of it is skipped.
NODE_RESULT = regex(r"^(?:(?P<passed> *[✔✖] .* \(\d+\.\d+ms\))|ℹ tests )")
# TAP gives a test's output as comments.
TAP_COMMENT = regex(r"^ *# ")

# Runners that print no opening line, by their command, each with a `result` as for `tests_began`.
_UNANNOUNCED = (
    ("go test", regex(r"(?P<passed>--- PASS: )|--- FAIL: |^=== RUN |^(?:ok  |FAIL\b)")),
    ("mocha", MOCHA_RESULT),
    ("-m unittest", regex(r"^(?:(?P<passed>ok)|FAIL|ERROR)$| \.\.\. |^Ran \d+ test")),
)
_ONLY_NODE = regex(r"node --test\b[^\n&;]*")


def expect_tests(cursor: Cursor) -> None:
    """Call as a step begins."""
    for command, result in _UNANNOUNCED:
        if command in cursor.script:
            tests_began(cursor, result)
    if _ONLY_NODE.fullmatch(cursor.script.strip()):
        tests_began(cursor, NODE_RESULT)


def tests_began(cursor: Cursor, result: re.Pattern[str]) -> None:
    """`result` finds the runner's lines that give a result. Its group `passed` matches in a good one."""
    cursor.memory[RUNNING] = result


def tests_ended(cursor: Cursor) -> None:
    cursor.memory.pop(RUNNING, None)


def is_from_a_passing_test(cursor: Cursor) -> bool:
    if cursor.memory[RUNNING] is TAP_COMMENT:
        return TAP_COMMENT.match(cursor.line) is not None
    result = next(filter(None, map(cursor.memory[RUNNING].search, cursor.ahead())), None)
    if result is None:
        # The runner may have died, and what follows it is another tool's.
        tests_ended(cursor)
    return result is not None and result["passed"] is not None
