"""Records that rows hold as JSON."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
import structlog

log = structlog.get_logger()
T = TypeVar("T")


def records_in(rows: Iterable[Any], kind: type[T]) -> list[T]:
    """A damaged one is passed over, so that it cannot silence its pull request until it is pruned."""
    records = []
    for row in rows:
        try:
            records.append(msgspec.json.decode(row.record, type=kind))
        except (msgspec.DecodeError, UnicodeError) as error:
            log.warning("passed over a damaged record", kind=kind.__name__, cause=str(error))
    return records


def as_json(record: object) -> str:
    return msgspec.json.encode(record).decode()
