"""Calls by path, which the typed clients are made of."""

import json
from contextlib import aclosing
from typing import Any
from urllib.parse import urlencode

from bot.github.payloads import Json
from bot.github.transport import Transport

PAGE = 100


class Calls:
    def __init__(self, transport: Transport, prefix: str = "") -> None:
        self.transport = transport
        self.prefix = prefix

    async def get(self, path: str, **query: str | int) -> Any:
        return await self.transport.getitem(self._address(path, query))

    async def items(
        self, path: str, key: str | None = None, *, most: int = 10_000, **query: str | int
    ) -> list[Json]:
        """A list over all of its pages, up to `most`. `key` names the list inside a wrapper."""
        found: list[Json] = []
        address = self._address(path, {"per_page": PAGE} | query)
        async with aclosing(self.transport.getiter(address, iterable_key=key)) as pages:
            async for item in pages:
                found.append(item)
                if len(found) >= most:
                    break
        return found

    async def post(self, path: str, data: Json | None = None) -> Any:
        return await self.transport.post(self.prefix + path, data=data or {})

    async def create(self, path: str, data: Json) -> bool:
        """Whether it is new. GitHub answers 200, and not 201, for what it has already."""
        url, headers = self.transport.base_url + self.prefix + path, {"content-type": "application/json"}
        async with self.transport.open("POST", url, headers, json.dumps(data).encode()) as response:
            return response.status == 201

    async def patch(self, path: str, data: Json) -> Any:
        return await self.transport.patch(self.prefix + path, data=data)

    async def delete(self, path: str) -> None:
        await self.transport.delete(self.prefix + path)

    def _address(self, path: str, query: dict[str, str | int]) -> str:
        return self.prefix + path + (f"?{urlencode(query)}" if query else "")
