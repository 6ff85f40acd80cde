"""What the routes work with."""

import asyncio
from dataclasses import dataclass, field

from aiohttp import web

from bot.store.database import Database
from bot.store.queue import Queue


@dataclass(slots=True, kw_only=True)
class State:
    database: Database
    queue: Queue
    has_worker: bool
    command: str  # How to run logscan on this machine.
    # None until set-up has created the App.
    webhook_secret: str | None = None
    queue_started: asyncio.Event = field(default_factory=asyncio.Event)


STATE = web.AppKey("state", State)
