"""Long lists of phrases, which RE2 seeks all at once where `re` would try each at every character."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from bot.parsers.base import regex

_FEW_LINES = 8


class Phrases:
    def __init__(self, pattern: str, *, unless: str = "(?!)") -> None:
        """`pattern` is RE2's, so it cannot look around. A line that holds `unless` does not count."""
        self._pattern, self._unless = pattern, regex(unless)

    @cached_property
    def _search(self) -> Any:
        import re2

        # A set gives no match's place, which makes its call several times cheaper than a search.
        phrases = re2.Set.SearchSet(re2.Options())
        phrases.Add(f"(?m){self._pattern}")
        phrases.Compile()
        return phrases.Match

    def among(self, lines: Iterable[str]) -> list[str]:
        """The lines that hold one of the phrases. Most often none does, and one search shows that."""
        lines = list(lines)
        if not (lines and self._search("\n".join(lines))):
            return []
        if len(lines) <= _FEW_LINES:
            return [line for line in lines if self._search(line) and not self._unless.search(line)]
        runs = (lines[at : at + _FEW_LINES] for at in range(0, len(lines), _FEW_LINES))
        return [line for run in runs for line in self.among(run)]
