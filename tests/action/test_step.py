"""action.yml, the README's workflow, and `logscan action` as a process."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bot.fake_github import Event
from tests.support.action import BOT, WORKFLOW, outputs_in
from tests.support.server import counts, logscan, summary
from tests.support.shared import ROOT
from tests.support.stories import id_of, pull_ci, text, with_unused

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
# A runner's own way to its package index, which is no setting of the job's.
MACHINE = ("PIP_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "HOME")


async def run_steps(runner, event, folder):
    """As a runner does, in a workspace whose files must never be imported."""
    variables, token = runner.variables(event, folder)
    machine = {name: value for name, value in os.environ.items() if name.upper().startswith(MACHINE)}
    variables |= machine | {
        "GITHUB_ACTION_PATH": str(ROOT),
        "RUNNER_TEMP": str(folder / "temp"),
        "PATH": os.pathsep.join([str(Path(sys.base_prefix) / "bin"), os.defpath]),
    }
    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step["run"]
        given = {name: {"${{ inputs.token }}": token}[value] for name, value in step.get("env", {}).items()}
        command = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        options = {"env": variables | given, "cwd": folder / "work", "capture_output": True, "text": True}
        done = await asyncio.to_thread(subprocess.run, command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
    return outputs_in(folder)


async def test_the_actions_own_steps_serve_a_forks_pull_request(runner, pull, tmp_path):
    (tmp_path / "work").mkdir()
    for name in ("bot", "venv", "pip", "json"):
        (tmp_path / "work" / f"{name}.py").write_text("raise SystemExit('the workspace was imported')")
    other = pull.add_comment(BOT, "<!-- coverage -->\nCoverage is 80%")

    outputs = await run_steps(runner, pull_ci(pull).completed(), tmp_path)
    assert counts(pull) == {"new": 1, "unchanged": 1}
    assert outputs == {key: str(value) for key, value in summary(pull).items()}
    assert {key: each["value"] for key, each in ACTION["outputs"].items()} == {
        key: f"${{{{ steps.logscan.outputs.{key} }}}}" for key in outputs
    }
    assert "unused variable 'fresh'" in (tmp_path / "summary").read_text()

    await run_steps(runner, pull.say("maintainer", f"/logscan ignore {id_of(pull, 'fresh')}"), tmp_path)
    pull.push(with_unused("fresh", "fresher"))
    outputs = await run_steps(runner, pull_ci(pull).completed(), tmp_path)
    assert counts(pull) == {"new": 1, "accepted": 1, "unchanged": 1}
    assert outputs["head"] == pull.head.sha
    assert (other in pull.comments, other.earlier_bodies) == (True, [])

    def canonical(name):
        return re.sub(r"[-_.]+", "-", name).lower()

    pins = re.findall(r"^([\w.-]+)==([\w.]+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    found = (path.stem.split("-") for path in (tmp_path / "temp").glob("logscan/lib/*/*/*.dist-info"))
    installed = {(canonical(name), version) for name, version in found if name not in ("pip", "setuptools")}
    assert installed <= {(canonical(name), version) for name, version in pins}
    assert {"aiohttp", "sqlalchemy", "dbos", "cryptography"} & dict(installed).keys() == {"aiohttp"}


def test_it_imports_no_database_and_no_server():
    script = "import sys, bot.cli.action, bot.sources.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    unwanted = "bot.store bot.web bot.worker aiohttp.web sqlalchemy sqlite3 dbos psycopg alembic jwt jinja2"
    assert set(unwanted.split()) & set(loaded) == set()


async def act(runner, event, folder, settings=None, **permissions):
    variables, token = runner.variables(event, folder, **permissions)
    return await logscan("action", **variables | {"GITHUB_TOKEN": token} | (settings or {}))


@pytest.mark.parametrize(
    ("name", "given", "needed", "status"),
    [("pull-requests", "read", "write", 2), ("actions", "none", "read", 2), ("checks", "none", "write", 0)],
)
async def test_a_missing_permission_gets_one_line(runner, pull, tmp_path, name, given, needed, status):
    done = await act(runner, pull_ci(pull).completed(), tmp_path, **{name: given})
    [line] = done.stderr.splitlines()
    assert (done.returncode, re.findall("`([a-z-]+: [a-z]+)`", line)) == (status, [f"{name}: {needed}"])


async def test_an_event_that_is_not_its_own_is_nothing_to_do(runner, pull, tmp_path):
    said = pull.say("visitor", "/logscan help")
    on_an_issue = Event(said.name, said.payload | {"issue": {"number": 9}})
    for event in (pull.opened(), on_an_issue):
        done = await act(runner, event, tmp_path)
        assert (done.returncode, outputs_in(tmp_path), runner.github.requests) == (0, {}, [])


async def test_a_run_that_was_reported_already_still_gives_the_outputs(runner, pull, tmp_path):
    ended = pull_ci(pull).completed()
    await runner.hear(ended)
    runner.github.requests.clear()
    await act(runner, ended, tmp_path)
    assert (outputs_in(tmp_path)["new"], runner.github.writes) == ("1", [])
    assert text(pull).endswith((tmp_path / "summary").read_text().strip().split("\n", 2)[2])


@pytest.mark.parametrize("variable", ["GITHUB_TOKEN", "GITHUB_EVENT_PATH"])
async def test_a_missing_variable_is_named(runner, pull, tmp_path, variable):
    done = await act(runner, pull_ci(pull).completed(), tmp_path, {variable: ""})
    [line] = done.stderr.splitlines()
    assert (done.returncode, variable in line) == (2, True)


@pytest.mark.parametrize(
    "linter", [["actionlint"], ["zizmor", "--offline", ".", "action.yml"]], ids=lambda c: c[0]
)
def test_the_readmes_workflow_passes(linter, tmp_path):
    program = shutil.which(linter[0], path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if program is None:
        pytest.skip(f"{linter[0]} is not installed")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github" / "workflows").mkdir(parents=True)
    workflow = tmp_path / ".github" / "workflows" / "logscan.yml"
    workflow.write_text(WORKFLOW)
    shutil.copy(ROOT / "action.yml", tmp_path)
    done = subprocess.run([program, *linter[1:]], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
