"""Judging the App's key, permissions, events and installations."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bot.cli.doctor.check_results import Check, Status, some, unanswered
from bot.github.app_status import Grant, Installation, Profile, Repositories
from bot.github.errors import GitHubError, RateLimitedError, RefusedError
from bot.report.quoting import count

_RANKS = {"read": 1, "write": 2, "admin": 3}
# GitHub sends these to any App that may write checks, listed or not.
_IMPLIED_EVENTS = frozenset({"check_run", "check_suite"})
_EARLY_EVENT = "workflow_job"
_NOT_EARLY = (
    f"subscribed to {_EARLY_EVENT}, so a failed job is reported only when its run ends. All else works."
)
# What the JWT's claims keep in hand.
_CLOCK_MARGIN_SECONDS = 60
_SET_CLOCK = "Set this machine's clock, and keep it synchronised (NTP)."
_NO_RETRY = "actions: read only, so `/logscan retry` is refused. All else works."


def check_key(
    profile: Profile | GitHubError,
    clock_lead: float | None,
    *,
    app_id: str,
    api_url: str,
    file: Path | None = None,
) -> list[Check]:
    """`file` is where the credentials were read from, unless that is the environment."""
    skew = _skew(clock_lead)
    if isinstance(profile, GitHubError):
        rest = "Could not check the App's permissions, events, installations or deliveries."
        return [_key_fault(profile, skew, app_id, api_url, file), Check(Status.UNKNOWN, "App", rest)]
    accepted = Check(Status.OK, "Key", f"GitHub accepts it for the App {profile.name} (id {app_id}).")
    return [accepted, Check(Status.REMARK, "Clock", skew, _SET_CLOCK)] if skew else [accepted]


def check_grant(profile: Profile, needed: Grant) -> list[Check]:
    if profile.grant is None:
        return [Check(Status.REMARK, "Permissions", "Could not check: GitHub does not list them.")]
    page = f"{profile.settings_page}/permissions"
    if lacking := _lacking(profile.grant, needed):
        remedy = f"Grant that, then accept it on each installation: {page}"
        permissions = Check(Status.FAULT, "Permissions", f"The App lacks {', '.join(lacking)}.", remedy)
    elif not _can_retry(profile.grant):
        permissions = Check(Status.REMARK, "Permissions", _NO_RETRY, f"To allow it, grant write: {page}")
    else:
        permissions = Check(Status.OK, "Permissions", "All that app.yml asks for.")
    if unheard := _unheard(profile.grant, needed):
        finding = f"The App is not subscribed to {', '.join(unheard)}."
        return [permissions, Check(Status.FAULT, "Events", finding, f"Subscribe at {page}")]
    if _EARLY_EVENT not in profile.grant.events:
        advice = Check(Status.REMARK, "Events", f"The App is not {_NOT_EARLY}", f"Subscribe at {page}")
        return [permissions, advice]
    return [permissions, Check(Status.OK, "Events", "All that app.yml asks for.")]


def check_installations(
    installations: Sequence[Installation] | GitHubError, profile: Profile, needed: Grant
) -> list[Check]:
    if isinstance(installations, GitHubError):
        return [unanswered("Installations", installations)]
    if not installations:
        remedy = f"Install it at {profile.page}/installations/new"
        return [Check(Status.FAULT, "Installations", "The App is not installed anywhere.", remedy)]
    troubles = {each.account: list(_troubles(each, profile.grant, needed)) for each in installations}
    checks = [check for own in troubles.values() for check in own]
    if sound := [account for account, own in troubles.items() if not own]:
        finding = f"{count(len(sound), 'installation')} in order: {some(sound, len(sound))}."
        checks.insert(0, Check(Status.OK, "Installations", finding))
    return checks


def check_repositories(installation: Installation, repositories: Repositories | GitHubError) -> Check:
    if isinstance(repositories, GitHubError):
        return unanswered("Repositories", repositories)
    if repositories.total:
        return Check(Status.OK, "Repositories", some(repositories.names, repositories.total))
    finding = f"{installation.account}: none is chosen, so no pull request there gets a comment."
    return Check(Status.FAULT, "Repositories", finding, f"Choose some at {_settings_page(installation)}")


def _settings_page(installation: Installation) -> str:
    return installation.page or "that account's settings, under its installed GitHub Apps"


def _skew(lead: float | None) -> str | None:
    if lead is None or abs(lead) < _CLOCK_MARGIN_SECONDS:
        return None
    return f"This machine's clock is {abs(lead):.0f} s {'ahead of' if lead > 0 else 'behind'} GitHub's."


def _key_fault(error: GitHubError, skew: str | None, app_id: str, api_url: str, file: Path | None) -> Check:
    if isinstance(error, RateLimitedError):
        return unanswered("Key", error)
    if isinstance(error, RefusedError):
        blames_time = "('iat')" in error.message or "('exp')" in error.message
        if error.status == 401 and (blames_time or skew):
            cause = skew or "This machine's clock is wrong."
            return Check(Status.FAULT, "Clock", f"{cause} GitHub refuses the key: {error}.", _SET_CLOCK)
        if error.status == 401 or "integration" in error.message.lower():
            finding = f"GitHub refuses it for the App with id {app_id}: {error}."
            return Check(Status.FAULT, "Key", finding, _new_key(file))
    return Check(
        Status.FAULT,
        "GitHub",
        f"Could not check the key at {api_url}: {error}.",
        "Check LOGSCAN_GITHUB_API_URL (Enterprise Server's ends in /api/v3), the network and HTTPS_PROXY. "
        "A private certificate authority goes in SSL_CERT_FILE.",
    )


def _new_key(file: Path | None) -> str:
    if file is None:
        return (
            "Compare LOGSCAN_APP_ID with the App ID on the App's settings page. If they agree, generate "
            "a private key there, and give it in LOGSCAN_PRIVATE_KEY or LOGSCAN_PRIVATE_KEY_PATH."
        )
    # A variable would hide the whole file, and with it the App's id and webhook secret.
    return (
        f"Generate a private key on the App's settings page. In {file}, replace the value of "
        "LOGSCAN_PRIVATE_KEY with what `openssl base64 -A -in KEY.pem` prints, and restart the server. "
        "If the App was deleted, delete that file and restart, to go through set-up again."
    )


def _troubles(installation: Installation, asked: Grant | None, needed: Grant) -> Iterator[Check]:
    account, granted = installation.account, installation.grant
    where = _settings_page(installation)
    if installation.is_suspended:
        finding = f"{account}: suspended, so it gets no comments."
        yield Check(Status.FAULT, "Installations", finding, f"Unsuspend it at {where}")
    if granted is None:
        return
    # What the App itself lacks is reported once, and is not for an installation to give.
    asked = asked or needed
    unasked = _lacking(asked, needed) + _unheard(asked, needed)
    remedy = f"An owner of {account} must accept the App's request at {where}"
    if awaited := [
        each for each in _lacking(granted, needed) + _unheard(granted, needed) if each not in unasked
    ]:
        yield Check(
            Status.FAULT, "Installations", f"{account}: not yet granted {', '.join(awaited)}.", remedy
        )
    elif _can_retry(asked) and not _can_retry(granted):
        yield Check(Status.REMARK, "Installations", f"{account}: {_NO_RETRY}", remedy)
    elif _EARLY_EVENT in asked.events - granted.events:
        yield Check(Status.REMARK, "Installations", f"{account}: not yet {_NOT_EARLY}", remedy)


def _lacking(granted: Grant, needed: Grant) -> list[str]:
    essential = {**needed.permissions, "actions": "read"}
    return [f"{name}: {level}" for name, level in essential.items() if not _allows(granted, name, level)]


def _unheard(granted: Grant, needed: Grant) -> list[str]:
    return sorted(needed.events - granted.events - _IMPLIED_EVENTS - {_EARLY_EVENT})


def _can_retry(granted: Grant) -> bool:
    return _allows(granted, "actions", "write")


def _allows(granted: Grant, name: str, level: str) -> bool:
    return _RANKS.get(granted.permissions.get(name, ""), 0) >= _RANKS[level]
