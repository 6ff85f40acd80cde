"""A pull request's thread as the Action's memory of it."""

import asyncio
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from msgspec import structs

from bot.action.comment_state import Basis, Memo, memo_line, owner_of, progress_of, read_memo
from bot.action.in_process_store import StepMemory
from bot.action.unanswered import REMEMBERED_COMMENTS, unanswered, was_read_as_posted
from bot.github.errors import RefusedError, UnavailableError
from bot.github.publisher import Publisher
from bot.model.github import CheckRun, Comment
from bot.model.pulls import PullState
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance
from bot.publish.commands import ONCE
from bot.report.comment import MARKER
from bot.report.escape import clip
from bot.runs.memory import BriefMemory
from bot.runs.setbacks import Setbacks

_LOGIN = "github-actions[bot]"
_CLAIM = "rocket"
# Decisions that hold for the whole step. The other records describe what another run may since have written.
_LASTING = ("standing/", "queue-", "retried/")
_AWAITED_COMMITS = 8
_KEPT_ANSWERS = 40
_KEPT_CHARACTERS = 300


class Thread:
    """The `PullMemory` and the `Author` for one pull request. `read` it before each look."""

    id = None

    def __init__(
        self, publisher: Publisher, step: StepMemory, repo_id: int, number: int, posted: Comment | None = None
    ) -> None:
        self._publisher, self._step, self._number, self._posted = publisher, step, number, posted
        self._owner = f"{repo_id}/{number}"
        self._records = BriefMemory()
        self._memo = Memo()
        self._last_written: Memo | None = None
        self._commands: dict[str, QueuedCommand] = {}
        self._carried_out: dict[str, QueuedCommand] = {}
        self._claims: dict[int, bool] = {}
        self._checks: dict[str, list[CheckRun]] = {}
        self._comment_id: int | None = None
        self._posted_at: float | None = None
        self.comments: list[Comment] = []  # Ours, oldest first.
        self.basis = Basis()  # That of the last report, until the next one's is put here.
        self.has_commands = False  # Some are not answered in the comment.
        # Another run has reported something else since, and our check may have been written after its.
        self.was_overtaken = False
        # Workflows that have just passed on the base. If that proves no mend, looking again costs too much.
        self.passed_on_base: set[int] = set()

    async def read(self) -> None:
        thread = await self._publisher.comments(self._number)
        before, self.comments = self.comments, [each for each in thread if self._is_ours(each)]
        memo = read_memo(self.comments[0].body) if self.comments else None
        # A list can lag behind our own write, that write can be refused, and some want no comment at all.
        if self._last_written and (memo is None or before[:1] == self.comments[:1]):
            memo = self._last_written
        self.was_overtaken = bool(memo and self._last_written and not memo.judges_like(self._last_written))
        waiting = await asyncio.to_thread(unanswered, thread, memo, self._posted, time.time())
        memo = memo or Memo()
        # Another workflow can be led to post a memo, so a command is obeyed only from its author's comment.
        self._commands = {each.key: each for each in memo.answered if each.answer}
        self._commands |= {each.key: self._carried_out.get(each.key, each) for each in waiting}
        obeyed = {each.comment_id for each in waiting if each.comment_id and was_read_as_posted(each)}
        self._memo = structs.replace(
            memo,
            read_to=max([memo.read_to, *(each.id for each in thread if each.person)]),
            obeyed=tuple(sorted({*memo.obeyed, *obeyed})[-REMEMBERED_COMMENTS:]),
        )
        self.basis, self.has_commands = memo.basis, bool(waiting)
        self._records, self._checks = BriefMemory(), {}
        if self.comments:
            self._comment_id, self._posted_at = self.comments[0].id, None

    def _is_ours(self, comment: Comment) -> bool:
        """The memo tells. The login is every workflow's, and one may post what `logscan pr` printed."""
        return comment.bot_login == _LOGIN and owner_of(comment.body) == self._owner

    async def wrote(self, comment: Comment) -> bool:
        is_summary = comment.body.lstrip().startswith(MARKER)
        return self._is_ours(comment) if is_summary else comment.bot_login == _LOGIN

    async def checks(self, commit: str) -> list[CheckRun]:
        """Those that logscan made on the commit, for any pull request."""
        if commit not in self._checks:
            self._checks[commit] = []
            with suppress(RefusedError):
                self._checks[commit] = await self._publisher.check_runs(commit, self.id)
        return self._checks[commit]

    async def load(self, keys: Collection[str]) -> dict[str, tuple[bytes, float]]:
        return await self._step.load(keys) | await self._records.load(keys)

    async def save(self, values: Mapping[str, bytes]) -> None:
        for key, value in values.items():
            await (self._step if key.startswith(_LASTING) else self._records).save({key: value})

    async def visit(self, head: str) -> PullState:
        self._step.heads[self._number] = head
        return PullState(
            comment_id=self._comment_id,
            posted_at=self._posted_at,
            commands=tuple(self._commands.values()),
            acceptances=self._memo.acceptances,
        )

    async def pulls_at(self, head: str) -> list[int]:
        seen = {number for number, commit in self._step.heads.items() if commit == head}
        return sorted(seen | {int(check.external_id) for check in await self.checks(head)})

    async def note_comment(self, comment_id: int | None, *, posted_at: float | None = None) -> None:
        self._comment_id, self._posted_at = comment_id, posted_at

    async def claim_post(self, seen: PullState) -> bool:
        """Runs cannot agree on this beforehand. Each looks again afterwards, and the oldest comment stays."""
        return True

    async def claim_command(self, command: QueuedCommand) -> bool:
        """GitHub tells only the first who adds a reaction that it is new."""
        comment_id = command.comment_id or 0
        if comment_id not in self._claims:
            self._claims[comment_id] = await self._claim(comment_id)
        return self._claims[comment_id]

    async def _claim(self, comment_id: int) -> bool:
        try:
            return await self._publisher.react(comment_id, _CLAIM)
        except UnavailableError:
            return True
        except RefusedError as error:
            # Where no memo can be written either, as in a locked thread, every later run would obey again.
            is_own = self._posted is not None and self._posted.id == comment_id
            return is_own or (bool(self.comments) and "not accessible" in error.message)

    async def update_command(
        self,
        command: QueuedCommand,
        *,
        accept: Collection[Acceptance] = (),
        withdraw: Collection[Acceptance] = (),
    ) -> None:
        self._commands[command.key] = command
        if command.answer and command.verb in ONCE:
            self._carried_out[command.key] = command
        kept = (each for each in self._memo.acceptances if each not in withdraw)
        self._memo = structs.replace(self._memo, acceptances=(*kept, *accept))

    def memo(self, setbacks: Setbacks) -> str:
        awaited = dict(islice(self._step.awaited.get(self._number, {}).items(), _AWAITED_COMMITS))
        basis = structs.replace(
            self.basis,
            final=self.basis.final and not (setbacks.trouble or setbacks.awaits_base),
            awaited=awaited,
            base_runs=progress_of(self._step.noted(awaited)),
            unmended=setbacks.awaits_mend - self.passed_on_base,
        )
        shown = [each for each in self._commands.values() if each.answered_on == basis.head]
        self._last_written = structs.replace(
            self._memo,
            answered=tuple(map(_only_its_answer, shown[-_KEPT_ANSWERS:])),
            acceptances=tuple(
                replace(each, reason=clip(each.reason, _KEPT_CHARACTERS)) for each in self._memo.acceptances
            ),
            basis=basis,
        )
        return memo_line(self._last_written, self._owner)


def _only_its_answer(command: QueuedCommand) -> QueuedCommand:
    answer = command.answer and replace(command.answer, target=clip(command.answer.target, _KEPT_CHARACTERS))
    return structs.replace(command, target="", reason="", problem=None, answer=answer)
