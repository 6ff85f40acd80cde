"""What `serve` and `worker` share: settings, logs, and running until a signal."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine
from typing import Any

import structlog

from bot.cli.errors import UsageError
from bot.logs import configure_logs
from bot.settings import Settings, SettingsError, load_settings

log = structlog.get_logger()
# Well past a drain. Only threads that wait for a database which is away take longer, and they never give up.
_EXIT_SECONDS = 20


def run_service(service: Callable[[Settings], Coroutine[Any, Any, None]]) -> int:
    try:
        settings = load_settings(os.environ)
        configure_logs()
        _favour_latency()
        asyncio.run(service(settings))
    except SettingsError as error:
        raise UsageError(str(error)) from None
    return 0


def stop_signal() -> asyncio.Event:
    """Set by SIGTERM or Ctrl-C. A second one ends the process at once, which loses no task."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def on_signal(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)
        deadline = threading.Timer(_EXIT_SECONDS, _give_up)
        deadline.daemon = True
        deadline.start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, on_signal)
    return stop


def _favour_latency() -> None:
    # Storing a webhook gives up the GIL at each system call. A busy thread keeps it this long each time.
    sys.setswitchinterval(0.0003)
    # Otherwise each full collection stops the loop to walk all that the libraries built on import.
    gc.freeze()


def _give_up() -> None:
    log.error("could not drain in time; unfinished tasks stay stored")
    os._exit(1)
