"""Carrying out slash commands."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from bot.commands import Command, Role, Verb, needs_role, refusal
from bot.compare.accept import accept, lookup
from bot.github.errors import RefusedError, UnavailableError
from bot.github.publisher import Publisher
from bot.github.repository import Repository
from bot.limits import MAX_COMMANDS_PER_MINUTE
from bot.model.github import Pull, Run
from bot.model.tasks import Order
from bot.model.verdict import Acceptance, Answer, Note, Verdict
from bot.pipeline.assess import Assessment
from bot.store.pulls import PullState, PullStore

# The comment keeps the answers to this many of the latest comments, until the next push.
_COMMENTS_ANSWERED = 3


class Orders:
    def __init__(self, github: Repository, pull: Pull, store: PullStore, state: PullState) -> None:
        self._github = github
        self._publisher = Publisher(github)
        self._pull = pull
        self._store = store
        self._orders = {order.key: order for order in state.orders}
        self._refusals: dict[str, Note] = {}
        self.acceptances = list(state.acceptances)
        self.waiting = [order.key for order in state.orders if order.answer is None]

    @property
    def rerun_asked_at(self) -> float:
        """When the latest rerun that is yet to be carried out was asked for, or 0."""
        allowed = (self._orders[key] for key in self.waiting if key not in self._refusals)
        return max((order.received_at for order in allowed if order.verb == Verb.RERUN), default=0)

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The Re-run button gets none: the check run is its answer."""
        shown = [o for o in self._orders.values() if o.answered_on == self._pull.head and o.comment_id]
        latest = list(dict.fromkeys(order.comment_id for order in shown))[-_COMMENTS_ANSWERED:]
        return tuple(
            order.answer
            for order in shown
            if order.answer and (order.comment_id in latest or order.key in self.waiting)
        )

    async def acknowledge(self) -> None:
        """Decide who may do what, and say so at once with a reaction."""
        writers: dict[str, bool] = {}
        for order in (self._orders[key] for key in self.waiting):
            if note := await self._refusal(order, writers):
                self._refusals[order.key] = note
        unseen = [self._orders[key] for key in self.waiting if not self._orders[key].reacted]
        for comment_id in filter(None, dict.fromkeys(order.comment_id for order in unseen)):
            own = [order for order in unseen if order.comment_id == comment_id]
            refused = any(order.key in self._refusals or order.problem for order in own)
            for _ in range(2):
                # Reacting twice is harmless, and failing to react never stops a command.
                with suppress(RefusedError, UnavailableError):
                    await self._publisher.react(comment_id, "confused" if refused else "+1")
                    break
            for order in own:
                await self._update(replace(order, reacted=True))

    async def obey(self, assessment: Assessment) -> None:
        for key in self.waiting:
            order = self._orders[key]
            if note := self._refusals.get(key) or order.problem:
                await self._answer(order, note, refused=True)
            elif order.verb == Verb.RETRY:
                await self._retry(order, assessment.failed_runs)
            elif order.verb == Verb.IGNORE:
                await self._ignore(order, assessment.report.verdict)
            elif order.verb == Verb.UNIGNORE:
                await self._unignore(order, assessment.report.verdict)
            elif order.verb == Verb.RERUN:
                await self._answer(order, Note(text="Downloaded, scanned and compared both sides again."))
            else:
                await self._answer(order, None)

    async def _refusal(self, order: Order, writers: dict[str, bool]) -> Note | None:
        if order.flood:
            return Note(
                text=f"A pull request takes {MAX_COMMANDS_PER_MINUTE} commands a minute. Try again shortly."
            )
        if order.comment_id is None:
            return None  # GitHub shows the Re-run button only to people with write access.
        command = Command(verb=Verb(order.verb))
        is_author = order.user.lower() == self._pull.author.lower()
        if needs_role(command, is_author) and order.user not in writers:
            writers[order.user] = await self._github.can_write(order.user)
        role = Role.WRITER if writers.get(order.user) else Role.AUTHOR if is_author else Role.STRANGER
        return refusal(command, role)

    async def _retry(self, order: Order, runs: Sequence[Run]) -> None:
        if not runs:
            return await self._answer(
                order, Note(text="No job has failed, so there is nothing to retry."), refused=True
            )
        sentences, quoted, asked = [], [], False
        for run in runs:
            try:
                await self._publisher.rerun_failed_jobs(run.id)
                sentences.append("Asked GitHub to re-run the failed jobs of {}.")
                quoted.append(run.workflow)
                asked = True
            except RefusedError as error:
                if "not accessible" in error.message:
                    note = Note(text="The App lacks the permission {} here.", quoted=("actions: write",))
                    return await self._answer(order, note, refused=True)
                sentences.append("GitHub would not re-run {}: {}.")
                quoted += [run.workflow, error.message]
        return await self._answer(
            order, Note(text=" ".join(sentences), quoted=tuple(quoted)), refused=not asked
        )

    async def _ignore(self, order: Order, verdict: Verdict) -> None:
        if not lookup(verdict, order.target):
            note = Note(text="No diagnostic here has the id or code {}.", quoted=(order.target,))
            return await self._answer(order, note, refused=True)
        acceptance = Acceptance(target=order.target, user=order.user, reason=order.reason)
        self.acceptances = [a for a in self.acceptances if a.target.lower() != order.target.lower()] + [
            acceptance
        ]
        note = Note(text="Accepted {} for this pull request.", quoted=(order.target,))
        return await self._answer(order, note, accepted=acceptance)

    async def _unignore(self, order: Order, verdict: Verdict) -> None:
        target = order.target.lower()
        covering = {found.acceptance for found in lookup(accept(verdict, self.acceptances), order.target)}
        # An id can have grown since it was accepted. A whole rule is taken back only by its code.
        withdrawn = [
            each
            for each in self.acceptances
            if each.target.lower() == target or (each in covering and target.startswith(each.target.lower()))
        ]
        if withdrawn:
            self.acceptances = [each for each in self.acceptances if each not in withdrawn]
            note = Note(text="{} is no longer accepted.", quoted=(order.target,))
        elif rule := next(filter(None, covering), None):
            note = Note(
                text="{} is accepted as {}. Unignore that instead.", quoted=(order.target, rule.target)
            )
        else:
            note = Note(text="{} was not accepted.", quoted=(order.target,))
        await self._answer(order, note, refused=not withdrawn, withdrawn=withdrawn)

    async def _answer(
        self,
        order: Order,
        note: Note | None,
        *,
        refused: bool = False,
        accepted: Acceptance | None = None,
        withdrawn: Sequence[Acceptance] = (),
    ) -> None:
        answer = Answer(user=order.user, verb=order.verb, target=order.target, refused=refused, note=note)
        await self._update(replace(order, answer=answer, answered_on=self._pull.head), accepted, withdrawn)

    async def _update(
        self, order: Order, accepted: Acceptance | None = None, withdrawn: Sequence[Acceptance] = ()
    ) -> None:
        await self._store.update_order(order, accept=accepted, withdraw=withdrawn)
        self._orders[order.key] = order
