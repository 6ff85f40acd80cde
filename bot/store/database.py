"""Opening the database, and running transactions off the event loop."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import alembic.command
import alembic.config
import alembic.util
import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.dialects import postgresql, sqlite

from bot.settings import Settings, SettingsError

T = TypeVar("T")
SQLITE_FILE = "logscan.sqlite"
MIGRATIONS = Path(__file__).with_name("migrations")
# Failures that time may mend: a server away, a full disk, no free connection.
OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
_MIGRATION_LOCK = 0x6C6F677363616E  # Any number that other users of the server are unlikely to take.
_POSTGRES_THREADS = 4
_VALUES_AT_ONCE = 500
# Kept open, for our threads and for those of DBOS, which shares the engine.
_CONNECTIONS = 8
_PRAGMAS = (
    "auto_vacuum=INCREMENTAL",  # Lets pruning give space back to the disk. Takes effect only on a new file.
    "journal_mode=WAL",
    "synchronous=NORMAL",
    "foreign_keys=ON",  # DBOS relies on it.
    "secure_delete=ON",  # What an uninstall deletes does not linger in free pages.
)


class _Batch(NamedTuple):
    works: list[Callable[[sa.Connection], object]]
    committed: asyncio.Task[None]


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        # SQLite has one writer, and threads that queue here are served sooner than those that poll its lock.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else _POSTGRES_THREADS, "store")
        # Its own, so that a webhook's answer does not wait behind the tasks' queries.
        self._committer = ThreadPoolExecutor(1, "commit")
        self._batch: _Batch | None = None
        self._committing = asyncio.Lock()

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        def run() -> T:
            with self.engine.begin() as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._threads, run)

    async def commit_durably(self, work: Callable[[sa.Connection], object]) -> None:
        """Returns once `work`, and all before it, would outlast a power cut. A burst shares one commit."""
        if self._batch is None:
            works: list[Callable[[sa.Connection], object]] = []
            self._batch = _Batch(works, asyncio.create_task(self._commit(works)))
        self._batch.works.append(work)
        await asyncio.shield(self._batch.committed)

    async def _commit(self, works: list[Callable[[sa.Connection], object]]) -> None:
        def run() -> None:
            with self.engine.connect() as connection, _synced(connection):
                for work in works:
                    work(connection)
                connection.commit()

        async with self._committing:
            self._batch = None
            await asyncio.get_running_loop().run_in_executor(self._committer, run)

    def now(self) -> sa.ColumnElement[float]:
        """In epoch seconds, by the one clock that all of the database's users share."""
        if self.is_sqlite:
            return sa.literal(time.time())
        return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)

    async def rows(self, query: sa.Executable) -> list[Any]:
        return await self.transact(lambda connection: list(connection.execute(query)))

    async def execute(self, *statements: sa.Executable) -> None:
        """Run the statements in one transaction."""
        await self.transact(lambda connection: [connection.execute(each) for each in statements])

    async def add_missing(
        self, table: sa.Table, rows: Sequence[dict[str, Any]], *first: sa.Executable
    ) -> None:
        """Insert any number of rows, other than those whose key is taken, in one transaction with `first`."""

        def add(connection: sa.Connection) -> None:
            for statement in first:
                connection.execute(statement)
            if rows:
                connection.execute(self.insert(table).on_conflict_do_nothing(), rows)

        if rows or first:
            await self.transact(add)

    async def replace_all(self, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
        """Store any number of whole rows, each in place of the one that has its key."""
        insert = self.insert(table)
        changes = {each.name: insert.excluded[each.name] for each in table.columns if not each.primary_key}
        upsert = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
        if rows:
            await self.transact(lambda connection: connection.execute(upsert, rows))

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def upsert(
        self, table: sa.Table, row: dict[str, Any], where: sa.ColumnElement[bool] | None = None
    ) -> sa.Executable:
        key = [column.name for column in table.primary_key]
        changes = {name: value for name, value in row.items() if name not in key}
        return (
            self.insert(table)
            .values(row)
            .on_conflict_do_update(index_elements=key, set_=changes, where=where)
        )

    def migrate(self) -> None:
        config = alembic.config.Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.engine.begin() as connection:
            # Processes that start together would otherwise all find the tables missing.
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock)
            config.attributes["connection"] = connection
            alembic.command.upgrade(config, "head")

    def close(self) -> None:
        self._threads.shutdown()
        self._committer.shutdown()
        self.engine.dispose()


def database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
    try:
        return sa.make_url(settings.database_url)
    except (sa.exc.ArgumentError, ValueError):
        raise SettingsError("DATABASE_URL is not of the form postgresql://user:password@host/name") from None


@contextmanager
def open_database(settings: Settings) -> Iterator[Database]:
    """The database, migrated. On SQLite this process is then its only user."""
    with ExitStack() as stack:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            if settings.database_url is None:
                stack.enter_context(FileLock(settings.data_dir / f"{SQLITE_FILE}.lock", timeout=0))
        except Timeout:
            raise SettingsError(
                f"another logscan process is already using the SQLite file in LOGSCAN_DATA_DIR "
                f"({settings.data_dir}); to run several, set DATABASE_URL to a PostgreSQL database"
            ) from None
        except OSError as error:
            raise SettingsError(
                f"LOGSCAN_DATA_DIR ({settings.data_dir}) cannot be used: {error.strerror}"
            ) from None
        database = Database(database_url(settings))
        stack.callback(database.close)
        variable = "LOGSCAN_DATA_DIR" if database.is_sqlite else "DATABASE_URL"
        try:
            database.migrate()
        except sa.exc.DBAPIError as error:
            raise SettingsError(f"the database in {variable} cannot be opened: {cause_of(error)}") from None
        except alembic.util.CommandError:
            raise SettingsError(f"the database in {variable} was written by a newer logscan") from None
        yield database


def in_batches(values: Collection[T]) -> list[list[T]]:
    """For `IN` lists: a statement takes only so many parameters."""
    listed = list(values)
    return [listed[start : start + _VALUES_AT_ONCE] for start in range(0, len(listed), _VALUES_AT_ONCE)]


def cause_of(error: sa.exc.DBAPIError) -> str:
    return str(error.orig).strip().partition("\n")[0]


@contextmanager
def _synced(connection: sa.Connection) -> Iterator[None]:
    """PostgreSQL syncs every commit. SQLite syncs only these, to spare its one writer the wait."""
    if connection.dialect.name != "sqlite":
        yield
        return
    connection.exec_driver_sql("PRAGMA synchronous=FULL")
    try:
        yield
    finally:
        connection.rollback()
        connection.exec_driver_sql("PRAGMA synchronous=NORMAL")


def _postgres_engine(url: sa.URL) -> sa.Engine:
    # Without the last two, a server that vanishes holds a thread for as long as TCP cares to wait.
    timeouts = {"connect_timeout": 5, "keepalives_idle": 15, "tcp_user_timeout": 15_000}
    return sa.create_engine(
        url,
        pool_size=_CONNECTIONS,
        max_overflow=_CONNECTIONS,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args=timeouts,
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url,
        pool_size=_CONNECTIONS,
        max_overflow=-1,
        hide_parameters=True,
        # A transaction that takes the write lock late cannot wait for it, and fails.
        connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"},
    )

    @sa.event.listens_for(engine, "connect")
    def tune(connection: Any, _record: object) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine
