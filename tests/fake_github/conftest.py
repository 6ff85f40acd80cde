import asyncio
import time

import aiohttp
import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from yarl import URL

from bot.fake_github import FakeGitHub
from bot.fake_github.installations import signing_key


class Client:
    """The least that can talk to the loopback GitHub, so that its tests do not lean on the App's client."""

    def __init__(self, github, session):
        self.github, self.session, self.token = github, session, None

    def jwt(self, life=540):
        claims = {
            "iss": str(self.github.app.id),
            "iat": int(time.time()) - 60,
            "exp": int(time.time()) + life,
        }
        return jwt.encode(claims, signing_key(), "RS256")

    async def sign_in(self, repo):
        path = f"/app/installations/{repo.installation.id}/access_tokens"
        self.token = (await (await self.call("POST", path, token=self.jwt())).json())["token"]

    async def call(self, method, path, body=None, *, token=None, headers=None):
        """A path without a leading slash is inside demo/demo."""
        url = self.github.api_url + (path if path.startswith("/") else f"/repos/demo/demo/{path}")
        headers = {"Authorization": f"Bearer {token or self.token}", **(headers or {})}
        response = await self.session.request(method, url, json=body, headers=headers, allow_redirects=False)
        await response.read()
        return response

    async def get(self, path, **options):
        return await (await self.call("GET", path, **options)).json()

    async def status(self, path, **options):
        return (await self.call("GET", path, **options)).status

    async def signed_url(self, path):
        return URL((await self.call("GET", path)).headers["Location"], encoded=True)

    async def download(self, path):
        return await (await self.session.get(await self.signed_url(path))).read()


@pytest.fixture
async def github():
    async with FakeGitHub(enterprise=True) as github:
        yield github


@pytest.fixture
def repo(github):
    return github.repository("demo/demo")


@pytest.fixture
async def api(github, repo):
    async with aiohttp.ClientSession() as session:
        client = Client(github, session)
        await client.sign_in(repo)
        yield client


@pytest.fixture
async def inbox(github):
    """A queue of the headers and body of each webhook."""
    received = asyncio.Queue()

    async def receive(request):
        received.put_nowait((request.headers, await request.read()))
        return web.Response(status=202)

    application = web.Application(client_max_size=1 << 25)
    application.router.add_post("/webhook", receive)
    async with TestServer(application) as server:
        github.tunnel("https://logscan.example.com", str(server.make_url("")))
        github.webhook_url = "https://logscan.example.com/webhook"
        yield received
