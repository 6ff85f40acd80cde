"""Asking the stored line when a job broke and when it was mended."""

from collections.abc import Sequence
from itertools import dropwhile

from cachetools import LRUCache

from bot.history.breakage import broken_since, fails_again, first_to_share, mended_by
from bot.history.commits import REACHES, stored_tip
from bot.model.history import Breakage, Point
from bot.model.verdict import Landing
from bot.runs.reader import RunReader


class Dater:
    """For one round of questions. The jobs of a matrix ask of the same lines, which are loaded once."""

    def __init__(self, reader: RunReader) -> None:
        self._reader = reader
        self._lines: LRUCache[tuple[str, int, int], list[Point]] = LRUCache(maxsize=2 * len(REACHES))

    async def since(self, breakage: Breakage) -> Landing | None:
        for most in REACHES:
            line = await self._line(breakage.commit, most, breakage.workflow_id)
            since = broken_since(line, breakage)
            if len(line) < most or not (since and since.or_earlier):
                break
        return since

    async def mended(self, breakage: Breakage) -> Landing | None:
        return mended_by(await self._from_tip(breakage, REACHES), breakage)

    async def is_broken_again(self, breakage: Breakage) -> bool:
        return fails_again(await self._from_tip(breakage, REACHES[:1]), breakage)

    async def confirmed(self, guess: Breakage) -> Point | None:
        """The commit that shows the branch to fail so: the guess's own, or the next that was checked."""
        line = await self._from_tip(guess, REACHES[:2])
        later = dropwhile(lambda point: point.commit.sha != guess.commit, reversed(line))
        return first_to_share(later, guess)

    async def _from_tip(self, breakage: Breakage, reaches: Sequence[int]) -> list[Point]:
        """To the first of these reaches that holds the breakage's commit."""
        tip = await stored_tip(self._reader) or breakage.commit
        for most in reaches:
            line = await self._line(tip, most, breakage.workflow_id)
            if len(line) < most or any(point.commit.sha == breakage.commit for point in line):
                break
        return line

    async def _line(self, commit: str, most: int, workflow_id: int) -> list[Point]:
        if (key := (commit, most, workflow_id)) not in self._lines:
            self._lines[key] = await self._reader.history.line(*key)
        return self._lines[key]
