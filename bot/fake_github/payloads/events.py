"""Webhook payloads."""

from collections.abc import Mapping
from dataclasses import asdict

from bot.fake_github.history import Commit
from bot.fake_github.installations import Installation
from bot.fake_github.payloads import accounts, actions, code, feedback
from bot.fake_github.world import (
    CheckRunRecord,
    CommentRecord,
    Event,
    Job,
    PullRecord,
    RepositoryRecord,
    RunRecord,
    World,
)


def installation_of(repo: RepositoryRecord) -> Installation:
    if repo.installation is None:
        raise ValueError(f"the App is not installed on {repo.full_name}")
    return repo.installation


def ping(world: World) -> Event:
    return Event("ping", {"zen": "Say only what you know.", "hook_id": 1, "hook": {"app_id": world.app.id}})


def installation(world: World, subject: Installation, action: str) -> Event:
    payload = {
        "action": action,
        "installation": accounts.installation(world, subject),
        "repositories": [accounts.repository_name(repo) for repo in world.repositories_of(subject)],
        "sender": accounts.user("maintainer"),
    }
    return Event("installation", payload)


def repositories_removed(repo: RepositoryRecord) -> Event:
    payload = {
        "action": "removed",
        "installation": accounts.installation(repo.world, installation_of(repo)),
        "repository_selection": "selected",
        "repositories_added": [],
        "repositories_removed": [accounts.repository_name(repo)],
        "sender": accounts.user("maintainer"),
    }
    return Event("installation_repositories", payload)


def workflow_run(run: RunRecord, action: str) -> Event:
    details = {"workflow_run": actions.run(run, run.latest), "workflow": asdict(run.workflow)}
    return _event(run.repo, "workflow_run", action, run.trigger.actor, details)


def workflow_job(job: Job) -> Event:
    details = {"workflow_job": actions.job(job)}
    return _event(job.run.repo, "workflow_job", "completed", job.run.trigger.actor, details)


def merge_group(pull: PullRecord, commit: Commit, branch: str) -> Event:
    group = {
        "head_sha": commit.sha,
        "head_ref": f"refs/heads/{branch}",
        "base_sha": commit.parents[0].sha,
        "base_ref": f"refs/heads/{pull.base_branch}",
    }
    return _event(pull.repo, "merge_group", "checks_requested", pull.author, {"merge_group": group})


def suite_requested(pull: PullRecord, commit: Commit, branch: str) -> Event:
    suite = {"head_sha": commit.sha, "head_branch": branch, "pull_requests": []}
    return _event(pull.repo, "check_suite", "requested", pull.author, {"check_suite": suite})


def pull_request(pull: PullRecord, action: str, extra: Mapping[str, object]) -> Event:
    details = {"number": pull.number, "pull_request": code.full_pull(pull), **extra}
    return _event(pull.repo, "pull_request", action, pull.author, details)


def issue_comment(comment: CommentRecord, action: str) -> Event:
    details = {"issue": feedback.issue(comment.pull), "comment": feedback.comment(comment)}
    if action == "edited":
        details["changes"] = {"body": {"from": comment.earlier_bodies[-1]}}
    return _event(comment.pull.repo, "issue_comment", action, comment.author, details)


def check_run(check: CheckRunRecord, action: str, sender: str) -> Event:
    return _event(check.repo, "check_run", action, sender, {"check_run": feedback.check_run(check)})


def check_suite(check: CheckRunRecord, action: str, sender: str) -> Event:
    return _event(check.repo, "check_suite", action, sender, {"check_suite": feedback.check_suite(check)})


def _event(
    repo: RepositoryRecord, name: str, action: str, sender: str, details: Mapping[str, object]
) -> Event:
    payload = {
        "action": action,
        **details,
        "repository": accounts.repository(repo),
        "sender": accounts.user(sender),
    }
    if repo.installation:
        payload["installation"] = {"id": repo.installation.id}
    return Event(name, payload)
