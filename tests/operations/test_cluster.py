"""A server without a worker, and workers, on PostgreSQL."""

import asyncio
import json
import math

import aiohttp
from yarl import URL

from bot.fake_github import Fault
from tests.support.postgres import Relay
from tests.support.server import Server, Worker, free_port
from tests.support.workload import project, propose


async def health(server):
    status, text = await server.request("/healthz")
    return status, *(json.loads(text)[name] for name in ("status", "database", "worker"))


async def health_becomes(server, *expected):
    async def is_as_expected():
        return await health(server) == expected

    await server.until(is_as_expected)


async def test_tasks_wait_for_a_worker_and_health_says_that_there_is_none(github, tmp_path, postgres_url):
    staged, port = propose(project(github, "demo/demo")), free_port()
    async with Server(github, tmp_path / "web", "--no-worker", DATABASE_URL=postgres_url) as server:
        assert await github.deliver(staged.event) == 202
        assert await health(server) == (200, "degraded", "ok", "none")
        metrics = await server.metrics()
        assert metrics["logscan_queue_depth"] == 1
        assert metrics["logscan_queue_age_seconds"] > 0
        assert github.requests == []

        async with Worker(
            github, tmp_path / "w", "--metrics-port", str(port), DATABASE_URL=postgres_url
        ) as worker:
            await server.idle()
            assert staged.is_right
            assert await health(server) == (200, "ok", "ok", "ok")
            async with aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as response:
                assert "logscan_event_to_comment_seconds_count 1.0" in await response.text()
            assert await worker.stop() == 0
        assert await health(server) == (200, "degraded", "ok", "none")


async def test_a_worker_that_dies_is_missed_and_its_task_taken_over_within_a_minute(
    github, tmp_path, postgres_url
):
    staged = propose(project(github, "demo/demo"))
    stall = github.fail(Fault.BLOB_STALL)
    server = Server(github, tmp_path / "web", "--no-worker", DATABASE_URL=postgres_url)
    doomed, heir = (Worker(github, tmp_path / name, DATABASE_URL=postgres_url) for name in ("doomed", "heir"))
    async with server, doomed:
        await github.deliver(staged.event)
        await server.until(lambda: stall.hits)
        await doomed.kill()
        async with heir:
            await server.until(lambda: staged.is_right, seconds=60)
            assert json.loads((await server.request("/healthz"))[1])["workers"] == 1
        assert any("taking over" in line["event"] for line in heir.logs)


async def test_processes_that_start_together_on_an_empty_database_all_come_up(github, tmp_path, postgres_url):
    servers = [Server(github, tmp_path / str(number), DATABASE_URL=postgres_url) for number in range(3)]
    try:
        await asyncio.gather(*(server.start() for server in servers))
        assert json.loads((await servers[0].request("/healthz"))[1])["workers"] == 3
    finally:
        await asyncio.gather(*(server.kill() for server in servers))


async def test_an_outage_of_the_database_is_reported_and_loses_nothing(github, tmp_path, postgres_url):
    repo = project(github, "demo/demo")
    under_way, refused = propose(repo), propose(repo)
    slow = github.fail(Fault.SLOW, "/pulls/1", seconds=1)
    async with Relay(postgres_url) as relay:
        url = URL(relay.url)
        settings = {
            "DATABASE_URL": str(url.with_password(url.password or "hunter2")),
            "LOGSCAN_UPKEEP_INTERVAL": "1",
        }
        async with Server(github, tmp_path, **settings) as server:
            await github.deliver(under_way.event)
            await server.until(lambda: slow.hits)
            relay.cut()
            assert await health(server) == (503, "down", "unreachable", "unknown")
            assert await github.deliver(refused.event) == 503
            assert math.isnan((await server.metrics())["logscan_queue_depth"])
            await server.until(lambda: under_way.is_right or "the task's next try" in server.output)
            await relay.open()
            await health_becomes(server, 200, "ok", "ok", "ok")
            await server.until(lambda: under_way.is_right and refused.is_right)
    assert URL(settings["DATABASE_URL"]).password not in server.output
