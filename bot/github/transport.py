"""Requests to the API host: authentication, redirects, retries, rate limits and conditional requests."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.request import getproxies, proxy_bypass
from weakref import WeakValueDictionary

import aiohttp
import msgspec
from cachetools import LRUCache
from gidgethub.abc import GitHubAPI
from yarl import URL

from bot import metrics
from bot.encoding import mend_json
from bot.github.auth import Identity
from bot.github.clock import GitHubClock
from bot.github.errors import RateLimitedError, RefusedError, UnavailableError
from bot.github.rate_limit import note_remaining, seconds_to_wait
from bot.limits import MAX_DOWNLOAD_SECONDS, MAX_STALL_SECONDS, MB

T = TypeVar("T")
_HEADERS = {
    "user-agent": "logscan",
    "accept": "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
}
# GitHub gives up on a request after 10 s.
_TIMEOUT = aiohttp.ClientTimeout(total=30)
DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(
    total=MAX_DOWNLOAD_SECONDS, sock_connect=MAX_STALL_SECONDS, sock_read=MAX_STALL_SECONDS
)
_RETRY_PAUSES = (0.2, 0.8)
_MAX_HOPS = 5
# GitHub allows an installation 100 requests at once, and several processes may be serving it.
_AT_ONCE = 24
REDIRECTS = (301, 302, 303, 307, 308)


class _Reply(NamedTuple):
    headers: dict[str, str]
    body: bytes


class Throttle(Protocol):
    """Keeps one installation within GitHub's limits. Each method may raise `RateLimitedError`."""

    def turn(self, method: str) -> AbstractAsyncContextManager[None]:
        """Entered when a request may go, and left when it is answered."""

    async def limited(self, seconds: float) -> None: ...


class Connection:
    """What all clients in a process share."""

    def __init__(self, api_url: str) -> None:
        self.api_url = api_url
        self.session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        self._proxies = getproxies()
        # Keyed by installation and URL, so that none is handed another's reply.
        self.replies: LRUCache[tuple[int, str], _Reply] = LRUCache(
            maxsize=24 * MB, getsizeof=lambda reply: len(reply.body) + 1024
        )
        self.clock = GitHubClock()
        self._places: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()

    def place(self, installation: int) -> asyncio.Semaphore:
        """Held while a request of the installation is under way."""
        return self._places.setdefault(installation, asyncio.Semaphore(_AT_ONCE))

    def proxy_for(self, target: URL) -> str | None:
        # aiohttp's own `trust_env` would also proxy loopback, and send credentials from ~/.netrc.
        host = target.host or ""
        proxy = self._proxies.get(target.scheme)
        direct = not proxy or host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host)
        return None if direct else proxy

    async def __aenter__(self) -> "Connection":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.session.close()


