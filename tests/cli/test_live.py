"""`logscan pr` in a clone and `logscan run`, against the loopback GitHub."""

import asyncio
import json
import subprocess

import pytest

from bot.cli import main, pr
from bot.cli.clone import Remote, parse_remote
from bot.cli.run import Page, parse_page
from bot.fake_github import FakeGitHub
from tests.support.server import until
from tests.support.stories import PROJECT, base_ci, broken, build, pull_ci, quiet, with_unused


@pytest.fixture
async def github(monkeypatch, tmp_path):
    async with FakeGitHub() as github:
        monkeypatch.setenv("LOGSCAN_GITHUB_API_URL", github.api_url)
        monkeypatch.setenv("GITHUB_TOKEN", github.personal_token())
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
        monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
        monkeypatch.chdir(tmp_path)
        yield github


@pytest.fixture
def repo(github):
    return github.repository("demo/demo", PROJECT)


@pytest.fixture
def logscan(capsys):
    """In this process, to save its start. Gives the status, the output, and the lines of standard error."""

    async def run(*args):
        status = await asyncio.to_thread(main, list(map(str, args)))
        out, err = capsys.readouterr()
        return status, json.loads(out) if "json" in args and out else out, err.splitlines()

    return run


def git(*args):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", *identity, *args], text=True).strip()


def clone(branch, **remotes):
    git("init", "--quiet", "--initial-branch", branch)
    git("commit", "--quiet", "--allow-empty", "--message", "Start")
    for name, url in remotes.items():
        git("remote", "add", name, url)


def at_this_commit(pull):
    """The loopback GitHub makes up its own SHAs."""
    object.__setattr__(pull.head, "sha", git("rev-parse", "HEAD"))


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://github.com/demo/my.repo", "github.com"),
        ("https://user:secret@GitHub.com/demo/my.repo.git/", "github.com"),
        ("git@github.com:demo/my.repo.git", "github.com"),
        ("github.com:/demo/my.repo", "github.com"),
        ("ssh://git@ssh.github.com:443/demo/my.repo.git", "github.com"),
        ("https://git.example:8443/demo/my.repo.git", "git.example:8443"),
        ("git@github.com-work:demo/my.repo.git", None),
        ("work:demo/my.repo", None),
    ],
)
def test_a_remote_is_read_in_each_of_gits_forms(url, host):
    assert parse_remote(url) == Remote(host=host, repo="demo/my.repo")


@pytest.mark.parametrize(
    "url", ["/srv/demo/demo", "../demo/demo", "file:///demo/demo", "https://a.example/x/y/z"]
)
def test_other_remotes_are_not_on_github(url):
    assert parse_remote(url) is None


@pytest.mark.parametrize(
    "layout", ["same name", "fork", "other name", "detached", "checked out by gh", "number"]
)
async def test_pr_finds_the_pull_request_from_git(repo, logscan, layout):
    repo.pull_request({"a": "1"}, fork="stranger", branch="topic")
    pull = repo.pull_request({"a": "2"}, fork="me" if layout == "fork" else None, branch="topic")
    remotes = {"origin": "git@github.com:demo/demo.git"}
    if layout == "fork":
        remotes = {"origin": "git@github.com:me/demo.git", "upstream": "https://github.com/demo/demo"}
    clone("topic" if layout in ("same name", "fork") else "local", **remotes)
    if ref := {"other name": "refs/heads/topic", "checked out by gh": "refs/pull/2/head"}.get(layout):
        git("config", "branch.local.remote", "origin")
        git("config", "branch.local.merge", ref)
    if layout == "detached":
        git("checkout", "--quiet", "--detach")
        at_this_commit(pull)
    status, report, said = await logscan("pr", *(["#2"] if layout == "number" else []), "--format", "json")
    assert (status, report["head"]) == (0, pull.head.sha)
    assert len(said) == (layout not in ("detached", "number"))  # That the clone is at another commit.


async def test_pr_says_in_one_line_why_it_cannot_choose(repo, logscan):
    async def complaint(*args):
        status, out, [line] = await logscan("pr", *args)
        assert (status, out) == (2, "")
        return line

    assert "no git clone" in await complaint()
    clone("topic")
    assert "no remote" in await complaint("7")
    git("remote", "add", "origin", "https://github.com/demo/demo.git")
    assert "no pull request #7 in demo/demo" in await complaint("7")
    git("config", "branch.topic.remote", "origin")
    git("config", "branch.topic.merge", "refs/heads/main")
    repo.commit("release")
    repo.pull_request(head=repo.tip, branch="main", base="release")
    assert "the branch topic has no open pull request" in await complaint()
    one = repo.pull_request({"a": "1"}, branch="topic")
    repo.pull_request(head=one.head, branch="topic", base="release")
    assert "#3 into release, #2 into main" in await complaint()


@pytest.mark.parametrize(
    ("host", "api"),
    [("acme.ghe.com", "https://api.acme.ghe.com"), ("git.example", "https://git.example/api/v3")],
)
async def test_another_host_gets_advice_and_no_token(logscan, monkeypatch, host, api):
    monkeypatch.delenv("LOGSCAN_GITHUB_API_URL", raising=False)
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "PATH"):
        monkeypatch.setenv(name, "")
    for command, page in (("pr", "pull/1"), ("run", "actions/runs/1")):
        status, _, [line] = await logscan(command, f"https://{host}/demo/demo/{page}")
        assert (status, line.rpartition(" ")[2]) == (2, f"LOGSCAN_GITHUB_API_URL={api}")


