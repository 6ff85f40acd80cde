"""Comments on pull requests, and reactions to them."""

from datetime import UTC, datetime
from typing import cast

from aiohttp import web

from bot.fake_github.faults import Fault
from bot.fake_github.payloads import accounts, events, feedback
from bot.fake_github.pulls import Comment, Pull
from bot.fake_github.replies import ApiError, found, invalid, paged, reply
from bot.fake_github.routes.table import REPO, Call, Routes
from bot.fake_github.world import Event

routes = Routes()

_READ = "issues=read; pull_requests=read"
_WRITE = "pull_requests=write"
_COMMENT = f"{REPO}/issues/comments/{{id}}"
_THREAD = f"{REPO}/issues/{{id}}/comments"
_LONGEST_BODY = 65_536
_REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


@routes.on("GET", _THREAD, _READ)
def list_comments(call: Call) -> web.Response:
    comments = found(call.repo.pulls.get(call.number())).comments
    if call.fault is Fault.LAGGING_COMMENTS:
        comments = comments[:-1]
    if text := call.request.query.get("since"):
        try:
            since = datetime.fromisoformat(text)
        except ValueError as error:
            raise invalid("IssueComment", "since", "must be in ISO 8601 format") from error
        comments = [each for each in comments if each.updated >= since.replace(tzinfo=since.tzinfo or UTC)]
    return paged(call.request, comments, feedback.comment)


@routes.on("POST", _THREAD, _WRITE)
def create_comment(call: Call) -> web.Response:
    pull = found(call.repo.pulls.get(call.number()))
    if pull.locked:
        raise ApiError(403, "Unable to create comment because issue is locked.")
    comment = cast(Pull, pull).add_comment(call.login, _body(call), by_app=True)
    _echo(call, events.issue_comment(comment, "created"))
    return reply(feedback.comment(comment), 201)


@routes.on("GET", _COMMENT, _READ)
def get_comment(call: Call) -> web.Response:
    return reply(feedback.comment(_comment(call)))


@routes.on("PATCH", _COMMENT, _WRITE)
def update_comment(call: Call) -> web.Response:
    # Write access lets an App edit anyone's comment, so nothing here stops it from taking a forged one.
    comment = _comment(call)
    _echo(call, comment.edit(_body(call)))
    return reply(feedback.comment(comment))


@routes.on("DELETE", _COMMENT, _WRITE)
def delete_comment(call: Call) -> web.Response:
    _echo(call, _comment(call).delete())
    return web.Response(status=204)


@routes.on("POST", f"{_COMMENT}/reactions", _WRITE)
def react(call: Call) -> web.Response:
    comment, content = _comment(call), call.body.get("content")
    if content not in _REACTIONS:
        raise invalid("Reaction", "content", f"{content} is not a reaction")
    is_new = content not in comment.reactions
    if is_new:
        comment.reactions.append(content)
    payload = {"id": comment.id, "content": content, "user": accounts.user(call.login)}
    return reply(payload, 201 if is_new else 200)


def _comment(call: Call) -> Comment:
    return cast(Comment, found(call.repo.comments.get(call.number())))


def _body(call: Call) -> str:
    body = call.body.get("body")
    if not isinstance(body, str) or not body.strip():
        raise invalid("IssueComment", "body", "Body cannot be blank")
    if len(body) > _LONGEST_BODY:
        raise invalid("IssueComment", "body", f"Body is too long (maximum is {_LONGEST_BODY} characters)")
    return body


def _echo(call: Call, event: Event) -> None:
    if call.world.echo_comments and not call.is_workflows:
        call.services.webhooks.deliver_soon(event)
