"""`logscan doctor`, against the loopback GitHub and real databases."""

import asyncio
import base64
import os
import re
import shlex
import shutil
import sqlite3
import sysconfig
import time
from contextlib import closing

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.cli import main
from bot.cli.doctor.app_checks import check_key
from bot.cli.doctor.check_results import Status
from bot.fake_github import FakeGitHub, Fault
from bot.fake_github.payloads import events
from bot.fake_github.webhooks import Delivery
from bot.github import app_auth
from bot.github.app_status import AppStatus, Profile
from bot.github.errors import RefusedError
from bot.github.transport import Connection
from bot.settings import load_settings, save_credentials
from bot.store import heartbeat
from bot.store.database import open_database
from tests.support.server import Server, environment, free_port, logscan


@pytest.fixture
async def github():
    async with FakeGitHub(enterprise=True) as github:
        github.webhook_url = "https://ci.example.com/webhook"
        yield github


@pytest.fixture
async def doctor(github, tmp_path, monkeypatch, capsys):
    """Runs the command in this process, and returns its status and its output on one line."""
    with open_database(load_settings({"LOGSCAN_DATA_DIR": str(tmp_path)})) as database:
        await heartbeat.beat(database, "a worker")

    async def run(**settings):
        given = github.environment | {"LOGSCAN_DATA_DIR": str(tmp_path)} | settings
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment(**given))
            status = await asyncio.to_thread(main, ["doctor"])
        output = capsys.readouterr().out
        assert github.app.webhook_secret not in output and "PRIVATE KEY-" not in output
        assert github.writes == []
        return status, " ".join(output.split())

    return run


@pytest.fixture
def repo(github):
    return github.repository("acme/demo")


def record(github, event, status):
    id = github.world.next_id()
    github.deliveries.append(Delivery(id=id, event=event, status=status, seconds=0, redelivery=False))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_all_is_well_beside_a_running_server_until_the_secret_differs(github, repo, tmp_path):
    async with Server(github, tmp_path) as server:
        await server.hear(repo.run().completed())
        well = await logscan("doctor", **server.settings)
        github.app.webhook_secret = "changed on GitHub"
        assert await github.deliver(repo.run().completed()) == 401
        unwell = await logscan("doctor", **server.settings)
    assert (well.returncode, well.stderr) == (0, "")
    assert {line.split()[0] for line in well.stdout.splitlines()[:-2] if line[0] != " "} == {"ok"}
    assert "1 worker running" in well.stdout and well.stdout.endswith("All is well.\n")
    assert unwell.returncode == 1
    assert "401" in unwell.stdout and "LOGSCAN_WEBHOOK_SECRET" in unwell.stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            {"LOGSCAN_APP_ID": "", "LOGSCAN_PRIVATE_KEY": "", "LOGSCAN_WEBHOOK_SECRET": ""},
            "logscan serve` and open the link",
        ),
        ({"LOGSCAN_WEBHOOK_SECRET": ""}, "FAULT Settings LOGSCAN_WEBHOOK_SECRET is not set"),
        ({"PORT": "http"}, "FAULT Settings PORT must be"),
        ({"LOGSCAN_APP_ID": "1"}, "Compare LOGSCAN_APP_ID"),
        ({"LOGSCAN_DATA_DIR": __file__}, "FAULT Data folder"),
        ({"DATABASE_URL": "postgres://me:hush@127.0.0.1:port/name"}, "Check DATABASE_URL"),
    ],
)
async def test_a_wrong_setting_is_named(doctor, repo, settings, words):
    status, text = await doctor(**settings)
    assert status == 1 and words in text and "hush" not in text


