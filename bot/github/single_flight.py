"""Asking each question once, though several ask it at the same time."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar, cast

T = TypeVar("T")


class Once:
    """An error is not remembered: whoever is next asks again."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._turns: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)

    def turn(self, question: Hashable) -> asyncio.Lock:
        """For one who keeps the answer elsewhere."""
        return self._turns[question]

    async def __call__(self, ask: Callable[..., Awaitable[T]], *about: Hashable) -> T:
        question = ask, about
        async with self.turn(question):
            if question not in self._answers:
                self._answers[question] = await ask(*about)
        return cast(T, self._answers[question])
