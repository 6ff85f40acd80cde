"""What a slash command comes to. Pure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.assess.unread import first_few
from bot.compare.policy import accept, lookup
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance, Note, Report, Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    note: Note | None = None
    refused: bool = False
    accepted: Acceptance | None = None
    withdrawn: tuple[Acceptance, ...] = ()


def refuse(text: str, *quoted: str) -> Reply:
    return Reply(note=Note(text=text, quoted=quoted), refused=True)


def rerun(report: Report, not_renewed: Collection[str]) -> Reply:
    if not report.has_results:
        return Reply(note=Note(text="Looked again, and no run has results yet."))
    if not not_renewed:
        return Reply(note=Note(text="Downloaded, scanned and compared both sides again."))
    slots, named = first_few(sorted(not_renewed))
    text = f"Compared both sides again, but with the earlier scan of {slots}, which could not be downloaded."
    return Reply(note=Note(text=text, quoted=tuple(named)))


def ignore(command: QueuedCommand, verdict: Verdict, acceptances: Sequence[Acceptance]) -> Reply:
    if not lookup(verdict, command.target):
        return refuse("No diagnostic here has the id or code {}.", command.target)
    return Reply(
        note=Note(text="Accepted {} for this pull request.", quoted=(command.target,)),
        accepted=Acceptance(target=command.target, user=command.user, reason=command.reason),
        withdrawn=tuple(each for each in acceptances if each.target.lower() == command.target.lower()),
    )


def unignore(command: QueuedCommand, verdict: Verdict, acceptances: Sequence[Acceptance]) -> Reply:
    target = command.target.lower()
    found = lookup(accept(verdict, acceptances), target)
    covering = [finding.acceptance for finding in found if finding.acceptance]
    # An id can have grown since it was accepted. A whole rule is taken back only by its code.
    withdrawn = tuple(
        each
        for each in acceptances
        if each.target.lower() == target or (each in covering and target.startswith(each.target.lower()))
    )
    if withdrawn:
        return Reply(
            note=Note(text="{} is no longer accepted.", quoted=(command.target,)), withdrawn=withdrawn
        )
    if covering:
        return refuse("{} is accepted as {}. Unignore that instead.", command.target, covering[0].target)
    return refuse("{} was not accepted.", command.target)


def together(replies: Sequence[Reply]) -> Reply:
    """One reply for several runs. It is a refusal only if each of them is."""
    notes = dict.fromkeys(reply.note for reply in replies if reply.note)
    quoted = tuple(text for note in notes for text in note.quoted)
    return Reply(
        note=Note(text=" ".join(note.text for note in notes), quoted=quoted),
        refused=all(reply.refused for reply in replies),
    )
