"""Starting, stopping, dying, and what is left on disk."""

import asyncio
import os
import shlex
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

from bot.fake_github import Fault
from bot.store import tables
from tests.support.server import Server, Worker, logscan
from tests.support.shared import ROOT
from tests.support.stored_tasks import due_times, sql
from tests.support.workload import project, propose


def spooled(process):
    return [path for path in (process.folder / "data" / "spool").rglob("*") if path.is_file()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def procfile_command(name):
    lines = (ROOT / "Procfile").read_text().splitlines()
    [(program, *args)] = [
        shlex.split(line.partition(":")[2]) for line in lines if line.startswith(f"{name}:")
    ]
    return [Path(sys.executable).with_name(program), *args]


async def test_the_procfiles_commands_give_a_comment(github, tmp_path, database_settings):
    staged = propose(project(github, "demo/demo"))
    server = Server(github, tmp_path / "web", **database_settings)
    server.command = [*procfile_command("web"), "--host", "127.0.0.1"]
    worker = Worker(github, tmp_path / "worker", **database_settings)
    worker.command = procfile_command("worker")
    async with server, worker:
        # First, so that the worker's own start-up task is over by the stop, which would cancel it.
        await server.until(lambda: any(line["event"] == "working" for line in worker.logs))
        await server.hear(staged.event)
        assert staged.is_right
        assert await asyncio.gather(server.stop(), worker.stop()) == [0, 0]
    assert {line["level"] for line in server.logs + worker.logs} == {"info"}


async def test_a_second_process_on_one_sqlite_file_is_refused_and_does_no_harm(server, staged):
    for command in (("serve", "--host", "127.0.0.1", "--port", "0"), ("worker",)):
        done = await logscan(*command, **server.settings)
        assert done.returncode == 2
        [line] = done.stderr.splitlines()
        assert "already using the SQLite file" in line
    await server.hear(staged.event)
    assert staged.is_right


@pytest.mark.parametrize(
    ("fault", "path", "method"),
    [(Fault.SLOW, "/pulls/1", "GET"), (Fault.BLOB_STALL, "", None), (Fault.SLOW, "/check-runs", "GET")],
    ids=["at-once", "mid-download", "after-the-comment"],
)
async def test_killed_after_its_202_the_server_comments_once_when_restarted(
    github, tmp_path, fault, path, method
):
    staged = propose(project(github, "demo/demo"))
    rule = github.fail(fault, path, method=method, seconds=600)
    async with Server(github, tmp_path) as server:
        assert await github.deliver(staged.event) == 202
        await server.until(lambda: path == "/pulls/1" or rule.hits)
        children = psutil.Process(server.process.pid).children()
        await server.kill()
        rule.lift()
        await server.start()
        await server.idle()
        assert staged.is_right
        assert [each.status for each in github.writes] == [201, 201]
        assert spooled(server) == []
        await server.until(lambda: all(map(has_ended, children)))


async def test_sigterm_finishes_what_is_quick_keeps_what_is_not_and_leaves_nothing_behind(github, tmp_path):
    warm, quick, stuck = (propose(project(github, f"{owner}/demo")) for owner in ("warm", "quick", "stuck"))
    github.fail(Fault.BLOB_STALL, installation=stuck.pull.repo.installation.id)
    slow = github.fail(Fault.SLOW, f"{quick.pull.repo.full_name}/check-runs", method="POST", seconds=1)
    async with Server(github, tmp_path) as server:
        await server.hear(warm.event)
        await github.deliver(stuck.event)
        await server.until(lambda: spooled(server))
        await github.deliver(quick.event)
        await server.until(lambda: slow.hits)
        children = psutil.Process(server.process.pid).children()
        assert await server.stop() == 0
        assert children
        assert all(map(has_ended, children))
        assert list((tmp_path / "data" / "spool").iterdir()) == []
        assert [line["repository"] for line in server.logs if line["event"] == "refreshed"][:2] == [
            "warm/demo",
            "quick/demo",
        ]
        assert len(server.logs) == len(server.output.splitlines())
        assert "error" not in {line["level"] for line in server.logs}
        await server.start()
        await server.until(lambda: stuck.is_right)


async def test_a_task_whose_scanning_process_is_killed_is_tried_again(github, tmp_path):
    repo = project(github, "demo/demo")
    first, second = propose(repo), propose(repo)
    async with Server(github, tmp_path) as server:
        await server.hear(first.event)
        children = psutil.Process(server.process.pid).children()
        for child in children:
            child.send_signal(signal.SIGSTOP)
        await github.deliver(second.event)
        await server.until(lambda: any(path.stat().st_size for path in spooled(server)))
        for child in children:
            child.kill()
        await server.until(lambda: second.is_right)
        assert second.pull.app_comments[0].earlier_bodies == []


async def test_old_scans_ended_tasks_and_abandoned_downloads_are_pruned(github, tmp_path):
    staged = propose(project(github, "demo/demo"))
    async with Server(github, tmp_path, LOGSCAN_UPKEEP_INTERVAL="1", LOGSCAN_RETENTION_DAYS="2") as server:
        await server.hear(staged.event)
        for name in ("logscan-abandoned", "logscan-in-use"):
            (folder := tmp_path / "data" / "spool" / name).mkdir()
            (folder / name).touch()
        os.utime(folder.with_name("logscan-abandoned"), (0, 0))
        sql(server, "UPDATE results SET stored_at = ? WHERE key LIKE 'log/%'", time.time() - 3 * 86400)
        await server.until(lambda: not sql(server, "SELECT 1 FROM results WHERE key LIKE 'log/%'"))
        await server.until(lambda: not sql(server, "SELECT 1 FROM workflow_input WHERE inputs LIKE '%demo%'"))
        await server.until(lambda: [path.name for path in spooled(server)] == ["logscan-in-use"])
        assert sql(server, "SELECT 1 FROM results")


async def test_uninstalling_deletes_that_installations_data_and_tasks_and_no_others(github, tmp_path):
    leaving, staying = (propose(project(github, f"{owner}/demo")) for owner in ("leaving", "staying"))
    stays = staying.pull.repo
    async with Server(github, tmp_path) as server:
        for each in (leaving, staying):
            # A run that is still going leaves a second look in the queue.
            each.pull.run(workflow="Slow", finished=False)
            await server.hear(each.event, each.pull.say("maintainer", "/logscan ignore -Wunused-variable"))

        def rows():
            return [row for table in tables.REPO_TABLES for row in sql(server, f"SELECT * FROM {table.name}")]

        before = rows()
        await server.hear(leaving.pull.repo.uninstall())
        assert rows() == [row for row in before if row[0] == stays.installation.id] != before
        assert due_times(server, stays)
        assert await server.stop() == 0
    on_disk = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir() if path.is_file())
    assert b"staying/demo" in on_disk
    assert b"leaving" not in on_disk


async def test_removing_one_repository_deletes_only_its_data(server, staged, owner):
    sibling = propose(project(server.github, f"{owner}/sibling"))
    installation = sibling.pull.repo.installation.id
    await server.hear(staged.event, sibling.event)
    await server.hear(staged.pull.repo.remove_from_installation())
    left = sql(server, "SELECT DISTINCT repo FROM results WHERE installation = ?", installation)
    assert left == [(sibling.pull.repo.id,)]


async def test_an_event_that_outlives_its_installation_is_dropped(server, staged):
    installation = staged.pull.repo.installation.id
    staged.pull.repo.uninstall()
    await server.hear(staged.event)
    waiting = "SELECT 1 FROM workflow_status WHERE status = 'DELAYED' AND workflow_uuid LIKE ?"
    assert staged.pull.comments == sql(server, waiting, f"{installation}/%") == []
