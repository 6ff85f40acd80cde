"""`logscan worker`."""

import argparse

import structlog
from prometheus_client import start_http_server

from bot.cli.service import run_service, stop_signal
from bot.settings import Settings, SettingsError
from bot.store.database import open_database
from bot.store.queue import Queue
from bot.worker.lifecycle import running_worker

log = structlog.get_logger()


def run(args: argparse.Namespace) -> int:
    async def work(settings: Settings) -> None:
        if settings.credentials is None:
            raise SettingsError(
                "LOGSCAN_APP_ID and LOGSCAN_PRIVATE_KEY are not set; `logscan serve` offers set-up"
            )
        stop = stop_signal()
        if args.metrics_port is not None:
            _serve_metrics(args.metrics_port)
        with open_database(settings) as database:
            queue = Queue(database)
            async with running_worker(settings, settings.credentials, database, queue):
                log.info("working", worker=queue.worker_id)
                await stop.wait()
                log.info("draining")

    return run_service(work)


def _serve_metrics(port: int) -> None:
    try:
        start_http_server(port)
    except OSError as error:
        raise SettingsError(f"cannot listen on --metrics-port {port}: {error.strerror}") from None
