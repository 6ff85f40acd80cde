"""A hunk compared token by token, which follows code through wrapping, joining and small edits."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from bot.diff.changes import Changes
from bot.diff.path_resolution import basename
from bot.diff.sequences import Link, align, gaps

# Formatters add, drop and swap the punctuation that this leaves out.
_TOKEN = re.compile(r"""\w+|[^\s\w"'`(),;\\]""")
_WORD = re.compile(r"\w")
# So many tokens in a row are not the same by chance.
_LONG_RUN = 12
_MOST_SWAPPED = 4
_MOST_PIECES = 64  # A minified line may become thousands.


class Token(NamedTuple):
    line: int
    end: int  # The column of its last character, from 1.
    text: str


class Rewrite:
    """What became of the tokens of one hunk. Lines and tokens are the old side's unless called new."""

    def __init__(self, olds: list[Token], news: list[Token], changed: set[int]) -> None:
        self.olds, self.news = olds, news
        self._links = align([token.text for token in olds], [token.text for token in news])
        self._old_sizes, self._new_sizes = (Counter(token.line for token in side) for side in (olds, news))
        self._heir_of = {olds[at]: news[other] for at, other in self._links}
        self._shared: dict[int, Counter[int]] = defaultdict(Counter)
        for old, new in self._heir_of.items():
            self._shared[old.line][new.line] += 1
        self.heirs = cache(self._find_heirs)
        self._linked = Counter(token.line for token in self._heir_of)
        self._reformatted: set[Token] = set()
        edits = (link for link in self._links if olds[link[0]].line in changed)
        for _, run in groupby(enumerate(edits), lambda each: (each[1][0] - each[0], each[1][1] - each[0])):
            links = [link for _, link in run]
            if len(links) >= _LONG_RUN or self._only_rewraps(links):
                self._reformatted.update(olds[at] for at, _ in links)

    def _only_rewraps(self, run: list[Link]) -> bool:
        """Whether a run is all of some lines, and all of more or fewer new ones."""
        lines, new_lines = {self.olds[at].line for at, _ in run}, {self.news[at].line for _, at in run}
        sizes = sum(self._old_sizes[line] for line in lines), sum(self._new_sizes[line] for line in new_lines)
        return len(lines) != len(new_lines) and sizes == (len(run), len(run))

    def heir(self, token: Token) -> Token | None:
        return self._heir_of.get(token)

    def is_reformatted(self, token: Token) -> bool:
        """Whether the code around it is the same too, but for its layout."""
        return token in self._reformatted

    def _find_heirs(self, line: int) -> list[int]:
        """The new lines that are mostly made of this one, or that hold most of it. The fullest is first."""
        return [
            new
            for new, shared in self._shared[line].most_common(_MOST_PIECES)
            if 2 * shared >= min(self._old_sizes[line], self._new_sizes[new])
        ]

    def is_whole(self, line: int) -> bool:
        """Whether every token of a line is still there, on however many lines."""
        return self._linked[line] == self._old_sizes[line]

    def kept(self, line: int, new_line: int) -> tuple[float, float]:
        """The share of each line's tokens that the other has too."""
        shared = self._shared[line][new_line]
        return shared / (self._old_sizes[line] or 1), shared / (self._new_sizes[new_line] or 1)

    def swaps(self) -> Iterator[tuple[Token, Token]]:
        """Each word that gave way to another, where all the words around it stayed."""
        for old_gap, new_gap in gaps(self._links, len(self.olds), len(self.news)):
            olds = [self.olds[at] for at in old_gap if _WORD.match(self.olds[at].text)]
            news = [self.news[at] for at in new_gap if _WORD.match(self.news[at].text)]
            if len(olds) == len(news) <= _MOST_SWAPPED:
                yield from zip(olds, news, strict=True)


class Rewrites:
    """The hunks of a patch, each compared when it is first asked for."""

    def __init__(self, forward: Changes, backward: Changes) -> None:
        self._forward, self._backward = forward, backward
        self.of_hunk = cache(self._compare)
        # Git shows a short file that is both moved and edited as one deleted and one added.
        added = {basename(path): path for path in backward.paths if backward.other_path(path) is None}
        later = ((path, forward.other_path(path) or added.get(basename(path))) for path in forward.paths)
        self.successors = {path: new_path for path, new_path in later if new_path}

    def at(self, path: str, line: int) -> Rewrite | None:
        """The hunk that holds a line of the old side."""
        hunk = self._forward.hunk(path, line)
        return None if hunk is None else self.of_hunk(path, hunk)

    def swaps(self, path: str) -> Iterator[tuple[Token, Token]]:
        for hunk, _ in enumerate(self._forward.excerpts(path)):
            if rewrite := self.of_hunk(path, hunk):
                yield from rewrite.swaps()

    def _compare(self, path: str, hunk: int) -> Rewrite | None:
        new_path = self.successors.get(path)
        if new_path is None:
            return None
        olds, news = _tokens(self._forward, path, hunk), _tokens(self._backward, new_path, hunk)
        changed = {
            line for line in self._forward.hunk_lines(path, hunk) if self._forward.may_have_moved(path, line)
        }
        return Rewrite(olds, news, changed)


def token_at(tokens: list[Token], line: int, column: int) -> Token | None:
    """The first token of a line that reaches a column, or else the line's last."""
    at = bisect_left(tokens, (line, column))
    near = (tokens[each] for each in (at, at - 1) if 0 <= each < len(tokens))
    return next((token for token in near if token.line == line), None)


def run_from(changes: Changes, path: str, line: int, column: int) -> tuple[str, ...] | None:
    """A long run of tokens that starts at a place, and is the same however its lines are wrapped."""
    found = (
        token[0]
        for step in range(_LONG_RUN)
        for token in _TOKEN.finditer(changes.code(path, line + step), 0 if step else max(column - 1, 0))
    )
    run = tuple(islice(found, _LONG_RUN))
    return run if len(run) == _LONG_RUN else None


def _tokens(changes: Changes, path: str, hunk: int) -> list[Token]:
    return [
        Token(line, found.end(), found[0])
        for line in changes.hunk_lines(path, hunk)
        for found in _TOKEN.finditer(changes.code(path, line))
    ]
