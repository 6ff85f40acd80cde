import pytest

from bot.action import retries
from bot.fake_github import FakeGitHub
from bot.runs.scanner_pool import ScannerPool
from tests.support.action import Runner
from tests.support.stories import PROJECT, base_ci, with_unused


@pytest.fixture(scope="session")
async def _scanner():
    async with ScannerPool() as scanner:
        yield scanner


@pytest.fixture
async def runner(_scanner, monkeypatch):
    for name in ("_PATIENT_PAUSES", "_GATED_PAUSES", "_FAULT_PAUSES"):
        monkeypatch.setattr(retries, name, (0,) * len(getattr(retries, name)))
    async with FakeGitHub(enterprise=True) as github:
        yield Runner(github, _scanner)


@pytest.fixture
def repo(runner):
    return runner.github.repository("demo/demo", PROJECT, installed=False)


@pytest.fixture
def gated(repo):
    repo.commit("main", {".github/logscan.yml": "fail-on: warning\n"})


@pytest.fixture
def pull(repo):
    """From a fork. It adds the unused variable `fresh`, and has had no run yet. Its base has."""
    base_ci(repo)
    return repo.pull_request(with_unused("fresh"), fork="visitor")
