"""GitHub's JSON to our records. Much that looks certain is nullable, or absent on Enterprise Server."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from bot.diff.unified import parse_hunks
from bot.model.github import (
    CheckRun,
    Comment,
    Commit,
    Delivery,
    ListedArtifact,
    ListedJob,
    Pull,
    Run,
)
from bot.model.jobs import Annotation, ListedStep
from bot.model.patch import FileChange, Hunk, Patch

Json = dict[str, Any]


def seconds(stamp: str | None) -> float | None:
    return datetime.fromisoformat(stamp).timestamp() if stamp else None


def pull(data: Json, repo_url: str) -> Pull:
    head, base = data["head"], data["base"]
    repo = base["repo"]
    return Pull(
        number=data["number"],
        is_open=data["state"] == "open",
        merged=bool(data.get("merged") or data.get("merged_at")),
        author=(data.get("user") or {}).get("login", ""),
        head=head["sha"],
        head_branch=head["ref"],
        head_repo_id=(head.get("repo") or {}).get("id"),
        base_hint=base["sha"],
        base_branch=base["ref"],
        repo_id=repo["id"],
        repo_url=repo.get("html_url") or repo_url,
        mergeable=data.get("mergeable", True),
        default_branch=repo.get("default_branch"),
    )


def commit(data: Json) -> Commit:
    return Commit(
        sha=data["sha"],
        parents=tuple(parent["sha"] for parent in data.get("parents") or ()),
        message=(data.get("commit") or {}).get("message") or "",
    )


def run(data: Json, repo_id: int) -> Run:
    head_repo = data.get("head_repository") or {}
    # The list goes by the branch's name too, so a fork's run can list the pull request of a namesake.
    listed = data.get("pull_requests") if head_repo.get("id") in (None, repo_id) else None
    # It can also hold pull requests that live in forks, whose numbers mean nothing here.
    pulls = [p for p in listed or () if p and _base_repo_id(p) == repo_id]
    return Run(
        id=data["id"],
        attempt=data.get("run_attempt") or 1,
        workflow_id=data["workflow_id"],
        workflow=data.get("name") or data.get("path") or "workflow",
        path=data.get("path") or "",
        event=data["event"],
        commit=data["head_sha"],
        branch=data.get("head_branch"),
        head_repo_id=head_repo.get("id"),
        head_owner=(head_repo.get("owner") or {}).get("login"),
        finished=data.get("status") == "completed",
        conclusion=data.get("conclusion"),
        created_at=seconds(data.get("created_at")) or 0.0,
        pulls=tuple(p["number"] for p in pulls),
    )


def _base_repo_id(pull: Json) -> int | None:
    return ((pull.get("base") or {}).get("repo") or {}).get("id")


def job(data: Json, run: Run, repo_url: str) -> ListedJob:
    return ListedJob(
        id=data["id"],
        attempt=data.get("run_attempt") or run.attempt,
        name=data["name"],
        url=data.get("html_url") or f"{repo_url}/actions/runs/{run.id}/job/{data['id']}",
        conclusion=data.get("conclusion"),
        started_at=seconds(data.get("started_at")),
        completed_at=seconds(data.get("completed_at")),
        had_runner=bool(data.get("runner_name") or data.get("steps")),
        asked_for_runner=data.get("labels") != [],
        names_runner=bool(data.get("runner_name")),
        stopped_steps=tuple(
            ListedStep(
                name=step["name"],
                number=step["number"],
                started_at=seconds(step.get("started_at")),
                completed_at=seconds(step.get("completed_at")),
            )
            for step in data.get("steps") or ()
            if step.get("conclusion") in ("failure", "cancelled", "timed_out")
        ),
    )


def artifact(data: Json) -> ListedArtifact:
    return ListedArtifact(
        id=data["id"],
        name=data["name"],
        size=data.get("size_in_bytes") or 0,
        expired=bool(data.get("expired")),
        created_at=seconds(data.get("created_at")) or 0.0,
    )


def annotation(data: Json) -> Annotation:
    # GitHub gives an annotation with no file the path ".github".
    placed = data.get("path") not in (None, "", ".github")
    return Annotation(
        level=data.get("annotation_level") or "notice",
        message=data.get("message") or "",
        title=data.get("title") or "",
        path=data["path"] if placed else None,
        line=data.get("start_line") or None if placed else None,
        column=data.get("start_column") if placed else None,
    )


def patch(files: Iterable[Json], limit: int) -> Patch:
    """Nothing flags a list that was cut, so one that reaches GitHub's limit counts as cut."""
    changes = tuple(map(_change, files))
    return Patch(files=changes, complete=len(changes) < limit)


def _change(file: Json) -> FileChange:
    path, status = file["filename"], file["status"]
    return FileChange(
        old_path=None if status in ("added", "copied") else file.get("previous_filename") or path,
        new_path=None if status == "removed" else path,
        hunks=_hunks(file),
    )


def _hunks(file: Json) -> tuple[Hunk, ...] | None:
    if text := file.get("patch"):
        return parse_hunks(text)
    # A change too large for a patch also counts zero lines, but only a rename can truly have none.
    return () if file["status"] in ("renamed", "unchanged") and not file.get("changes") else None


def comment(data: Json) -> Comment:
    user, app = data.get("user") or {}, data.get("performed_via_github_app")
    is_bot = user.get("type") == "Bot"
    return Comment(
        id=data["id"],
        body=data.get("body") or "",
        app_id=str(app["id"]) if app and is_bot else None,
        bot_login=user.get("login") if is_bot else None,
        person=None if is_bot else user.get("login"),
        created_at=seconds(data.get("created_at")) or 0.0,
        edited=data.get("updated_at") not in (None, data.get("created_at")),
    )


def check_run(data: Json) -> CheckRun:
    output = data.get("output") or {}
    return CheckRun(
        id=data["id"],
        external_id=data.get("external_id") or "",
        conclusion=data.get("conclusion"),
        title=output.get("title") or "",
        summary=output.get("summary") or "",
        has_annotations=output.get("annotations_count") != 0,
    )


def delivery(data: Json) -> Delivery:
    return Delivery(
        id=data["id"],
        guid=data["guid"],
        event=data.get("event") or "",
        action=data.get("action"),
        status=data.get("status_code") or 0,
        delivered_at=seconds(data.get("delivered_at")) or 0.0,
    )
