"""Whether a side that lacks a warning or an error checked the code that has it.

A command that loses a flag such as `-Wextra`, or gains one such as `--exclude`, fixes nothing on lines that
were not edited. One that loses any other word, unless that word only changes its output, fixes nothing in
files that were not edited.
"""

from functools import cache

from bot.compare.evidence.changed_only import Selection
from bot.compare.evidence.command_scope import scope_of
from bot.compare.evidence.coverage import Coverage
from bot.compare.evidence.edits import LineEdits
from bot.compare.evidence.proofs import Answer, Checked, Proof, Unchecked
from bot.compare.evidence.question import Edit, Question
from bot.compare.evidence.settings import SettingsChange
from bot.compare.evidence.step import StepEvidence
from bot.compare.evidence.vetoes import lenient_call_held_back, veto, visited


class CodeEvidence:
    """Each reason is a clause whose subject belongs to the silent side."""

    def __init__(self, edits: LineEdits, coverage: Coverage) -> None:
        self._edits, self._coverage = edits, coverage
        self._scope = cache(
            lambda asker, silent, tool: scope_of(
                coverage.runner(asker, tool).command(tool), coverage.runner(silent, tool).command(tool), tool
            )
        )
        self._settings = cache(lambda tool: SettingsChange(edits.theirs, edits.changes, tool))
        self._unfiltered = cache(self._files_with_old_findings)

    def answer(self, question: Question) -> Answer:
        """Code that may have moved must have been checked at both its places."""
        answer = self._at_one_place(question)
        destination = self._edits.destination(question.diagnostic)
        if isinstance(answer, Checked) and destination not in (None, question.path):
            return self._at_one_place(question._replace(path=destination))
        return answer

    def answer_for_notice(self, question: Question) -> Answer:
        """A step's own notice needs no proof, unless the step was given other work."""
        if self._coverage.selection(question.silent, question.tool) >= Selection.FILES:
            return self._coverage.answer(question)
        return Checked(Proof.WHOLE)

    def _at_one_place(self, question: Question) -> Answer:
        diagnostic, path, tool = question.diagnostic, question.path, question.tool
        scope = self._scope(question.asker, question.silent, tool)
        is_selective = self._coverage.selection(question.silent, tool) is not Selection.NOTHING
        is_left_out = diagnostic.path and path and scope.leaves_out(diagnostic.path, path)
        # A list of changed files differs on every run, and is no change to what the project checks.
        if is_left_out and not (
            (is_selective or not question.of_head) and self._edits.accounts_for(diagnostic)
        ):
            return Unchecked("command does not name that file", left_out=True)
        if reason := self._switched_off(question) or veto(question):
            return Unchecked(reason)
        if self._edits.accounts_for(diagnostic):
            return Checked(Proof.PATCH)
        if reason := lenient_call_held_back(question):
            return Unchecked(reason)
        return Checked(Proof.NAME) if self._names_it(question) else self._coverage.answer(question)

    def _switched_off(self, question: Question) -> str | None:
        diagnostic, path = question.diagnostic, question.path
        if (
            not question.of_head
            or self._edits.was_edited(diagnostic)
            or question.silent.applies_rule(diagnostic, path)
        ):
            return None
        scope = self._scope(question.asker, question.silent, question.tool)
        if scope.mutes_rules or (question.edit is Edit.NONE and scope.is_narrower(diagnostic.path)):
            return "step has another command, which may check less"
        if self._settings(question.tool).may_silence(diagnostic, path):
            return "settings may have switched that check off"
        return None

    def _names_it(self, question: Question) -> bool:
        silent, tool = question.silent, question.tool
        if self._coverage.selection(silent, tool) is Selection.LINES:
            return question.path in self._unfiltered(silent, tool)
        return visited(question)

    def _files_with_old_findings(self, step: StepEvidence, tool: str) -> set[str | None]:
        """On the head, a finding away from the changed lines shows that its file's were not filtered."""
        changes = self._edits.changes
        placed = [each for each in step.diagnostics if each.tool == tool and each.path and each.line]
        known = [each for each in placed if changes.backwards and not changes.is_uncharted(each.path or "")]
        return {each.path for each in known if changes.hunk(each.path or "", each.line or 0) is None}
