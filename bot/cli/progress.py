"""Progress on standard error, drawn only on a terminal. rich is slow to import, so it waits until then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from bot.cli.errors import printable

# Work that ends sooner shows no bar.
_PATIENCE_SECONDS = 0.5

Advance = Callable[[str, int], None]


@contextmanager
def status(text: str) -> Iterator[Callable[[str], None]]:
    """A spinner. Call what it yields to change its text."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(printable(text))) as spinner:
        yield lambda text: spinner.update(Text(printable(text)))


@contextmanager
def reading(total: int | None) -> Iterator[Advance | None]:
    """A bar for reading `total` bytes. Call what it yields with each file's name and bytes as they come."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + _PATIENCE_SECONDS
    done = 0
    draw: Advance | None = None

    def advance(name: str, size: int) -> None:
        nonlocal done, draw
        done += size
        if draw is None and time.monotonic() >= due:
            draw = stack.enter_context(_bar(total))
        if draw:
            draw(name, done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(total: int | None) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn() if total else progress.FileSizeColumn(),
        progress.TransferSpeedColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda name, done: bar.update(task, description=printable(name)[-40:], completed=done)
