"""Reviews of pull requests, and their comments on lines."""

import re
from typing import Any

from aiohttp import web

from bot.fake_github.payloads import code, feedback
from bot.fake_github.replies import ApiError, found, invalid, paged, reply
from bot.fake_github.routes.table import REPO, Call, Routes
from bot.fake_github.world import PullRecord, ReviewCommentRecord, ReviewRecord

routes = Routes()

_HUNK = re.compile(r"^@@ -\S+ \+(?P<start>\d+)(?:,(?P<count>\d+))? @@", re.MULTILINE)
_LONGEST_BODY = 65_536


@routes.on("GET", f"{REPO}/pulls/{{id}}/comments", "pull_requests=read")
def list_review_comments(call: Call) -> web.Response:
    pull = found(call.repo.pulls.get(call.number()))
    return paged(call.request, pull.review_comments, lambda each: feedback.review_comment(pull, each))


@routes.on("POST", f"{REPO}/pulls/{{id}}/reviews", "pull_requests=write")
def create_review(call: Call) -> web.Response:
    """One comment that is not on the diff refuses them all, and the reply does not say which."""
    pull, body = found(call.repo.pulls.get(call.number())), call.body
    if pull.locked:
        raise ApiError(422, "Unprocessable Entity: lock prevents review")
    if body.get("event") == "COMMENT" and not body.get("body"):
        raise invalid("PullRequestReview", "body", "is required for a comment")
    if body.get("commit_id", pull.head.sha) != pull.head.sha:
        raise invalid(
            "PullRequestReview", "commit_id", "is not the head, which is all that this server takes"
        )
    author = found(call.token).login
    comments = [_comment(call, pull, author, each) for each in body.get("comments", ())]
    review = ReviewRecord(
        id=call.world.next_id(), body=body.get("body", ""), comments=comments, is_pending="event" not in body
    )
    pull.reviews.append(review)
    return reply({"id": review.id, "state": "PENDING" if review.is_pending else "COMMENTED"})


def _comment(call: Call, pull: PullRecord, author: str, given: Any) -> ReviewCommentRecord:
    path, line, body = given.get("path"), given.get("line"), given.get("body")
    start = given.get("start_line", line)
    if not isinstance(body, str) or not 0 < len(body) <= _LONGEST_BODY:
        raise invalid("PullRequestReviewComment", "body", "is blank or too long")
    patch = next((change.hunks for change in code.pull_changes(pull) if change.path == path), "")
    hunks = [range(int(h["start"]), int(h["start"]) + int(h["count"] or 1)) for h in _HUNK.finditer(patch)]
    is_on_the_head = given.get("side", "RIGHT") == given.get("start_side", "RIGHT") == "RIGHT"
    if not (is_on_the_head and any(start in hunk and line in hunk for hunk in hunks)):
        raise ApiError(422, "Unprocessable Entity: Line could not be resolved")
    if "start_line" in given and start >= line:
        raise ApiError(422, "Unprocessable Entity: start_line must precede the end line")
    return ReviewCommentRecord(
        id=call.world.next_id(),
        author=author,
        body=body,
        commit=pull.head,
        path=path,
        start_line=start,
        line=line,
    )
