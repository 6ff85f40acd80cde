"""Where a report is published, by whom, and what is remembered of having done so."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import structlog

from bot.github.errors import RefusedError
from bot.github.publisher import Publisher
from bot.github.repository import Repository
from bot.model.github import Comment, Pull
from bot.model.pulls import PullState
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance
from bot.runs.memory import Records
from bot.runs.setbacks import Setbacks

log = structlog.get_logger()


class Author(Protocol):
    """Who logscan is on GitHub."""

    @property
    def id(self) -> str | None:
        """The id of the App to which its check runs belong. None for a workflow, which has only a token."""

    async def wrote(self, comment: Comment) -> bool: ...


class PullMemory(Records, Protocol):
    """`store.pulls.PullStore` has the meaning of each method."""

    async def visit(self, head: str) -> PullState: ...

    async def pulls_at(self, head: str) -> list[int]: ...

    async def note_comment(self, comment_id: int | None, *, posted_at: float | None = None) -> None: ...

    async def claim_post(self, seen: PullState) -> bool: ...

    async def claim_command(self, command: QueuedCommand) -> bool: ...

    def memo(self, setbacks: Setbacks) -> str: ...

    async def update_command(
        self,
        command: QueuedCommand,
        *,
        accept: Collection[Acceptance] = (),
        withdraw: Collection[Acceptance] = (),
    ) -> None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Destination:
    github: Repository
    pull: Pull
    author: Author
    memory: PullMemory

    @property
    def publisher(self) -> Publisher:
        return Publisher(self.github)


@contextmanager
def unless_refused(what: str) -> Iterator[None]:
    """A locked pull request, an archived repository or a permission not granted: no retry would help."""
    try:
        yield
    except RefusedError as error:
        log.warning(f"GitHub refused the {what}", cause=str(error))
