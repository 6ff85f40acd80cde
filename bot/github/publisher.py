"""What we write to a repository, and the reads that find what we wrote before."""

from collections.abc import Sequence

from bot.github import payloads
from bot.github.payloads import Json
from bot.github.repository import Repository
from bot.model.check import CheckAnnotation, CheckOutput
from bot.model.github import CheckRun, Comment, ReviewComment, Suggestion

CHECK_NAME = "logscan"
SET_ASIDE_NAME = "logscan (earlier)"
HISTORY_CHECK_NAME = "logscan history"
# Its external id, where a pull request's check run has the pull request's number.
HISTORY_OWNER = "history"
ANNOTATIONS_PER_REQUEST = 50
_MOST_CHECKS = 1000  # GitHub keeps no more of one name.


class Publisher:
    def __init__(self, repository: Repository) -> None:
        self._calls = repository.calls

    async def comments(self, number: int) -> list[Comment]:
        return [payloads.comment(item) for item in await self._calls.items(f"/issues/{number}/comments")]

    async def comment(self, comment_id: int) -> Comment:
        return payloads.comment(await self._calls.get(f"/issues/comments/{comment_id}"))

    async def create_comment(self, number: int, body: str) -> int:
        return int((await self._calls.post(f"/issues/{number}/comments", {"body": body}))["id"])

    async def edit_comment(self, comment_id: int, body: str) -> None:
        await self._calls.patch(f"/issues/comments/{comment_id}", {"body": body})

    async def delete_comment(self, comment_id: int) -> None:
        await self._calls.delete(f"/issues/comments/{comment_id}")

    async def react(self, comment_id: int, content: str) -> bool:
        """False if we had reacted in this way already."""
        return await self._calls.create(f"/issues/comments/{comment_id}/reactions", {"content": content})

    async def review_comments(self, number: int) -> list[ReviewComment]:
        found = await self._calls.items(f"/pulls/{number}/comments")
        return [ReviewComment(comment=payloads.comment(item), line=item.get("line")) for item in found]

    async def create_review(
        self, number: int, commit: str, body: str, comments: Sequence[Suggestion]
    ) -> None:
        """Without an event, a review would stay pending and unseen."""
        review = {"commit_id": commit, "event": "COMMENT", "body": body}
        await self._calls.post(
            f"/pulls/{number}/reviews", review | {"comments": list(map(_on_lines, comments))}
        )

    async def rerun_failed_jobs(self, run_id: int) -> None:
        await self._calls.post(f"/actions/runs/{run_id}/rerun-failed-jobs")

    async def check_runs(self, commit: str, app_id: str | None, name: str = CHECK_NAME) -> list[CheckRun]:
        """Those of the App, or with no id, those that a workflow's token made for a pull request."""
        path, query = f"/commits/{commit}/check-runs", {"app_id": app_id} if app_id else {}
        found = await self._calls.items(
            path, "check_runs", most=_MOST_CHECKS, check_name=name, filter="all", **query
        )
        return [payloads.check_run(item) for item in found if app_id or _is_by_a_workflow(item)]

    async def create_check(
        self,
        commit: str,
        owner: str,
        output: CheckOutput,
        url: str,
        annotations: Sequence[CheckAnnotation],
        name: str = CHECK_NAME,
    ) -> int:
        identity = {"name": name, "head_sha": commit, "external_id": owner}
        return int((await self._calls.post("/check-runs", identity | _check(output, url, annotations)))["id"])

    async def edit_check(
        self, check_id: int, output: CheckOutput, url: str, annotations: Sequence[CheckAnnotation]
    ) -> None:
        """GitHub appends `annotations` to those that the check run has."""
        await self._calls.patch(f"/check-runs/{check_id}", _check(output, url, annotations))

    async def set_check_aside(self, check: CheckRun) -> bool:
        """It cannot be deleted, but under another name it satisfies no rule. False if it kept its name."""
        path = f"/check-runs/{check.id}"
        reply = await self._calls.patch(path, {"name": SET_ASIDE_NAME})
        if (reply or {}).get("name") == CHECK_NAME:
            return False
        # Jobs that wait for all checks heed any name. Under the old one, this would have been a pass.
        if check.conclusion not in ("success", "skipped"):
            await self._calls.patch(path, {"status": "completed", "conclusion": "skipped"})
        return True


def _is_by_a_workflow(check: Json) -> bool:
    """A job that happens to bear the name is Actions' check run too, but has a GUID for its external id."""
    slug = (check.get("app") or {}).get("slug")
    return slug in (None, "github-actions") and (check.get("external_id") or "").isdecimal()


def _on_lines(comment: Suggestion) -> Json:
    start = {"start_line": comment.line, "start_side": "RIGHT"} if comment.line < comment.end_line else {}
    return {"path": comment.path, "body": comment.body, "line": comment.end_line, "side": "RIGHT", **start}


def _check(output: CheckOutput, url: str, annotations: Sequence[CheckAnnotation]) -> Json:
    shown: Json = {"title": output.title, "summary": output.summary}
    if annotations:
        shown["annotations"] = [_annotation(annotation) for annotation in annotations]
    link = {"details_url": url} if url else {}
    return {"status": "completed", "conclusion": output.conclusion, "output": shown} | link


def _annotation(annotation: CheckAnnotation) -> Json:
    columns = {"start_column": annotation.column, "end_column": annotation.column}
    return {
        "path": annotation.path,
        "start_line": annotation.line,
        "end_line": annotation.line,
        "annotation_level": annotation.level,
        "title": annotation.title,
        "message": annotation.message,
    } | (columns if annotation.column else {})
