"""What `/metrics` shows. Counters belong to the process that did the work."""

import math

from prometheus_client import Counter, Gauge, Histogram


def _queue_gauge(name: str, meaning: str) -> Gauge:
    """Only the server reads the queue. To a worker it is unknown, which is not to say empty."""
    gauge = Gauge(name, meaning)
    gauge.set(math.nan)
    return gauge


DELIVERIES = Counter("logscan_deliveries", "Webhook deliveries, by the answer", ["event", "status"])
QUEUE_DEPTH = _queue_gauge("logscan_queue_depth", "Tasks that are due and have not ended")
QUEUE_AGE = _queue_gauge("logscan_queue_age_seconds", "How long the oldest of those has been due")
QUEUE_DELAYED = _queue_gauge(
    "logscan_queue_delayed", "Tasks that wait for a retry, a rate limit or a second look"
)
TASKS = Counter("logscan_tasks", "Tasks run, by how they ended", ["task", "result"])
EVENT_TO_COMMENT = Histogram(
    "logscan_event_to_comment_seconds",
    "From a webhook's arrival to the write of the comment",
    buckets=(0.5, 1, 2, 5, 10, 30, 60, 120, 300, 900, 3600),
)
SCANNED_BYTES = Counter("logscan_scanned_bytes", "Bytes of logs and artifacts scanned, as downloaded")
API_REQUESTS = Counter("logscan_api_requests", "Requests to GitHub's API", ["method", "status"])
RATE_LIMIT_REMAINING = Gauge(
    "logscan_rate_limit_remaining",
    "Requests left this hour, for the recently active installation with fewest",
)
