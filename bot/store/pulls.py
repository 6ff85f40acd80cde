"""What we remember of one pull request: its comment, its commands, and what was accepted."""

import time
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from bot.model.github import Repo
from bot.model.pulls import PullState
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance
from bot.runs.setbacks import Setbacks
from bot.store import tables
from bot.store.database import Database, in_batches
from bot.store.json_records import as_json, records_in
from bot.store.repo_rows import RepoRows
from bot.store.results import ResultStore


class PullStore(ResultStore):
    def __init__(self, database: Database, repo: Repo, number: int) -> None:
        super().__init__(database, repo)
        self._rows = RepoRows(database, repo, pull=number)

    async def visit(self, head: str) -> PullState:
        """The pull request's state. The visit also keeps all of it from being pruned."""

        def read(connection: sa.Connection) -> PullState:
            def rows(table: sa.Table) -> Sequence[sa.Row[*tuple[object, ...]]]:
                query = table.select().where(self._rows.within(table)).order_by(table.c.stored_at)
                return connection.execute(query).all()

            connection.execute(self._database.upsert(tables.pulls, self._rows.row(head=head)))
            [pull] = rows(tables.pulls)
            if (pull.posted_at or 0) > (now := time.time()):  # The clock was set back.
                connection.execute(
                    tables.pulls.update().where(self._rows.within(tables.pulls)).values(posted_at=now)
                )
                [pull] = rows(tables.pulls)
            return PullState(
                comment_id=pull.comment_id,
                posted_at=pull.posted_at,
                commands=tuple(records_in(rows(tables.orders), QueuedCommand)),
                acceptances=tuple(records_in(rows(tables.acceptances), Acceptance)),
            )

        return await self._database.transact(read)

    async def note_comment(self, comment_id: int | None, *, posted_at: float | None = None) -> None:
        update = tables.pulls.update().where(self._rows.within(tables.pulls))
        await self._database.execute(update.values(comment_id=comment_id, posted_at=posted_at))

    async def claim_post(self, seen: PullState) -> bool:
        """Note that a comment is about to be posted, unless another worker has posted one since `seen`."""
        table = tables.pulls
        unchanged = self._rows.within(
            table,
            table.c.comment_id.is_not_distinct_from(seen.comment_id),
            table.c.posted_at.is_not_distinct_from(seen.posted_at),
        )
        claim = table.update().where(unchanged).values(comment_id=None, posted_at=time.time())
        return bool(await self._database.rows(claim.returning(table.c.pull)))

    async def claim_command(self, command: QueuedCommand) -> bool:
        """Whether the caller is the one to carry it out. The queue runs one refresh of a pull at a time."""
        return True

    def memo(self, setbacks: Setbacks) -> str:
        """A hidden line for the comment of a report with these setbacks. With a database, none is needed."""
        return ""

    async def commands_since(self, moment: float) -> list[QueuedCommand]:
        # Those from the future came before the clock was set back.
        is_recent = tables.orders.c.stored_at.between(moment, time.time() + 1)
        return records_in(await self._rows.select(tables.orders, is_recent), QueuedCommand)

    async def add_commands(self, commands: Sequence[QueuedCommand]) -> None:
        """A command that is stored already stays as it is, so a repeated delivery is not obeyed twice."""
        now = time.time()
        rows = [
            # The microseconds keep one comment's commands in their order.
            self._rows.row(key=command.key, record=as_json(command), stored_at=now + index * 1e-6)
            for index, command in enumerate(commands)
        ]
        await self._database.add_missing(tables.orders, rows)

    async def update_command(
        self,
        command: QueuedCommand,
        *,
        accept: Collection[Acceptance] = (),
        withdraw: Collection[Acceptance] = (),
    ) -> None:
        """A command's answer and its effect are stored together, or not at all."""
        table, accepted = tables.orders, tables.acceptances
        statements: list[sa.Executable] = [
            table.update()
            .where(self._rows.within(table, table.c.key == command.key))
            .values(record=as_json(command))
        ]
        for keys in map(accepted.c.key.in_, in_batches([each.target.lower() for each in withdraw])):
            statements.append(accepted.delete().where(self._rows.within(accepted, keys)))
        for each in accept:
            row = self._rows.row(key=each.target.lower(), record=as_json(each))
            statements.append(self._database.upsert(accepted, row))
        await self._database.execute(*statements)
