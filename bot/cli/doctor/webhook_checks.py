"""Judging where GitHub sends webhooks, and how the last ones fared."""

from collections.abc import Sequence

from bot.cli.doctor.check_results import Check, Status, unanswered
from bot.github.errors import GitHubError
from bot.model.github import Delivery

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))
_UNREACHED = (
    "Start `logscan serve` and its tunnel or proxy. Check that the webhook URL leads to it, "
    "with a valid certificate"
)
_REMEDIES = {
    400: "The body or GitHub's headers were changed on the way. Check the proxy in front of the webhook URL",
    401: "GitHub signs with another secret than this server has, or with none. "
    "Make LOGSCAN_WEBHOOK_SECRET and the App's webhook secret the same",
    403: "A proxy or firewall turned GitHub away. Let it through to the webhook URL",
    413: "A proxy refused the body. Let it pass 25 MB (nginx: client_max_body_size) to the webhook URL",
}


def check_address(url: str | GitHubError, public_url: str | None, settings_page: str) -> Check:
    if isinstance(url, GitHubError):
        return unanswered("Webhook", url)
    wanted = f"{public_url}/webhook" if public_url else "this server's public address followed by /webhook"
    remedy = f"Set the webhook URL to {wanted} at {settings_page}"
    if not url:
        return Check(Status.FAULT, "Webhook", "The App has no webhook URL.", remedy)
    address = url.partition("?")[0]
    # Only remarks, because a relay or proxy can make any address right. The deliveries tell.
    if public_url and address != wanted:
        finding = f"GitHub sends events to {address}, but LOGSCAN_PUBLIC_URL is {public_url}"
        remedy = f"Correct whichever is out of date. The webhook URL is set at {settings_page}"
        return Check(Status.REMARK, "Webhook", finding, remedy)
    if not address.endswith("/webhook"):
        finding = f"GitHub sends events to {address}, which does not end in /webhook."
        return Check(Status.REMARK, "Webhook", finding, remedy)
    return Check(Status.OK, "Webhook", f"GitHub sends events to {address}")


def check_deliveries(
    deliveries: Sequence[Delivery] | GitHubError, settings_page: str, *, now: float
) -> Check:
    """`deliveries` are newest first, and the newest tells how things stand."""
    if isinstance(deliveries, GitHubError):
        return unanswered("Deliveries", deliveries)
    if not deliveries:
        remedy = f"If workflows have run lately, see that the webhook is active at {settings_page}"
        return Check(Status.REMARK, "Deliveries", "None in the last few days.", remedy)
    last = deliveries[0]
    failed = sum(not _is_accepted(each) for each in deliveries)
    subject = f"The last ({last.event}, {_age(now - last.delivered_at)})"
    tally = f" {failed} of the last {len(deliveries)} failed." if failed and len(deliveries) > 1 else ""
    if _is_accepted(last):
        if missed := _missed(deliveries):
            finding = f"{subject} was accepted, but {missed} before it never got through."
            remedy = f"A running worker asks for those that it needs. See {settings_page}/advanced"
            return Check(Status.REMARK, "Deliveries", finding, remedy)
        return Check(Status.OK, "Deliveries", f"{subject} was accepted.")
    if len(deliveries) == 1 and last.event == "ping" and last.status == 401:
        finding = (
            "Only GitHub's first ping so far. It got 401, as it does before set-up has the webhook secret."
        )
        return Check(Status.REMARK, "Deliveries", finding)
    outcome = f"was answered {last.status}" if last.status else "found this server unreachable"
    remedy = f"{_remedy(last.status)}: {settings_page}"
    return Check(Status.FAULT, "Deliveries", f"{subject} {outcome}.{tally}", remedy)


def _is_accepted(delivery: Delivery) -> bool:
    return 200 <= delivery.status < 300


def _missed(deliveries: Sequence[Delivery]) -> int:
    events = {each.guid for each in deliveries if each.event != "ping"}
    return len(events - {each.guid for each in deliveries if _is_accepted(each)})


def _remedy(status: int) -> str:
    if status in _REMEDIES:
        return _REMEDIES[status]
    if status in (0, 502, 504):
        return _UNREACHED
    if status >= 500:
        return "Read the server's log, and check its database and the proxy in front of the webhook URL"
    return "The webhook URL must be this server's /webhook exactly, and GitHub follows no redirect"


def _age(seconds: float) -> str:
    return next((f"{seconds // size:.0f} {unit} ago" for unit, size in _UNITS if seconds >= size), "just now")
