"""Diagnostics about a whole file or function, which a tool pins to whichever line suits it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable

from bot.compare.matching.lookalikes import Lookalikes, where
from bot.compare.matching.pool import Item, Pool
from bot.compare.message_identity import quoted_names, template
from bot.diff.syntax import function_defined

_FILE = r"(?:file|module|package|script)"
_ABOUT_A_FILE = re.compile(
    rf"(?i)^(?:the |this )?{_FILE}(?: '…')? (?:has|is|does|must|should|contains|length|name)\b"
    rf"|\b(?:in|of|per) (?:the |this |an? |public )?{_FILE}\b(?! ')"
    rf"|\b{_FILE}[ -](?:level |)(?:doc\w*|comment|header|length)\b"
    r"|\b(?:copyright|licen[cs]e) (?:header|notice)"
)
_ABOUT_A_FUNCTION = re.compile(
    r"(?i)\btoo (?:many|few|complex)\b|complexity|\b(?:function|method)(?: '…')? (?:has|is too|length)\b"
)


class Scopes:
    """Made before any matching, because a message that a scope has twice is not about the whole of it."""

    def __init__(self, pool: Pool, lookalikes: Lookalikes) -> None:
        self._all = [*pool.olds, *pool.news]
        self._lookalikes = lookalikes

    def match(self, pool: Pool) -> None:
        self._pair_sole(pool, lambda item: item.path, _is_about_its_file)
        self._pair_sole(pool, self._function, self._is_about_its_function)

    def match_files(self, pool: Pool) -> None:
        """Only those that say so themselves, which is surer than any sign that their line has moved."""
        worded = pool.where(lambda item: _ABOUT_A_FILE.search(template(item.entry.wordings[0])))
        self._pair_sole(worded, lambda item: item.path, _is_about_its_file)

    def _pair_sole(
        self, pool: Pool, scope_of: Callable[[Item], Hashable], fits: Callable[[Item, Item], bool]
    ) -> None:
        def keys(item: Item) -> list[Hashable]:
            scope = scope_of(item)
            return [(scope, words) for words in item.gists] if scope else []

        paths = {old.path for old in pool.olds} & {new.path for new in pool.news}
        seen = Counter((item.changes, key) for item in self._all if item.path in paths for key in keys(item))
        pool.pair(lambda item: [key for key in keys(item) if seen[item.changes, key] == 1], where(fits))

    def _function(self, item: Item) -> Hashable:
        home = self._lookalikes.home(item)
        return home and (item.path, home)

    def _is_about_its_function(self, old: Item, new: Item) -> bool:
        words = old.entry.wordings[0]
        return self._lookalikes.home(old) in quoted_names(words) or bool(
            _ABOUT_A_FUNCTION.search(template(words))
        )


def speaks_of_a_scope(words: str) -> bool:
    """Whether a wording is about a whole file or function, so that an edit to its line says nothing."""
    return bool(_ABOUT_A_FILE.search(template(words)) or _ABOUT_A_FUNCTION.search(template(words)))


def judges_its_function(old: Item, new: Item) -> bool:
    """Whether one rule weighs the functions that two lines define, under whatever names."""
    one, other = old.entry.diagnostic, new.entry.diagnostic
    if not one.code or (one.tool, one.code) != (other.tool, other.code):
        return False
    return all(
        function_defined(item.code) and _ABOUT_A_FUNCTION.search(template(item.entry.wordings[0]))
        for item in (old, new)
    )


def of_whole_file(item: Item) -> list[Hashable]:
    """What is said of a whole file may quote its first line."""
    diagnostic = item.entry.diagnostic
    if item.own_line != 1 or not diagnostic.code or not item.is_touched:
        return []
    form = template(item.entry.wordings[0])
    return [(item.path, diagnostic.code, form)] if _ABOUT_A_FILE.search(form) else []


def _is_about_its_file(old: Item, new: Item) -> bool:
    """By its words, or because it is on the first line, or the first past a limit that it states."""
    words = old.entry.wordings[0]
    columns = {old.entry.diagnostic.column, new.entry.diagnostic.column}
    is_pinned = old.own_line == new.own_line and columns <= {None, 0, 1}
    if is_pinned and (old.own_line == 1 or str(old.own_line - 1) in re.findall(r"\d+", words)):
        return True
    return _ABOUT_A_FILE.search(template(words)) is not None
