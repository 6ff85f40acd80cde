"""What a runner's totals and its list of files show of tests that it does not name."""

from collections.abc import Sequence

from bot.compare.testruns import file_of
from bot.diff.path_resolution import basename
from bot.model.scan import Diagnostic, Step


class SuiteProgress:
    """How far one step's tests got. `failed` are those that failed in it."""

    def __init__(self, step: Step, failed: Sequence[Diagnostic]) -> None:
        self._files = {files.tool: files for files in step.files_run}
        self._stops = {file_of(test): test for test in failed}
        self._left_out = sum(total.left_out for total in step.totals) if step.totals else None
        self._totals = step.totals
        # Tests that it left out may be in any file, even one that it lists as passed.
        self.deselects = any(total.deselected for total in step.totals)

    def tests_run(self, tool: str) -> int | None:
        counts = [total.run for total in self._totals if total.tool == tool]
        return sum(counts) if counts else None

    def ran(self, tool: str, file: str | None) -> bool:
        """Whether the tool lists the file among those that it ran."""
        files = self._files.get(tool)
        return files is not None and (file in files.passed or file in files.failed_once)

    def ran_package_of(self, test: Diagnostic) -> bool:
        """For a tool that lists packages, and whose ids begin with the package and a dot."""
        name = test.test or ""
        return any(self.ran(test.tool, name[:at]) for at, char in enumerate(name) if char == ".")

    def skips_more_than(self, other: "SuiteProgress") -> bool:
        return other._left_out is not None and (self._left_out or 0) > other._left_out

    def omits(self, tool: str, file: str) -> bool:
        """Whether the tool lists the files that it ran, and not this one."""
        names = self._files[tool].all_names if tool in self._files else None
        return bool(names and basename(file) not in names)

    def passed(self, test: Diagnostic, line: int | None) -> bool:
        """`line` is where the test failed, in this side's numbering."""
        file = file_of(test) or ""
        files, stop = self._files.get(test.tool), self._stops.get(file)
        if files is None or file not in (files.failed_once if stop else files.passed):
            return False
        if stop is None:
            return True
        is_placed = test.path == stop.path == file and line is not None and stop.line is not None
        return files.in_order and is_placed and (line or 0) < (stop.line or 0) and _are_apart(test, stop)


def _are_apart(one: Diagnostic, other: Diagnostic) -> bool:
    """Whether both failed at a plain `assert`. A line in a shared function says nothing of their order."""
    return all(each.message.startswith("assert") for each in (one, other))
