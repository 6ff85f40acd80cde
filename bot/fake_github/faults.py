"""Faults that a scenario asks for, and the choice of the requests that meet them."""

import random
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase


class Fault(Enum):
    """Those named `BLOB_…` happen on the download host, the others on the API's."""

    SERVER_ERROR = auto()  # 500
    BAD_GATEWAY = auto()  # 502
    UNAVAILABLE = auto()  # 503
    HTML_ERROR = auto()  # 502 with a web page for a body.
    MISLABELLED_ERROR = auto()  # The same page, labelled as JSON.
    NOT_FOUND = auto()  # 404, as for a log that is late.
    PRIMARY_LIMIT_403 = auto()  # None remaining, and a reset `seconds` ahead.
    PRIMARY_LIMIT_429 = auto()
    SECONDARY_LIMIT_403 = auto()  # Retry-After is `seconds`.
    SECONDARY_LIMIT_429 = auto()
    SECONDARY_LIMIT_BARE_403 = auto()  # Only the message tells.
    SECONDARY_LIMIT_BARE_429 = auto()
    TOKEN_EXPIRY = auto()  # The request's installation token expires for good.
    LOST_REPLY = auto()  # A write is stored, then answered with 502.
    LAGGING_COMMENTS = auto()  # A list of comments lacks the newest.
    SLOW = auto()  # Answered after `seconds`.
    DISCONNECT = auto()
    BLOB_LATE = auto()  # 404 after a good redirect.
    BLOB_BUSY = auto()  # 503
    BLOB_URL_EXPIRY = auto()  # 403
    BLOB_STALL = auto()  # Half the body, then nothing for `seconds`.
    BLOB_CUT = auto()  # Half the body, then the connection closes.
    BLOB_IGNORES_RANGE = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """What is known of a request when faults are chosen. A download has the path that redirected to it."""

    method: str
    path: str
    installation: int | None
    blob: bool = False


@dataclass(kw_only=True, eq=False)
class Rule:
    fault: Fault
    path: str
    method: str | None
    installation: int | None
    remaining: float
    skip: int
    rate: float
    seconds: float
    chance: random.Random
    hits: int = 0

    def lift(self) -> None:
        self.remaining = 0

    def strikes(self, target: Target) -> bool:
        if self.remaining <= 0 or not self._concerns(target):
            return False
        self.skip -= 1
        if self.skip >= 0 or self.chance.random() >= self.rate:
            return False
        self.remaining -= 1
        self.hits += 1
        return True

    def _concerns(self, target: Target) -> bool:
        possible = {
            Fault.TOKEN_EXPIRY: target.installation is not None,
            Fault.LOST_REPLY: target.method != "GET",
            Fault.LAGGING_COMMENTS: target.method == "GET" and target.path.endswith("/comments"),
        }
        return (
            target.blob == self.fault.name.startswith("BLOB_")
            and possible.get(self.fault, True)
            and self.method in (None, target.method)
            and self.installation in (None, target.installation)
            and fnmatchcase(target.path, f"*{self.path}")
        )


def striking(rules: list[Rule], target: Target) -> Rule | None:
    return next((rule for rule in rules if rule.strikes(target)), None)
