"""How far a step's tools got: whether its silence about a file means that the file is clean."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from enum import IntEnum, auto
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from bot.compare import tools
from bot.compare.evidence.progress import Progress
from bot.compare.evidence.scope import compiled_together
from bot.compare.evidence.units import Names
from bot.compare.outcomes import outcome_of
from bot.compare.steps import script_of, went_past
from bot.compare.wording import rule
from bot.diff.file_tree import basename
from bot.model.jobs import Job
from bot.model.scan import EVERYTHING, Cause, Diagnostic, Kind, Outcome, Scan, Severity
from bot.parsers.conventions import BUILT_LAST
from bot.parsers.general import GENERAL
from bot.parsers.launchers import INCREMENTAL_BUILD

_INTERRUPTED = (Outcome.CANCELLED, Outcome.TIMED_OUT)


class Edit(IntEnum):
    """What the patch did to a diagnostic's code."""

    NONE = auto()
    FILE = auto()  # Changed its file, elsewhere.
    NEARBY = auto()  # Changed its line or one beside it, or may have.
    ABSENT = auto()  # This side has neither its line nor one in its place.


class Question(NamedTuple):
    """Would this step have printed a diagnostic that the other side printed?"""

    diagnostic: Diagnostic
    path: str | None  # Its file, as this side names it.
    edit: Edit
    asker: "StepEvidence"  # The step that printed it.
    of_head: bool

    @property
    def unit(self) -> str | None:
        """A unit that is the diagnostic's own file says nothing of another that its code has moved to."""
        unit = tools.unit_of(self.diagnostic)
        return None if unit and basename(unit) == basename(self.diagnostic.path or "") else unit

    @property
    def names(self) -> list[str]:
        return [name for name in (self.path, self.unit) if name]


def _check_of(diagnostic: Diagnostic) -> str:
    """Where a tool names no rules, an error still says nothing about whether its warnings were sought."""
    return rule(diagnostic.code) or diagnostic.severity


