"""Reading GitHub's rate limits from a reply."""

import math
from collections.abc import Mapping

from cachetools import TTLCache

from bot import metrics

_SECONDARY_WAIT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3700
_remaining: TTLCache[int, float] = TTLCache(maxsize=100_000, ttl=600)
# The share of the hour's requests that is left, and when the hour ends.
_shares: TTLCache[int, tuple[float, float]] = TTLCache(maxsize=100_000, ttl=3600)


def seconds_to_wait(status: int, headers: Mapping[str, str], message: str, now: float) -> float | None:
    """How long a refusal asks us to stay away, or None if it is no rate limit."""
    if status not in (403, 429):
        return None
    reset = _number(headers, "x-ratelimit-reset")
    if (wait := _number(headers, "retry-after")) is None:
        if _number(headers, "x-ratelimit-remaining") == 0 and reset is not None:
            wait = reset - now + 1
        elif status == 429 or "rate limit" in message.lower() or "abuse" in message.lower():
            wait = _SECONDARY_WAIT_SECONDS
        else:
            return None
    return min(max(wait, 1), _LONGEST_WAIT_SECONDS)


def note_remaining(installation: int, headers: Mapping[str, str]) -> None:
    if (remaining := _number(headers, "x-ratelimit-remaining")) is not None:
        _remaining[installation] = remaining
        if limit := _number(headers, "x-ratelimit-limit"):
            _shares[installation] = remaining / limit, _number(headers, "x-ratelimit-reset") or math.inf


def share_left(installation: int, now: float) -> float:
    """Of the hour's requests, by the last reply that this process saw. Enterprise Server may set none."""
    share, reset = _shares.get(installation, (1, 0))
    return share if now < reset else 1


def _number(headers: Mapping[str, str], name: str) -> float | None:
    text = headers.get(name, "").strip()
    return float(text) if text.isascii() and text.isdigit() else None


metrics.RATE_LIMIT_REMAINING.set_function(lambda: min(list(_remaining.values()), default=float("nan")))
