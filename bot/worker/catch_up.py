"""Asking again for deliveries that failed, which GitHub never retries by itself."""

from collections.abc import Sequence
from contextlib import suppress

import structlog

from bot.github.app import App
from bot.github.errors import RefusedError
from bot.github.events import is_wanted
from bot.model.github import Delivery
from bot.store.database import Database
from bot.store.upkeep import Mark, read_mark, set_mark

log = structlog.get_logger()
_MOST_LISTED = 20_000
# GitHub allows about 180 writes a minute to one endpoint.
_MOST_ASKED = 150
# With the waits between them, these last about a day.
_MOST_TRIES = 10
_QUICK_TRIES = 3
# Our own refusals of a body, which would be the same again.
_FINAL = (400, 413)


def _is_settled(delivery: Delivery) -> bool:
    return 200 <= delivery.status < 300 or delivery.status in _FINAL


def unsettled(deliveries: Sequence[Delivery]) -> list[list[Delivery]]:
    """The tries of each event that we need and never accepted, oldest first."""
    tries: dict[str, list[Delivery]] = {}
    for delivery in sorted(deliveries, key=lambda delivery: delivery.id):
        if not delivery.event or is_wanted(delivery.event, delivery.action):
            tries.setdefault(delivery.guid, []).append(delivery)
    return [own for own in tries.values() if len(own) < _MOST_TRIES and not any(map(_is_settled, own))]


def is_due(tries: Sequence[Delivery], now: float, worked_at: float) -> bool:
    """At once after the first failures, or if a server has been seen to work since; else ever more rarely."""
    tried_at = tries[-1].delivered_at
    if len(tries) < _QUICK_TRIES or tried_at <= worked_at:
        return True
    return bool(now - tried_at >= 60 * 3 ** (len(tries) - _QUICK_TRIES))


async def catch_up(app: App, database: Database) -> None:
    deliveries = await app.deliveries(after=await read_mark(database, Mark.SETTLED), most=_MOST_LISTED)
    missed = unsettled(deliveries)
    stored_at = (each.delivered_at for each in deliveries if each.status == 202)
    worked_at = max([await read_mark(database, Mark.LISTENING), *stored_at])
    due = [tries[0] for tries in missed if is_due(tries, app.now(), worked_at)][:_MOST_ASKED]
    refused = {delivery.id for delivery in due}
    for delivery in due:
        with suppress(RefusedError):  # Too old to be sent again.
            await app.redeliver(delivery)
            refused.remove(delivery.id)
    if len(due) > len(refused):
        log.info("asked for missed deliveries", count=len(due) - len(refused))
    if deliveries:
        still_open = (tries[0].id - 1 for tries in missed if tries[0].id not in refused)
        await set_mark(database, Mark.SETTLED, min(still_open, default=max(each.id for each in deliveries)))
