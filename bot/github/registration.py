"""The calls that end the manifest flow: the new App's credentials, and a secret for its webhook."""

from dataclasses import dataclass
from urllib.parse import quote

from bot.github.app_auth import AppIdentity
from bot.github.auth import FixedToken
from bot.github.calls import Calls
from bot.github.errors import UnavailableError
from bot.github.transport import Connection, Transport
from bot.settings import GITHUB_API_URL, Credentials, address_fault, web_url


@dataclass(frozen=True, slots=True, kw_only=True)
class NewApp:
    name: str
    page: str
    credentials: Credentials


async def redeem_code(connection: Connection, code: str) -> NewApp:
    """GitHub answers this once for each code, so whatever the reply lacks but the key is done without."""
    calls = Calls(Transport(connection, FixedToken(None)))
    data = await calls.post(f"/app-manifests/{quote(code, safe='')}/conversions")
    if not (isinstance(data, dict) and data.get("id") and data.get("pem")):
        raise UnavailableError("GitHub's reply holds no App id and key")
    slug = data.get("slug") or ""
    return NewApp(
        name=data.get("name") or slug,
        page=app_page(connection.api_url, slug, data.get("html_url")),
        credentials=Credentials(
            app_id=str(data["id"]), private_key=data["pem"], webhook_secret=data.get("webhook_secret") or None
        ),
    )


async def set_webhook_secret(connection: Connection, credentials: Credentials) -> None:
    calls = Calls(Transport(connection, AppIdentity(credentials)))
    await calls.patch("/app/hook/config", {"secret": credentials.webhook_secret})


def app_page(api_url: str, slug: str, html_url: str | None) -> str:
    """The App's public page. `/installations/new` under it installs the App."""
    if html_url and address_fault(html_url) is None:
        return html_url.rstrip("/")
    return f"{web_url(api_url)}/{'apps' if api_url == GITHUB_API_URL else 'github-apps'}/{quote(slug)}"