async def test_pr_waits_for_the_head_and_its_base_and_then_judges(github, repo, logscan, monkeypatch):
    monkeypatch.setattr(pr, "_FIRST_PAUSE_SECONDS", 0.02)
    base, pull = base_ci(repo, finished=False), repo.pull_request(with_unused("fresh"))
    waiting = asyncio.create_task(
        logscan("pr", pull.url, "--wait", "--fail-on", "warning", "--format", "json")
    )

    async def after_another_look():
        github.requests.clear()
        await until(
            lambda: sum(each.path.endswith("/pulls/1") for each in github.requests) > 1 or waiting.done()
        )
        assert not waiting.done()

    await after_another_look()
    run = pull_ci(pull, finished=False)
    await after_another_look()
    run.finish()
    await after_another_look()
    base.finish()
    status, report, _ = await waiting
    assert (status, len(report["new"])) == (1, 1)
    assert (await logscan("pr", pull.url, "--fail-on", "error"))[0] == 0


@pytest.mark.parametrize(
    ("path", "ids"),
    [
        ("actions/runs/5?pr=12", {"run": 5}),
        ("actions/runs/5/attempts/2#summary-9", {"run": 5, "attempt": 2}),
        ("actions/runs/5/job/7?pr=12#step:3:40", {"run": 5, "job": 7}),
        ("actions/runs/5/workflow", {"run": 5}),
        ("runs/7?check_suite_focus=true", {"job": 7}),
        ("pull/12/checks?sha=abc&check_run_id=7", {"job": 7}),
    ],
)
@pytest.mark.parametrize("start", ["https://github.com/", "github.com/", ""])
def test_a_run_is_named_as_a_browser_shows_it(start, path, ids):
    assert parse_page(f"{start}demo/demo/{path}") == Page(
        host="github.com" if start else None, repo="demo/demo", **ids
    )


async def test_run_explains_a_run_an_attempt_and_a_job(github, repo, logscan):
    run = repo.run(repo.tip, [build(repo.tip.files), broken("other")])
    failed, url = run.job("other").id, f"{github.web_url}/demo/demo/actions/runs/{run.id}"
    run.rerun(quiet("other"))

    async def read(address):
        status, report, said = await logscan("run", address, "--format", "json")
        assert (status, said) == (0, [])
        return [each["job"] for each in report["failures"]], sorted(d["line"] for d in report["diagnostics"])

    assert await read(url) == ([], [11])
    assert await read(f"{url}/attempts/1") == (["other"], [2, 11])
    assert await read(f"{github.web_url}/demo/demo/runs/{failed}") == (["other"], [2])
    _, shown, _ = await logscan("run", f"{url}/job/{failed}")
    assert ("src/a.c:2:5" in shown, f"/job/{failed}" in shown) == (True, True)
    assert github.writes == []


async def test_run_says_what_it_could_not_read(github, repo, logscan):
    run = repo.run(repo.tip, [broken(), quiet("slow")], finished=False)
    url = f"{github.web_url}/demo/demo/actions/runs/{run.id}"

    async def said(address, expected):
        status, _, [line] = await logscan("run", address)
        assert status == expected
        return line

    assert "no job of the run has ended" in await said(url, 2)
    run.finish_job("build")
    assert "1 of the run's 2 jobs have not ended" in await said(url, 0)
    run.finish()
    run.expired = True
    assert "has expired" in await said(url, 2)
    assert "no attempt 3" in await said(f"{url}/attempts/3", 2)
    assert "was not found" in await said(f"{url}9", 2)
    assert "is not the URL of a run" in await said(f"{github.web_url}/demo/demo/pull/1", 2)


async def test_a_wait_just_after_a_push_is_for_the_pushed_commit(github, repo, logscan):
    pull = repo.pull_request(with_unused("fresh"), branch="topic")
    pull_ci(pull)
    clone("topic", origin="git@github.com:demo/demo.git")
    git("update-ref", "refs/remotes/origin/topic", "HEAD")
    waiting = asyncio.create_task(logscan("pr", "--wait", "--format", "json"))
    await until(lambda: any(each.status for each in github.requests))
    pull.push({"a": "1"})
    at_this_commit(pull)
    pull_ci(pull)
    _, report, said = await waiting
    assert (report["head"], said) == (git("rev-parse", "HEAD"), [])


async def test_run_and_pr_show_the_tools_own_fix(github, repo, logscan):
    base_ci(repo)
    typo = "src/a.c:23:9: error: 'lenght' undeclared; did you mean 'length'?\n"
    typo += "   23 | int n = lenght;\n      |         ^~~~~~\n      |         length\n"
    pull = repo.pull_request(with_unused("int n = lenght;"))
    run = pull.run([broken(error=typo)])
    for args in (
        ("run", f"{github.web_url}/demo/demo/actions/runs/{run.id}"),
        ("pr", f"demo/demo#{pull.number}"),
    ):
        _, shown, _ = await logscan(*args)
        assert "    +int n = length;\n" in shown
