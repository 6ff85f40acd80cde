"""Each installation's allowance of writes, and its pause after a rate limit, shared by all workers."""

import time
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from bot.store.database import Database
from bot.store.tables import installations

# GitHub allows 500 pieces of new content an hour. The allowance holds an hour's worth and refills evenly,
# so the hour after a full burst can still meet GitHub's own refusal, which is then waited out.
_CREATIONS_PER_HOUR = 480
_CREATION_SECONDS = 3600 / _CREATIONS_PER_HOUR


@dataclass(frozen=True, slots=True, kw_only=True)
class Allowance:
    next_write_at: float
    refilled_at: float

    def turn(self, now: float, *, creates: bool) -> float:
        """When the next write may go."""
        return max(now, self.next_write_at, self.refilled_at + _CREATION_SECONDS - 3600 if creates else 0)

    def no_later_than(self, latest: float) -> "Allowance":
        """No write is booked past `latest`, so one that seems to be was booked before the clock went back."""
        step = max(self.next_write_at - latest, 0)
        return Allowance(next_write_at=self.next_write_at - step, refilled_at=self.refilled_at - step)

    def spend(self, turn: float, interval: float, *, creates: bool) -> "Allowance":
        refilled_at = max(self.refilled_at, turn) + _CREATION_SECONDS if creates else self.refilled_at
        return Allowance(next_write_at=turn + interval, refilled_at=refilled_at)


class Pacing:
    def __init__(self, database: Database, installation: int) -> None:
        self._database = database
        self._installation = installation
        self._ours = installations.c.installation == installation

    async def paused_until(self) -> float:
        rows = await self._database.rows(sa.select(installations.c.paused_until).where(self._ours))
        return float(rows[0].paused_until) if rows else 0.0

    async def pause(self, until: float) -> None:
        later = installations.update().where(self._ours, installations.c.paused_until < until)
        await self._database.execute(self._ensure_row(), later.values(paused_until=until))

    async def book_write(self, interval: float, *, creates: bool, patience: float) -> float:
        """The seconds until this write's turn. The turn is taken only if that is within `patience`."""

        def book(connection: sa.Connection) -> float:
            connection.execute(self._ensure_row())
            row = connection.execute(installations.select().where(self._ours).with_for_update()).one()
            now = time.time()
            allowance = Allowance(next_write_at=row.next_write_at, refilled_at=row.refilled_at)
            allowance = allowance.no_later_than(now + patience + interval)
            turn = max(allowance.turn(now, creates=creates), float(row.paused_until))
            if turn - now <= patience:
                allowance = allowance.spend(turn, interval, creates=creates)
            connection.execute(installations.update().where(self._ours).values(asdict(allowance)))
            return turn - now

        return await self._database.transact(book)

    def _ensure_row(self) -> sa.Executable:
        row = {"installation": self._installation, "paused_until": 0, "next_write_at": 0, "refilled_at": 0}
        return self._database.insert(installations).values(row).on_conflict_do_nothing()
