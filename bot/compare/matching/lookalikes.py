"""Telling a line that was moved or edited from another line that draws the same message.

A lone line that leaves one function and turns up in another that was already there has not moved. Nor has an
import, unless other code went with it. An edited line must stay in its function, though that may be renamed,
split or merged, and no other line may be plainly more like the old one.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache, cached_property

from bot.compare.entries import MOST_ON_A_LINE
from bot.compare.matching.pool import Item, Pairing, in_order
from bot.compare.message_identity import quoted_names
from bot.diff.changes import Changes
from bot.diff.outline import Outline
from bot.diff.syntax import declared_names, function_defined, is_import, likeness, names_and_gaps, share_kept

# Of their words, lines that share this much are one line before and after an edit.
_ALIKE = 0.5
_PLAINLY_ALIKE = 0.75
# A larger block is a rewrite, in which no line is the heir of another.
_LARGEST_EDIT = 40


def where(fits: Callable[[Item, Item], bool]) -> Pairing:
    """Pair in order those that fit, and then try the rest with one another."""

    def pairing(olds: list[Item], news: list[Item]) -> Iterator[tuple[Item, Item]]:
        pairs = list(in_order(olds, news))
        kept = [pair for pair in pairs if fits(*pair)]
        yield from kept
        if len(kept) < len(pairs):
            taken = {item for pair in kept for item in pair}
            spare = [new for new in news if new not in taken][:MOST_ON_A_LINE]
            for old in [old for old in olds if old not in taken][:MOST_ON_A_LINE]:
                if new := next((new for new in spare if fits(old, new)), None):
                    spare.remove(new)
                    yield old, new

    return pairing


class Lookalikes:
    def __init__(self, forward: Changes, backward: Changes) -> None:
        self._forward, self._backward = forward, backward
        self._other = {forward: backward, backward: forward}
        self._outlines = {forward: Outline(forward), backward: Outline(backward)}
        self._heir = cache(self._likeness_of_heir)

    def is_moved(self, old: Item, new: Item) -> bool:
        """For two lines with one text, and none of the same neighbours."""
        if old.path != new.path and is_import(old.code):
            return self.may_travel(old, new)
        if not self._in_different_functions(old, new):
            return True
        # A line may move to a function that is made for it, but then it is not also edited where it was.
        lasting = [item for item in (old, new) if self._home_lasts(item)]
        return len(lasting) < 2 and all(self._heir(item) < _PLAINLY_ALIKE for item in lasting)

    def may_travel(self, old: Item, new: Item) -> bool:
        """Many files have the same imports, so one has moved only if other code went with it."""
        if old.path == new.path or not is_import(old.code):
            return True
        stay = all(item.changes.other_path(item.own_path) for item in (old, new))
        return not stay or (old.own_path, new.own_path) in self._moves

    def is_moved_and_edited(self, old: Item, new: Item) -> bool:
        """For two lines at one distance from a line that moved."""
        is_elsewhere = (old.path, old.block) != (new.path, new.block)
        is_left_behind = any(self._heir(item) >= _PLAINLY_ALIKE for item in (old, new))
        is_alike = likeness(old.code, new.code) >= _ALIKE
        return is_elsewhere and is_alike and not is_left_behind and self.may_travel(old, new)

    def is_edited(self, old: Item, new: Item) -> bool:
        """For two lines that lie close together, or in one function that moved."""
        in_one_block = old.path == new.path and old.block == new.block
        if self._in_different_functions(old, new):
            lasting = sum(map(self._home_lasts, (old, new)))
            if lasting:
                # A function that is split or merged keeps its lines in place, under other names.
                same_shape = names_and_gaps(old.code)[1] == names_and_gaps(new.code)[1]
                return lasting == 1 and in_one_block and same_shape and _declare_one_thing(old, new)
            # A function that is only renamed keeps some of its lines, and one that is replaced does not.
            if self.home(old) not in self._outlines[old.changes].partly_kept(old.own_path):
                return likeness(old.code, new.code) >= _PLAINLY_ALIKE
        is_about_the_file = "end of file" in old.entry.diagnostic.message
        if not (old.is_touched and new.is_touched) or is_about_the_file or _declare_one_thing(old, new):
            return True
        alike = likeness(old.code, new.code)
        if any(alike < self._heir(item) >= _PLAINLY_ALIKE for item in (old, new)):
            return False
        return in_one_block or alike >= (_ALIKE if self.in_moved_function(old) else _PLAINLY_ALIKE)

    def in_moved_function(self, item: Item) -> list[Hashable]:
        home = self.home(item)
        if not (home and item.is_touched and home in self._outlines[item.changes].redefined(item.own_path)):
            return []
        # Many classes have a constructor, so its name does not say which one moved.
        if self._definitions[item.changes][home] > 1:
            return []
        return [(home, words) for words in item.gists]

    def home(self, item: Item) -> str | None:
        return self._outlines[item.changes].home(item.own_path, item.own_line)

    def _in_different_functions(self, old: Item, new: Item) -> bool:
        one, other = self.home(old), self.home(new)
        return bool(one and other) and one != other

    def _home_lasts(self, item: Item) -> bool:
        """Whether its function is in the same file on both sides."""
        home, path = self.home(item), item.changes.other_path(item.own_path)
        if home not in self._outlines[item.changes].redefined(item.own_path):
            return True
        return path is not None and home in self._outlines[self._other[item.changes]].redefined(path)

    def _likeness_of_heir(self, item: Item) -> float:
        """How like its line is the most similar of those that took its place."""
        path = item.changes.other_path(item.own_path)
        if path is None or item.block is None:
            return 0
        heirs = self._other[item.changes].block_lines(path, item.block, _LARGEST_EDIT)
        return max((share_kept(item.code, heir) for heir in heirs), default=0)

    @cached_property
    def _definitions(self) -> dict[Changes, Counter[str | None]]:
        return {
            side: Counter(
                function_defined(side.code(path, line))
                for path, line, text in side.changed_lines()
                if "(" in text
            )
            for side in self._other
        }

    @cached_property
    def _moves(self) -> set[tuple[str, str | None]]:
        """The files between which more than imports moved."""
        return {
            (path, self._backward.file_with(text))
            for path, line, text in self._forward.changed_lines()
            if not is_import(self._forward.code(path, line))
        }


def _declare_one_thing(old: Item, new: Item) -> bool:
    """Whether the message quotes a name that both lines declare."""
    names = quoted_names(old.entry.wordings[0])
    return bool(names and names & declared_names(old.code) & declared_names(new.code))
