"""Looking at the database without taking its lock, migrating it or creating it."""

import time
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import sqlalchemy as sa
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from bot.settings import Settings, SettingsError
from bot.store.database import MIGRATIONS, cause_of, database_url
from bot.store.heartbeat import DEAD_AFTER_SECONDS
from bot.store.tables import workers


class Schema(Enum):
    NONE = auto()
    OLDER = auto()
    CURRENT = auto()
    NEWER = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Condition:
    schema: Schema = Schema.NONE
    live_workers: int = 0
    problem: str | None = None  # Why it cannot be read.


def inspect_database(settings: Settings) -> Condition:
    try:
        engine = _reading_engine(database_url(settings))
        if engine is None:
            return Condition()
        with engine.connect() as connection:
            return _condition(connection)
    except sa.exc.DBAPIError as error:
        return Condition(problem=cause_of(error))
    except (SettingsError, OSError) as error:
        return Condition(problem=str(error))


def _reading_engine(url: sa.URL) -> sa.Engine | None:
    if url.get_backend_name() != "sqlite":
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args={"connect_timeout": 5})
    file = Path(url.database or "")
    if not file.exists():
        return None
    # With no write-ahead log nobody has it open, and even a reader would create one and leave it behind.
    mode = {"mode": "ro"} if Path(f"{file}-wal").exists() else {"immutable": "1"}
    address = sa.URL.create("sqlite", database=file.as_uri(), query={"uri": "true", **mode})
    return sa.create_engine(address, poolclass=sa.NullPool)


def _condition(connection: sa.Connection) -> Condition:
    if connection.dialect.name == "sqlite":
        finding = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        if finding != "ok":
            return Condition(problem=f"the file is damaged ({finding.splitlines()[-1]})")
    schema = _schema(MigrationContext.configure(connection).get_current_revision())
    if schema in (Schema.NONE, Schema.NEWER):
        return Condition(schema=schema)
    living = sa.select(sa.func.count()).where(
        sa.func.abs(workers.c.seen_at - time.time()) <= DEAD_AFTER_SECONDS
    )
    return Condition(schema=schema, live_workers=connection.execute(living).scalar_one())


def _schema(revision: str | None) -> Schema:
    if revision is None:
        return Schema.NONE
    scripts = ScriptDirectory(MIGRATIONS)
    if revision == scripts.get_current_head():
        return Schema.CURRENT
    return Schema.OLDER if revision in {each.revision for each in scripts.walk_revisions()} else Schema.NEWER
