"""Telling two folders' namesakes apart by their number, where nothing in the log says which is whose.

If one side says a thing more often than the other under some relative path, and the patch changes the very
lines of that surplus in one file whose path ends so, then the surplus is that file's.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.compare.message_identity import wording
from bot.compare.occurrences import Occurrence, printed_paths
from bot.compare.steps import script_of
from bot.diff.changes import Changes
from bot.diff.syntax import squeeze
from bot.model.jobs import Job
from bot.model.scan import Diagnostic


class Side(NamedTuple):
    occurrences: list[Occurrence]
    changes: Changes  # As seen from this side.


def split_reprinted(base: Side, head: Side) -> set[str]:
    """Make a diagnostic of each extra printing in the surplus. Returns the paths thus shown to be shared."""
    shared = set()
    for side, same, path in list(_surplus(base, head)):
        reprinted = [each for each in same if each.printed.printings > 1 and _ran_the_same_steps(each)]
        for each in reprinted:
            _add_copy(side, each, replace(each.printed, path=path, package="", printings=1))
            shared.add(each.printed.path or "")
    return shared


def split_reprinted_tests(base: Side, head: Side) -> None:
    """A test that fails in more folders on one side than on the other is two."""
    if all(each.printed.printings == 1 for side in (base, head) for each in side.occurrences):
        return
    olds, news = _by_test(base), _by_test(head)
    for side, own, other in ((base, olds, news), (head, news, olds)):
        for key, each in own.items():
            if (
                key in other
                and each.printed.printings > other[key].printed.printings
                and _ran_the_same_steps(each)
            ):
                _add_copy(side, each, replace(each.printed, package="another folder", printings=1))


def _by_test(side: Side) -> dict[Hashable, Occurrence]:
    tests = sorted(
        (each for each in side.occurrences if each.printed.test), key=lambda each: each.printed.printings
    )
    return {(each.printed.package, each.printed.test): each for each in tests}


def _add_copy(side: Side, occurrence: Occurrence, diagnostic: Diagnostic) -> None:
    echoes = occurrence.echoes and list(occurrence.echoes)
    side.occurrences.append(replace(occurrence, printed=diagnostic, shown=diagnostic, echoes=echoes))


def place_surplus(base: Side, head: Side) -> None:
    for _, same, path in list(_surplus(base, head)):
        for each in same:
            if each.printed.printings == 1:
                each.printed = each.shown = replace(each.printed, path=path, package="")


def _surplus(base: Side, head: Side) -> Iterator[tuple[Side, list[Occurrence], str]]:
    """The occurrences of each diagnostic in a surplus, with its side and its file."""
    paths = printed_paths(base.occurrences) | printed_paths(head.occurrences)
    strays = {path for path in paths if base.changes.files_ending(path) or head.changes.files_ending(path)}
    olds, news = _by_message(base, strays), _by_message(head, strays)
    for message in dict.fromkeys((*olds, *news)):
        places = olds.get(message, {}), news.get(message, {})
        edited = [
            [(side, same, path) for same in own.values() if (path := _edited_file(same[0], side))]
            for side, own in zip((base, head), places, strict=True)
        ]
        counts = [_count(own) for own in places]
        old_files, new_files = ({path for _, _, path in own} for own in edited)
        # As when one folder's is mended, and another folder gains its like.
        are_all_apart = counts == list(map(len, edited)) and old_files.isdisjoint(new_files)
        for own, surplus in zip(edited, (counts[0] - counts[1], counts[1] - counts[0]), strict=True):
            if are_all_apart or len(own) == surplus:
                # What the other side never says, a tool that repeats itself may say twice of one file.
                yield from (each for each in own if all(counts) or each[1][0].printed.printings == 1)


def _by_message(side: Side, strays: set[str]) -> dict[Hashable, dict[Hashable, list[Occurrence]]]:
    """Those with one of these paths, by what they say and then by their place."""
    found: dict[Hashable, dict[Hashable, list[Occurrence]]] = defaultdict(lambda: defaultdict(list))
    for each in side.occurrences if strays else ():
        one = each.printed
        if one.path in strays and one.line and not one.test:
            found[one.path, wording(one.message)][one.package, one.line, one.column].append(each)
    return found


def _count(places: dict[Hashable, list[Occurrence]]) -> int:
    return sum(max(each.printed.printings for each in same) for same in places.values())


def _edited_file(occurrence: Occurrence, side: Side) -> str | None:
    one, changes = occurrence.printed, side.changes
    files = [
        path
        for path in changes.files_ending(one.path or "")
        if changes.block(path, one.line or 0) is not None
        and (not one.source or changes.text(path, one.line) == squeeze(one.source))
    ]
    return files[0] if len(files) == 1 else None


def _ran_the_same_steps(occurrence: Occurrence) -> bool:
    pair = occurrence.source.pair
    return _scripts(pair.base) == _scripts(pair.head)


def _scripts(job: Job | None) -> list[str]:
    return list(map(script_of, job.scan.steps)) if job and job.scan else []
