"""Carrying out slash commands."""

from contextlib import suppress

from msgspec.structs import replace

from bot.assess.report import Assessment
from bot.commands import Role, SlashCommand, Verb, needs_role, refusal
from bot.github.errors import RefusedError, UnavailableError
from bot.limits import MAX_COMMANDS_PER_MINUTE
from bot.model.github import Run
from bot.model.pulls import PullState
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Answer, Note
from bot.publish.command_outcomes import Reply, ignore, refuse, rerun, together, unignore
from bot.publish.destination import Destination
from bot.publish.report import with_acceptances
from bot.publish.rerun_jobs import retry_run
from bot.publish.suggest import suggest

# Until the next push, the comment keeps the answers to this many of the latest comments, and to all that
# came so shortly before the last that their authors may not have read them.
_COMMENTS_ANSWERED = 3
_UNREAD_SECONDS = 60
_REACTION_TRIES = 2
# Carrying one of these out a second time would show.
ONCE = (Verb.RETRY, Verb.SUGGEST)
_FLOOD = Note(text=f"A pull request takes {MAX_COMMANDS_PER_MINUTE} commands a minute. Try again shortly.")


class CommandDesk:
    """The commands that wait on one pull request, and the answers that its comment shows."""

    def __init__(self, destination: Destination, state: PullState) -> None:
        self._destination = destination
        self._github = destination.github
        self._publisher = destination.publisher
        self._pull = destination.pull
        self._memory = destination.memory
        self._commands = {command.key: command for command in state.commands}
        self._waiting = [command.key for command in state.commands if command.answer is None]
        self._refusals: dict[str, Note] = {}
        self._writers: dict[str, bool] = {}
        self.acceptances = list(state.acceptances)
        self.restarted = False  # GitHub was asked to run jobs again, which no report shows yet.

    @property
    def need_a_comment(self) -> bool:
        return bool(self._waiting or self.answers)

    @property
    def rerun_asked_at(self) -> float:
        """When the latest rerun that is yet to be carried out was asked for, or 0."""
        allowed = (self._commands[key] for key in self._waiting if key not in self._refusals)
        return max((command.received_at for command in allowed if command.verb == Verb.RERUN), default=0)

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The Re-run button gets none: the check run is its answer."""
        shown = [o for o in self._commands.values() if o.answered_on == self._pull.head and o.comment_id]
        latest = list(dict.fromkeys(command.comment_id for command in shown))[-_COMMENTS_ANSWERED:]
        since = max((command.received_at for command in shown), default=0) - _UNREAD_SECONDS
        recent = (
            o for o in shown if o.comment_id in latest or o.key in self._waiting or o.received_at > since
        )
        distinct = dict.fromkeys((command.comment_id, command.answer) for command in recent)
        return tuple(answer for _, answer in distinct if answer)

    async def acknowledge(self) -> None:
        """Decide who may do what, and say so at once with a reaction."""
        unseen: dict[int, list[QueuedCommand]] = {}
        for command in (self._commands[key] for key in self._waiting):
            if note := await self._refusal(command) or command.problem:
                self._refusals[command.key] = note
            if command.comment_id and not command.reacted:
                unseen.setdefault(command.comment_id, []).append(command)
        for comment_id, commands in unseen.items():
            refused = any(command.key in self._refusals for command in commands)
            await self._react(comment_id, "confused" if refused else "+1")
            for command in commands:
                self._commands[command.key] = replace(command, reacted=True)
                await self._memory.update_command(self._commands[command.key])

    async def obey(self, assessment: Assessment) -> None:
        for command in (self._commands[key] for key in self._waiting):
            await self._answer(command, await self._carry_out(command, assessment))

    async def _refusal(self, command: QueuedCommand) -> Note | None:
        if command.flood:
            return _FLOOD
        if command.comment_id is None:
            return None  # GitHub shows the Re-run button only to people with write access.
        asked = SlashCommand(verb=Verb(command.verb))
        is_author = command.user.lower() == self._pull.author.lower()
        if needs_role(asked, is_author) and await self._can_write(command.user):
            return refusal(asked, Role.WRITER)
        return refusal(asked, Role.AUTHOR if is_author else Role.STRANGER)

    async def _can_write(self, user: str) -> bool:
        if user not in self._writers:
            self._writers[user] = await self._github.can_write(user)
        return self._writers[user]

    async def _react(self, comment_id: int, content: str) -> None:
        """Reacting twice is harmless, and failing to react never stops a command."""
        for _ in range(_REACTION_TRIES):
            with suppress(RefusedError, UnavailableError):
                await self._publisher.react(comment_id, content)
                return

    async def _carry_out(self, command: QueuedCommand, assessment: Assessment) -> Reply:
        if note := self._refusals.get(command.key):
            # An unknown command is taken for `help`, which is then given.
            return Reply(note=note, refused=command.flood or command.verb != Verb.HELP)
        if command.verb in ONCE and not await self._memory.claim_command(command):
            return Reply(note=Note(text="Another run of logscan has taken care of it."))
        match command.verb:
            case Verb.RERUN:
                return rerun(assessment.report, assessment.setbacks.not_renewed)
            case Verb.RETRY if assessment.failed_runs:
                return together([await self._retry(run) for run in assessment.failed_runs])
            case Verb.RETRY if assessment.report.queue_failure:
                return refuse("The merge queue's runs are not retried. Add the pull request to it again.")
            case Verb.RETRY if assessment.report.pending:
                return refuse("GitHub cannot re-run a workflow that is still running.")
            case Verb.RETRY:
                return refuse("No job has failed, so there is nothing to retry.")
            case Verb.SUGGEST:
                report = await with_acceptances(assessment.report, self.acceptances)
                return await suggest(self._destination, report, command.user)
            case Verb.IGNORE:
                return ignore(command, assessment.report.verdict, self.acceptances)
            case Verb.UNIGNORE:
                return unignore(command, assessment.report.verdict, self.acceptances)
        return Reply()

    async def _retry(self, run: Run) -> Reply:
        reply = await retry_run(self._destination, run)
        self.restarted |= not reply.refused
        return reply

    async def _answer(self, command: QueuedCommand, reply: Reply) -> None:
        answer = Answer(
            user=command.user,
            verb=command.verb,
            target=reply.target or command.target,
            refused=reply.refused,
            note=reply.note,
        )
        command = self._commands[command.key] = replace(command, answer=answer, answered_on=self._pull.head)
        await self._memory.update_command(command, accept=reply.accepted, withdraw=reply.withdrawn)
        kept = [each for each in self.acceptances if each not in reply.withdrawn]
        self.acceptances = [*kept, *reply.accepted]
