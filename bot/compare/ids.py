"""Short ids that last from push to push."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

from bot.compare import testnames
from bot.compare.entries import Entry
from bot.compare.wording import without_lines, wording
from bot.diff.syntax import squeeze
from bot.model.scan import Diagnostic

SHORT = 6
_GROWTH = 3


class Identity(NamedTuple):
    id: str
    # The id at its full length, then the same for each other wording of the diagnostic.
    long_ids: tuple[str, ...]


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=9).hexdigest()


def assign_ids(
    ranks: Iterable[Sequence[Entry]], source_of: Callable[[Entry], str | None] = lambda entry: None
) -> dict[Entry, Identity]:
    """Give each entry a distinct id. An earlier rank's ids do not depend on the later ranks.

    Twins are told apart by `source_of`, then by column, and last by their order in the rank.
    """
    identities = {}
    taken: set[str] = set()
    for number, rank in enumerate(ranks):
        stems = [digest(_essence(entry.diagnostic)) for entry in rank]
        sharing = Counter(stem[:SHORT] for stem in stems)
        seen: dict[str, int] = {}
        for entry, stem in zip(rank, stems, strict=True):
            diagnostic = entry.diagnostic
            mark = f"{number} {stem} {diagnostic.test or source_of(entry) or diagnostic.column}"
            seen[mark] = ordinal = seen.get(mark, 0) + 1
            long_id = stem[:SHORT] + digest(f"{mark} {ordinal}")
            length = SHORT if sharing[stem[:SHORT]] == 1 else SHORT + _GROWTH
            while long_id[:length] in taken and length < len(long_id):
                length += _GROWTH
            taken.add(long_id[:length])
            identities[entry] = Identity(long_id[:length], (long_id, *_aliases(entry, long_id)))
    return identities


def _aliases(entry: Entry, long_id: str) -> list[str]:
    """The ids that it would have if some of its jobs had not run."""
    if len(entry.occurrences) == 1:
        return []
    essences = {_essence(occurrence.shown) for occurrence in entry.occurrences}
    return sorted({digest(essence)[:SHORT] + long_id[SHORT:] for essence in essences} - {long_id})


def _essence(diagnostic: Diagnostic) -> str:
    if diagnostic.test:
        return f"test\n{testnames.own_name(diagnostic.test)}{testnames.parameters(diagnostic.test)}"
    words = wording(diagnostic.message)
    if diagnostic.path:
        words = words.replace(diagnostic.path, "")
    detail = diagnostic.source if diagnostic.line else without_lines(wording(diagnostic.context or ""))
    return f"{without_lines(words)}\n{squeeze(detail or '')}"
