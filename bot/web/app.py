"""The routes, in one place."""

from aiohttp import web

from bot.limits import MAX_WEBHOOK_BYTES
from bot.web import health, webhook
from bot.web.state import STATE, State


def make_app(state: State) -> web.Application:
    app = web.Application(client_max_size=MAX_WEBHOOK_BYTES)
    app[STATE] = state
    app.router.add_post("/webhook", webhook.receive)
    app.router.add_get("/healthz", health.healthz)
    app.router.add_get("/metrics", health.show_metrics)
    return app
