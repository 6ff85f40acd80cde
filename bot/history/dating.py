"""Asking the stored line when a job broke and when it was mended."""

from cachetools import LRUCache

from bot.history.breakage import broken_since, mended_by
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
        tip = await stored_tip(self._reader) or breakage.commit
        for most in REACHES:
            line = await self._line(tip, most, breakage.workflow_id)
            if len(line) < most or any(point.commit.sha == breakage.commit for point in line):
                break
        return mended_by(line, breakage)

    async def _line(self, commit: str, most: int, workflow_id: int) -> list[Point]:
        if (key := (commit, most, workflow_id)) not in self._lines:
            self._lines[key] = await self._reader.history.line(*key)
        return self._lines[key]
