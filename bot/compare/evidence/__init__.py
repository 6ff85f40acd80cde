"""Whether a side that lacks a diagnostic got to look for it. It did not, unless there is a proof.

1. Find the silent side's copy of the step, and then of the part, that printed the diagnostic.
2. Apply the vetoes: a kill, a cut log, a cache, a fatal error, a limit on output, changed settings.
3. Seek one of the proofs in `Proof`.

In this package the *asker* is the step that printed the diagnostic, and the *silent* one is its copy.

Code that a side does not have needs no check: a diagnostic in a deleted file is fixed, and one in an added
file is new if the base's job ran at all. Code that only moved to or from such a file must still be checked.
"""

from collections.abc import Sequence
from functools import cache

from bot.compare.annotation_places import headline, unplaced_headlines
from bot.compare.evidence.code_checked import CodeEvidence
from bot.compare.evidence.counterparts import ENDINGS, Counterparts, Missing
from bot.compare.evidence.coverage import Coverage
from bot.compare.evidence.edits import LineEdits
from bot.compare.evidence.parts import Unseen
from bot.compare.evidence.proofs import Answer, Checked, Proof, Unchecked
from bot.compare.evidence.question import Edit, Question
from bot.compare.evidence.step import StepEvidence
from bot.compare.evidence.tests_run import TestEvidence
from bot.compare.occurrences import Occurrence
from bot.compare.steps import was_replaced
from bot.compare.testnames import own_name
from bot.compare.tools import always_speaks, rivals_of, would_fail
from bot.diff.changes import Changes
from bot.model.jobs import Pair
from bot.model.scan import INTERRUPTED, Diagnostic, Kind, Outcome


class Evidence:
    """One side of a comparison, asked about the diagnostics that only the other side has.

    `changes` is the patch as seen from this side, and `theirs` as seen from the other.
    """

    def __init__(
        self, pairs: Sequence[Pair], occurrences: Sequence[Occurrence], changes: Changes, theirs: Changes
    ) -> None:
        self._is_head = changes.backwards
        self._find = Counterparts(pairs, occurrences, is_head=self._is_head)
        self._edits = LineEdits(changes, theirs)
        coverage = Coverage(changes, self._find.writers)
        self._code = CodeEvidence(self._edits, coverage)
        self._tests = TestEvidence(self._find, coverage, changes, theirs)
        self._notices = cache(lambda source: unplaced_headlines(self._find.job(source.pair)))

    def weigh(self, occurrence: Occurrence) -> Answer:
        diagnostic, source = occurrence.printed, occurrence.source
        path = self._edits.path_of(diagnostic)
        if diagnostic.path and path is None and (self._is_head or self._find.ran(source)):
            return Checked(Proof.PATCH)
        if diagnostic.test and (proof := self._tests.clears(occurrence)):
            return Checked(proof)
        silent = self._find.step(source, diagnostic.step, diagnostic.tool)
        if isinstance(silent, Missing):
            is_absent = silent.is_partial and self._edits.lacks_line(diagnostic)
            return Checked(Proof.PATCH) if is_absent else Unchecked(silent.why)
        if occurrence.annotated and headline(diagnostic.message) in self._notices(source):
            return Unchecked(f"{self._find.side} has the same notice, at a place that is not known")
        asker = self._find.evidence(source.job, source.scan, diagnostic.step)
        answer = self._weigh_steps(occurrence, path, asker, silent)
        if isinstance(answer, Unchecked):
            return answer._replace(reason=f"{self._find.side}'s {answer.reason}")
        return answer

    def _weigh_steps(
        self, occurrence: Occurrence, path: str | None, asker: StepEvidence, silent: StepEvidence
    ) -> Answer:
        diagnostic = occurrence.printed
        edit = self._edits.edit_of(diagnostic)
        if edit is Edit.NONE and _may_be_a_fragment(diagnostic, asker, silent):
            return Unchecked("log may hold the same in full, where the other was cut short")
        found = self._find.parts(asker, silent).find(diagnostic, path)
        if silent.was_interrupted and (isinstance(found, Unseen) or _may_be_cut(found[1], silent)):
            return Unchecked(_interruption(silent))
        if isinstance(found, Unseen):
            by_patch = self._edits.accounts_for if found.by_choice else self._edits.lacks_line
            return Checked(Proof.PATCH) if by_patch(diagnostic) else Unchecked(found.reason, found.left_out)
        question = Question(diagnostic, path, edit, *found, of_head=self._is_head)
        if unchecked := _did_not_run(question):
            return unchecked
        if diagnostic.kind is Kind.CI:
            return self._code.answer_for_notice(question)
        return self._tests.answer(occurrence, question) if diagnostic.test else self._code.answer(question)


