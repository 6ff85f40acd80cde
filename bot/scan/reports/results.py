"""Gathers what a report says into a `Scan`."""

import re
from collections import defaultdict
from collections.abc import Hashable
from textwrap import dedent

from bot.limits import MAX_DIAGNOSTICS_PER_JOB, MAX_REPORT_TESTS
from bot.model.scan import Diagnostic, Kind, Replacement, Scan, Severity, Step
from bot.scan.findings import Findings
from bot.scan.paths import repo_path
from bot.scan.reports.elements import ESCAPE
from bot.scan.reports.places import Place

# pytest spells ESC "#x1B", and Surefire "&#27;" or "&amp#27;".
_COLOUR = re.compile(rf"(?:\x1b|{ESCAPE}|#x1B|&(?:amp)?#27;)(?:\[[0-9;]*[A-Za-z]|\(B)")
_MOST_TRIES = 3


def plain(text: str) -> str:
    """A report's text without colour, carriage returns or the XML's own indent."""
    text = _COLOUR.sub("", text).replace(ESCAPE, "").replace("\r\n", "\n").replace("\r", "\n")
    return dedent(text).strip()


def headline(text: str) -> str:
    """The first line, with the next where the first only introduces it."""
    lines = [line.strip() for line in plain(text).split("\n", 8) if line.strip()]
    count = 2 if lines and lines[0].endswith(":") else 1
    return " ".join(lines[:count]).partition("\n")[0]


class ScanCollector:
    def __init__(self) -> None:
        self.tools: set[str] = set()
        self.unfinished: set[str] = set()  # Tools whose run broke off.
        self.checked: set[str] = set()
        self.versions: dict[str, str] = {}
        self._findings = Findings()
        self._passed: set[str] = set()
        self._skipped: set[str] = set()
        self._keys: dict[str, Hashable] = {}
        # For each open suite, how each test's cases ended: "F" for a run of failures, "." for a pass.
        self._tries: defaultdict[Hashable, dict[str, str]] = defaultdict(dict)
        self._recovered: set[str] = set()
        self._still_failing: set[str] = set()

    def tried(self, suite: Hashable, test: str, *, passed: bool) -> None:
        tries = self._tries[suite]
        before = tries.get(test, "")
        if before or len(tries) < MAX_REPORT_TESTS:
            tries[test] = (f"{before}." if passed else f"{before.removesuffix('F')}F")[:_MOST_TRIES]

    def end_suite(self, suite: Hashable) -> None:
        """A runner that retries stops at the first pass. Any other order is a repeat or a namesake."""
        for test, tries in self._tries.pop(suite, {}).items():
            if "F" in tries:
                (self._recovered if tries == "F." else self._still_failing).add(test)

    def passed(self, test: str) -> None:
        if len(self._passed) < MAX_REPORT_TESTS:
            self._passed.add(test)

    def skipped(self, test: str) -> None:
        if len(self._skipped) < MAX_REPORT_TESTS:
            self._skipped.add(test)

    def failed(self, tool: str, test: str, message: str, detail: str, place: Place | None) -> None:
        message, detail = plain(message), plain(detail)
        repeated = " ".join(message.split()) in " ".join(detail.split())
        text = detail if repeated else f"{message}\n{detail}".strip()
        diagnostic = Diagnostic(
            tool=tool,
            kind=Kind.TEST,
            severity=Severity.ERROR,
            message=headline(message or detail) or "the test failed",
            path=repo_path(place.path) if place else None,
            line=place.line if place else None,
            test=test,
            text=f"{test}\n{text}".strip(),
        )
        self._add(diagnostic)

    def complaint(
        self,
        tool: str,
        severity: Severity,
        code: str | None,
        message: str,
        place: Place | None,
        *,
        source: str | None = None,
        context: str | None = None,
        fix: tuple[Replacement, ...] = (),
    ) -> None:
        """Add a linter's finding. Its place is already relative to the repository."""
        # Worded as the tool's log words it, so that a finding that is in both counts once.
        message = message.strip().removesuffix(f" ({code})")
        if tool == "eslint":
            message = message.removesuffix(".")
        where = ":".join(str(part) for part in place if part) + ": " if place else ""
        text = f"{where}{severity}: {plain(message)}" + (f" [{code}]" if code else "")
        diagnostic = Diagnostic(
            tool=tool,
            severity=severity,
            code=code or None,
            message=headline(message) or code or "no message was given",
            path=place.path if place else None,
            line=place.line if place else None,
            column=place.column if place else None,
            context=context,
            source=source,
            fix=fix,
            text=text,
        )
        self._add(diagnostic)

    def _add(self, diagnostic: Diagnostic) -> None:
        self.tools.add(diagnostic.tool)
        key, is_kept = self._findings.add(diagnostic, diagnostic.path, None, diagnostic.text, 0)
        if diagnostic.test and is_kept:
            self._keys[diagnostic.test] = key

    def scan(self) -> Scan:
        for test in self._recovered - self._still_failing:
            self._findings.withdraw(self._keys.get(test))
        diagnostics = self._findings.diagnostics()
        failed = {diagnostic.test for diagnostic in diagnostics}
        passed = self._passed - failed
        too_many = f"it holds more than {MAX_DIAGNOSTICS_PER_JOB:,} diagnostics"
        step = Step(
            tools=frozenset(self.tools),
            finished=frozenset(self.tools - self.unfinished),
            stopped=bool(self.unfinished),
            built=frozenset(self.checked),
            passed_tests=frozenset(passed),
            skipped_tests=frozenset(self._skipped - passed - failed),
        )
        return Scan(
            diagnostics=diagnostics,
            steps=(step,),
            versions=self.versions,
            is_report=True,
            incomplete=too_many if self._findings.overflowed else None,
        )
