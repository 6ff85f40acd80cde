"""Diagnostics on code that was reformatted or edited where it stands."""

from collections.abc import Callable, Hashable, Iterator, Set
from itertools import islice

from bot.compare.matching.lookalikes import Lookalikes, where
from bot.compare.matching.pool import Item, Pool
from bot.compare.matching.restatements import by_fault, is_reworded
from bot.compare.matching.scopes import judges_its_function
from bot.diff.rewrites import Rewrite, Rewrites, Token, token_at
from bot.diff.syntax import LONGEST_LINE, function_defined

# Lines that keep this share of their tokens are one line, whichever function they seem to be in.
_MOSTLY = 0.7
_FEWEST_CHARACTERS = 12


def heirs(item: Item, rewrites: Rewrites) -> list[tuple[str, int]]:
    """The head's lines that have its code."""
    if item.changes.backwards:
        return [(item.path, item.own_line)]
    rewrite = rewrites.at(item.own_path, item.own_line)
    return [(item.path, line) for line in rewrite.heirs(item.own_line)] if rewrite else []


class EditedLines:
    def __init__(self, rewrites: Rewrites, lookalikes: Lookalikes) -> None:
        self._rewrites, self._lookalikes = rewrites, lookalikes

    def match_reformatted(self, pool: Pool) -> None:
        """The same message at the same token, among tokens that only changed their layout."""
        pool.pair(self._at_token(Rewrite.is_reformatted))

    def match_edited(self, pool: Pool) -> None:
        """The same message on what is plainly the same line."""
        pool.pair(self._at_token(lambda rewrite, token: True), where(self._is_plainly_one_line))
        pool.pair(self._with_message, where(self._is_plainly_one_line))

    def match_rewrapped(self, pool: Pool) -> None:
        """The same message on a piece of the old line, or on a line that took it in."""
        pool.pair(self._at_token(lambda rewrite, token: True), where(self._is_one_line))
        pool.pair(self._with_message, where(self._is_one_line))

    def match_reworded(self, pool: Pool, renamed: Callable[[], Set[str]]) -> None:
        """One rule on the same code, where the message changed with the edit."""

        def is_one(old: Item, new: Item) -> bool:
            if judges_its_function(old, new):
                return self._is_one_line(old, new) or self._kept(old, new, below=1) == (1, 1)
            return is_reworded(old, new, renamed()) and self._is_one_line(old, new)

        pool.pair(lambda item: heirs(item, self._rewrites), by_fault(is_one))

    def repeats(self, pool: Pool, matched: list[tuple[Item, Item]]) -> Iterator[tuple[Item, Item]]:
        """Some tools say a thing once for each line: wrapping a line adds copies, and joining drops them."""
        spare = {(item.path, words) for item in (*pool.olds, *pool.news) for words in item.gists}
        wrapped: dict[Hashable, Item] = {}
        joined: dict[Hashable, Item] = {}
        for old, new in matched:
            if old.is_touched and (new.path, old.gists[0]) in spare and self._is_piece(old, new):
                own = self._with_message(new)
                wrapped |= {key: old for key in self._with_message(old) if key not in own}
                joined |= dict.fromkeys(own, new)
        for new in pool.news if wrapped else ():
            olds = (wrapped[key] for key in self._with_message(new) if key in wrapped)
            yield from islice(((old, new) for old in olds if self._kept(old, new)[1] == 1), 1)
        for old in pool.olds if joined else ():
            for new in (joined[key] for key in self._with_message(old) if key in joined):
                if self._kept(old, new)[0] == 1 and new.partner and new.partner.own_line != old.own_line:
                    yield old, new
                    break

    def _is_piece(self, old: Item, new: Item) -> bool:
        return (new.path, new.own_line) in heirs(old, self._rewrites)

    def _with_message(self, item: Item) -> list[Hashable]:
        return [(place, words) for place in heirs(item, self._rewrites) for words in item.gists]

    def _at_token(self, is_sure: Callable[[Rewrite, Token], bool]) -> Callable[[Item], list[Hashable]]:
        def keys(item: Item) -> list[Hashable]:
            path = item.changes.other_path(item.own_path) if item.changes.backwards else item.own_path
            hunk, column = item.changes.hunk(item.own_path, item.own_line), item.entry.diagnostic.column
            rewrite = None if path is None or hunk is None else self._rewrites.of_hunk(path, hunk)
            if rewrite is None:
                return []
            token = token_at(
                rewrite.news if item.changes.backwards else rewrite.olds, item.own_line, column or 0
            )
            if token and not item.changes.backwards:
                token = rewrite.heir(token) if is_sure(rewrite, token) else None
            return [(item.path, token, words) for words in item.gists] if token else []

        return keys

    def _kept(self, old: Item, new: Item, below: int = 0) -> tuple[float, float]:
        rewrite = self._rewrites.at(old.own_path, old.own_line)
        return rewrite.kept(old.own_line + below, new.own_line + below) if rewrite else (0, 0)

    def _is_plainly_one_line(self, old: Item, new: Item) -> bool:
        # A signature that gains its types keeps few of its tokens.
        if (name := function_defined(old.code)) and name == function_defined(new.code):
            return True
        less, more = sorted(self._kept(old, new))
        return (
            (less + more) / 2 >= _MOSTLY
            and 2 * less >= 1
            and len(old.code[:LONGEST_LINE].strip()) >= _FEWEST_CHARACTERS
        )

    def _is_one_line(self, old: Item, new: Item) -> bool:
        if self._is_plainly_one_line(old, new):
            return True
        rewrite = self._rewrites.at(old.own_path, old.own_line)
        if (
            rewrite
            and rewrite.is_whole(old.own_line)
            and 0 < self._kept(old, new)[0] < self._kept(old, new)[1] == 1
        ):
            return True
        return 2 * max(self._kept(old, new)) >= 1 and self._lookalikes.is_edited(old, new)
