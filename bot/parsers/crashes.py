"""The last lines of a program that failed, where no exit status says so."""

from collections.abc import Iterable

from bot.parsers.base import regex

_CRASH = regex(
    r"Traceback \(most recent|\w*Error\b[: ]|(?:error|fatal|ERROR|panic): |npm (?:ERR!|error)|ruff failed"
    r"|.{0,200}: (?:command not found|not found$|No module named)"
    r"|Diff in |\d+ files? would be reformatted|\[warn\] Code style issues"
)


def shows_a_crash(lines: Iterable[str]) -> bool:
    return any(map(_CRASH.match, lines))
