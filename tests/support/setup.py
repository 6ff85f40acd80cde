"""A server that has no credentials yet, and a browser's part in set-up over plain HTTP."""

import re
from dataclasses import dataclass
from html import unescape

import aiohttp
from yarl import URL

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
        return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", "", self.html, flags=re.S)).split())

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
        return await visit(self.action, "POST", data=self.fields | typed, headers=headers)


async def visit(url, method="GET", **options):
    async with aiohttp.request(method, url, allow_redirects=False, **options) as response:
        return Page(response.url, response.status, response.headers, await response.text())


async def create_on_github(review):
    """Press the button here and the one on GitHub. The address that GitHub sends the browser back to."""
    created = await (await review.submit()).submit()
    return URL(created.headers["Location"])
