"""The routes, in one place."""

from aiohttp import web

from bot.limits import MAX_WEBHOOK_BYTES
from bot.web import health, home, webhook
from bot.web.setup.flow import Setup
from bot.web.setup.routes import SetupRoutes
from bot.web.state import STATE, State


def make_app(state: State, setup: Setup) -> web.Application:
    app = web.Application(client_max_size=MAX_WEBHOOK_BYTES)
    app[STATE] = state
    app.router.add_get("/", home.show)
    app.router.add_post("/webhook", webhook.receive)
    app.router.add_get("/healthz", health.healthz)
    app.router.add_get("/metrics", health.show_metrics)
    SetupRoutes(setup, state.command).add_to(app.router)
    return app
