"""What the Action remembers of a pull request, as a hidden line of its comment. Pure.

Comments outlive releases, so `Memo` is a stored format.
"""

import base64
import re
import zlib
from collections.abc import Iterable
from dataclasses import replace

import msgspec
from msgspec import Struct, structs

from bot.limits import KB, MB
from bot.model.github import Awaited, Run
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance

# The line's place is fixed, and comes before any text from a log.
_OPENING = re.compile(
    r"(?P<before>\s*<!-- logscan -->\s*<!-- logscan:summary [^\n>]* -->)"
    r"\s*<!-- logscan:memo (?P<owner>\d+/\d+) (?P<data>[^\s>]*) -->"
)
# Of the comment's 64 KB, the rest is for the report.
_MOST_BYTES = 16 * KB

# A run's id, and how far it had got.
Progress = frozenset[tuple[int, int]]


def progress_of(runs: Iterable[Run]) -> Progress:
    return frozenset((run.id, run.progress) for run in runs)


class Basis(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a report was made from, which tells whether another would say more."""

    head: str = ""
    setting: int = 0  # A checksum of the base branch's name and the repository's settings.
    runs: Progress = frozenset()
    spent: int = 0  # Requests, by estimate, on reports of this head while its workflows still ran.
    final: bool = False  # Nothing was put off, missing or awaited.
    awaited: dict[str, Awaited] = {}  # By commit of the base.
    base_runs: Progress = frozenset()
    unmended: frozenset[int] = frozenset()  # The ids of workflows that failed as they do on the base.


class Memo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    read_to: int = 0  # People's comments up to this id are never read again, however they are edited.
    obeyed: tuple[int, ...] = ()  # The latest comments that held commands.
    answered: tuple[QueuedCommand, ...] = ()  # Those whose answers may still be shown.
    acceptances: tuple[Acceptance, ...] = ()
    basis: Basis = Basis()

    def judges_like(self, other: "Memo") -> bool:
        mine, theirs = ((each.acceptances, each.basis.runs, each.basis.final) for each in (self, other))
        return mine == theirs


def memo_line(memo: Memo, owner: str) -> str:
    """`owner` is the repository's id and the pull request's number, so that a copy counts nowhere else."""
    while len(data := base64.b64encode(zlib.compress(_json(memo), 9)).decode()) > _MOST_BYTES:
        memo = _smaller(memo)
    return f"<!-- logscan:memo {owner} {data} -->"


def owner_of(body: str) -> str | None:
    match = _OPENING.match(body)
    return match["owner"] if match else None


def read_memo(body: str) -> Memo | None:
    """None also for one that is damaged, after which the thread is read from its start."""
    if not (match := _OPENING.match(body)):
        return None
    try:
        return msgspec.json.decode(
            zlib.decompressobj().decompress(base64.b64decode(match["data"]), 4 * MB), type=Memo
        )
    except (ValueError, zlib.error, msgspec.DecodeError):
        return None


def without_memo(body: str) -> str:
    match = _OPENING.match(body)
    return match["before"] + body[match.end() :] if match else body


def _json(memo: Memo) -> bytes:
    return msgspec.json.encode(memo, order="deterministic")


def _smaller(memo: Memo) -> Memo:
    """Gives up what matters least. A diagnostic whose acceptance is lost is new again, so hides nothing."""
    if memo.answered:
        return structs.replace(memo, answered=memo.answered[(len(memo.answered) + 1) // 2 :])
    if memo.basis != Basis():
        return structs.replace(memo, basis=Basis())
    if any(each.reason for each in memo.acceptances):
        return structs.replace(memo, acceptances=tuple(replace(each, reason="") for each in memo.acceptances))
    return structs.replace(memo, acceptances=memo.acceptances[len(memo.acceptances) // 10 + 1 :])
