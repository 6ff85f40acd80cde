"""How the App stands with GitHub: what it was granted, where it is installed and where its webhooks go."""

import time
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TypeVar

import aiohttp
from yarl import URL

from bot.github import payloads
from bot.github.app_auth import AppIdentity
from bot.github.auth import FixedToken
from bot.github.calls import Calls
from bot.github.errors import GitHubError, UnavailableError
from bot.github.registration import app_page
from bot.github.transport import Connection, Transport
from bot.model.github import Delivery
from bot.settings import Credentials, web_url

T = TypeVar("T")
_LAST_DELIVERIES = 30
_CLOCK_TIMEOUT = aiohttp.ClientTimeout(total=10)


@dataclass(frozen=True, slots=True, kw_only=True)
class Grant:
    permissions: Mapping[str, str]
    events: frozenset[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    name: str
    page: str
    settings_page: str
    grant: Grant | None  # None if GitHub did not say.


@dataclass(frozen=True, slots=True, kw_only=True)
class Installation:
    id: int
    account: str
    page: str | None
    is_suspended: bool
    grant: Grant | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Repositories:
    names: list[str]  # The first page of them.
    total: int


class AppStatus:
    """Each question returns its error, so that one without an answer does not stop the others."""

    def __init__(self, connection: Connection, credentials: Credentials) -> None:
        self._connection = connection
        self._identity = AppIdentity(credentials)
        self._calls = Calls(Transport(connection, self._identity))

    async def profile(self) -> Profile | GitHubError:
        return await _answer(self._profile())

    async def installations(self) -> list[Installation] | GitHubError:
        return await _answer(self._installations())

    async def repositories(self, installation: Installation) -> Repositories | GitHubError:
        return await _answer(self._repositories(installation.id))

    async def webhook_url(self) -> str | GitHubError:
        return await _answer(self._webhook_url())

    async def deliveries(self) -> list[Delivery] | GitHubError:
        """The latest few, newest first."""
        return await _answer(self._deliveries())

    async def clock_lead(self) -> float | None:
        """Seconds by which our clock is ahead of GitHub's, which dates even a refusal."""
        target = URL(f"{self._connection.api_url}/app")
        try:
            async with self._connection.session.get(
                target,
                headers={
                    "User-Agent": "logscan",
                    "Authorization": await self._identity.authorization() or "",
                },
                allow_redirects=False,
                timeout=_CLOCK_TIMEOUT,
                proxy=self._connection.proxy_for(target),
            ) as response:
                return time.time() - parsedate_to_datetime(response.headers["Date"]).timestamp()
        except (aiohttp.ClientError, TimeoutError, KeyError, ValueError):
            return None

    async def _profile(self) -> Profile:
        data = await self._calls.get("/app")
        slug, owner, api_url = data["slug"], data.get("owner") or {}, self._connection.api_url
        prefix = f"/organizations/{owner['login']}" if owner.get("type") == "Organization" else ""
        return Profile(
            name=data.get("name") or slug,
            page=app_page(api_url, slug, data.get("html_url")),
            settings_page=f"{web_url(api_url)}{prefix}/settings/apps/{slug}",
            grant=_grant(data),
        )

    async def _installations(self) -> list[Installation]:
        return [
            Installation(
                id=item["id"],
                account=(item.get("account") or {}).get("login") or f"installation {item['id']}",
                page=item.get("html_url"),
                is_suspended=bool(item.get("suspended_at")),
                grant=_grant(item),
            )
            for item in await self._calls.items("/app/installations")
        ]

    async def _repositories(self, installation: int) -> Repositories:
        issued = await self._calls.post(f"/app/installations/{installation}/access_tokens")
        calls = Calls(Transport(self._connection, FixedToken(issued["token"])))
        data = await calls.get("/installation/repositories")
        names = [each["full_name"] for each in data["repositories"]]
        return Repositories(names=names, total=data.get("total_count", len(names)))

    async def _webhook_url(self) -> str:
        return (await self._calls.get("/app/hook/config")).get("url") or ""

    async def _deliveries(self) -> list[Delivery]:
        items = await self._calls.items("/app/hook/deliveries", most=_LAST_DELIVERIES)
        return sorted(map(payloads.delivery, items), key=lambda each: (each.delivered_at, each.id))[::-1]


async def _answer(question: Awaitable[T]) -> T | GitHubError:
    try:
        return await question
    except GitHubError as error:
        return error
    except (LookupError, TypeError, AttributeError, ValueError):
        # A wrong API address can lead to any server at all.
        return UnavailableError("the reply is not in GitHub's form")


def _grant(data: payloads.Json) -> Grant | None:
    if data.get("permissions") is None or data.get("events") is None:
        return None
    return Grant(permissions=dict(data["permissions"]), events=frozenset(data["events"]))
