"""All that has been learnt from one job's log so far."""

from collections import deque
from collections.abc import Iterable

from bot.limits import (
    MAX_DIAGNOSTIC_TEXT_CHARS,
    MAX_DIAGNOSTICS_PER_JOB,
    MAX_FACTS_PER_JOB,
    MAX_STEPS_PER_JOB,
)
from bot.model.scan import (
    EXCERPT_LINES,
    Cause,
    Checkout,
    Diagnostic,
    Kind,
    Outcome,
    Scan,
    ScanOptions,
    Severity,
    Total,
)
from bot.parsers import javascript
from bot.parsers.base import EVIDENCE, Sign
from bot.scan.cursor import LineCursor
from bot.scan.failure_cause import explain, explain_bare
from bot.scan.findings import Findings
from bot.scan.outcome import job_outcome, settle
from bot.scan.paths import is_absolute, repo_path, with_slashes
from bot.scan.steps import StepRecord

# The key of `Cursor.memory` for where a package's script runs. Nothing marks the script's end, so
# it holds only for JavaScript's tools.
PACKAGE_FOLDER = "package.folder"
_RUN_BY_PACKAGES = frozenset(tool.name for tool in javascript.TOOLS)
_EVIDENCE = frozenset(EVIDENCE)
_OF_FILES = frozenset((Sign.BUILT, Sign.REUSED))
_OF_TOOLS = frozenset((Sign.RAN, Sign.FINISHED))
_FACT_CHARS = 500
_MOST_ROOTS = 16
_MOST_VERSIONS = 200
_DEEPEST_FOLDERS = 64
_MOST_REMEMBERED_PATHS = 20_000
_FAILED_TAILS = 20
_ALL_TAILS = 300
_MOST_ECHOES = 200


