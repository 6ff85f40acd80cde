"""`logscan pr`, against the loopback GitHub."""

import json

import pytest

from bot.fake_github import Fault
from tests.support.server import logscan, summary
from tests.support.stories import A, broken, build, merge_of, pull_ci, source, writes

BUCKETS = ("new", "fixed", "unchanged", "unverified", "uncompared", "accepted")


@pytest.fixture
def run_pr(server, tmp_path):
    """With no token but the one given, and no `gh` but one that a test puts in `tmp_path`."""

    def run(target, *args, **settings):
        own = {"LOGSCAN_GITHUB_API_URL": server.github.api_url, "LOGSCAN_DATA_DIR": str(tmp_path / "data")}
        return logscan("pr", target, *args, PATH=str(tmp_path), **own, **settings)

    return run


@pytest.fixture
def token(server):
    return server.github.personal_token()


def failure_line(done):
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    return line


async def test_it_gives_the_comments_counts_and_leaves_nothing_behind(
    server, repo, pull, run_pr, token, tmp_path
):
    pull.push({A: source(10, 11, "fresh", "fresher")})
    run = pull.run([build(merge_of(pull)), broken("other")])
    done = await run_pr(f"{repo.full_name}#{pull.number}", "--format", "json", GITHUB_TOKEN=token)
    assert (done.returncode, done.stderr) == (0, "")
    assert (writes(server, repo), list(tmp_path.iterdir())) == ([], [])
    await server.hear(run.completed())
    report = json.loads(done.stdout)
    assert (
        [len(report[name]) for name in BUCKETS]
        == [summary(pull)[name] for name in BUCKETS]
        == [2, 1, 0, 0, 1, 0]
    )
    assert [(each["job"], each["cause"]) for each in report["failures"]] == [("other", "build")]


@pytest.mark.parametrize(
    ("form", "sign"),
    [("text", "src/a.c:23"), ("markdown", "**logscan: 1 new warning**"), ("sarif", '"2.1.0"')],
)
async def test_it_takes_the_address_and_writes_each_format(pull, run_pr, token, form, sign):
    pull_ci(pull)
    done = await run_pr(f"{pull.url}/files", "--format", form, GH_TOKEN=token)
    assert sign in done.stdout
    assert "unused variable 'fresh'" in done.stdout


async def test_with_no_variable_set_the_token_comes_from_gh(pull, run_pr, token, tmp_path):
    assert "gh auth login" in failure_line(await run_pr(pull.url))
    (tmp_path / "gh").write_text(f'#!/bin/sh\n[ "$1 $2" = "auth token" ] && echo {token}\n')
    (tmp_path / "gh").chmod(0o755)
    assert "no results yet" in (await run_pr(pull.url)).stdout


async def test_a_bad_token_and_no_access_each_say_what_to_do(server, repo, pull, run_pr):
    assert "renew GITHUB_TOKEN" in failure_line(await run_pr(pull.url, GITHUB_TOKEN="expired"))
    repo.private = True
    refused = await run_pr(pull.url, GITHUB_TOKEN=server.github.personal_token("stranger"))
    assert "the token needs read access" in failure_line(refused)


async def test_a_rate_limit_says_how_long_to_wait(server, repo, pull, run_pr, token):
    server.github.fail(Fault.SECONDARY_LIMIT_403, f"{repo.full_name}/pulls/{pull.number}", seconds=90)
    assert "try again in 2 min" in failure_line(await run_pr(pull.url, GITHUB_TOKEN=token))
