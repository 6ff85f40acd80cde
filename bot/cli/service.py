"""What `serve` and `worker` share: settings, logs, and running until a signal."""

import asyncio
import os
import signal
from collections.abc import Callable, Coroutine
from typing import Any

from bot.cli.errors import UsageError
from bot.logs import configure_logs
from bot.settings import Settings, SettingsError, load_settings


def run_service(service: Callable[[Settings], Coroutine[Any, Any, None]]) -> int:
    try:
        settings = load_settings(os.environ)
        configure_logs()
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

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, on_signal)
    return stop
