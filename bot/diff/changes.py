"""A patch, indexed to say where a line of one commit is in the other."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from bot.diff.path_resolution import PathIndex, is_foreign
from bot.diff.syntax import squeeze
from bot.model.patch import Hunk, Patch

# A shorter line, such as "} else {", turns up in unrelated code.
_DISTINCTIVE_LENGTH = 8
_MOST_NAMESAKES = 256


class _Block(NamedTuple):
    """Lines [start, stop) of this side, which became [other_start, other_stop). Either may be empty."""

    start: int
    stop: int
    other_start: int
    other_stop: int


@dataclass(slots=True)
class _File:
    other_path: str | None
    has_hunks: bool
    blocks: list[_Block] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    code: dict[int, str] = field(default_factory=dict)
    text: dict[int, str] = field(default_factory=dict)  # The same, without white space.
    headings: list[str] = field(default_factory=list)
    hunks: list[range] = field(default_factory=list)  # The lines of each.
    hunk_of: dict[int, int] = field(default_factory=dict)
    block_of: dict[int, int] = field(default_factory=dict)  # Changed lines only.

    def add(self, hunk: Hunk, number: int, sign: str) -> None:
        old = hunk.old_start + all(line[0] == "+" for line in hunk.lines)
        # A side with no lines in the hunk is numbered by the line before it.
        new = hunk.new_start + all(line[0] == "-" for line in hunk.lines)
        here, there = (old, new) if sign == "-" else (new, old)
        self.headings.append(hunk.heading)
        first = here
        for is_context, run in groupby(hunk.lines, key=lambda line: line[0] == " "):
            start, other_start = here, there
            for line in run:
                if line[0] in (" ", sign):
                    self.code[here] = code = line[1:]
                    self.text[here], self.hunk_of[here] = squeeze(code), number
                    here += 1
                there += line[0] != sign
            if not is_context:
                self.block_of.update(dict.fromkeys(range(start, here), len(self.blocks)))
                self.blocks.append(_Block(start, here, other_start, there))
                self.starts.append(start)
        self.hunks.append(range(first, here))


class Changes:
    """A patch as seen from its old commit, or with `backwards` from its new one.

    Hunks and blocks have the same numbers from either end. `tree` is this commit's files, where known.
    """

    def __init__(self, patch: Patch, *, backwards: bool = False, tree: frozenset[str] | None = None) -> None:
        self.backwards = backwards
        self._complete = patch.complete
        self._tree = tree
        self._files: dict[str, _File] = {}
        self._uncharted: dict[str, bool] = {}
        for change in patch.files:
            path, other = (change.old_path, change.new_path)[:: -1 if backwards else 1]
            if path is not None:
                file = self._files[path] = _File(other, change.hunks is not None)
                for number, hunk in enumerate(change.hunks or ()):
                    file.add(hunk, number, "+" if backwards else "-")

    @cached_property
    def renames(self) -> dict[str, str]:
        moves = ((path, file.other_path) for path, file in self._files.items())
        return {path: other for path, other in moves if other not in (None, path) and other}

    def other_path(self, path: str) -> str | None:
        """The file's name in the other commit, or None if that has no such file."""
        file = self._files.get(path)
        return file.other_path if file else path

    @property
    def paths(self) -> Iterable[str]:
        return self._files.keys()

    def lists(self, path: str) -> bool:
        return path in self._files

    def is_uncharted(self, path: str) -> bool:
        """Whether the file's lines may have moved in ways that the patch does not show."""
        if path not in self._uncharted:
            self._uncharted[path] = self._lacks_hunks(path)
        return self._uncharted[path]

    def _lacks_hunks(self, path: str) -> bool:
        if file := self._files.get(path):
            return not file.has_hunks
        if not self._complete or is_foreign(path):
            return True
        if self._tree is not None:
            return path not in self._tree  # Generated, or printed from a folder that we do not know.
        return bool(self._index.fitting(path))

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex(self._files)

    def files_ending(self, path: str) -> Collection[str]:
        """The changed files that a relative path may mean, if it is not one of the repository's own."""
        if path in self._files or is_foreign(path) or (self._tree is not None and path in self._tree):
            return ()
        fitting = self._index.fitting(path)
        return fitting if len(fitting) <= _MOST_NAMESAKES else ()

    def may_differ(self, path: str) -> bool:
        return path in self._files or self.is_uncharted(path)

    def touches(self, path: str | None, line: int | None) -> bool:
        """Whether the patch shows that the other commit lacks this line."""
        file = self._files.get(path or "")
        return file is not None and (file.other_path is None or line in file.block_of)

    def has_no_heir(self, path: str, line: int | None) -> bool:
        """Whether the other commit lacks this line, and has nothing in its place."""
        number = self.block(path, line or 0)
        block = None if number is None else self._files[path].blocks[number]
        return block is not None and block.other_start == block.other_stop

    def successor(self, path: str, line: int) -> int | None:
        """The other commit's line in this one's place, if as many lines replace a run of changed ones."""
        number = self.block(path, line)
        if number is None:
            return None
        block = self._files[path].blocks[number]
        is_even = block.stop - block.start == block.other_stop - block.other_start
        return block.other_start + line - block.start if is_even else None

    def is_stranded(self, path: str, line: int) -> bool:
        """Whether the patch keeps this line between two changes, as a diff does with any line that recurs."""
        file = self._files.get(path)
        if file is None:
            return False
        after = bisect_right(file.starts, line)
        return 0 < after < len(file.blocks) and file.blocks[after - 1].stop == line == file.starts[after] - 1

    def may_have_moved(self, path: str, line: int) -> bool:
        return self.text(path, line) is not None and (
            self.touches(path, line) or self.is_stranded(path, line)
        )

    def follow(self, path: str, line: int) -> tuple[int, int]:
        """The nearest line in the other commit, and how deep in a changed block this one lies, or 0."""
        file = self._files.get(path)
        at = bisect_right(file.starts, line) if file else 0
        if not file or not at:
            return line, 0
        block = file.blocks[at - 1]
        if line >= block.stop:
            return line - block.stop + block.other_stop, 0
        depth = line - block.start
        return max(min(block.other_start + depth, block.other_stop - 1), 1), depth + 1

    def text(self, path: str | None, line: int | None) -> str | None:
        """The line without its white space, if the patch quotes it."""
        file = self._files.get(path or "")
        return file.text.get(line or 0) if file else None

    def texts_around(self, path: str, line: int, offsets: Iterable[int]) -> list[str]:
        """The same for the lines at these distances from one, or none unless the patch quotes them all."""
        try:
            text = self._files[path].text
            return [text[line + offset] for offset in offsets]
        except KeyError:
            return []

    def code(self, path: str, line: int) -> str:
        """The line as it is written, or "" if the patch does not quote it."""
        file = self._files.get(path)
        return file.code.get(line, "") if file else ""

    def hunk(self, path: str, line: int) -> int | None:
        file = self._files.get(path)
        return file.hunk_of.get(line) if file else None

    def hunk_lines(self, path: str, number: int) -> range:
        file = self._files.get(path)
        return file.hunks[number] if file and number < len(file.hunks) else range(0)

    def block(self, path: str, line: int) -> int | None:
        file = self._files.get(path)
        return file.block_of.get(line) if file else None

    def blocks(self, path: str) -> Iterator[list[str]]:
        """This side's lines of each run of changes."""
        if file := self._files.get(path):
            for block in file.blocks:
                yield [file.code[line] for line in range(block.start, block.stop)]

    def block_lines(self, path: str, number: int, most: int) -> list[str]:
        """This side's lines of one run of changes, or none if there are too many."""
        file = self._files.get(path)
        if file is None or number >= len(file.blocks):
            return []
        lines = range(file.blocks[number].start, file.blocks[number].stop)
        return [file.code[line] for line in lines] if len(lines) <= most else []

    def excerpts(self, path: str) -> Iterator[tuple[str, Iterator[tuple[int, str]]]]:
        """Each hunk's heading, and this side's numbered lines."""
        if file := self._files.get(path):
            for number, lines in groupby(file.code.items(), key=lambda each: file.hunk_of[each[0]]):
                yield file.headings[number], lines

    def changed_lines(self) -> Iterator[tuple[str, int, str]]:
        """The path, number and text of each line that the other commit lacks."""
        for path, file in self._files.items():
            for line in file.block_of:
                yield path, line, file.text[line]

    def file_with(self, text: str | None) -> str | None:
        """A file with this text on a changed line, which is where moved code lies."""
        return self._file_by_text.get(text) if text and len(text) >= _DISTINCTIVE_LENGTH else None

    def adds(self, text: str | None) -> bool:
        """Whether any changed line has this text, however short."""
        return text in self._file_by_text

    @cached_property
    def _file_by_text(self) -> dict[str, str]:
        return {text: path for path, _, text in self.changed_lines()}