class StepEvidence:
    """One step, with what it printed."""

    def __init__(self, job: Job, scan: Scan, index: int, diagnostics: list[Diagnostic]) -> None:
        self.step = scan.steps[index]
        self.script = script_of(self.step)
        self._job, self._scan, self._index = job, scan, index
        self._diagnostics = diagnostics
        self.built, self._reused = Names(self.step.built), Names(self.step.reused)
        self._heard = {diagnostic.tool for diagnostic in diagnostics}
        self._failing = {each.tool for each in diagnostics if each.severity is Severity.ERROR}
        self.is_report = scan.is_report
        self.is_bare = self.step.outcome is Outcome.UNKNOWN and not scan.is_report
        tests = [each for each in diagnostics if each.kind is Kind.TEST]
        self._tests = tests
        self.unloaded = {each.test for each in tests if tools.is_unloaded_file(each)}
        self.failed_files = {each.path for each in tests if not tools.is_unloaded_file(each)}
        self._test_ids = {each.test for each in tests}
        self._fails_more = cache(lambda asker: not self._test_ids <= asker._test_ids)
        self.completed = cache(self._has_completed)
        self._lags_behind = cache(lambda asker: self.step.built < asker.step.built)

    @cached_property
    def outcome(self) -> Outcome:
        """The log's word on the step, unless GitHub's word on the job says otherwise."""
        logged, scan = self.step.outcome, self._scan
        if logged is Outcome.UNKNOWN:
            return self._outcome_of_bare_output()
        is_last = not any(step.script for step in scan.steps[self._index + 1 :])
        if is_last and self._job.outcome in _INTERRUPTED and scan.outcome is Outcome.PASSED:
            return self._job.outcome
        # A log that lacks the runner's opening too is an excerpt, and not one that lost its end.
        is_excerpt = scan.job_name is None and scan.checkout.commit is None
        if logged is Outcome.CUT and is_excerpt and self._job.outcome is Outcome.PASSED:
            return Outcome.PASSED
        return logged

    def _outcome_of_bare_output(self) -> Outcome:
        """It counts as complete unless it, or its job, shows otherwise. A report is written whole."""
        ended = Outcome.UNKNOWN if self._scan.is_report else outcome_of(self._job)
        if ended in (*_INTERRUPTED, Outcome.PASSED):
            return ended
        # An interpreter's warning or traceback does not show that any check was made.
        only_asides = all(tools.declared(tool).cause is Cause.OTHER for tool in self._heard)
        is_mute = only_asides and not self.step.finished
        unexplained = is_mute and (
            ended is Outcome.FAILED or self._scan.breakdown is not None or self.step.crashed
        )
        return Outcome.FAILED if self.step.stopped or self._broken or unexplained else Outcome.PASSED

    @cached_property
    def _broken(self) -> set[str]:
        """The files and units that did not compile."""
        errors = filter(tools.breaks_build, self._diagnostics)
        return {name for error in errors for name in (error.path, tools.unit_of(error)) if name}

    @cached_property
    def _abandoned(self) -> set[tuple[str, str | None]]:
        return {tools.fatal_scope(each.tool, each.path) for each in self._diagnostics if tools.is_fatal(each)}

    @cached_property
    def progress(self) -> Progress:
        return Progress(self.step, self._tests)

    @cached_property
    def _rules(self) -> dict[tuple[str, str], set[str]]:
        """For each kind of tool, and each file and unit with a diagnostic, the rules seen applied to it."""
        rules = defaultdict(set)
        for each in self._diagnostics:
            for name in filter(None, (each.path, tools.unit_of(each))):
                rules[tools.kind_of(each.tool), name].add(_check_of(each))
        return dict(rules)

    @cached_property
    def _follows_a_cache(self) -> bool:
        return any("cache" in step.command.lower() for step in self._scan.steps[: self._index])

    def heard(self, tool: str) -> bool:
        return tool in self._heard

    def applies_rule(self, diagnostic: Diagnostic, name: str | None) -> bool:
        """Whether the step reported the diagnostic's rule in this file or unit."""
        return _check_of(diagnostic) in self._rules.get((tools.kind_of(diagnostic.tool), name or ""), ())

    def doubt(self, question: Question) -> str | None:
        """Why a step that ran to its end may not have looked. Words to follow "the head's"."""
        diagnostic = question.diagnostic
        if question.edit is Edit.ABSENT and tools.breaks_build(diagnostic) and self._broken:
            return None
        if hidden := self._hidden(question) or self._unlisted(question):
            return hidden
        if self._visited(question):
            return None
        return self._cached(question) or self._cut_short(question)

    def _hidden(self, question: Question) -> str | None:
        if not self._abandoned and not self._broken:
            return None
        diagnostic = question.diagnostic
        is_fatal, breaks_build = tools.is_fatal(diagnostic), tools.breaks_build(diagnostic)
        if question.edit >= Edit.NEARBY and (is_fatal or breaks_build):
            return None
        scopes = tools.fatal_scope(diagnostic.tool, question.path), tools.fatal_scope(diagnostic.tool, None)
        if not is_fatal and not self._abandoned.isdisjoint(scopes):
            return "tool gave up at an error before it got this far"
        if question.edit is Edit.ABSENT or not tools.compiles(diagnostic.tool):
            return None
        if self._broken.isdisjoint(question.names):
            return None
        # A compiler works in phases. One that applied the same rule got as far, but not in a broken function.
        applied = any(self.applies_rule(diagnostic, name) for name in question.names)
        if applied and (breaks_build or question.path not in self._broken):
            return None
        return "compiler stopped at errors that may hide it"

    @cached_property
    def _counts(self) -> Counter[Hashable]:
        return Counter(group for each in self._diagnostics for group, _ in tools.quotas(each))

    @cached_property
    def _files_with_errors(self) -> set[str | None]:
        return {each.path for each in self._diagnostics if each.severity is Severity.ERROR}

    def _unlisted(self, question: Question) -> str | None:
        """Why a tool that read the file may not have printed what it holds."""
        diagnostic = question.diagnostic
        if question.edit >= Edit.NEARBY:
            return None
        if any(self._counts[group] == most for group, most in tools.quotas(diagnostic)):
            return "tool reached its limit on how many it prints"
        if tools.needs_a_clean_file(diagnostic) and question.path in self._files_with_errors:
            return "compiler stopped at errors that may hide it"
        if tools.declared(diagnostic.tool).runs_the_code and self._fails_more(question.asker):
            return "tests failed, perhaps before they got this far"
        return None

    def _visited(self, question: Question) -> bool:
        path, unit = question.path or "", question.unit
        tool = question.diagnostic.tool
        kind = tools.kind_of(tool)
        if (kind, path) in self._rules or (
            path in self.built and tools.declared(tool).cause is not Cause.LINT
        ):
            return True
        if any(compiled_together(self.script, tool, broken, path) for broken in islice(self._broken, 1)):
            return True
        if self.outcome is Outcome.FAILED and BUILT_LAST.search(path) and not self.failed_files:
            return False
        return unit is not None and ((kind, unit) in self._rules or unit in self.built)

    def _cached(self, question: Question) -> str | None:
        diagnostic, asker, step = question.diagnostic, question.asker, self.step
        tool = diagnostic.tool
        if question.path in self.built:
            return None
        if any(name in self._reused for name in question.names):
            return "build took that file from a cache"
        was_seen_at_work = tool in step.finished or tool in self._heard
        if was_seen_at_work and not tools.compiles(tool):
            return None
        if (
            EVERYTHING in step.reused
            and not step.built
            and (asker.step.built or EVERYTHING not in asker.step.reused)
        ):
            return "build had nothing to recompile"
        if self.outcome is Outcome.FAILED:
            return None
        is_listed = diagnostic.path in asker.built or diagnostic.unit in asker.built
        if step.built and is_listed:
            return "build did not compile that file"
        # A cache cannot hold what the patch changed.
        is_fresh = question.edit is Edit.ABSENT or (question.of_head and question.edit is not Edit.NONE)
        if is_fresh or not tools.compiles(tool):
            return None
        if step.built:
            # A header is never listed, but is compiled as part of the files that are.
            return "build compiled only some files" if self._lags_behind(asker) else None
        may_be_cached = is_listed or (self._follows_a_cache and re.search(INCREMENTAL_BUILD, self.script))
        return "build shows no sign of compiling" if may_be_cached and not was_seen_at_work else None

    def _cut_short(self, question: Question) -> str | None:
        tool = question.diagnostic.tool
        if self.outcome is not Outcome.FAILED:
            forestalled = self._was_forestalled(tool, question.asker)
            return "output may have ended at another tool's errors" if forestalled else None
        if tools.compiles(tool):
            is_linter = tools.declared(tool).cause is Cause.LINT
            only_linted = is_linter and tool in self._heard and not self.step.stopped
            # Tests run once the build is done.
            done = not self._broken and (only_linted or self.failed_files or self.completed(tool))
            return None if done else "build stopped before that file"
        # A linter fails when it has findings, and so does the `make` that ran it.
        # But so does a compiler, and a format that many tools share does not say which this is.
        may_have_stopped = self.step.stopped or tool == GENERAL
        reported = tool in self._heard and (not may_have_stopped or question.asker.outcome is Outcome.FAILED)
        return None if reported or self.completed(tool) else "step failed before the tool had finished"

    def _was_forestalled(self, tool: str, asker: "StepEvidence") -> bool:
        """Bare output does not show which of two linters runs first, unless one of them is never silent."""
        if not self.is_bare or tool in self._heard or tools.compiles(tool) or self.completed(tool):
            return False
        unseen = self._failing - asker._heard - asker.step.tools - {GENERAL}
        return not all(map(tools.always_speaks, unseen))

    def _has_completed(self, tool: str) -> bool:
        """Whether the tool printed its closing line, or the script went on to another tool."""
        if tool in self.step.finished:
            return True
        return tool not in self._heard and went_past(self.step, tool, self._heard | self.step.finished)

    def closed(self, tool: str) -> bool:
        """Whether the tool printed the one total that ends its whole run."""
        return tool in self.step.finished and tools.declared(tool).closes_once
