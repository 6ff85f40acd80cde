"""Sentences that keep logscan's own words apart from quoted text, so that each format can protect it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.model.scan import Diagnostic
from bot.model.verdict import JobRef, Note

_NAMED_IN_NOTE = 3


class Quote(NamedTuple):
    """Text from elsewhere."""

    text: str
    url: str | None = None


class Link(NamedTuple):
    """logscan's own words, as a link where there is an address."""

    text: str
    url: str | None


Phrase = tuple[str | Quote | Link, ...]


def plain(phrase: Phrase) -> str:
    return "".join(piece if isinstance(piece, str) else piece.text for piece in phrase)


def note_phrase(note: Note) -> Phrase:
    first, *rest = note.text.split("{}", len(note.quoted))
    pieces: list[str | Quote] = [first]
    for quoted, words in zip(note.quoted, rest, strict=False):
        pieces += [Quote(quoted), words]
    return tuple(pieces)


def first_few(names: Sequence[str]) -> tuple[str, Sequence[str]]:
    """A list for a note's text, and the names that it quotes."""
    named = names[:_NAMED_IN_NOTE]
    more = f" and {len(names) - len(named):,} more" if len(names) > len(named) else ""
    return ", ".join(["{}"] * len(named)) + more, named


def as_one(notes: Sequence[Note]) -> Note:
    quoted = tuple(text for note in notes for text in note.quoted)
    return Note(text=" ".join(note.text for note in notes), quoted=quoted)


def count(number: int, noun: str) -> str:
    """Such as "1 job" and "5,000 new warnings"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(phrases: Iterable[Phrase], separator: str) -> Phrase:
    return tuple(piece for phrase in phrases for piece in (separator, *phrase))[1:]


def listing(quotes: Sequence[Quote], most: int) -> Phrase:
    """Such as "a, b and c", or "a, b and 7 more"."""
    items: list[Phrase] = [(quote,) for quote in quotes[:most]]
    if len(quotes) > most:
        items.append((f"{len(quotes) - most:,} more",))
    if len(items) < 2:
        return joined(items, "")
    return (*joined(items[:-1], ", "), " and ", *items[-1])


def job_quote(job: JobRef) -> Quote:
    return Quote(job.name, job.url)


def seen_in(jobs: Sequence[JobRef]) -> Phrase:
    """The one job's name, or a count that leads to the first."""
    if len(jobs) == 1:
        return (job_quote(jobs[0]),)
    return (Link(count(len(jobs), "job"), jobs[0].url if jobs else None),)


def place(diagnostic: Diagnostic, *, column: bool = False) -> str:
    """Such as "src/io.c:12", or "" without a path."""
    if not diagnostic.path or not diagnostic.line:
        return diagnostic.path or ""
    suffix = f":{diagnostic.column}" if column and diagnostic.column else ""
    return f"{diagnostic.path}:{diagnostic.line}{suffix}"
