"""What one step, or one part of it, shows of how far its tools got."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cache, cached_property

from bot.compare import tools
from bot.compare.evidence.command import ToolCommand
from bot.compare.evidence.suite_progress import SuiteProgress
from bot.compare.evidence.units import Names
from bot.compare.index_cache import shared
from bot.compare.job_facts import outcome_of
from bot.compare.message_identity import rule
from bot.compare.steps import script_of, went_past
from bot.compare.testnames import own_name
from bot.model.jobs import Job
from bot.model.scan import INTERRUPTED, Cause, Diagnostic, Kind, Outcome, Part, PartState, Scan, Severity
from bot.parsers.launchers import INCREMENTAL_BUILD, QUIET_CACHING_BUILD

_OUTCOMES = {PartState.FAILED: Outcome.FAILED, PartState.CUT: Outcome.CUT, PartState.SKIPPED: Outcome.SKIPPED}
_CACHES_OBJECTS = re.compile(r"with path=.{0,500}(?:\b(?:build|obj|out)\b|\.o\b)")
_names = shared(Names)


def _check_of(diagnostic: Diagnostic) -> str:
    """Where a tool names no rules, an error still says nothing about whether its warnings were sought."""
    return rule(diagnostic.code) or diagnostic.severity


class StepEvidence:
    """A step or a part, with the diagnostics that it printed."""

    def __init__(
        self, job: Job, scan: Scan, index: int, diagnostics: list[Diagnostic], part: Part | None = None
    ) -> None:
        self.job, self.scan, self._index = job, scan, index
        self.part, self.whole_step = part, scan.steps[index]
        self.step = part.work if part else self.whole_step
        self.diagnostics = diagnostics
        self.built, self.reused = _names(self.step.built), _names(self.step.reused)
        self.heard = {diagnostic.tool for diagnostic in diagnostics}
        self.is_report = scan.is_report
        self.is_bare = not part and self.step.outcome is Outcome.UNKNOWN and not scan.is_report
        tests = [each for each in diagnostics if each.kind is Kind.TEST]
        self._tests = tests
        self.unloaded = {each.test for each in tests if tools.is_unloaded_file(each)}
        self.failed_files = {each.path for each in tests if not tools.is_unloaded_file(each)}
        self._test_ids = {each.test for each in tests}
        self.failed_tests = len(self._test_ids)
        self.tests_listed = self.failed_tests + len(self.step.passed_tests) + len(self.step.skipped_tests)
        self.fails_more_than = cache(lambda other: not self._test_ids <= other._test_ids)
        self.built_less_than = cache(lambda other: self.step.built < other.step.built)
        self.completed = cache(self._has_completed)
        self.command = cache(self._command)
        self.of_part = cache(self._of_part)

    def _command(self, tool: str) -> ToolCommand:
        was_seen = tool in self.heard or tool in self.step.finished
        return ToolCommand(self.whole_step, self.part, tool, was_seen=was_seen)

    def _of_part(self, index: int) -> "StepEvidence":
        return StepEvidence(self.job, self.scan, self._index, self._by_part[index], self.step.parts[index])

    @cached_property
    def _by_part(self) -> dict[int | None, list[Diagnostic]]:
        by_part = defaultdict(list)
        for each in self.diagnostics:
            by_part[each.part].append(each)
        return by_part

    @cached_property
    def script(self) -> str:
        return script_of(self.step)

    @cached_property
    def outcome(self) -> Outcome:
        """The log's word on the step, unless GitHub's word on the job says otherwise."""
        if self.part:
            return _OUTCOMES.get(self.part.state, Outcome.PASSED)
        logged, scan = self.step.outcome, self.scan
        if logged is Outcome.UNKNOWN:
            return self._outcome_of_bare_output()
        is_last = not any(step.script for step in scan.steps[self._index + 1 :])
        if is_last and self.job.outcome in INTERRUPTED and scan.outcome is Outcome.PASSED:
            return self.job.outcome
        # A log that lacks the runner's opening too is an excerpt, and not one that lost its end.
        is_excerpt = scan.job_name is None and scan.checkout.commit is None
        if logged is Outcome.CUT and is_excerpt and self.job.outcome is Outcome.PASSED:
            return Outcome.PASSED
        return logged

    def _outcome_of_bare_output(self) -> Outcome:
        """It counts as complete unless it, or its job, shows otherwise. A report is written whole."""
        ended = Outcome.UNKNOWN if self.scan.is_report else outcome_of(self.job)
        if ended in (*INTERRUPTED, Outcome.PASSED):
            return ended
        # An interpreter's warning or traceback does not show that any check was made.
        only_asides = all(tools.declared(tool).cause is Cause.OTHER for tool in self.heard)
        is_mute = only_asides and not self.step.finished
        unexplained = is_mute and (
            ended is Outcome.FAILED or self.scan.breakdown is not None or self.step.crashed
        )
        return Outcome.FAILED if self.step.stopped or self.broken or unexplained else Outcome.PASSED

    @property
    def was_interrupted(self) -> bool:
        return self.step.killed or self.outcome in (*INTERRUPTED, Outcome.CUT)

    @cached_property
    def broken(self) -> set[str]:
        """The files and units that did not compile."""
        errors = filter(tools.breaks_build, self.diagnostics)
        return {name for error in errors for name in (error.path, tools.unit_of(error)) if name}

    @cached_property
    def abandoned(self) -> set[tuple[str, str | None]]:
        """What a fatal error has ended, as `tools.fatal_scope` names it."""
        return {tools.fatal_scope(each.tool, each.path) for each in self.diagnostics if tools.is_fatal(each)}

    @cached_property
    def unparsed(self) -> set[str]:
        """The files at which any tool gave up."""
        return {path for _, path in self.abandoned if path}

    @cached_property
    def failed_names(self) -> set[str]:
        """The failed tests' names, without their files and suites."""
        return {own_name(test) for test in self._test_ids if test}

    @cached_property
    def failing(self) -> set[str]:
        """The tools that printed an error."""
        return {each.tool for each in self.diagnostics if each.severity is Severity.ERROR}

    @cached_property
    def files_with_errors(self) -> set[str | None]:
        return {each.path for each in self.diagnostics if each.severity is Severity.ERROR}

    def fails_like(self, other: "StepEvidence") -> bool:
        return other.outcome is Outcome.FAILED and not self.files_with_errors.isdisjoint(
            other.files_with_errors
        )

    @cached_property
    def printed(self) -> Counter[Hashable]:
        """How many diagnostics count towards each of the tools' limits."""
        return Counter(group for each in self.diagnostics for group, _ in tools.quotas(each))

    @cached_property
    def progress(self) -> SuiteProgress:
        return SuiteProgress(self.step, self._tests)

    @cached_property
    def follows_a_cache(self) -> bool:
        return any("cache" in step.command.lower() for step in self.scan.steps[: self._index])

    @cached_property
    def may_reuse_objects(self) -> bool:
        """Whether a build that names no files may have a cache of what builds make."""
        caches = (step for step in self.scan.steps[: self._index] if "cache" in step.command.lower())
        holds_objects = any(_CACHES_OBJECTS.match(line) for step in caches for line in step.inputs)
        may_reuse = holds_objects and re.search(INCREMENTAL_BUILD, self.script)
        return not self.step.built and bool(may_reuse or QUIET_CACHING_BUILD.search(self.script))

    @cached_property
    def _rules(self) -> dict[str, dict[str | None, frozenset[str]]]:
        """For each kind of tool, and each file and unit with a diagnostic, the rules seen applied to it."""
        rules: dict[str, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
        for each in self.diagnostics:
            for name in filter(None, (each.path, tools.unit_of(each))):
                rules[tools.kind_of(each.tool)][name].add(_check_of(each))
        # Most files have the same few rules, and a set for each file of each leg would be most of the memory.
        distinct = cache(frozenset[str])
        return {
            kind: {name: distinct(frozenset(seen)) for name, seen in of_kind.items()}
            for kind, of_kind in rules.items()
        }

    def reports_on(self, tool: str, name: str | None) -> bool:
        """Whether the tool, or another compiler, printed anything about this file or unit."""
        return name in self._rules.get(tools.kind_of(tool), ())

    def applies_rule(self, diagnostic: Diagnostic, name: str | None) -> bool:
        """Whether the step reported the diagnostic's rule in this file or unit."""
        return _check_of(diagnostic) in self._rules.get(tools.kind_of(diagnostic.tool), {}).get(name, ())

    def _has_completed(self, tool: str) -> bool:
        """Whether the tool printed its closing line, or the script went on to another tool."""
        if tool in self.step.finished:
            return True
        return tool not in self.heard and went_past(self.step, tool, self.heard | self.step.finished)

    def closed(self, tool: str) -> bool:
        """Whether the tool printed the one total that ends its whole run."""
        return tool in self.step.finished and tools.declared(tool).closes_once
