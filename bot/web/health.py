"""`GET /healthz` and `GET /metrics`."""

import asyncio
import math
from contextlib import suppress

import sqlalchemy.exc
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot import metrics
from bot.store import heartbeat
from bot.web.state import STATE, State

_PATIENCE_SECONDS = 3
_UNREACHABLE = (TimeoutError, sqlalchemy.exc.SQLAlchemyError)


async def healthz(request: web.Request) -> web.Response:
    """503 means that this process is of no use. One with no worker of its own still stores webhooks."""
    body = await condition(request.app[STATE])
    return web.json_response(body, status=503 if body["status"] == "down" else 200)


async def condition(state: State) -> dict[str, str | int]:
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            if state.webhook_secret:
                await state.queue_started.wait()
            alive = await heartbeat.living(state.database)
    except _UNREACHABLE:
        return {"status": "down", "database": "unreachable", "worker": "unknown"}
    if not state.webhook_secret:
        status, worker = "setup", "awaiting set-up"
    elif state.has_worker:
        status, worker = ("ok", "ok") if state.queue.worker_id in alive else ("down", "stalled")
    else:
        status, worker = ("ok", "ok") if alive else ("degraded", "none")
    return {"status": status, "database": "ok", "worker": worker, "workers": len(alive)}


async def show_metrics(request: web.Request) -> web.Response:
    state = request.app[STATE]
    due = age = delayed = math.nan
    if state.queue_started.is_set():
        # The counters are still worth having while the database is away.
        with suppress(*_UNREACHABLE):
            backlog = await asyncio.wait_for(state.queue.backlog(), _PATIENCE_SECONDS)
            due, age, delayed = backlog.due, backlog.oldest_seconds, backlog.delayed
    metrics.QUEUE_DEPTH.set(due)
    metrics.QUEUE_AGE.set(age)
    metrics.QUEUE_DELAYED.set(delayed)
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})
