"""The commands in a thread that no run has answered. Pure."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from bot.action.comment_state import Memo
from bot.commands import queued_commands
from bot.limits import MAX_COMMANDS_PER_MINUTE
from bot.model.github import Comment
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Note
from bot.publish.commands import ONCE

REMEMBERED_COMMENTS = 200
# With no memo to say what was obeyed, an older command may be from before the Action was installed.
_RECENT_SECONDS = 3600
_EDITED = Note(text="Its comment was edited before logscan read it. Give the command in a new comment.")
_OLD = Note(text="It is over an hour old, and may have been carried out. Give it again if need be.")


def unanswered(
    thread: Sequence[Comment], memo: Memo | None, posted: Comment | None, now: float
) -> list[QueuedCommand]:
    """Oldest first. `posted` is the event's own comment, as it was before any edit."""
    known = memo or Memo()
    comments = {each.id: each for each in thread if each.person and each.id > known.read_to}
    is_forgotten = len(known.obeyed) >= REMEMBERED_COMMENTS and posted and posted.id < min(known.obeyed)
    if posted and posted.person and not is_forgotten:
        comments[posted.id] = posted
    by_comment = []
    for comment_id in sorted(comments.keys() - set(known.obeyed)):
        comment = comments[comment_id]
        is_old = memo is None and comment is not posted and now - comment.created_at > _RECENT_SECONDS
        if commands := list(_commands(comment, now, is_old=is_old)):
            by_comment.append(commands)
    # Each reaction is a request, and all of a repository's workflows share 1,000 an hour.
    silent = len(by_comment) - MAX_COMMANDS_PER_MINUTE
    return [replace(each, reacted=at < silent) for at, own in enumerate(by_comment) for each in own]


def was_read_as_posted(command: QueuedCommand) -> bool:
    """Whether its comment was unedited. If not, the run that the comment started has the first text."""
    return command.problem != _EDITED


def _commands(comment: Comment, now: float, *, is_old: bool) -> Iterable[QueuedCommand]:
    for command in queued_commands(comment.body, comment.id, comment.person or "", now):
        too_late = _OLD if is_old and command.verb in ONCE else None
        yield replace(command, problem=_EDITED if comment.edited else command.problem or too_late)
