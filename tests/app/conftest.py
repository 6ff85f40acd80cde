import pytest

from tests.support.stories import PROJECT, base_ci, pull_ci, with_unused


@pytest.fixture
def repo(server, owner):
    """A project with one warning, whose `main` has had no run yet."""
    return server.github.repository(f"{owner}/demo", PROJECT)


@pytest.fixture
def pull(repo):
    """It adds the unused variable `fresh`, and has had no run yet. Its base has."""
    base_ci(repo)
    return repo.pull_request(with_unused("fresh"))


@pytest.fixture
async def commented(server, pull):
    """The same pull request, once its run has been reported."""
    await server.hear(pull_ci(pull).completed())
    return pull
