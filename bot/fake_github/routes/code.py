"""A repository, its commits, files and pull requests."""

import base64
from functools import partial
from pathlib import PurePosixPath

from aiohttp import web

from bot.fake_github.diffs import changes
from bot.fake_github.history import Commit, ancestry, blob_sha, commits_between, merge_base
from bot.fake_github.payloads import accounts, code
from bot.fake_github.replies import ApiError, found, page_of, paged, query_number, reply
from bot.fake_github.routes.table import REPO, Call, Routes
from bot.fake_github.world import Json, PullRecord

routes = Routes()

_COMPARE_FILES = 300
_COMPARE_COMMITS = 250
PULL_FILES = 3000
_LARGEST_INLINE_FILE = 1024 * 1024


@routes.on("GET", REPO, "metadata=read")
def get_repository(call: Call) -> web.Response:
    return reply(accounts.repository(call.repo))


@routes.on("GET", f"{REPO}/collaborators/{{login}}/permission", "metadata=read")
def get_permission(call: Call) -> web.Response:
    login = call.text("login")
    role = call.repo.collaborators.get(login, "none" if call.repo.private else "read")
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return reply({"permission": permission, "role_name": role, "user": accounts.user(login)})


@routes.on("GET", f"{REPO}/pulls", "pull_requests=read")
def list_pulls(call: Call) -> web.Response:
    query = call.request.query
    # A `head` without its owner is ignored, not refused.
    head = query["head"] if ":" in query.get("head", "") else None
    pulls = [
        pull
        for pull in call.repo.pulls.values()
        if query.get("state", "open") in ("all", pull.state)
        and head in (None, pull.label)
        and query.get("base") in (None, pull.base_branch)
    ]
    if query.get("sort") == "updated":
        pulls.sort(key=lambda pull: pull.updated)
    direction = query.get("direction", "desc" if query.get("sort", "created") == "created" else "asc")
    return paged(call.request, pulls[::-1] if direction == "desc" else pulls, code.pull)


@routes.on("GET", f"{REPO}/pulls/{{id}}", "pull_requests=read")
def get_pull(call: Call) -> web.Response:
    return reply(code.full_pull(found(call.repo.pulls.get(call.number()))))


@routes.on("GET", f"{REPO}/pulls/{{id}}/files", "pull_requests=read")
def list_pull_files(call: Call) -> web.Response:
    files = code.pull_changes(found(call.repo.pulls.get(call.number())))
    return paged(call.request, files[:PULL_FILES], partial(code.file, call.repo))


@routes.on("GET", f"{REPO}/commits", "contents=read")
def list_commits(call: Call) -> web.Response:
    start = found(call.repo.resolve(call.request.query.get("sha", "HEAD")))
    return paged(call.request, ancestry(start), partial(code.commit, call.repo))


@routes.on("GET", f"{REPO}/commits/{{ref}}", "contents=read")
def get_commit(call: Call) -> web.Response:
    commit = named_commit(call, call.text("ref"))
    changed = changes(commit.parents[0], commit) if commit.parents else ()
    files = [code.file(call.repo, change) for change in changed[:_COMPARE_FILES]]
    return reply(code.commit(call.repo, commit) | {"files": files})


@routes.on("GET", f"{REPO}/commits/{{ref}}/pulls", "pull_requests=read")
def list_commit_pulls(call: Call) -> web.Response:
    commit = named_commit(call, call.text("ref"))
    return paged(
        call.request, [pull for pull in call.repo.pulls.values() if _brings(pull, commit)], code.pull
    )


@routes.on("GET", f"{REPO}/compare/{{span:.+}}", "contents=read")
def compare(call: Call) -> web.Response:
    repo, request = call.repo, call.request
    base, head = (found(repo.resolve(ref)) for ref in call.text("span").partition("...")[::2])
    origin, ahead, behind = merge_base(base, head), commits_between(base, head), commits_between(head, base)
    is_paged = "page" in request.query or "per_page" in request.query
    shown = page_of(request, ahead) if is_paged else ahead[-_COMPARE_COMMITS:]
    payload = {
        "status": ("diverged" if behind else "ahead") if ahead else ("behind" if behind else "identical"),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "base_commit": code.commit(repo, base),
        "merge_base_commit": code.commit(repo, origin),
        "commits": [code.commit(repo, commit) for commit in shown],
    }
    if query_number(request, "page", 1) == 1:
        payload["files"] = [code.file(repo, change) for change in changes(origin, head)[:_COMPARE_FILES]]
    return reply(payload)


@routes.on("GET", f"{REPO}/git/trees/{{ref:.+}}", "contents=read")
def get_tree(call: Call) -> web.Response:
    commit, limit = found(call.repo.resolve(call.text("ref"))), call.repo.tree_limit
    entries = [
        {"path": path, "type": "blob" if path in commit.files else "tree"}
        for path in _paths(commit)
        if "recursive" in call.request.query or "/" not in path
    ]
    return reply({"sha": commit.sha, "tree": entries[:limit], "truncated": len(entries) > limit})


@routes.on("GET", f"{REPO}/contents/{{path:.+}}", "contents=read")
def get_contents(call: Call) -> web.Response:
    commit, path = found(call.repo.resolve(call.request.query.get("ref", "HEAD"))), call.text("path")
    if path not in commit.files:
        inside = [_entry(commit, each) for each in _paths(commit) if each.rpartition("/")[0] == path]
        return reply(found(inside or None))
    content = commit.files[path]
    if ".raw" in call.request.headers.get("Accept", ""):
        return web.Response(body=content, content_type="application/vnd.github.raw", charset="utf-8")
    if len(content) > _LARGEST_INLINE_FILE:
        return reply(_entry(commit, path) | {"encoding": "none", "content": ""})
    encoded = base64.encodebytes(content).decode()
    return reply(_entry(commit, path) | {"encoding": "base64", "content": encoded})


def named_commit(call: Call, ref: str) -> Commit:
    commit = call.repo.resolve(ref)
    if commit is None:
        raise ApiError(422, f"No commit found for SHA: {ref}")
    return commit


def _brings(pull: PullRecord, commit: Commit) -> bool:
    if merged := pull.merged_as:
        return commit in commits_between(pull.rebased_onto or merged.parents[0], merged)
    # An open pull request from a fork is never listed.
    listed = pull.state == "open" and pull.fork is None
    return listed and commit in commits_between(pull.repo.branches[pull.base_branch], pull.head)


def _paths(commit: Commit) -> list[str]:
    folders = {str(folder) for path in commit.files for folder in PurePosixPath(path).parents}
    return sorted({*commit.files, *folders} - {"."})


def _entry(commit: Commit, path: str) -> Json:
    content = commit.files.get(path, b"")
    return {
        "type": "file" if path in commit.files else "dir",
        "name": path.rpartition("/")[2],
        "path": path,
        "size": len(content),
        "sha": blob_sha(content),
    }