async def test_another_apps_key_is_refused_with_advice_for_where_it_is_kept(doctor, github, repo, tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    status, text = await doctor(LOGSCAN_PRIVATE_KEY=key.decode())
    assert status == 1 and "FAULT Key GitHub refuses it" in text and "Database" in text
    assert "give it in LOGSCAN_PRIVATE_KEY" in text

    blank = dict.fromkeys(github.environment, "")
    file = save_credentials(tmp_path, github.environment | {"LOGSCAN_PRIVATE_KEY": key.decode()})
    assert f"In {file}, replace the value of LOGSCAN_PRIVATE_KEY" in (await doctor(**blank))[1]
    _, text = await doctor(**blank | {"LOGSCAN_PRIVATE_KEY": github.app.private_key})
    assert f"{file} is not read while" in text
    encoded = base64.b64encode(github.app.private_key.encode()).decode()
    save_credentials(tmp_path, github.environment | {"LOGSCAN_PRIVATE_KEY": encoded})
    assert (await doctor(**blank))[0] == 0


async def test_repositories_are_listed_and_having_none_is_a_fault(doctor, github):
    for number in range(12):
        github.repository(f"acme/r{number:02}")
    status, text = await doctor()
    assert status == 0 and "ok Repositories acme/r00, acme/r01," in text and "acme/r09 and 2 more" in text
    github.world.installation_on("bare")
    status, text = await doctor()
    assert status == 1 and "FAULT Repositories bare: none is chosen" in text


async def test_advice_names_a_command_that_can_be_run(doctor, repo, tmp_path):
    folder = str(tmp_path / "unused")
    _, text = await doctor(PATH=sysconfig.get_path("scripts"), LOGSCAN_DATA_DIR=folder)
    assert "Start `logscan serve`" in text
    _, text = await doctor(PATH=folder, LOGSCAN_DATA_DIR=folder)
    assert shutil.which(shlex.split(re.search("Start `(.+?)`", text)[1])[0], path=folder)


async def test_a_key_refused_for_its_time_blames_the_clock(doctor, monkeypatch):
    monkeypatch.setattr(
        app_auth, "jwt_claims", lambda id, now: {"iss": id, "iat": now, "exp": time.time() + 3600}
    )
    status, text = await doctor()
    assert status == 1 and "FAULT Clock" in text and "FAULT Key" not in text


async def test_a_github_and_a_database_that_are_away_are_both_reported(doctor):
    away = f"127.0.0.1:{free_port()}"
    status, text = await doctor(
        LOGSCAN_GITHUB_API_URL=f"http://{away}", DATABASE_URL=f"postgres://me:hush@{away}/a"
    )
    assert status == 1 and "hush" not in text
    assert "Check LOGSCAN_GITHUB_API_URL" in text and "PostgreSQL cannot be read" in text


async def test_a_credentials_file_that_others_can_read_is_a_fault(doctor, github, repo, tmp_path):
    file, blank = save_credentials(tmp_path, github.environment), dict.fromkeys(github.environment, "")
    assert (await doctor(**blank))[0] == 0
    file.chmod(0o644)
    status, text = await doctor(**blank)
    assert status == 1 and f"chmod 600 {file}" in text


async def test_what_the_app_lacks_is_reported_once_with_the_page_to_mend_it(doctor, github):
    github.app.permissions = {**github.app.permissions, "pull_requests": "read"}
    github.app.events = ["workflow_run", "pull_request"]
    github.repository("acme/demo")
    status, text = await doctor()
    assert status == 1 and text.endswith("2 faults to mend.")
    assert "lacks pull_requests: write." in text and "not subscribed to issue_comment." in text
    assert f"{github.web_url}/settings/apps/logscan/permissions" in text


@pytest.mark.parametrize("whose", ["Events", "Installations acme:"])
async def test_not_hearing_of_jobs_is_only_a_remark(doctor, github, whose):
    installation = github.repository("acme/demo").installation
    for subscriber in (github.app, installation) if whose == "Events" else (installation,):
        subscriber.events = [each for each in subscriber.events if each != "workflow_job"]
    status, text = await doctor()
    assert (status, text.count("subscribed to workflow_job")) == (0, 1)
    assert f"note {whose}" in text


@pytest.mark.parametrize("whose", ["Permissions", "Installations acme:"])
async def test_reading_actions_is_only_a_remark(doctor, github, whose):
    if whose == "Permissions":
        github.app.permissions = {**github.app.permissions, "actions": "read"}
    github.repository("acme/demo", permissions={"actions": "read"})
    status, text = await doctor()
    assert status == 0 and f"note {whose} actions: read only" in text and text.count("/logscan retry") == 1


async def test_an_app_that_is_installed_nowhere_is_led_to_installing(doctor, github):
    status, text = await doctor()
    assert status == 1 and f"{github.web_url}/apps/logscan/installations/new" in text


async def test_each_installation_is_judged(doctor, github, repo):
    github.repository("paused/demo").installation.suspended = True
    github.repository("behind/demo", permissions={"checks": "none", "actions": "none"})
    status, text = await doctor()
    assert status == 1 and "1 installation in order: acme." in text
    assert "paused: suspended" in text and "behind: not yet granted actions: read, checks: write." in text


@pytest.mark.parametrize(
    ("url", "public_url", "expected", "words"),
    [
        (None, "", 1, "has no webhook URL"),
        (
            "https://old.example.com/webhook",
            "https://new.example.com",
            0,
            "LOGSCAN_PUBLIC_URL is https://new.example.com",
        ),
        ("https://ci.example.com/", "", 0, "does not end in /webhook"),
        ("https://me:hush@ci.example.com/webhook?key=hush", "", 0, "ok Webhook"),
    ],
)
async def test_the_webhook_address(doctor, github, repo, url, public_url, expected, words):
    github.webhook_url = url
    status, text = await doctor(LOGSCAN_PUBLIC_URL=public_url)
    assert status == expected and words in text and "hush" not in text


@pytest.mark.parametrize(
    ("statuses", "expected", "words"),
    [
        ([202, 0, 0], 1, "unreachable. 2 of the last 3 failed."),
        ([502], 1, "its tunnel or proxy"),
        ([401], 1, "another secret"),
        ([413], 1, "client_max_body_size"),
        ([301], 1, "follows no redirect"),
        ([503], 1, "server's log"),
        ([401, 202], 0, "1 before it never got through"),
    ],
)
async def test_the_last_delivery_says_how_things_stand(doctor, github, repo, statuses, expected, words):
    for each in statuses:
        record(github, repo.run().completed(), each)
    status, text = await doctor()
    assert status == expected and words in text


async def test_the_ping_that_precedes_the_secret_and_a_redelivered_event_are_no_faults(doctor, github, repo):
    record(github, events.ping(github.world), 401)
    assert (await doctor())[0] == 0
    event = repo.run().completed()
    record(github, event, 0)
    record(github, event, 202)
    assert "ok Deliveries" in (await doctor())[1]


@pytest.mark.parametrize(("fault", "expected"), [(Fault.NOT_FOUND, 0), (Fault.HTML_ERROR, 1)])
async def test_an_endpoint_that_does_not_answer_could_not_be_checked(doctor, github, fault, expected):
    github.fail(fault, "/app/*", rate=1)
    status, text = await doctor()
    assert (status, text.count("Could not check")) == (expected, 3)
    assert "FAULT" not in text and "ok Permissions" in text


async def test_the_data_folder_is_neither_created_nor_changed(doctor, repo, tmp_path):
    folder = tmp_path / "absent"
    assert "stopped Workers" in (await doctor(LOGSCAN_DATA_DIR=str(folder)))[1]
    assert not folder.exists()
    folder = tmp_path / "my data #1"
    with open_database(load_settings({"LOGSCAN_DATA_DIR": str(folder)})):
        pass
    before = contents(folder)
    status, text = await doctor(LOGSCAN_DATA_DIR=str(folder))
    assert "SQLite, up to date" in text and "stopped Workers None is running" in text
    # The first release's manual has `logscan doctor` before `logscan serve`.
    assert status == 0 and text.endswith(
        "logscan is stopped: no worker is running. No other fault was found."
    )
    assert contents(folder) == before


async def test_a_database_from_a_newer_version_or_a_damaged_one_is_a_fault(doctor, repo, tmp_path):
    with open_database(load_settings({"LOGSCAN_DATA_DIR": str(tmp_path)})):
        file = tmp_path / "logscan.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'future'")
    status, text = await doctor()
    assert status == 1 and "written by a newer logscan" in text
    file.write_bytes(file.read_bytes()[:5000])
    status, text = await doctor()
    assert status == 1 and "SQLite cannot be read" in text


@pytest.mark.parametrize(
    ("answer", "lead", "status", "words"),
    [
        (RefusedError(401, "Bad credentials"), 300.2, Status.FAULT, "300 s ahead of"),
        (RefusedError(401, "Bad credentials"), -900, Status.FAULT, "900 s behind"),
        (Profile(name="logscan", page="", settings_page="", grant=None), -120, Status.REMARK, "120 s behind"),
    ],
)
def test_a_wrong_clock_is_measured_against_githubs(answer, lead, status, words):
    [clock] = [each for each in check_key(answer, lead, app_id="7", api_url="") if each.subject == "Clock"]
    assert clock.status is status and words in clock.finding


async def test_github_tells_its_time_even_as_it_refuses_the_key(github):
    credentials = load_settings(github.environment | {"LOGSCAN_APP_ID": "1"}).credentials
    async with Connection(github.api_url) as connection:
        before = time.time()
        lead = await AppStatus(connection, credentials).clock_lead()
    assert 0 <= lead <= time.time() - before + 1
