"""Webhook payloads to the few facts that we take from them."""

from dataclasses import dataclass

import msgspec

from bot.github import payloads
from bot.github.payloads import Json
from bot.github.publisher import HISTORY_OWNER
from bot.model.github import Repo, Run
from bot.model.merge_queue import QueueGroup, named_group


@dataclass(frozen=True, slots=True, kw_only=True)
class RunChanged:
    repo: Repo
    run: Run


@dataclass(frozen=True, slots=True, kw_only=True)
class JobFailed:
    repo: Repo
    id: int
    run_id: int
    attempt: int
    commit: str


@dataclass(frozen=True, slots=True, kw_only=True)
class GroupQueued:
    repo: Repo
    group: QueueGroup


@dataclass(frozen=True, slots=True, kw_only=True)
class PullChanged:
    repo: Repo
    pull: int
    left: str | None = None  # The commit that it no longer proposes.
    closed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Commented:
    repo: Repo
    pull: int
    comment_id: int
    user: str  # Empty for a bot or a deleted account.
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RerunPressed:
    repo: Repo
    commit: str
    pull: int | None  # None when all checks are re-run, as that event names only the commit.
    user: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Removed:
    installation: int
    repo_ids: tuple[int, ...] | None  # None when the whole installation is gone.


@dataclass(frozen=True, slots=True, kw_only=True)
class Added:
    repos: tuple[Repo, ...]


# Those whose work is due at once. A failed job's may wait for others.
UrgentEvent = RunChanged | GroupQueued | PullChanged | Commented | RerunPressed | Added | Removed
Event = UrgentEvent | JobFailed

_ACTIONS = {
    "workflow_run": ("requested", "in_progress", "completed"),
    "workflow_job": ("completed",),
    "pull_request": ("opened", "reopened", "synchronize", "edited", "closed"),
    "merge_group": ("checks_requested",),
    "issue_comment": ("created",),
    "check_run": ("rerequested",),
    "check_suite": ("requested", "rerequested"),
    "installation": ("created", "deleted"),
    "installation_repositories": ("added", "removed"),
}
EVENT_NAMES = frozenset(_ACTIONS)


class MalformedError(Exception):
    pass


def is_wanted(name: str, action: str | None) -> bool:
    """Whether a missed delivery is worth asking for again. A run's tells what a job's or suite's does."""
    is_echo = name == "workflow_job" or (name, action) == ("check_suite", "requested")
    return not is_echo and name in _ACTIONS and (action is None or action in _ACTIONS[name])


def read_event(name: str, data: Json, *, bots_too: bool = False) -> Event | None:
    """None for an event that needs no work, as a bot's comment does unless `bots_too`."""
    if name not in _ACTIONS:
        return None
    try:
        event = _read(name, data) if data["action"] in _ACTIONS[name] else None
        if isinstance(event, Commented) and not (event.user or bots_too):
            return None
        # The round trip checks each field's type, before a wrong one can reach the database.
        return event and msgspec.json.decode(msgspec.json.encode(event), type=type(event))
    except KeyError as error:
        raise MalformedError(f"the {name} event lacks {error}") from None
    except (TypeError, ValueError, AttributeError, msgspec.ValidationError) as error:
        raise MalformedError(f"the {name} event has a field of the wrong type: {error}") from None


def _repo_name(repository: Json) -> str:
    name: str = repository["full_name"]
    if not name.isascii():
        raise ValueError("a repository's name must be ASCII")
    return name


def _read(name: str, data: Json) -> Event | None:
    installation = data["installation"]["id"]
    if name.startswith("installation") and data["action"] in ("created", "added"):
        listed = data.get("repositories_added" if data["action"] == "added" else "repositories") or ()
        return Added(
            repos=tuple(Repo(installation=installation, id=r["id"], name=_repo_name(r)) for r in listed)
        )
    if name == "installation":
        return Removed(installation=installation, repo_ids=None)
    if name == "installation_repositories":
        return Removed(
            installation=installation, repo_ids=tuple(r["id"] for r in data["repositories_removed"])
        )
    about = data["repository"]
    repo = Repo(
        installation=installation,
        id=about["id"],
        name=_repo_name(about),
        default_branch=about.get("default_branch"),
        url=about.get("html_url"),
    )
    if name == "workflow_run":
        return RunChanged(repo=repo, run=payloads.run(data["workflow_run"], repo.id))
    if name == "workflow_job":
        return _job_failed(repo, data[name])
    if name == "merge_group":
        queued = data[name]
        group = named_group(queued["head_ref"], queued["head_sha"], queued.get("base_sha"))
        return GroupQueued(repo=repo, group=group) if group else None
    if (name, data["action"]) == ("check_suite", "requested"):
        # Of a group that starts no workflow, only this tells an App that may not read the queue.
        group = named_group(data[name].get("head_branch") or "", data[name].get("head_sha") or "")
        return GroupQueued(repo=repo, group=group) if group else None
    if name == "pull_request":
        return _pull_changed(repo, data)
    if name == "issue_comment":
        return _commented(repo, data)
    number = data[name].get("external_id") or ""
    if number == HISTORY_OWNER:
        return None  # It says nothing of any pull request.
    return RerunPressed(
        repo=repo,
        commit=data[name]["head_sha"],
        pull=int(number) if number.isdecimal() else None,
        user=data["sender"]["login"],
    )


def _job_failed(repo: Repo, job: Json) -> JobFailed | None:
    if job["conclusion"] not in ("failure", "timed_out"):
        return None
    attempt = job.get("run_attempt") or 1
    return JobFailed(repo=repo, id=job["id"], run_id=job["run_id"], attempt=attempt, commit=job["head_sha"])


def _pull_changed(repo: Repo, data: Json) -> PullChanged | None:
    if data["action"] == "edited" and "base" not in (data.get("changes") or {}):
        return None
    pull, closed = data["pull_request"], data["action"] == "closed"
    left = (pull.get("head") or {}).get("sha") if closed else data.get("before")
    return PullChanged(repo=repo, pull=pull["number"], left=left, closed=closed)


def _commented(repo: Repo, data: Json) -> Commented | None:
    comment = data["comment"]
    user = comment["user"]
    if "pull_request" not in data["issue"]:
        return None
    return Commented(
        repo=repo,
        pull=data["issue"]["number"],
        comment_id=comment["id"],
        user=user["login"] if user and user.get("type") != "Bot" else "",
        body=comment["body"] or "",
    )
