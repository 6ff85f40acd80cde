"""Input and damage that once silenced a pull request."""

import json
import sys
import zlib

import psutil
import pytest

from bot.fake_github import artifact, job, step
from bot.history.executions import MOST_ERRORS
from bot.limits import MB
from bot.runs import scan_process
from tests.support.server import Server, counts
from tests.support.stored_tasks import hurry_until, sql
from tests.support.stories import junit, sarif, text
from tests.support.workload import project, propose

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limits")
LONE = "half \ud83d pair"


async def test_14_000_failed_tests_that_pass_when_run_again(server, owner):
    failures = "".join(f"FAILED tests/test_a.py::test_{n} - assert 0\n" for n in range(14_000))
    pull = server.github.repository(f"{owner}/demo").pull_request({"a.py": "\n"})
    run = pull.run([job("test", step("pytest", f"{failures}=== 14000 failed in 9.00s ===", 1))])
    await server.hear(run.rerun(job("test", step("pytest", "=== 14000 passed in 9.00s ==="))).completed())
    assert counts(pull) == {}
    assert sql(server, "SELECT count(*) FROM flakes WHERE repo = ?", pull.repo.id) == [(MOST_ERRORS,)]


@pytest.mark.parametrize(
    "value",
    [b"no zlib", "text", zlib.compress(b'{"version": '), zlib.compress(b"[[1]]"), zlib.compress(b'"\xff"')],
)
async def test_damaged_records_are_made_again(server, staged, value):
    await server.hear(staged.event)
    repo = staged.pull.repo
    sql(server, "UPDATE results SET value = ? WHERE repo = ?", value, repo.id)
    sql(server, "UPDATE runs SET record = '{' WHERE repo = ?", repo.id)
    staged.pull.app_comments[0].delete()
    await server.hear(staged.pull.opened())
    assert staged.is_right
    assert (
        sql(
            server,
            "SELECT key FROM results WHERE repo = ? AND key LIKE 'scan/%' AND value = ?",
            repo.id,
            value,
        )
        == []
    )


async def test_half_a_surrogate_pair_spoils_only_itself(server, owner):
    events = [
        {"Action": "output", "Package": "p", "Test": "TestGo", "Output": f"    a_test.go:3: go {LONE}\n"},
        {"Action": "output", "Package": "p", "Test": "TestGo", "Output": "--- FAIL: TestGo (0.00s)\n"},
        {"Action": "fail", "Package": "p", "Test": "TestGo"},
    ]
    log = "".join(
        json.dumps({"Time": "2026-01-05T10:00:00Z"} | each, separators=",:") + "\n" for each in events
    )
    report = artifact("audit", {"audit.sarif": sarif(LONE)})
    repo = project(server.github, f"{owner}/demo")
    repo.commit("main", {".github/logscan.yml": '"\\ud83d": 1\n'})
    staged = propose(repo, more_jobs=[job("go", step("go test -json", log, 1), artifacts=[report])])
    await server.hear(staged.event)
    for words in ("go half \ufffd pair", "breaks half \ufffd pair", "`\ufffd`"):
        assert words in text(staged.pull)
    await server.hear(staged.pull.say("maintainer", f"/logscan ignore -Wunused-variable said {LONE}"))
    assert "said half \ufffd pair" in text(staged.pull)


@on_linux
async def test_a_log_that_the_disk_cannot_hold_is_named_and_read_once_it_can(github, tmp_path):
    output = "compiling\n" * (MB // 2) + "src/big.c:1:1: warning: planted [-Wextra]\n"
    staged = propose(project(github, "demo/demo"), more_jobs=[job("large", step("make", output))])
    async with Server(github, tmp_path) as server:
        process = psutil.Process(server.process.pid)
        process.rlimit(psutil.RLIMIT_FSIZE, (8 * MB, psutil.RLIM_INFINITY))
        await server.hear(staged.event)
        await hurry_until(server, staged.pull.repo, lambda: staged.pull.app_comments)
        assert staged.is_right
        assert "too little free disk space" in text(staged.pull)
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
        await server.hear(staged.event)
        assert "planted" in text(staged.pull)


@on_linux
async def test_an_artifact_that_takes_too_much_memory_is_named(server, owner):
    names = (f"{'t' * MB}\U0001f600{number}" for number in range(70))
    upload = artifact("results", {"junit.xml": junit(passed=names)})
    staged = propose(
        project(server.github, f"{owner}/demo"), more_jobs=[job("t", step("make"), artifacts=[upload])]
    )
    await server.hear(staged.event)
    assert staged.is_right
    assert "it takes over 256 MB of memory to scan" in text(staged.pull)


async def test_after_three_deaths_of_its_scanning_process_a_log_is_named(github, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        f"import os, sys\nif {scan_process.__name__!r} in sys.orig_argv: os._exit(9)\n"
    )
    pull = github.repository("demo/demo").pull_request({"a.c": "\n"})
    async with Server(github, tmp_path, PYTHONPATH=str(tmp_path)) as server:
        await server.hear(pull.run([job("build", step("make"))]).completed())
    assert "`build`" in text(pull)
    assert "the scanning process died 3 times" in text(pull)
    assert sum(line["event"] == "the scanning process died" for line in server.logs) == 3
