import itertools

import pytest

from bot.fake_github import FakeGitHub
from tests.support.postgres import new_database
from tests.support.server import Server

_owners = itertools.count(1)


@pytest.fixture(scope="session")
async def _shared_server(tmp_path_factory):
    async with (
        FakeGitHub(enterprise=True) as github,
        Server(github, tmp_path_factory.mktemp("server")) as server,
    ):
        yield server


@pytest.fixture
async def server(_shared_server):
    """One running server for the tests that neither stop it nor change its settings."""
    before = len(_shared_server.logs)
    yield _shared_server
    for rule in _shared_server.github.rules:
        rule.lift()
    assert [line for line in _shared_server.logs[before:] if line["level"] == "error"] == []


@pytest.fixture
def owner():
    """An account, and so an installation, that no other test uses."""
    return f"owner-{next(_owners)}"


@pytest.fixture
def repo(server, owner):
    return server.github.repository(f"{owner}/demo")


@pytest.fixture
def postgres_url():
    with new_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_settings(request):
    """The variables that choose each kind of database."""
    return {} if request.param == "sqlite" else {"DATABASE_URL": request.getfixturevalue("postgres_url")}
