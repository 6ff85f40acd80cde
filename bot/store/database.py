"""Opening the database, and running transactions off the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import alembic.command
import alembic.config
import alembic.util
import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.dialects import postgresql, sqlite

from bot.settings import Settings, SettingsError

T = TypeVar("T")
SQLITE_FILE = "logscan.sqlite"
_MIGRATION_LOCK = 0x6C6F677363616E  # Any number that other users of the server are unlikely to take.
_POSTGRES_THREADS = 4


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        # SQLite has one writer, and threads that queue here are served sooner than those that poll its lock.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else _POSTGRES_THREADS, "store")

    async def transact(self, work: Callable[[sa.Connection], T]) -> T:
        def run() -> T:
            with self.engine.begin() as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._threads, run)

    async def rows(self, query: sa.Executable) -> list[Any]:
        return await self.transact(lambda connection: list(connection.execute(query)))

    async def execute(self, *statements: sa.Executable) -> None:
        """Run the statements in one transaction."""
        await self.transact(lambda connection: [connection.execute(each) for each in statements])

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
        folder = Path(__file__).with_name("migrations")
        config.set_main_option("script_location", str(folder).replace("%", "%%"))
        with self.engine.begin() as connection:
            # Processes that start together would otherwise all find the tables missing.
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock)
            config.attributes["connection"] = connection
            alembic.command.upgrade(config, "head")

    def close(self) -> None:
        self._threads.shutdown()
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


def cause_of(error: sa.exc.DBAPIError) -> str:
    return str(error.orig).strip().partition("\n")[0]


def _postgres_engine(url: sa.URL) -> sa.Engine:
    return sa.create_engine(
        url,
        pool_size=_POSTGRES_THREADS,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={"connect_timeout": 5},
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": 30})

    @sa.event.listens_for(engine, "connect")
    def tune(connection: Any, _record: object) -> None:
        # Takes effect only on a new file. It lets pruning give space back to the disk.
        connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
        connection.execute("PRAGMA journal_mode=WAL")
        # The queue's own commit syncs the shared log before any 202, and so covers what we wrote first.
        connection.execute("PRAGMA synchronous=NORMAL")

    return engine
