"""Everything at once, from a seed: each pull request must end with the comment that a calm run gives."""

import asyncio
import random
from functools import partial

import pytest

from bot.fake_github import FakeGitHub, Fault, job, step
from tests.support.server import Server, Worker, until
from tests.support.workload import crowd

SEED = 20260105
KILLS = 4
# The share of the requests that meets each fault, among those whose path ends so.
FAULTS = [
    (Fault.LOST_REPLY, "", 0.08),
    (Fault.LAGGING_COMMENTS, "", 0.1),
    (Fault.BAD_GATEWAY, "", 0.02),
    (Fault.MISLABELLED_ERROR, "", 0.01),
    (Fault.DISCONNECT, "", 0.01),
    (Fault.TOKEN_EXPIRY, "", 0.01),
    (Fault.PRIMARY_LIMIT_403, "", 0.003),
    (Fault.SECONDARY_LIMIT_429, "", 0.003),
    (Fault.NOT_FOUND, "/logs", 0.05),
    (Fault.BLOB_CUT, "", 0.05),
    (Fault.BLOB_URL_EXPIRY, "", 0.05),
]
pytestmark = pytest.mark.timeout(600)


def stage(github):
    """200 pull requests, what must happen to them, and the events that a calm run can do without."""
    pulls = [each.pull for each in crowd(github, installations=20, pulls_each=10)]
    repos = github.world.repositories.values()
    bases, heads = (
        [run for repo in repos for run in repo.runs.values() if run.trigger.event == event]
        for event in ("push", "pull_request")
    )
    # Every fourth has a second workflow, which ends later.
    slow = [
        pull.run([job("docs", step("make docs"))], workflow="Docs", finished=False) for pull in pulls[::4]
    ]
    needed = [*(run.finish for run in slow), *(run.completed for run in heads)]
    return pulls, needed, [*(run.completed for run in bases), *(pull.opened for pull in pulls[::3])]


def comments(github, pulls):
    return [[comment.body.replace(github.web_url, "") for comment in pull.app_comments] for pull in pulls]


@pytest.fixture
async def calm(tmp_path):
    async with FakeGitHub() as github, Server(github, tmp_path / "calm") as server:
        pulls, happenings, _ = stage(github)
        await asyncio.gather(*map(github.deliver, [happen() for happen in happenings]))
        await server.idle(seconds=240)
        expected = comments(github, pulls)
    assert {len(bodies) for bodies in expected} == {1}
    return expected


async def restart(server):
    await server.kill()
    await server.start()


async def storm(github, server, calm, blows):
    """Deliver in any order, never, once or twice, and strike each blow at a random moment."""
    chance = random.Random(SEED)
    pulls, needed, others = stage(github)
    happenings = needed + others
    chance.shuffle(happenings)
    rules = [github.fail(fault, path, rate=rate, seed=SEED) for fault, path, rate in FAULTS]
    moments = dict(zip(chance.sample(range(40, len(happenings)), len(blows)), blows, strict=True))
    striking = asyncio.create_task(asyncio.sleep(0))
    for moment, happen in enumerate(happenings):
        if blow := moments.get(moment):
            await striking
            await asyncio.sleep(chance.random() * 2)
            striking = asyncio.create_task(blow())
        await github.deliver(happen(), drop=chance.random() < 0.15, times=chance.choice((1, 1, 2)))
        await asyncio.sleep(chance.random() * 0.06)
    await striking

    def wrong():
        return [
            (p.url, got, due)
            for p, got, due in zip(pulls, comments(github, pulls), calm, strict=True)
            if got != due
        ]

    async def is_settled():
        await asyncio.sleep(0.5)  # Looking takes the loopback GitHub's time.
        return not wrong()

    await until(is_settled, seconds=180, explain=lambda: f"{len(wrong())} differ, such as {wrong()[0]}")
    for rule in rules:
        rule.lift()
    await server.idle()
    assert wrong() == []
    assert all(rule.hits for rule in rules)
    assert [each for each in github.writes if each.method == "DELETE"] == [], (
        "a comment was doubled for a while"
    )


async def test_one_server_killed_again_and_again(calm, github, tmp_path):
    async with Server(github, tmp_path, LOGSCAN_UPKEEP_INTERVAL="2") as server:
        await storm(github, server, calm, [partial(restart, server)] * KILLS)
    assert [line for line in server.logs if line["level"] == "error"] == []


async def test_two_workers_of_which_one_is_killed_for_good(postgres_url, calm, github, tmp_path):
    settings = {"DATABASE_URL": postgres_url, "LOGSCAN_UPKEEP_INTERVAL": "2"}
    async with (
        Worker(github, tmp_path / "doomed", **settings) as doomed,
        Worker(github, tmp_path / "heir", **settings) as heir,
        Server(github, tmp_path / "web", "--no-worker", **settings) as server,
    ):
        await storm(github, server, calm, [doomed.kill, *[partial(restart, server)] * 2])
    assert [line for each in (server, doomed, heir) for line in each.logs if line["level"] == "error"] == []
