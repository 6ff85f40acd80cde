"""`logscan history`, and what `logscan pr` reads back, against the loopback GitHub."""

import json
from html.parser import HTMLParser

import pytest

from bot.fake_github import FakeGitHub, Fault
from tests.history.story import RATE, tell
from tests.support.server import logscan
from tests.support.stories import B, source
from tests.support.suites import TIMEOUT, suite


@pytest.fixture
async def github():
    async with FakeGitHub() as github:
        yield github


async def command(github, *args):
    return await logscan(*args, GITHUB_TOKEN=github.personal_token(), LOGSCAN_GITHUB_API_URL=github.api_url)


async def test_it_gives_the_counts_what_is_broken_and_what_is_flaky(github):
    repo, runs = tell(github, commits=10)
    done = await command(github, "history", repo.full_name, "--commits", 10, "--format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, done.stderr, github.writes) == (0, "logscan: reading commit 1 of 10\n", [])
    assert [each["pull"] for each in found["commits"]] == list(range(400, 410))
    assert [each["tools"]["gcc"] for each in found["commits"]] == [2, None, None, 3, 3, 3, 4, 4, 4, 4]
    assert [each["failed_tests"] for each in found["commits"]] == [0, None, None, 0, 0, 0, 0, 1, 1, 1]
    assert [(each["job"], each["since"]) for each in found["broken"]] == [("test", runs[-3].trigger.head.sha)]
    after_gap, sixth = found["commits"][3], found["commits"][6]
    assert (after_gap["after"], sixth["added"], sixth["after"]) == (runs[0].trigger.head.sha, 1, None)


async def test_it_stops_cleanly_at_expired_logs_and_at_a_rate_limit(github):
    repo, runs = tell(github, commits=7)
    for run in runs[:3]:
        run.expired = True
    done = await command(github, "history", repo.full_name)
    assert (done.returncode, "logs have expired" in done.stderr) == (0, True)
    assert "test: since" in done.stdout
    assert not [each for each in github.requests if f"/runs/{runs[0].id}/" in each.path]

    github.fail(Fault.PRIMARY_LIMIT_403, "/jobs", skip=2, times=99, seconds=600)
    done = await command(github, "history", repo.full_name, "--format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, "rate limit" in found["stopped"]) == (0, True)
    assert [each["failed_jobs"] for each in found["commits"]] == [None] * 6 + [1, 1]
    assert found["broken"][0]["or_earlier"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href") and tag != "a"]

    def handle_data(self, data):
        self.text += data


async def test_the_page_asks_for_nothing_and_its_log_text_stays_text(github):
    repo, _ = tell(github, commits=3)
    markup = "<script>alert(1)</script><img src=x>"
    repo.run(repo.commit("main", message=markup), [suite(name=markup, **{f"test_a[{markup}]": markup})])
    page = Page((await command(github, "history", repo.full_name, "--format", "html")).stdout)
    assert (page.tags & {"script", "img", "svg"}, page.addresses) == ({"svg"}, ["data:,"])
    assert page.text.count(markup) >= 3


@pytest.mark.parametrize(
    ("args", "words"),
    [(["nonsense"], "OWNER/REPO"), (["a/b", "--commits", "0"], "1 to"), (["a/b"], "not found")],
)
async def test_bad_usage_gets_one_line(github, args, words):
    done = await command(github, "history", *args)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, words in line) == (2, "", True)


async def test_a_pull_request_reads_back_only_for_a_failure_that_is_the_bases(github):
    repo, runs = tell(github, commits=5)
    own, sharing = (repo.pull_request({B: source(number)}) for number in (1, 2))
    own.run([suite(test_other="assert 1 == 2")])
    sharing.run([suite(test_total=RATE)])
    mend = repo.run(repo.commit("main"), [suite()])
    repo.run(repo.commit("main"), [suite()])

    await command(github, "pr", own.url)
    assert not [each for each in github.requests if f"/runs/{runs[-2].id}/" in each.path]
    [failure] = json.loads((await command(github, "pr", sharing.url, "--format", "json")).stdout)["failures"]
    assert (failure["since"], failure["mended"]) == (runs[-3].trigger.head.sha, mend.trigger.head.sha)


async def test_it_knows_the_flakes_that_pull_requests_ran_again_but_not_a_forks(github):
    repo = github.repository()
    repo.run(repo.tip, [suite()])
    for fork, test in ((None, "test_drain"), ("stranger", "test_fill")):
        repo.pull_request({B: source(13)}, fork=fork).run([suite(**{test: TIMEOUT})]).rerun(suite())
    [flaky] = json.loads((await command(github, "history", repo.full_name, "--format", "json")).stdout)[
        "flaky"
    ]
    assert (flaky["test"], flaky["failures"], flaky["runs"]) == ("tests/test_q.py::test_drain", 1, 3)


async def test_a_pull_requests_json_marks_a_since_that_only_ends_a_range(github):
    repo = github.repository()
    good, _, bad = (repo.commit("main") for _ in range(3))
    repo.run(good, [suite()])
    repo.run(bad, [suite(test_total=RATE)])
    repo.pull_request({B: source(13)}).run([suite(test_total=RATE)])
    done = await command(github, "pr", f"{repo.full_name}#1", "--format", "json")
    [failure] = json.loads(done.stdout)["failures"]
    assert (failure["since"], failure["since_after"]) == (bad.sha, good.sha)
