"""The loopback GitHub itself: two hosts on 127.0.0.1, and the handle by which a scenario steers them."""

import asyncio
import math
import random
from collections.abc import Mapping
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.fake_github.auth import Tokens
from bot.fake_github.blobs import BlobHost
from bot.fake_github.faults import Fault, Rule
from bot.fake_github.gateway import ENTERPRISE_PREFIX, Gateway, Request
from bot.fake_github.history import Edits
from bot.fake_github.repository import Repository
from bot.fake_github.routes.table import Services
from bot.fake_github.webhooks import Webhooks
from bot.fake_github.website import Website
from bot.fake_github.world import Event, World

_HOST = "127.0.0.1"


class FakeGitHub:
    def __init__(self, *, enterprise: bool = False, echo_comments: bool = False) -> None:
        """`enterprise` puts /api/v3 in `api_url`. `echo_comments` delivers the App's own comments to it."""
        self.world = World()
        self.world.echo_comments = echo_comments
        self.app = self.world.app
        self.rules: list[Rule] = []
        self.tokens = Tokens(self.world)
        self.blobs = BlobHost(self.rules)
        self.webhooks = Webhooks(self.world)
        self._services = Services(
            world=self.world, tokens=self.tokens, blobs=self.blobs, webhooks=self.webhooks, rules=self.rules
        )
        self._gateway = Gateway(self._services)
        self._prefix = ENTERPRISE_PREFIX if enterprise else ""
        self._runners: list[web.AppRunner] = []
        # Everything that was asked and sent, oldest first. Clear a list to start counting afresh.
        self.requests = self._gateway.requests
        self.downloads = self.blobs.downloads
        self.deliveries = self.webhooks.deliveries
        self.delay = 0.0  # Seconds before each reply, on both hosts.

    async def __aenter__(self) -> Self:
        application = web.Application(client_max_size=16 * 1024 * 1024)
        Website(self._services).add_routes(application.router)
        self._gateway.add_routes(application.router)
        self.world.url = await self._listen(application)
        self.blobs.url = await self._listen(self.blobs.application())
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.webhooks.close()
        for runner in self._runners:
            await runner.cleanup()

    @property
    def web_url(self) -> str:
        return self.world.url

    @property
    def api_url(self) -> str:
        return self.world.url + self._prefix

    @property
    def webhook_url(self) -> str | None:
        return self.app.webhook_url

    @webhook_url.setter
    def webhook_url(self, url: str | None) -> None:
        self.app.webhook_url = url

    @property
    def environment(self) -> dict[str, str]:
        """The settings with which logscan acts as this GitHub's App."""
        return {
            "LOGSCAN_APP_ID": str(self.app.id),
            "LOGSCAN_PRIVATE_KEY": self.app.private_key,
            "LOGSCAN_WEBHOOK_SECRET": self.app.webhook_secret,
            "LOGSCAN_GITHUB_API_URL": self.api_url,
        }

    @property
    def writes(self) -> list[Request]:
        """Requests to change a repository, whatever their answer."""
        return [each for each in self.requests if each.method != "GET" and each.path.startswith("/repos")]

    @property
    def blob_bytes(self) -> int:
        return sum(download.sent for download in self.downloads)

    def repository(
        self,
        full_name: str = "demo/demo",
        files: Edits | None = None,
        *,
        private: bool = False,
        installed: bool = True,
        permissions: Mapping[str, str] | None = None,
    ) -> Repository:
        """A repository whose `main` has one commit. Each owner has one installation.

        `permissions` lowers some of that installation's, as in `{"actions": "read", "checks": "none"}`.
        """
        repo = Repository(self.world, full_name, files or {"README.md": "# Demo\n"}, private=private)
        if installed:
            repo.installation = self.world.installation_on(repo.owner)
            granted = {**repo.installation.permissions, **(permissions or {})}
            repo.installation.permissions = {
                name: level for name, level in granted.items() if level != "none"
            }
        return repo

    def personal_token(self, login: str = "maintainer") -> str:
        """A read-only token for public repositories, and private ones where `login` is a collaborator."""
        return self.tokens.for_person(login).text

    def workflow_token(self, repo: Repository, permissions: Mapping[str, str]) -> str:
        """The `GITHUB_TOKEN` of a job with these `permissions:`."""
        return self.tokens.for_workflow(repo, permissions).text

    def tunnel(self, public_url: str, local_url: str) -> None:
        """Let webhooks and browser redirects for a public address reach a server on this machine."""
        self.webhooks.tunnels[public_url.rstrip("/")] = local_url.rstrip("/")

    async def deliver(
        self, event: Event, *, times: int = 1, drop: bool = False, form: bool = False, padding: int = 0
    ) -> int:
        """Send the event, signed, and return the last HTTP status; 0 if nothing answered.

        A dropped one is logged as failed, and can be redelivered. `padding` adds that many bytes.
        """
        if padding:
            event = Event(event.name, event.payload | {"padding": "x" * padding}, event.guid)
        return [await self.webhooks.deliver(event, drop=drop, form=form) for _ in range(times)][-1]

    def fail(
        self,
        fault: Fault,
        path: str = "",
        *,
        method: str | None = None,
        installation: int | None = None,
        times: float | None = None,
        skip: int = 0,
        rate: float | None = None,
        seed: int = 0,
        seconds: float | None = None,
    ) -> Rule:
        """Spoil requests whose path ends in the glob `path`: the next `times` (one), or a share, `rate`.

        `skip` spares the first few. `seconds` is the length of a limit or delay (1), or of a stall (600).
        """
        rule = Rule(
            fault=fault,
            path=path,
            method=method,
            installation=installation,
            remaining=(1 if rate is None else math.inf) if times is None else times,
            skip=skip,
            rate=1 if rate is None else rate,
            seconds=(600 if fault is Fault.BLOB_STALL else 1) if seconds is None else seconds,
            chance=random.Random(f"{seed} {fault.name} {path}"),
        )
        self.rules.append(rule)
        return rule

    @web.middleware
    async def _delayed(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self.delay:
            await asyncio.sleep(self.delay)
        return await handler(request)

    async def _listen(self, application: web.Application) -> str:
        application.middlewares.append(self._delayed)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.05)
        self._runners.append(runner)
        await runner.setup()
        await web.TCPSite(runner, _HOST, 0, backlog=1024).start()
        return f"http://{_HOST}:{runner.addresses[0][1]}"
