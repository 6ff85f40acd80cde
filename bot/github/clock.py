"""The time by which GitHub judges a token and resets a rate limit."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

# Within this, our own clock is the more exact: a reply's date has whole seconds, and is a little old.
_TOLERANCE_SECONDS = 30


class GitHubClock:
    """Ours, unless GitHub's replies show that it is wrong."""

    def __init__(self) -> None:
        self._monotonic_epoch: float | None = None

    def note(self, date_header: str) -> None:
        with suppress(ValueError):
            self._monotonic_epoch = parsedate_to_datetime(date_header).timestamp() - time.monotonic()

    def now(self) -> float:
        ours = time.time()
        theirs = ours if self._monotonic_epoch is None else self._monotonic_epoch + time.monotonic()
        return ours if abs(ours - theirs) < _TOLERANCE_SECONDS else theirs
