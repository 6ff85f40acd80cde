"""What the last lines of a step show of how far its tool got."""

import re
from collections.abc import Sequence

from bot.compare.steps import script_of
from bot.compare.testruns import file_of
from bot.diff.file_tree import basename
from bot.model.scan import Diagnostic, Step

_FILE = re.compile(r"(?P<path>\S+\.py) (?P<marks>[.FEsxX]+)(?: +\[[ \d]+%\])? *")
# A step keeps only its last lines, so a longer list may have lost an earlier run.
_SURELY_WHOLE = 150
_TOTAL = re.compile(r"\d (?:passed|failed)\b|^(?:OK|FAILED)(?: \(|$)")
_LEFT_OUT = re.compile(r"\b(\d{1,9}) (?:skipped|deselected|xfailed)|skipped=(\d{1,9})")
_CRASH = re.compile(
    r"Traceback \(most recent|\w*Error\b[: ]|(?:error|fatal|ERROR|panic): |npm (?:ERR!|error)|ruff failed"
    r"|.{0,200}: (?:command not found|not found$|No module named)"
    r"|Diff in |\d+ files? would be reformatted|\[warn\] Code style issues"
)
_REORDERS = re.compile(r"(?i)random|--(?:ff|lf|nf|failed-first|new-first|last-failed)|run-last-failure|order")


def shows_a_crash(lines: Sequence[str]) -> bool:
    return any(map(_CRASH.match, lines))


class Progress:
    """pytest's dots and a runner's totals, which tell of tests that they do not name."""

    def __init__(self, step: Step, failed: Sequence[Diagnostic]) -> None:
        lines = [script_of(step), *step.tail]
        self._marks = {found["path"]: found["marks"] for found in map(_FILE.fullmatch, lines) if found}
        self._stops = {file_of(test): test for test in failed}
        # The header names the plugins that shuffle tests.
        start = next((at for at, line in enumerate(lines) if line.startswith("collect")), None)
        has_header = any("test session starts" in line for line in lines)
        self._in_order = has_header and start is not None and not any(map(_REORDERS.search, lines[:start]))
        self._is_whole = has_header and bool(self._marks) and len(lines) < _SURELY_WHOLE
        self._named = {basename(line.partition(" ")[0]) for line in lines}
        totals = [line for line in step.tail or step.closing if _TOTAL.search(line)]
        counts = (count for line in totals for count in _LEFT_OUT.findall(line))
        self._left_out = sum(int(before or after) for before, after in counts) if totals else None

    def skips_more_than(self, other: "Progress") -> bool:
        return other._left_out is not None and (self._left_out or 0) > other._left_out

    def omits(self, file: str) -> bool:
        """Whether it lists the files that it ran, and not this one."""
        return self._is_whole and basename(file) not in self._named

    def passed(self, test: Diagnostic, line: int | None) -> bool:
        """`line` is where the test failed, in this side's numbering."""
        file = file_of(test) or ""
        marks, stop = self._marks.get(file), self._stops.get(file)
        if marks is None or marks.strip(".") != ("F" if stop else ""):
            return False
        if stop is None:
            return True
        is_placed = test.path == stop.path == file and line is not None and stop.line is not None
        return self._in_order and is_placed and (line or 0) < (stop.line or 0) and _are_apart(test, stop)


def _are_apart(one: Diagnostic, other: Diagnostic) -> bool:
    """A failure may be placed in a helper above both tests, where its line says nothing of their order."""
    return all(each.message.startswith("assert") for each in (one, other))
