"""Logs and artifacts, streamed from the signed address that the API redirects to."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from yarl import URL

from bot.github.errors import RefusedError, TooLargeError, UnavailableError
from bot.github.transport import DOWNLOAD_TIMEOUT, REDIRECTS, Transport, location, retrying
from bot.limits import KB, MAX_DOWNLOAD_BYTES, MAX_STALL_SECONDS, in_words
from bot.sources.room import check_room

# A signed address is promised for a minute.
_ADDRESS_SECONDS = 45
_CHUNK = 256 * KB


class NoRangesError(Exception):
    """The host answered a request for part of a file with all of it."""


class Download:
    def __init__(self, transport: Transport, path: str) -> None:
        self._transport = transport
        self._url = transport.base_url + path
        self._signed: URL | None = None
        self._signed_at = 0.0

    async def save(self, dest: Path) -> None:
        # After a stall, the task gives its worker back before it tries again.
        await retrying(lambda: self._save(dest), slowest=MAX_STALL_SECONDS)

    async def size(self) -> int:
        """The file's true size, which the listing does not always give."""
        async with self._open("bytes=0-0") as response:
            total = response.headers.get("content-range", "").rpartition("/")[2]
            if not total.isdecimal():
                raise NoRangesError
            return int(total)

    async def part(self, start: int, stop: int) -> AsyncIterator[bytes]:
        async with self._open(f"bytes={start}-{stop - 1}") as response:
            async for chunk in response.content.iter_chunked(_CHUNK):
                yield chunk

    async def _save(self, dest: Path) -> None:
        too_large = TooLargeError(f"it is larger than {in_words(MAX_DOWNLOAD_BYTES)}")
        async with self._open(None) as response:
            if (response.content_length or 0) > MAX_DOWNLOAD_BYTES:
                raise too_large
            check_room(dest.parent, 0, response.content_length or 0)
            # Writes of this size go to the page cache, and take less time than a hop to a thread.
            with dest.open("wb") as file:
                async for chunk in response.content.iter_chunked(_CHUNK):
                    if file.tell() + len(chunk) > MAX_DOWNLOAD_BYTES:
                        raise too_large
                    check_room(dest.parent, file.tell(), len(chunk))
                    file.write(chunk)

    @asynccontextmanager
    async def _open(self, span: str | None) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"range": span, "accept-encoding": "identity"} if span else {}
        if self._signed is None or time.monotonic() - self._signed_at > _ADDRESS_SECONDS:
            async with self._transport.open("GET", self._url, headers, download=True) as response:
                if response.status not in REDIRECTS:
                    yield _checked(response, span)
                    return
                self._signed, self._signed_at = location(response), time.monotonic()
        # An address serves again only after it has served well. The host refuses any Authorization.
        signed, self._signed = self._signed, None
        connection = self._transport.connection
        try:
            async with connection.session.get(
                signed, headers=headers, timeout=DOWNLOAD_TIMEOUT, proxy=connection.proxy_for(signed)
            ) as response:
                yield _checked(response, span)
        except (aiohttp.ClientError, TimeoutError) as error:
            # The error's own text holds the signed address.
            raise UnavailableError(f"the download broke off: {type(error).__name__}") from None
        self._signed = signed


def _checked(response: aiohttp.ClientResponse, span: str | None) -> aiohttp.ClientResponse:
    if response.status in (404, 410):
        raise RefusedError(response.status, "the download host does not have it")
    if span and response.status in (200, 416):
        raise NoRangesError
    if response.status not in (200, 206):
        raise UnavailableError(f"the download host answered {response.status}")
    return response
