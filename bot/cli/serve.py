"""`logscan serve`."""

import argparse
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import structlog
from aiohttp import web

from bot.cli.own_command import own_command
from bot.cli.service import run_service, stop_signal
from bot.settings import Credentials, Settings, SettingsError
from bot.store.database import open_database
from bot.store.queue import Queue
from bot.store.upkeep import Mark, set_mark
from bot.web.app import make_app
from bot.web.setup.flow import Setup
from bot.web.state import State
from bot.worker.lifecycle import running_worker

log = structlog.get_logger()
# Listening on any of these, the server answers to the name localhost.
_LOCALHOST = ("", "0.0.0.0", "::", "127.0.0.1", "::1")


def run(args: argparse.Namespace) -> int:
    async def serve(settings: Settings) -> None:
        stop = stop_signal()
        port = settings.port if args.port is None else args.port
        async with running_server(settings, args.host, port, with_worker=not args.no_worker):
            await stop.wait()
            log.info("draining")

    return run_service(serve)


@asynccontextmanager
async def running_server(
    settings: Settings, host: str, port: int, *, with_worker: bool
) -> AsyncIterator[int]:
    """Yields the port that it listens on."""
    if settings.credentials and not settings.credentials.webhook_secret:
        raise SettingsError("LOGSCAN_WEBHOOK_SECRET is not set, and no webhook is accepted without it")
    async with AsyncExitStack() as stack:
        database = stack.enter_context(open_database(settings))
        state = State(database=database, queue=Queue(database), has_worker=with_worker, command=own_command())
        # Left after the routes have closed, so that no webhook meets a stopped queue.
        background = await stack.enter_async_context(AsyncExitStack())

        async def begin(settings: Settings, credentials: Credentials) -> None:
            state.webhook_secret = credentials.webhook_secret
            await set_mark(database, Mark.LISTENING, int(time.time()))
            if with_worker:
                await background.enter_async_context(
                    running_worker(settings, credentials, database, state.queue)
                )
            else:
                await state.queue.start(None)
                background.push_async_callback(state.queue.stop, 0)
            state.queue_started.set()

        setup = Setup(settings, database, begin)
        # No access log: a request's address can hold the set-up link's secret.
        # GitHub compresses no webhook, and a stranger's should not be inflated for nothing.
        runner = web.AppRunner(
            make_app(state, setup), access_log=None, shutdown_timeout=3, auto_decompress=False
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.push_async_callback(setup.stop)
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
        except OSError as error:
            raise SettingsError(
                f"cannot listen on {host}:{port} (PORT, --port, --host): {error.strerror}"
            ) from None
        port = runner.addresses[0][1]
        # Only now, because the deliveries that catch-up asks for come to this port.
        if settings.credentials:
            await begin(settings, settings.credentials)
        log.info("listening", host=host, port=port)
        if database.is_sqlite and not with_worker:
            log.warning("no worker can share SQLite; set DATABASE_URL, or start without --no-worker")
        if not setup.has_app:
            print(_invitation(setup, settings.public_url, host, port), flush=True)
        yield port


def _invitation(setup: Setup, public_url: str | None, host: str, port: int) -> str:
    name = "localhost" if host in _LOCALHOST else f"[{host}]" if ":" in host else host
    links = f"    {setup.link(f'http://{name}:{port}')}"
    if public_url:
        links = f"    {setup.link(public_url)}\n\nor, on this machine:\n\n{links}"
    return (
        f"\nlogscan has no GitHub App yet. To create one, open:\n\n{links}\n\n"
        "Keep the link to yourself. It works until the App is created, or this server stops.\n"
    )