class Transport(GitHubAPI):
    """gidgethub builds requests, decodes replies and pages. Every failure is one of our own errors."""

    def __init__(
        self,
        connection: Connection,
        identity: Identity,
        installation: int = 0,
        throttle: Throttle | None = None,
    ) -> None:
        super().__init__("logscan", base_url=connection.api_url)
        self.connection = connection
        self._identity = identity
        self._installation = installation
        self._throttle = throttle
        # The method and path of each request that was refused for want of a permission.
        self.denied: set[tuple[str, str]] = set()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes = b""
    ) -> tuple[int, Mapping[str, str], bytes]:
        exchange = partial(self._exchange, method, url, body)
        # A write that failed may have been stored, so only its caller can know whether to repeat it.
        return await (retrying(exchange) if method == "GET" else exchange())

    async def _exchange(self, method: str, url: str, body: bytes) -> tuple[int, Mapping[str, str], bytes]:
        key = (self._installation, url)
        known = self.connection.replies.get(key) if method == "GET" else None
        headers = {"if-none-match": known.headers["etag"]} if known else {}
        if body:
            headers["content-type"] = "application/json; charset=utf-8"
        async with self.open(method, url, headers, body) as response:
            if known and response.status == 304:
                return 200, known.headers, known.body
            if response.status >= 300:
                raise RefusedError(response.status, "redirected away from the configured API address")
            kept = {name: response.headers[name] for name in ("etag", "link") if name in response.headers}
            reply = _Reply(
                kept | {"content-type": "application/json; charset=utf-8"}, mend_json(await response.read())
            )
        if (reply.body or method == "GET") and not _is_json(reply.body):
            raise UnavailableError("GitHub's reply is not JSON")
        if (
            method == "GET"
            and "etag" in kept
            and len(reply.body) < 2 * MB
            and not _may_gain_a_page(url, reply)
        ):
            self.connection.replies[key] = reply
        return 200, reply.headers, reply.body

    @asynccontextmanager
    async def open(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes = b"",
        *,
        download: bool = False,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A reply under 400. Redirects within the API are followed with the method kept; others are left."""
        target = URL(url, encoded=True)
        if not self._is_api(target):
            raise RefusedError(400, "GitHub named a page outside the configured API address")
        renewed = False
        limit = DOWNLOAD_TIMEOUT if download else _TIMEOUT
        try:
            for _ in range(_MAX_HOPS):
                authorization = await self._identity.authorization()
                async with await self._send(method, target, headers, authorization, body, limit) as response:
                    if response.status == 401 and not renewed and self._identity.reject(authorization):
                        renewed = True
                    elif (moved := self._moved_within_api(response, download)) is not None:
                        target = moved
                    elif response.status >= 400:
                        raise await self._failure(response, renewed)
                    else:
                        yield response
                        return
        except (aiohttp.ClientError, TimeoutError) as error:
            raise UnavailableError(f"no answer from {target.host}: {type(error).__name__}") from None
        raise UnavailableError("GitHub redirects without end")

    async def _send(
        self,
        method: str,
        target: URL,
        headers: Mapping[str, str],
        authorization: str | None,
        body: bytes,
        limit: aiohttp.ClientTimeout,
    ) -> aiohttp.ClientResponse:
        sent = _HEADERS | dict(headers) | ({"authorization": authorization} if authorization else {})
        place = self.connection.place(self._installation)
        async with self._throttle.turn(method) if self._throttle else nullcontext(), place:
            response = await self.connection.session.request(
                method,
                target,
                headers=sent,
                data=body or None,
                allow_redirects=False,
                timeout=limit,
                proxy=self.connection.proxy_for(target),
            )
        metrics.API_REQUESTS.labels(method, str(response.status)).inc()
        self.connection.clock.note(response.headers.get("date", ""))
        if self._installation:
            note_remaining(self._installation, response.headers)
        return response

    def _is_api(self, target: URL) -> bool:
        api = URL(self.base_url)
        return (target.scheme, target.host, target.port) == (api.scheme, api.host, api.port)

    def _moved_within_api(self, response: aiohttp.ClientResponse, download: bool) -> URL | None:
        if response.status not in REDIRECTS:
            return None
        target = location(response)
        # Enterprise Server, or a proxy, serves signed downloads from the API's own host, by another path.
        root = URL(self.base_url).path.rstrip("/")
        is_signed = download and not target.path.startswith((f"{root}/repos/", f"{root}/repositories/"))
        return target if self._is_api(target) and not is_signed else None

    async def _failure(self, response: aiohttp.ClientResponse, renewed: bool) -> Exception:
        message = _message(await response.read()) or response.reason or ""
        wait = seconds_to_wait(response.status, response.headers, message, self.connection.clock.now())
        if wait is not None:
            if self._throttle:
                await self._throttle.limited(wait)
            return RateLimitedError(wait)
        # A new token can be refused for a moment, before all of GitHub knows it.
        if response.status >= 500 or response.status == 408 or (response.status == 401 and renewed):
            return UnavailableError(f"GitHub answered {response.status}")
        if response.status == 403 and "not accessible" in message:
            self.denied.add((response.method, response.url.path))
        return RefusedError(response.status, message)


async def retrying(attempt: Callable[[], Awaitable[T]], *, slowest: float = math.inf) -> T:
    """Ride out a brief fault. A longer one fails the task, which then waits without a worker."""
    for pause in _RETRY_PAUSES:
        started = time.monotonic()
        try:
            return await attempt()
        except UnavailableError:
            if time.monotonic() - started > slowest:
                raise
            await asyncio.sleep(pause)
    return await attempt()


def location(response: aiohttp.ClientResponse) -> URL:
    # Taken as already encoded: yarl would rewrite escapes, and so spoil a signature.
    target = URL(response.headers.get("location", ""), encoded=True)
    return target if target.absolute else response.url.join(target)


def _may_gain_a_page(url: str, reply: _Reply) -> bool:
    """A full last page keeps its ETag as the list grows, and a 304 would hide the link to the next."""
    size = URL(url).query.get("per_page")
    # Whoever asks for one item wants only the first.
    if size == "1" or not reply.body.startswith(b"[") or 'rel="next"' in reply.headers.get("link", ""):
        return False
    return str(len(msgspec.json.decode(reply.body, type=list[msgspec.Raw]))) == size


def _is_json(body: bytes) -> bool:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True


def _message(body: bytes) -> str:
    try:
        data: Any = json.loads(mend_json(body))
        return str(data["message"])[:300]
    except (ValueError, TypeError, KeyError):
        return ""
