"""Signed deliveries, which never leave this machine, and their log."""

import asyncio
import hmac
import io
import ipaddress
import json
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlencode

import aiohttp
from yarl import URL

from bot.fake_github.world import Event, World, now

_ANSWER_WITHIN = aiohttp.ClientTimeout(total=10)
_LARGEST_EVENT = 25 * 1024 * 1024
_ALWAYS_SENT = ("ping", "installation", "installation_repositories")
NO_ANSWER = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    id: int
    event: Event
    status: int
    seconds: float
    redelivery: bool
    time: datetime = field(default_factory=now)


def is_loopback(url: str) -> bool:
    host = URL(url).host or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Webhooks:
    def __init__(self, world: World) -> None:
        self.deliveries: list[Delivery] = []
        self.tunnels: dict[str, str] = {}
        self._world = world
        self._session: aiohttp.ClientSession | None = None
        self._background: set[asyncio.Task[int]] = set()

    def local_address(self, url: str) -> str:
        """Where `url` leads through the tunnels. Raises ValueError unless that is on this machine."""
        for public, local in self.tunnels.items():
            if url == public or url.startswith((f"{public}/", f"{public}?")):
                url = local + url.removeprefix(public)
                break
        if not is_loopback(url):
            raise ValueError(f"{url} is not on this machine, and no tunnel leads from it")
        return url

    async def deliver(
        self, event: Event, *, drop: bool = False, form: bool = False, redelivery: bool = False
    ) -> int:
        app = self._world.app
        if event.name not in (*app.events, *_ALWAYS_SENT):
            raise ValueError(f"the App does not subscribe to {event.name}")
        text = json.dumps(event.payload)
        if len(text) > _LARGEST_EVENT:
            return NO_ANSWER
        clock = asyncio.get_running_loop().time
        start = clock()
        status = NO_ANSWER if drop else await self._post(event, text, form=form)
        self.deliveries.append(
            Delivery(
                id=self._world.next_id() + (1 << 60),
                event=event,
                status=status,
                seconds=clock() - start,
                redelivery=redelivery,
            )
        )
        return status

    def deliver_soon(self, event: Event, *, redelivery: bool = False) -> None:
        """Deliver what GitHub sends of its own accord. With nowhere to go, it is logged as failed."""
        try:
            self.local_address(self._world.app.webhook_url or "")
            drop = False
        except ValueError:
            drop = True
        task = asyncio.create_task(self.deliver(event, drop=drop, redelivery=redelivery))
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        if self._session:
            await self._session.close()

    async def _post(self, event: Event, text: str, *, form: bool) -> int:
        app = self._world.app
        if app.webhook_url is None:
            raise ValueError("set webhook_url before delivering an event")
        url = self.local_address(app.webhook_url)
        body = (urlencode({"payload": text}) if form else text).encode()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "User-Agent": "GitHub-Hookshot/loopback",
            "X-GitHub-Event": event.name,
            "X-GitHub-Delivery": event.guid,
        }
        if secret := app.webhook_secret.encode():
            headers["X-Hub-Signature-256"] = "sha256=" + hmac.new(secret, body, "sha256").hexdigest()
            headers["X-Hub-Signature"] = "sha1=" + hmac.new(secret, body, "sha1").hexdigest()
        if self._session is None:
            connector = aiohttp.TCPConnector(limit=0, force_close=True)
            self._session = aiohttp.ClientSession(connector=connector, timeout=_ANSWER_WITHIN)
        try:
            payload = aiohttp.BytesIOPayload(io.BytesIO(body))
            async with self._session.post(
                url, data=payload, headers=headers, allow_redirects=False
            ) as response:
                return response.status
        except (aiohttp.ClientError, TimeoutError):
            return NO_ANSWER
