"""Finding the pull request that someone in a clone means."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from bot.cli.clone import Clone, PushedBranch
from bot.cli.errors import UsageError
from bot.cli.live import Session, api_for
from bot.github.errors import RefusedError
from bot.model.github import Pull
from bot.settings import web_url

# A clone may have a remote for each contributor, and each costs requests.
_MOST_REPOSITORIES = 3
_MOST_BRANCHES = 5
_MOST_PULLS = 300


def on_our_github(clone: Clone) -> Clone:
    """Without remotes on other hosts, unless it has no others."""
    site = urlsplit(web_url(api_for(None))).hostname
    ours = [
        each for each in clone.remotes if (each.host or site or "").partition(":")[0] in (site, f"www.{site}")
    ]
    return replace(clone, remotes=tuple(ours)) if ours else clone


async def pull_by_number(session: Session, clone: Clone, number: int) -> tuple[str, Pull]:
    """With the name of its repository."""
    tried = []
    async for name in _repositories(session, clone):
        tried.append(name)
        try:
            return name, await session.repository(name).pull(number)
        except RefusedError as error:
            # A number means something else in a fork, so one is never tried in place of its upstream.
            if error.status != 404 or len(clone.remotes) > 1:
                raise
    raise UsageError(
        f"there is no pull request #{number} in {' or '.join(tried)}, or the token cannot see it"
    )


async def pull_of_branch(session: Session, clone: Clone) -> tuple[str, Pull]:
    """The open one, with the name of its repository."""
    if clone.pull:
        remote, number = clone.pull
        return remote.repo, await session.repository(remote.repo).pull(number)
    tried = []
    async for name in _repositories(session, clone):
        try:
            pulls = await _candidates(session, name, clone)
        except RefusedError as error:
            if error.status != 404 or name == clone.remotes[0].repo:
                raise
            continue  # Such as a remote for a fork that has been deleted.
        tried.append(name)
        if pulls:
            return name, _the_one(pulls, name, clone)
    what = f"the branch {clone.branch}" if clone.branch else f"the commit {clone.commit[:7]}"
    raise UsageError(
        f"{what} has no open pull request in {' or '.join(tried)}: push it and open one, or give a number"
    )


async def _repositories(session: Session, clone: Clone) -> AsyncIterator[str]:
    """The remotes', and then the one that the first was forked from."""
    names = list(dict.fromkeys(remote.repo for remote in clone.remotes))[:_MOST_REPOSITORIES]
    for name in names:
        yield name
    parent = None
    with suppress(RefusedError):
        parent = await session.repository(names[0]).parent()
    if parent and parent not in names:
        yield parent


async def _candidates(session: Session, name: str, clone: Clone) -> list[Pull]:
    github = session.repository(name)

    async def from_branches(branches: Sequence[PushedBranch]) -> list[Pull]:
        for branch in branches[:_MOST_BRANCHES]:
            pulls = await github.open_pulls(f"{branch.remote.repo.partition('/')[0]}:{branch.name}")
            if found := [pull for pull in pulls if pull.head_branch == branch.name]:
                return found
        return []

    def is_trunk(pull: Pull) -> bool:
        """A branch that was just started is at the default branch's commit, and follows it."""
        is_default = pull.head_repo_id == pull.repo_id and pull.head_branch == pull.default_branch
        return is_default and bool(clone.branch)

    if pulls := await from_branches([each for each in clone.pushed if not each.is_followed]):
        return pulls
    latest = await github.open_pulls(most=_MOST_PULLS)
    if pulls := [pull for pull in latest if pull.head == clone.commit and not is_trunk(pull)]:
        return pulls
    pulls = await from_branches([each for each in clone.pushed if each.is_followed])
    return [pull for pull in pulls if not is_trunk(pull)]


def _the_one(pulls: Sequence[Pull], name: str, clone: Clone) -> Pull:
    likely = [pull for pull in pulls if pull.head == clone.commit] or pulls
    if len(likely) > 1:
        listed = ", ".join(f"#{pull.number} into {pull.base_branch}" for pull in likely)
        raise UsageError(f"several open pull requests in {name} match ({listed}): give the number of one")
    return likely[0]
