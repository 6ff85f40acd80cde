"""Short ids that last from push to push."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from bot.compare import testnames
from bot.compare.entries import Entry
from bot.compare.message_identity import plain, without_line_names, without_lines, wording
from bot.compare.random_values import without_random_values
from bot.diff.path_resolution import basename
from bot.diff.syntax import squeeze
from bot.model.scan import Diagnostic

SHORT = 6
_GROWTH = 3
# Far cheaper than the test that it spares most messages.
_MAY_NAME_A_LINE = re.compile(r"[\s@]\d")


class FindingIds(NamedTuple):
    id: str
    # The id at its full length, then the same for each other wording of the diagnostic, masked or not.
    long_ids: tuple[str, ...]


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=9).hexdigest()


def assign_ids(
    ranks: Iterable[Sequence[Entry]], source_of: Callable[[Entry], str | None] = lambda entry: None
) -> dict[Entry, FindingIds]:
    """Give each entry a distinct id. An earlier rank's ids do not depend on the later ranks.

    Twins are told apart by `source_of`, then by column, and last by their order in the rank.
    """
    ranks = list(ranks)
    literal = _assign(ranks, source_of, _essence, str)
    if not any(_is_unsteady(occurrence.shown) for entry in literal for occurrence in entry.occurrences):
        return literal
    # An acceptance may be stored under the id that has the random values in it.
    steady = _assign(ranks, source_of, _steady_essence, without_random_values)
    return {
        entry: FindingIds(id, tuple(dict.fromkeys(long_ids + literal[entry].long_ids)))
        for entry, (id, long_ids) in steady.items()
    }


def assign_short_ids(ranks: Iterable[Sequence[Entry]]) -> dict[Entry, FindingIds]:
    """The same ids, for where nothing is looked up by a long one."""
    return {
        entry: FindingIds(id, ())
        for entry, id, _, _ in _ids(ranks, lambda entry: None, _steady_essence, without_random_values)
    }


def _assign(
    ranks: Iterable[Sequence[Entry]],
    source_of: Callable[[Entry], str | None],
    essence_of: Callable[[Diagnostic], str],
    spell_test: Callable[[str], str],
) -> dict[Entry, FindingIds]:
    return {
        entry: FindingIds(id, (long_id, *_aliases(entry, long_id, essence, essence_of)))
        for entry, id, long_id, essence in _ids(ranks, source_of, essence_of, spell_test)
    }


def _ids(
    ranks: Iterable[Sequence[Entry]],
    source_of: Callable[[Entry], str | None],
    essence_of: Callable[[Diagnostic], str],
    spell_test: Callable[[str], str],
) -> Iterator[tuple[Entry, str, str, str]]:
    """Each entry with its id, as short as is distinct and at full length, and what that is made from."""
    taken: set[str] = set()
    for number, rank in enumerate(ranks):
        essences = [essence_of(entry.diagnostic) for entry in rank]
        stems = list(map(digest, essences))
        sharing = Counter(stem[:SHORT] for stem in stems)
        seen: dict[str, int] = {}
        for entry, essence, stem in zip(rank, essences, stems, strict=True):
            diagnostic = entry.diagnostic
            test = diagnostic.test and spell_test(diagnostic.test)
            mark = f"{number} {stem} {test or source_of(entry) or diagnostic.column}"
            seen[mark] = ordinal = seen.get(mark, 0) + 1
            long_id = stem[:SHORT] + digest(f"{mark} {ordinal}")
            length = SHORT if sharing[stem[:SHORT]] == 1 else SHORT + _GROWTH
            while long_id[:length] in taken and length < len(long_id):
                length += _GROWTH
            taken.add(long_id[:length])
            yield entry, long_id[:length], long_id, essence


def _aliases(entry: Entry, long_id: str, own: str, essence_of: Callable[[Diagnostic], str]) -> list[str]:
    """Its ids if some of its jobs had not run, or its quoted line or its folder had not been read."""
    diagnostic, occurrences = entry.diagnostic, entry.occurrences
    essences = {essence_of(each.shown) for each in occurrences} if len(occurrences) > 1 else set()
    if diagnostic.source and diagnostic.line and not diagnostic.test:
        essences.add(own[: own.rindex("\n") + 1])
    if diagnostic.path and basename(diagnostic.path) in diagnostic.message:
        tails = (diagnostic.path.split("/", cuts)[-1] for cuts in range(1, diagnostic.path.count("/") + 1))
        essences.update(essence_of(replace(diagnostic, path=tail)) for tail in tails)
    return sorted({digest(essence)[:SHORT] + long_id[SHORT:] for essence in essences} - {long_id})


def _is_unsteady(diagnostic: Diagnostic) -> bool:
    if test := diagnostic.test:
        words = plain(test)
        return not without_random_values(words) == wording(test) == words
    if not _MAY_NAME_A_LINE.search(diagnostic.message):
        return False
    words = wording(diagnostic.message)
    return without_line_names(words) != words


def _steady_essence(diagnostic: Diagnostic) -> str:
    if not _is_unsteady(diagnostic):
        return _essence(diagnostic)
    if diagnostic.test:
        return f"test\n{testnames.own_name(diagnostic.test)}{testnames.parameters(diagnostic.test)}"
    return without_line_names(_essence(diagnostic))


def _essence(diagnostic: Diagnostic) -> str:
    if diagnostic.test:
        return f"test\n{testnames.unqualified(wording(diagnostic.test))}"
    words = wording(diagnostic.message)
    if diagnostic.path:
        words = words.replace(diagnostic.path, "")
    detail = diagnostic.source if diagnostic.line else without_lines(wording(diagnostic.context or ""))
    return f"{without_lines(words)}\n{squeeze(detail or '')}"
