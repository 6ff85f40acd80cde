import pytest

from bot.fake_github import FakeGitHub
from tests.support.workload import project, propose


@pytest.fixture
async def github():
    """For the tests that run a server of their own."""
    async with FakeGitHub() as loopback:
        yield loopback


@pytest.fixture
def staged(server, owner):
    """A pull request for the shared server, with one new warning."""
    return propose(project(server.github, f"{owner}/demo"))


@pytest.fixture
def fail(server, staged):
    """Spoils only that pull request's installation, since other tests' retries may still be running."""

    def spoil(fault, path="", **options):
        return server.github.fail(fault, path, installation=staged.pull.repo.installation.id, **options)

    return spoil
