"""How far a step's tools got: whether its silence about a file means that the file is clean."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from bot.compare.paths import basename
from bot.compare.steps import called_at, cause_of
from bot.compare.wording import rule
from bot.model.scan import EVERYTHING, Cause, Diagnostic, Kind, Outcome, Severity, Step

_OBJECT = re.compile(r"(?:CMakeFiles/[^/]+\.dir/)|\.(?:o|obj)$")
# After one of these a tool gives up on the file, and most give up on the program.
_FATAL_CODE = re.compile(
    r"invalid-syntax|syntax|syntax-error|e999|e902|e0001|ts1\d{3}|sc107[23]|c1\d{3}|lint/syntax|parse"
)
_FATAL_MESSAGE = re.compile(
    r"(?i)syntax ?error|parsing error|parse error|no such file or directory|file not found|too many errors"
    r"|unclosed delimiter|^expected .*(?:before|after|found `)|^'.+' expected$|unterminated"
)
# The rules that -Werror or `deny` makes errors of. They stop no compiler from finishing the file.
_PROMOTED = re.compile(r"-w|c[45]\d{3}$|[a-z:-]+$")
# These check the whole program before they exit, however many errors it has.
_WHOLE_PROGRAM = frozenset({"tsc", "sphinx", "doxygen"})
# Cargo names a package once, but builds these after its library, and not if that fails.
_LATER_TARGET = re.compile(r"(?:^|/)(?:(?:tests|examples|benches|src/bin)/.*|src/main)\.rs$")


def is_fatal(diagnostic: Diagnostic) -> bool:
    if _FATAL_CODE.fullmatch(rule(diagnostic.code)):
        return True
    return diagnostic.severity is Severity.ERROR and _FATAL_MESSAGE.search(diagnostic.message) is not None


def compiles(tool: str) -> bool:
    return (cause_of(tool) is Cause.BUILD and tool not in _WHOLE_PROGRAM) or tool == "clippy"


def breaks_build(diagnostic: Diagnostic) -> bool:
    is_error = diagnostic.severity is Severity.ERROR and diagnostic.kind is Kind.CODE
    return is_error and compiles(diagnostic.tool) and not _PROMOTED.match(rule(diagnostic.code))


class Names:
    """Files and units as a build printed them, which may be from any folder."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name in names:
            path = "/" + re.sub(r"^(?:\.{0,2}/)+", "", _OBJECT.sub("", name.replace("\\", "/")))
            self._by_name[basename(path)].append(path)

    def __contains__(self, name: str | None) -> bool:
        path = "/" + (name or "").removeprefix("/")
        return any(
            known.endswith(path) or path.endswith(known) for known in self._by_name.get(basename(path), ())
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """Would this step have printed a diagnostic that the other side printed?"""

    diagnostic: Diagnostic
    path: str | None  # Its file, as this side names it.
    edited: bool  # The patch changed its line, or may have.
    file_edited: bool  # This side is the head, and the patch changed the file.
    asker: "Reach"  # The step that printed it.


class Reach:
    """One step, with what it printed."""

    def __init__(self, step: Step, diagnostics: list[Diagnostic], job_outcome: Outcome) -> None:
        self.step = step
        self._diagnostics = diagnostics
        self._job_outcome = job_outcome
        self.built, self._reused = Names(step.built), Names(step.reused)
        self._tools = {diagnostic.tool for diagnostic in diagnostics}
        self._lags: dict[Reach, bool] = {}

    @cached_property
    def outcome(self) -> Outcome:
        """Bare output ended as its job did, and counts as complete unless it shows otherwise."""
        if self.step.outcome is not Outcome.UNKNOWN:
            return self.step.outcome
        if self._job_outcome in (Outcome.CANCELLED, Outcome.TIMED_OUT, Outcome.PASSED):
            return self._job_outcome
        unexplained = self._job_outcome is Outcome.FAILED and not self._diagnostics and not self.step.finished
        return Outcome.FAILED if self.step.stopped or self._breakers or unexplained else Outcome.PASSED

    @cached_property
    def _breakers(self) -> set[str | None]:
        """The files and units that did not compile."""
        return {
            name
            for each in self._diagnostics
            if breaks_build(each)
            for name in (each.path, each.unit)
            if name
        }

    @cached_property
    def _fatal(self) -> set[tuple[str, str | None]]:
        """Each tool that gave up, with None and with each file that it gave up on."""
        return {
            (each.tool, path) for each in self._diagnostics if is_fatal(each) for path in (each.path, None)
        }

    @cached_property
    def _rules(self) -> set[tuple[str | None, str | None]]:
        """Each file and unit with a diagnostic, with None and with each rule that was applied to it."""
        return {
            (name, code)
            for each in self._diagnostics
            for name in (each.path, each.unit)
            for code in (None, rule(each.code))
            if name
        }

    @cached_property
    def failed_tests(self) -> bool:
        return any(diagnostic.kind is Kind.TEST for diagnostic in self._diagnostics)

    def doubt(self, question: Question) -> str | None:
        """Why a step that ran to its end may not have looked. Words to follow "the head's"."""
        return self._hidden(question) or self._cached(question) or self._cut_short(question)

    def _names(self, question: Question) -> list[str]:
        return [name for name in (question.path, question.diagnostic.unit) if name]

    def _visited(self, question: Question) -> bool:
        path = question.path or ""
        if (path, None) in self._rules or path in self.built:
            return True
        if self.outcome is Outcome.FAILED and _LATER_TARGET.search(path) and not self.failed_tests:
            return False
        unit = question.diagnostic.unit
        return bool(unit) and ((unit, None) in self._rules or unit in self.built)

    def _hidden(self, question: Question) -> str | None:
        diagnostic, names = question.diagnostic, self._names(question)
        tool = diagnostic.tool
        if question.edited and (is_fatal(diagnostic) or breaks_build(diagnostic)):
            return None
        per_file = (cause_of(tool) is Cause.LINT and tool not in ("tsc", "mypy")) or compiles(tool)
        if (tool, question.path if per_file else None) in self._fatal and not is_fatal(diagnostic):
            return "tool gave up at an error before it got this far"
        # A compiler works in phases, and an error in one ends the file or the crate before the next.
        broken = compiles(tool) and not self._breakers.isdisjoint(names)
        if broken and not any((name, rule(diagnostic.code)) in self._rules for name in names):
            return "compiler stopped at errors that may hide it"
        return None

    def _cached(self, question: Question) -> str | None:
        tool, asker = question.diagnostic.tool, question.asker
        if self._visited(question):
            return None
        if any(name in self._reused for name in self._names(question)):
            return "build took that file from a cache"
        if not compiles(tool) and (tool in self.step.finished or tool in self._tools):
            return None
        # Recursive make has nothing to do somewhere on every run, so the asker's words are the measure.
        idle = EVERYTHING in self.step.reused and not self.step.built
        if idle and (asker.step.built or EVERYTHING not in asker.step.reused):
            return "build had nothing to recompile"
        if self.outcome is Outcome.FAILED or not self.step.built:
            return None
        own_names = (question.diagnostic.path, question.diagnostic.unit)
        if any(name in asker.built for name in own_names if name):
            return "build did not compile that file"
        # A header is compiled as part of other files, and all of those are once it changes.
        if compiles(tool) and not question.file_edited and self._lags_behind(asker):
            return "build compiled only some files"
        return None

    def _lags_behind(self, asker: "Reach") -> bool:
        if asker not in self._lags:
            self._lags[asker] = (
                self.step.built < asker.step.built or (not asker.step.built and bool(self.step.reused))
            )
        return self._lags[asker]

    def _cut_short(self, question: Question) -> str | None:
        tool = question.diagnostic.tool
        if self.outcome is not Outcome.FAILED or self._visited(question):
            return None
        if compiles(tool):
            # Tests run once the build is done.
            done = not self._breakers and (self.failed_tests or self.completed(tool))
            return None if done else "build stopped before that file"
        # A linter fails when it has findings, and so does the `make` that ran it.
        reported = tool in self._tools and (not self.step.stopped or question.asker.step.stopped)
        return None if reported or self.completed(tool) else "step failed before the tool had finished"

    def completed(self, tool: str) -> bool:
        """Whether the tool printed its closing line, or the script went on to another tool."""
        if tool in self.step.finished:
            return True
        position = called_at(self.step, tool)
        later = (called_at(self.step, other) for other in self._tools | self.step.finished if other != tool)
        return position is not None and tool not in self._tools and any((at or 0) > position for at in later)