class ScanBuilder:
    def __init__(self, options: ScanOptions) -> None:
        self.step = StepRecord()
        self.steps = [self.step]
        self.framed = False  # Whether the runner wrote this log.
        self.ended = False  # Whether it reaches the job's end.
        self.job_name: str | None = None
        self.checkout = Checkout()
        self.repository: str | None = None  # The one that a checkout step is fetching.
        self.own_checkout: StepRecord | None = None  # The step that fetched the job's own.
        self.versions: dict[str, str] = {}
        self.artifact_ids: set[int] = set()
        self._keep_tails, self._evidence = options.keep_tails, options.evidence
        self._with_tails: deque[StepRecord] = deque()
        self._findings = Findings()
        self._facts_left = MAX_FACTS_PER_JOB
        self._roots: list[str] = []
        self._folders: list[str] = []
        self._paths: dict[tuple[str, str], str] = {}

    def add_root(self, root: str) -> None:
        """Note a place where the repository lies. Of nested ones, the outer is the root."""
        if len(self._roots) < _MOST_ROOTS and root not in self._roots:
            self._roots = sorted([*self._roots, root], key=len)
            self._paths.clear()

    def end_step(self, cursor: LineCursor, stop: int) -> None:
        """Keep the output that ends at offset `stop`, if it could be asked for."""
        step = self.step
        doubtful = step.ending or step.complaint or not (self.framed and stop < len(cursor.data))
        if step.wrapping is None and (self._keep_tails or doubtful):
            step.raw_tail, step.wrapping = cursor.output_before(stop), cursor.wrapping
            self._with_tails.append(step)
            if len(self._with_tails) > (_ALL_TAILS if self._keep_tails else _FAILED_TAILS):
                self._with_tails.popleft().raw_tail = b""

    def begin_step(self, step: StepRecord) -> None:
        self.framed = True
        self._folders.clear()
        if len(self.steps) < MAX_STEPS_PER_JOB:
            self.step = step
            self.steps.append(step)
        elif not self.step.ending:
            self.step.raw_tail, self.step.wrapping = b"", None

    def add_diagnostic(self, found: Diagnostic, cursor: LineCursor) -> None:
        step = self.step
        folder = cursor.folder or (self._folders[-1] if self._folders else "")
        if not folder and found.tool in _RUN_BY_PACKAGES:
            folder = cursor.memory.get(PACKAGE_FOLDER, "")
        path = self._path(found.path, folder) if found.path else None
        unit = self._unit(found.unit) if found.unit and self._evidence else None
        key = self._findings.add(found, path, unit, found.text or cursor.claimed_text(), len(self.steps) - 1)
        if found.kind is Kind.CI:
            return
        firsts = step.errors if found.severity is Severity.ERROR else step.warnings
        firsts = step.failed_tests if found.kind is Kind.TEST else firsts
        keys = firsts.get(found.tool)
        if keys is None:
            keys = firsts[found.tool] = {}
            step.facts[Sign.RAN].add(found.tool[:_FACT_CHARS])
        if len(keys) < EXCERPT_LINES:
            keys[key] = None

    def add_fact(self, sign: Sign, value: str, detail: str, cursor: LineCursor) -> None:
        if sign in _EVIDENCE:
            self.add_evidence(sign, (value,))
        elif sign in _OF_TOOLS:
            self.step.facts[sign].add(value[:_FACT_CHARS])
        elif sign is Sign.EXPLAINS:
            if len(self.step.explanations) < EXCERPT_LINES:
                text = detail or cursor.claimed_text()
                self.step.explanations.append((Cause(value or Cause.OTHER), text[:MAX_DIAGNOSTIC_TEXT_CHARS]))
        elif sign is Sign.RECOVERED:
            self._findings.withdraw(value, len(self.steps) - 1)
            for keys in self.step.failed_tests.values():
                keys.pop(value, None)
            self.add_fact(Sign.PASSED_TEST, value, "", cursor)
        elif sign is Sign.STOPPED:
            self.step.stopped = True
        elif sign is Sign.ECHOED:
            if len(self.step.echoes) < _MOST_ECHOES and self._has_room_for(value):
                self.step.echoes.append(value[:_FACT_CHARS])
        elif sign is Sign.VERSION:
            if len(self.versions) < _MOST_VERSIONS:
                self.versions[value[:_FACT_CHARS]] = detail[:_FACT_CHARS]
        elif sign is Sign.ENTERED:
            self._folders = [*self._folders[-_DEEPEST_FOLDERS:], with_slashes(value)]
        elif sign is Sign.LEFT:
            self._leave(with_slashes(value))

    def add_total(self, total: Total) -> None:
        if self._has_room_for(total.tool):
            self.step.totals.append(total)

    def _has_room_for(self, value: str) -> bool:
        """Count a fact against the job's limit."""
        self._facts_left -= 1 + len(value) // 100
        return self._facts_left >= 0

    def add_evidence(self, sign: Sign, values: Iterable[str]) -> None:
        if not self._evidence:
            return
        known = self.step.facts[sign]
        for value in map(self._unit, values) if sign in _OF_FILES else values:
            if self._facts_left <= 0:
                break
            if value not in known:
                self._facts_left -= 1 + len(value) // 100
                known.add(value[:_FACT_CHARS])

    def scan(self) -> Scan:
        if self.framed:
            settle(self.steps, ended=self.ended)
            outcome, breakdown = job_outcome(self.steps), explain(self.steps, self._findings, self.job_name)
        else:
            outcome, breakdown = Outcome.UNKNOWN, explain_bare(self.step, self._findings)
        too_many = f"it has more than {MAX_DIAGNOSTICS_PER_JOB:,} diagnostics"
        return Scan(
            diagnostics=self._findings.diagnostics(),
            steps=tuple(
                step.freeze(
                    with_tail=self._keep_tails or step.outcome is not Outcome.PASSED, evidence=self._evidence
                )
                for step in self.steps
            ),
            outcome=outcome,
            breakdown=breakdown,
            job_name=self.job_name,
            checkout=self.checkout,
            versions=self.versions,
            artifact_ids=frozenset(self.artifact_ids),
            incomplete=too_many if self._findings.overflowed else None,
        )

    def _leave(self, folder: str) -> None:
        # Under `make -j`, folders are not left in the order of their entering.
        if folder in self._folders:
            del self._folders[len(self._folders) - 1 - self._folders[::-1].index(folder)]

    def _path(self, printed: str, folder: str) -> str:
        path = self._paths.get((printed, folder))
        if path is None:
            if len(self._paths) >= _MOST_REMEMBERED_PATHS:
                self._paths.clear()
            path = repo_path(printed, self._roots, folder)
            if len(printed) <= _FACT_CHARS:
                self._paths[printed, folder] = path
        return path

    def _unit(self, name: str) -> str:
        """A unit may be a crate or a task, whose name must stay as it is."""
        is_path = name.startswith((".", "/")) or "\\" in name or (":" in name and is_absolute(name))
        return self._path(name, "") if is_path else name
