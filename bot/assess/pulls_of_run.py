"""The pull requests whose head a run may have built."""

import re
from dataclasses import replace

from bot.assess.head_runs import HEAD_EVENTS, PULL_EVENTS
from bot.github.repository import USUAL_BRANCHES, Repository
from bot.model.github import BASE_EVENTS, Pull, Repo, Run
from bot.runs.setbacks import optional

# Where a bot copies a fork's commit for CI, such as "pull-request/1496".
_MIRROR = re.compile(r"(?:.*/)?(?:pull-request|pull|pr)s?[/-](?P<number>[1-9][0-9]{0,8})", re.IGNORECASE)


async def pulls_of_run(github: Repository, repo: Repo, run: Run) -> dict[int, Pull | None]:
    """By number, each as it was listed, if it had to be searched for."""
    if run.event not in HEAD_EVENTS:
        return {}
    # The run would name a pull request from the default branch, which is no fork's and no mirror.
    return (
        dict.fromkeys(run.pulls)
        if run.pulls or is_of_default_branch(repo, run)
        else await _search(github, run)
    )


async def with_default_branch(github: Repository, repo: Repo, run: Run) -> Repo:
    """For an event that does not name it. GitHub is asked only about a run that could be that branch's."""
    if repo.default_branch or not (run.finished and run.event in BASE_EVENTS and run.is_from(repo.id)):
        return repo
    about, _ = await optional(github.about())
    usual = run.branch if run.branch in USUAL_BRANCHES else None
    return replace(repo, default_branch=about[2] if about else usual)


def is_of_default_branch(repo: Repo, run: Run) -> bool:
    is_ours = run.is_from(repo.id)
    return (
        run.event in BASE_EVENTS and is_ours and run.branch is not None and run.branch == repo.default_branch
    )


async def _search(github: Repository, run: Run) -> dict[int, Pull | None]:
    """GitHub names no pull request for a fork's run, neither on the run nor on its commit."""
    if run.event in PULL_EVENTS:
        pulls = await _from_its_branch(github, run)
    elif mirror := _MIRROR.fullmatch(run.branch or ""):
        return {int(mirror["number"]): None}
    else:
        # Most such runs head nothing, so one page of the latest must do.
        pulls = await github.open_pulls(most=100)
    return {pull.number: pull for pull in pulls if pull.head == run.commit}


async def _from_its_branch(github: Repository, run: Run) -> list[Pull]:
    """A fork that was deleted or renamed is found only among all the open pull requests."""
    pulls = await github.open_pulls(f"{run.head_owner}:{run.branch}") if run.head_owner and run.branch else []
    return pulls if pulls or run.event != "pull_request" else await github.open_pulls()
