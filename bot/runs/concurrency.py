"""Making independent requests at the same time. The first error stops the rest, and is raised as itself."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from bot.github.errors import RefusedError, TooLargeError, UnavailableError

T = TypeVar("T")
U = TypeVar("U")
_AT_ONCE = 5


async def each(work: Callable[[T], Awaitable[U]], items: Iterable[T]) -> list[U]:
    """Do a few at a time. The results are in the order of the items."""
    waiting = enumerate(items)
    results: dict[int, U] = {}

    async def drain() -> None:
        for index, item in waiting:
            results[index] = await work(item)

    await _all([drain() for _ in range(_AT_ONCE)])
    return [results[index] for index in sorted(results)]


async def both(one: Awaitable[T], other: Awaitable[U]) -> tuple[T, U]:
    first, second = await _all([one, other])
    return first, second


@asynccontextmanager
async def ahead(*questions: Awaitable[object]) -> AsyncIterator[None]:
    """Ask now what will probably be asked later, and is remembered. A fault is left for the one who asks."""

    async def ask(question: Awaitable[object]) -> None:
        with suppress(RefusedError, TooLargeError, UnavailableError):
            await question

    asked = [asyncio.ensure_future(question) for question in questions]
    try:
        yield
        await _all([ask(question) for question in asked])
    finally:
        await _stop(asked)


async def _all(work: Sequence[Awaitable[Any]]) -> list[Any]:
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await _stop(tasks)


async def _stop(tasks: Sequence[asyncio.Future[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
