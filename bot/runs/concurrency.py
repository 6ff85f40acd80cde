"""Making a few requests at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
# GitHub allows an installation 100 requests at once, and several of its pull requests may be in hand.
_AT_ONCE = 4


async def each(work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
    """Do a few at a time. The first error stops the rest, and is raised as itself."""
    waiting = iter(items)

    async def drain() -> None:
        for item in waiting:
            await work(item)

    tasks = [asyncio.ensure_future(drain()) for _ in range(_AT_ONCE)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
