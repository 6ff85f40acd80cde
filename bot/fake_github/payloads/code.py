"""Commits, changed files and pull requests."""

from bot.fake_github.diffs import Change, changes
from bot.fake_github.history import Commit, merge_base
from bot.fake_github.payloads.accounts import api_url, html_url, repository, timestamp, user
from bot.fake_github.world import Json, PullRecord, RepositoryRecord

_LARGEST_PATCH = 3000  # Changed lines.


def commit(repo: RepositoryRecord, subject: Commit) -> Json:
    signature = {"name": "author", "email": "author@example.com", "date": timestamp(subject.time)}
    return {
        "sha": subject.sha,
        "html_url": f"{html_url(repo)}/commit/{subject.sha}",
        "commit": {"message": subject.message, "author": signature, "committer": signature},
        "parents": [{"sha": parent.sha} for parent in subject.parents],
    }


def file(repo: RepositoryRecord, change: Change) -> Json:
    size = change.additions + change.deletions
    payload = {
        "sha": change.sha,
        "filename": change.path,
        "status": change.status,
        "additions": change.additions,
        "deletions": change.deletions,
        "changes": size,
    }
    if change.previous_path:
        payload["previous_filename"] = change.previous_path
    if change.hunks and size <= _LARGEST_PATCH and change.path not in repo.patchless:
        payload["patch"] = change.hunks
    return payload


def pull_changes(subject: PullRecord) -> tuple[Change, ...]:
    merged = subject.merged_as
    base = merged.parents[0] if merged else subject.repo.branches[subject.base_branch]
    return changes(merge_base(base, subject.head), subject.head)


def pull(subject: PullRecord) -> Json:
    """The form in lists, which lacks `merged`."""
    repo = subject.repo
    return {
        "id": subject.id,
        "number": subject.number,
        "url": f"{api_url(repo)}/pulls/{subject.number}",
        "html_url": subject.url,
        "title": "Propose a change",
        "state": subject.state,
        "locked": subject.locked,
        "draft": False,
        "user": user(subject.author),
        "created_at": timestamp(subject.created),
        "updated_at": timestamp(subject.updated),
        "closed_at": timestamp(subject.updated) if subject.state == "closed" else None,
        "merged_at": timestamp(subject.merged_as.time) if subject.merged_as else None,
        "merge_commit_sha": subject.merged_as.sha if subject.merged_as else None,
        "head": {
            "label": subject.label,
            "ref": subject.branch,
            "sha": subject.head.sha,
            "user": user((subject.fork or repo).owner),
            "repo": None if subject.fork_deleted else repository(repo, subject.fork),
        },
        "base": {
            "label": f"{repo.owner}:{subject.base_branch}",
            "ref": subject.base_branch,
            "sha": subject.listed_base.sha,
            "user": user(repo.owner),
            "repo": repository(repo),
        },
    }


def full_pull(subject: PullRecord) -> Json:
    return pull(subject) | {
        "merged": subject.merged_as is not None,
        "mergeable": subject.mergeable if subject.state == "open" else None,
        "comments": len(subject.comments),
        "changed_files": len(pull_changes(subject)),
    }


def pull_links(repo: RepositoryRecord, sha: str, branch: str | None) -> list[Json]:
    """The `pull_requests` of a run or check: those open now that match, and never a fork's."""
    ours = {"id": repo.id, "name": repo.name, "url": api_url(repo)}
    links: list[Json] = [
        {
            "id": each.id,
            "number": each.number,
            "head": {"ref": each.branch, "sha": each.head.sha, "repo": ours},
            "base": {"ref": each.base_branch, "sha": each.listed_base.sha, "repo": ours},
        }
        for each in repo.pulls.values()
        if each.state == "open" and not each.fork and (each.head.sha == sha or each.branch == branch)
    ]
    if branch == repo.default_branch:
        theirs = {"id": 1, "name": repo.name, "url": f"{repo.world.url}/repos/stranger/{repo.name}"}
        head = {"ref": branch, "sha": repo.tip.sha, "repo": ours}
        base = head | {"repo": theirs}
        links += [
            {"id": number, "number": number, "head": head, "base": base} for number in repo.foreign_pulls
        ]
    return links
