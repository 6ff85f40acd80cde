"""A server that has no credentials yet, and a browser's part in set-up over plain HTTP."""

import asyncio
import re
from dataclasses import dataclass
from html import unescape

import aiohttp
from aiohttp import web
from yarl import URL

from bot.settings import load_settings
from bot.store.database import open_database
from bot.store.tables import setups
from bot.web.setup.flow import Setup
from tests.support.server import Server

PUBLIC_URL = "https://logscan.example.com"


class NewServer(Server):
    """`logscan serve` without credentials, which GitHub reaches at PUBLIC_URL."""

    def __init__(self, github, folder, *args, **settings):
        blank = dict.fromkeys(("LOGSCAN_APP_ID", "LOGSCAN_PRIVATE_KEY", "LOGSCAN_WEBHOOK_SECRET"), "")
        super().__init__(github, folder, *args, **blank | settings)
        github.tunnel(PUBLIC_URL, self.url)

    async def links(self):
        return await self.until(lambda: re.findall(r"http\S+/setup\?\S+", self.output))


@dataclass
class Page:
    url: URL
    status: int
    headers: object
    html: str

    @property
    def text(self):
        return " ".join(
            unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]+>", "", self.html, flags=re.S)).split()
        )

    @property
    def action(self):
        found = re.search(r'<form [^>]*action="([^"]*)"', self.html)
        return self.url.join(URL(unescape(found[1]))) if found else self.url.with_query(None)

    @property
    def fields(self):
        inputs = re.findall(r'<input [^>]*name="([^"]*)"[^>]*value="([^"]*)"', self.html)
        return {name: unescape(value) for name, value in inputs}

    @property
    def variables(self):
        return dict(re.findall(r"^(LOGSCAN_\w+)=(.*)$", unescape(self.html), re.M))

    async def submit(self, headers=None, **typed):
        if '<form method="get"' in self.html:
            return await visit(self.action.with_query(self.fields))
        page = await visit(self.action, "POST", data=self.fields | typed, headers=headers)
        return await visit(page.url.join(URL(page.headers["Location"]))) if page.status == 303 else page


async def visit(url, method="GET", **options):
    async with aiohttp.request(method, url, allow_redirects=False, **options) as response:
        return Page(response.url, response.status, response.headers, await response.text())


async def create_on_github(review):
    """Press the button here and the one on GitHub. The address that GitHub sends the browser back to."""
    created = await (await review.submit()).submit()
    return URL(created.headers["Location"])


class Site:
    """The set-up routes alone. A process has room for one queue, so only the real command starts a worker."""

    def __init__(self, github, data_dir, stack):
        self.github = github
        self.file = data_dir / "credentials.json"
        self.begun = []
        self.may_begin = asyncio.Event()
        self.may_begin.set()
        self.paths = []
        self.environ = {"LOGSCAN_DATA_DIR": str(data_dir), "LOGSCAN_GITHUB_API_URL": github.api_url}
        settings = load_settings(self.environ)
        self.database = stack.enter_context(open_database(settings))
        self.setup = Setup(settings, self.database, self.begin)
        self.link = None

    async def begin(self, _settings, credentials):
        await self.may_begin.wait()
        if self.begun is None:
            raise ConnectionError("the database is away")
        self.begun.append(credentials)

    @web.middleware
    async def record(self, request, handler):
        self.paths.append(request.path)
        return await handler(request)

    async def review(self, **typed):
        return await (await visit(self.link)).submit(**{"public_url": PUBLIC_URL} | typed)

    async def way_back(self):
        return await create_on_github(await self.review())

    async def age(self, seconds):
        await self.database.execute(setups.update().values(stored_at=setups.c.stored_at - seconds))
