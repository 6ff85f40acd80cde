"""What a slash command comes to. Pure."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from bot.commands import first_word
from bot.compare.policy import accept, lookup
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance, Note, Report, Verdict
from bot.report.quoting import as_one, first_few
from bot.report.tally import buckets

_HEX = re.compile(r"[0-9a-f]{6,}", re.IGNORECASE)
# About an id's length, and with a digit, which few words have.
_ID_LIKE = re.compile(r"(?=.*[0-9])[0-9a-z]{5,12}", re.IGNORECASE)
# Each is looked up in the whole report.
_MOST_WORDS = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    note: Note | None = None
    refused: bool = False
    target: str = ""  # What the command turned out to name, where that is more than its first word.
    accepted: tuple[Acceptance, ...] = ()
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
    targets, reason = _targets(command, lambda word: _is_id(word, verdict))
    slots, named = first_few(targets)
    chosen = {target.lower() for target in targets}
    reply = Reply(
        note=Note(text=f"Accepted {slots} for this pull request.", quoted=tuple(named)),
        accepted=tuple(Acceptance(target=target, user=command.user, reason=reason) for target in targets),
        withdrawn=tuple(each for each in acceptances if each.target.lower() in chosen),
    )
    doubt = "Not accepted, but taken as part of the reason: {}. Only leading ids of this report count."
    return replace(together([reply, *_passed_over(reason, verdict, doubt)]), target=" ".join(targets))


def unignore(command: QueuedCommand, verdict: Verdict, acceptances: Sequence[Acceptance]) -> Reply:
    accepted = {each.target.lower() for each in acceptances}
    targets, rest = _targets(command, lambda word: word.lower() in accepted or _is_id(word, verdict))
    replies = [_take_back(target, verdict, acceptances) for target in targets]
    doubt = "Passed over: {}. Only leading ids of this report count."
    return replace(together([*replies, *_passed_over(rest, verdict, doubt)]), target=" ".join(targets))


def _targets(command: QueuedCommand, is_target: Callable[[str], bool]) -> tuple[list[str], str]:
    """The first word with the ids that follow it, and the rest. Only the report tells an id from a word."""
    targets, rest = {command.target.lower(): command.target}, command.reason
    for _ in range(_MOST_WORDS):
        word, after = first_word(rest)
        if not (word and is_target(word)):
            break
        targets.setdefault(word.lower(), word)
        rest = after
    return list(targets.values()), rest


def _is_id(word: str, verdict: Verdict) -> bool:
    return bool(_HEX.fullmatch(word) and lookup(verdict, word))


def _passed_over(rest: str, verdict: Verdict, text: str) -> list[Reply]:
    """A warning of the words that may have been meant as targets: a mistyped id, or one that comes late."""
    ids = [finding.id for findings in buckets(verdict).values() for finding in findings]
    first, after = first_word(rest)
    resembles = _ID_LIKE.fullmatch(first) or get_close_matches(first.lower(), ids, n=1, cutoff=0.8)
    meant = [first] if first and (resembles or lookup(verdict, first)) else []
    meant += [word for word in _HEX.findall(after)[:_MOST_WORDS] if _is_id(word, verdict)]
    slots, named = first_few(meant)
    return [refuse(text.replace("{}", slots), *named)] if meant else []


def _take_back(typed: str, verdict: Verdict, acceptances: Sequence[Acceptance]) -> Reply:
    target = typed.lower()
    found = lookup(accept(verdict, acceptances), target)
    covering = [finding.acceptance for finding in found if finding.acceptance]
    # An id can have grown since it was accepted. A whole rule is taken back only by its code.
    withdrawn = tuple(
        each
        for each in acceptances
        if each.target.lower() == target or (each in covering and target.startswith(each.target.lower()))
    )
    if withdrawn:
        return Reply(note=Note(text="{} is no longer accepted.", quoted=(typed,)), withdrawn=withdrawn)
    if covering:
        return refuse("{} is accepted as {}. Unignore that instead.", typed, covering[0].target)
    return refuse("{} was not accepted.", typed)


def together(replies: Sequence[Reply]) -> Reply:
    """One reply for several. It is a refusal only if each of them is."""
    notes = dict.fromkeys(reply.note for reply in replies if reply.note)
    return Reply(
        note=as_one(list(notes)),
        refused=all(reply.refused for reply in replies),
        accepted=tuple(each for reply in replies for each in reply.accepted),
        withdrawn=tuple(each for reply in replies for each in reply.withdrawn),
    )
