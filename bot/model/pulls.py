"""What is remembered of one pull request."""

from dataclasses import dataclass

from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance


@dataclass(frozen=True, slots=True, kw_only=True)
class PullState:
    comment_id: int | None
    # When a comment was last posted without our learning whether GitHub stored it.
    posted_at: float | None
    commands: tuple[QueuedCommand, ...]  # Oldest first, as are the acceptances.
    acceptances: tuple[Acceptance, ...]
