from contextlib import AsyncExitStack

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as LocalSite
from yarl import URL

from bot.fake_github import FakeGitHub
from bot.web.setup.routes import SetupRoutes
from tests.support.setup import Site


@pytest.fixture
async def site(tmp_path):
    async with AsyncExitStack() as stack:
        site = Site(await stack.enter_async_context(FakeGitHub()), tmp_path, stack)
        app = web.Application(middlewares=[site.record])
        SetupRoutes(site.setup, "logscan").add_to(app.router)
        server = await stack.enter_async_context(LocalSite(app))
        site.link = URL(site.setup.link(f"http://127.0.0.1:{server.port}"))
        yield site
