"""From what was typed on the first page to the manifest, and to the variables that describe the new App."""

import base64
import ipaddress
import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from yarl import URL

from bot.settings import GITHUB_API_URL, Credentials, address_fault, api_url_of, web_url, without_route

FIELDS = ("public_url", "behind_proxy", "organisation", "enterprise_host")
LONGEST_ADDRESS = 500
_HOST_NAME = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*", re.ASCII)
_PRIVATE_NAMES = (".local", ".internal", ".lan", ".home.arpa")
_ORGANISATION = re.compile(
    r"(?:@|https?://[^/]+/(?:orgs/|organizations/)?)?(?P<login>[A-Za-z0-9][\w-]{0,38})/?", re.ASCII
)


class AnswerError(Exception):
    def __init__(self, field: str, reason: str, *, is_about_path: bool = False) -> None:
        super().__init__(reason)
        self.field = field
        self.is_about_path = is_about_path


@dataclass(frozen=True, slots=True, kw_only=True)
class SetupPlan:
    public_url: str
    organisation: str | None  # None for the account of whoever is signed in to GitHub.
    api_url: str
    browser_url: str  # This server as the browser sees it, which on a laptop is not the public address.

    @property
    def webhook_url(self) -> str:
        return f"{self.public_url}/webhook"

    @property
    def github(self) -> str:
        return web_url(self.api_url)

    @property
    def apps_url(self) -> str:
        owner = f"/organizations/{self.organisation}" if self.organisation else ""
        return f"{self.github}{owner}/settings/apps"

    def manifest(self, shipped: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "url": self.public_url,
            **shipped,
            "hook_attributes": {"url": self.webhook_url, "active": True},
            "redirect_url": f"{self.browser_url}/setup/done",
            "setup_url": f"{self.browser_url}/",
        }

    def variables(self, credentials: Credentials) -> dict[str, str]:
        variables = {
            "LOGSCAN_APP_ID": credentials.app_id,
            # One line with nothing to escape, which every shell, .env file and host's form takes unchanged.
            "LOGSCAN_PRIVATE_KEY": base64.b64encode(credentials.private_key.encode()).decode(),
            "LOGSCAN_WEBHOOK_SECRET": credentials.webhook_secret or "",
            "LOGSCAN_PUBLIC_URL": self.public_url,
        }
        if self.api_url != GITHUB_API_URL:
            variables["LOGSCAN_GITHUB_API_URL"] = self.api_url
        return variables


def read_answers(
    form: Mapping[str, str], *, fixed_api_url: str | None, origin: str, set_url: str | None = None
) -> SetupPlan:
    """`origin` is the browser's scheme, host and port, and `set_url` is LOGSCAN_PUBLIC_URL."""
    api_url = fixed_api_url or _api_url(form.get("enterprise_host", "").strip())
    typed = without_route(form.get("public_url", "").strip())
    public = _public_url(typed, on_github_com=api_url == GITHUB_API_URL)
    public_url = str(public).rstrip("/")
    # Only its owner knows whether a path leads here, and a wrong one makes an App that never comments.
    if public.path.strip("/") and typed.rstrip("/") != set_url and not form.get("behind_proxy"):
        raise AnswerError(
            "public_url",
            f"logscan does not answer under {public.path} by itself. Give only {public.origin()}, "
            "or confirm the path below.",
            is_about_path=True,
        )
    return SetupPlan(
        public_url=public_url,
        organisation=_organisation(form.get("organisation", "").strip()),
        api_url=api_url,
        # A proxy may serve us under a path, which the origin does not show.
        browser_url=public_url if str(public.origin()) == origin else origin,
    )


def _public_url(text: str, *, on_github_com: bool) -> URL:
    if not text:
        raise AnswerError("public_url", "Give the address at which GitHub can reach this server.")
    url = _address("public_url", text)
    host = (url.raw_host or "").rstrip(".")
    ip = _ip_address(host)
    if (ip.is_loopback or ip.is_unspecified) if ip else f".{host}".endswith(".localhost"):
        raise AnswerError(
            "public_url",
            f"{host} is a loopback address: only this machine can reach it, so GitHub refuses it. "
            "Give a public address, or a tunnel’s.",
        )
    is_private = not ip.is_global if ip else "." not in host or host.endswith(_PRIVATE_NAMES)
    # An Enterprise Server often shares a private network with us.
    if is_private and on_github_com:
        raise AnswerError(
            "public_url",
            f"{host} is on a private network, which github.com cannot reach. "
            "Give a public address, or a tunnel’s.",
        )
    return url


def _api_url(text: str) -> str:
    if not text:
        return GITHUB_API_URL
    return api_url_of(str(_address("enterprise_host", text).origin()))


def _organisation(text: str) -> str | None:
    if not text:
        return None
    if found := _ORGANISATION.fullmatch(text):
        return found["login"]
    raise AnswerError(
        "organisation", "Give the organisation’s name as it is in its address: letters, digits and hyphens."
    )


def _address(field: str, text: str) -> URL:
    if len(text) > LONGEST_ADDRESS:
        raise AnswerError(field, f"The address must have at most {LONGEST_ADDRESS} characters.")
    text = text if "/" in text.partition(".")[0] else f"https://{text}"
    if fault := address_fault(text):
        raise AnswerError(field, f"The address {fault}.")
    try:
        url = URL(text)
        host = (url.raw_host or "").rstrip(".")
    except ValueError:
        host = ""
    if not (_HOST_NAME.fullmatch(host) or _ip_address(host)):
        raise AnswerError(field, "The address must have a host name of letters, digits, hyphens and dots.")
    return url


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        if ":" not in host:
            # Unlike ipaddress, this knows the short forms that resolvers take, such as 127.1.
            return ipaddress.IPv4Address(socket.inet_aton(host))
        address = ipaddress.IPv6Address(host)
    except (OSError, ValueError):
        return None
    return address.ipv4_mapped or address
