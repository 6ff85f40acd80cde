"""`logscan demo`: the real server and worker against the loopback GitHub."""

import argparse
import asyncio
import logging
import shutil
import tempfile
from pathlib import Path

from bot.cli.errors import UsageError, warn
from bot.cli.output import wants_colour
from bot.cli.progress import status
from bot.cli.serve import running_server
from bot.demo.scenario import stage
from bot.fake_github import FakeGitHub
from bot.limits import MAX_SCAN_SECONDS
from bot.logs import configure_logs
from bot.model.scan import UnreadableError
from bot.report.comment_preview import comment_for_terminal
from bot.settings import load_settings

_WIDEST = 120


def run(args: argparse.Namespace) -> int:
    if (args.base is None) != (args.head is None):
        raise UsageError("give two logs, BASE and HEAD, or none")
    logs = [_read(Path(name)) for name in (args.base, args.head) if name is not None]
    configure_logs(logging.WARNING)
    try:
        with status("Running the App against a loopback GitHub"), tempfile.TemporaryDirectory() as data_dir:
            body, requests = asyncio.run(_play(data_dir, *logs))
    except UnreadableError as error:
        raise UsageError(f"a log cannot be read: {error}") from None
    except TimeoutError:
        raise UsageError("the App wrote no comment in time") from None
    warn(f"the App's comment, after {requests} requests to a loopback GitHub")
    width = min(shutil.get_terminal_size((100, 24)).columns, _WIDEST)
    # The hidden lines are shown too, since scripts read the verdict from them.
    print(*body.split("\n")[:2], sep="\n", end="\n\n")
    print(comment_for_terminal(body, colour=wants_colour(), width=width), end="")
    return 0


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


async def _play(data_dir: str, *logs: bytes) -> tuple[str, int]:
    async with FakeGitHub() as github:
        pull, events = stage(github, *logs)
        # None of the user's own settings apply, so the demo can never touch a real App or database.
        settings = load_settings(
            github.environment | {"LOGSCAN_DATA_DIR": data_dir, "LOGSCAN_WRITE_INTERVAL": "0"}
        )
        async with running_server(settings, "127.0.0.1", 0, with_worker=True) as port:
            github.webhook_url = f"http://127.0.0.1:{port}/webhook"
            for event in events:
                await github.deliver(event)
            async with asyncio.timeout(2 * MAX_SCAN_SECONDS):
                # The check run is the last thing written. The stand-in has no event to wait on.
                while not pull.check_runs:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
        return pull.app_comments[0].body, len(github.requests)