def _interruption(step: StepEvidence) -> str:
    return ENDINGS.get(step.outcome, "step was killed")


def _may_be_a_fragment(diagnostic: Diagnostic, asker: StepEvidence, silent: StepEvidence) -> bool:
    """Whether a cut may have garbled it: a step's last one, or a test whose full id was to come later."""
    if not asker.was_interrupted or not silent.heard:
        return False
    return diagnostic is asker.diagnostics[-1] or own_name(diagnostic.test or "") in silent.failed_names


def _may_be_cut(part: StepEvidence, step: StepEvidence) -> bool:
    """Whether the step's interruption may have cost this part output, even if its end was announced."""
    if part.part is None:
        return False
    printed_last = bool(part.diagnostics) and part.diagnostics[-1] is step.diagnostics[-1]
    return part.outcome is not Outcome.PASSED or part.part is step.step.parts[-1] or printed_last


def _did_not_run(question: Question) -> Unchecked | None:
    """Why the tool did not run to its end here."""
    silent, tool = question.silent, question.tool
    if silent.was_interrupted and not _had_finished(question):
        return Unchecked(_interruption(silent))
    if silent.is_bare and question.asker.script and not (silent.heard or silent.step.tools):
        return Unchecked("log is not a whole job's, and shows no tool at work")
    if _failed_unnoticed(question):
        return Unchecked("tool may have crashed, in a script that hides its failure")
    if silent.command(tool).shows_only_failure and not (silent.heard or would_fail(question.diagnostic)):
        return Unchecked("script shows that tool's output only when it fails")
    # A hook or a task of the same name runs the same tool, though it may print no sign of it.
    if silent.part or tool in silent.heard or not was_replaced(tool, question.asker.step, silent.step):
        return None
    # Another tool vouches only for code that is not there at all.
    has_rival = not rivals_of(tool).isdisjoint(silent.step.tools)
    if has_rival and question.edit is Edit.ABSENT and not question.diagnostic.test:
        return None
    return Unchecked("job does not run that tool")


def _failed_unnoticed(question: Question) -> bool:
    """Behind `|| true` or a pipe, a step's passing does not show that a silent tool did its work."""
    silent, tool = question.silent, question.tool
    if tool in silent.heard or tool in silent.step.finished or not silent.command(tool).hides_failure:
        return False
    return silent.step.crashed or (always_speaks(tool) and tool in question.asker.step.finished)


def _had_finished(question: Question) -> bool:
    """Whether the one run of the tool printed its total before the step was killed or its log cut."""
    silent, command = question.silent, question.silent.command(question.tool)
    if silent.outcome in INTERRUPTED or silent.step.parts:
        return False
    if not (silent.closed(question.tool) and command.is_direct) or command.repeats:
        return False
    totals = silent.step.totals
    # Some runners list their failures after their total.
    is_counted = sum(total.failed for total in totals) <= silent.failed_tests
    has_listed_all = is_counted and not silent.fails_more_than(question.asker)
    return always_speaks(question.tool) and has_listed_all and len(totals) >= len(question.asker.step.totals)
