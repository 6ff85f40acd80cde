"""Keeping exactly one comment."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256

import structlog

from bot.github.errors import RateLimitedError, RefusedError, UnavailableError
from bot.model.github import Comment
from bot.model.pulls import PullState
from bot.publish.destination import Destination
from bot.report.comment import MARKER, described_head
from bot.runs.memory import Cache

log = structlog.get_logger()
# Creating a comment has no idempotency key, and the list can lag behind a write. After a post whose fate
# is unknown, the comment must stay absent for as long as GitHub may work on a request.
_DOUBT_SECONDS = 10
_LOOK_SECONDS = 3
_RELIST_PAUSES = (0.1, 0.2, 0.4)


class InDoubtError(Exception):
    """A comment that was posted may yet appear. Look again after `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


@dataclass(frozen=True, slots=True, kw_only=True)
class _Written:
    """The comment as it was last written, which saves reading it before each edit. A stored format."""

    id: int | None  # None while there may be a second one.
    head: str | None
    digest: str


class CommentKeeper:
    def __init__(self, destination: Destination, state: PullState) -> None:
        self._author = destination.author
        self._publisher = destination.publisher
        self._memory = destination.memory
        self._state = state
        self._number = destination.pull.number
        self._ours: list[Comment] = []
        self._listed_at = 0.0
        self._key = f"comment/{self._number}"
        self._written: _Written | None = None
        # A comment was posted in place of one that was given up for lost. A later look deletes any extra.
        self.may_be_doubled = False

    async def find(self) -> None:
        written = await Cache(self._memory).one(self._key, _Written)
        if written and written.id and written.id == self._state.comment_id:
            self._written = written
        else:
            await self._read()

    async def _read(self) -> None:
        self._listed_at = time.time()
        self._ours = await self._list_ours()
        # Lists come from different replicas, so one that lacks a post of unknown fate proves little.
        for pause in _RELIST_PAUSES if self._state.posted_at else ():
            if not self._ours:
                await asyncio.sleep(pause)
                self._ours = await self._list_ours()
        if not self._ours and self._state.comment_id:
            # The list lags, or the comment was deleted, which the next edit then finds out.
            with suppress(RefusedError):
                self._ours = [await self._publisher.comment(self._state.comment_id)]

    @property
    def id(self) -> int | None:
        return self._state.comment_id

    @property
    def described_head(self) -> str | None:
        return self._written.head if self._written else described_head(self._body)

    @property
    def _body(self) -> str:
        return self._ours[0].body if self._ours else ""

    @property
    def may_exist(self) -> bool:
        return bool(self._ours or self._state.comment_id or self._state.posted_at)

    async def write(self, body: str, *, may_create: bool) -> bool:
        """Whether anything was written."""
        known, digest = self._written, sha256(body.encode()).hexdigest()
        wrote = bool(known and known.id and known.digest != digest and await self._edit(known.id, body))
        if not wrote:
            # With nothing new to say, one read shows whether someone has changed or deleted the comment.
            if known:
                await self._read()
            wrote = await self._write(body, may_create)
        sure_id = None if self.may_be_doubled else self.id
        written = _Written(id=sure_id, head=described_head(body), digest=digest)
        if self.id and written != known:
            await Cache(self._memory).keep({self._key: written})
        return wrote

    async def _write(self, body: str, may_create: bool) -> bool:
        for extra in self._ours[1:]:
            with suppress(RefusedError):
                await self._publisher.delete_comment(extra.id)
        comment_id = self._ours[0].id if self._ours else self._state.comment_id
        if comment_id is not None:
            if comment_id != self._state.comment_id:
                await self._note(comment_id)
            if _same(self._body, body):
                return False
            if await self._edit(comment_id, body):
                return True
        elif (doubt := (self._state.posted_at or 0) + _DOUBT_SECONDS - self._listed_at) > 0:
            raise InDoubtError(min(doubt, _LOOK_SECONDS))
        if may_create:
            await self._create(body)
        return may_create

    async def _list_ours(self) -> list[Comment]:
        comments = await self._publisher.comments(self._number)
        return [
            each for each in comments if each.body.lstrip().startswith(MARKER) and await self._is_ours(each)
        ]

    async def _is_ours(self, comment: Comment) -> bool:
        """Anyone can paste the marker, and so can another App."""
        return comment.id == self._state.comment_id or await self._author.wrote(comment)

    async def _edit(self, comment_id: int, body: str) -> bool:
        try:
            await self._publisher.edit_comment(comment_id, body)
        except RefusedError as error:
            if error.status != 404:
                raise
            log.info("the comment was deleted")
            self.may_be_doubled = True
            await self._note(None)
            return False
        return True

    async def _create(self, body: str) -> None:
        # A worker that was wrongly taken for dead runs beside its successor, and only one of them may post.
        if not await self._memory.claim_post(self._state):
            raise InDoubtError(_LOOK_SECONDS)
        self.may_be_doubled |= self._state.posted_at is not None
        try:
            comment_id = await self._publisher.create_comment(self._number, body)
        except (RefusedError, RateLimitedError):
            await self._note(None)
            raise
        except UnavailableError:
            await self._note(None, posted_at=time.time())
            raise
        await self._note(comment_id)

    async def _note(self, comment_id: int | None, *, posted_at: float | None = None) -> None:
        await self._memory.note_comment(comment_id, posted_at=posted_at)
        self._state = replace(self._state, comment_id=comment_id, posted_at=posted_at)


def _same(stored: str, body: str) -> bool:
    return stored.replace("\r\n", "\n").strip() == body.strip()
