from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.github.auth import FixedToken
from bot.github.downloads import Download
from bot.github.transport import Connection, Transport

HOPS = {"/repos/old/name/logs": "/repositories/7/logs", "/repositories/7/logs": "/storage/log?sig=a%2Fb"}


async def test_a_signed_address_on_the_apis_own_host_gets_no_token(tmp_path):
    seen = []

    async def answer(request):
        seen.append((request.raw_path, "Authorization" in request.headers))
        if request.path in HOPS:
            return web.Response(status=302, headers={"Location": HOPS[request.path]})
        return web.Response(text="the log")

    application = web.Application()
    application.router.add_get("/{path:.*}", answer)
    async with TestServer(application) as host, Connection(f"http://127.0.0.1:{host.port}") as connection:
        await Download(Transport(connection, FixedToken("t")), "/repos/old/name/logs").save(tmp_path / "log")
    assert seen == [*((path, True) for path in HOPS), ("/storage/log?sig=a%2Fb", False)]
