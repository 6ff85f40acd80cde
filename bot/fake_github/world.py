"""The state that the whole loopback GitHub shares: the App, its installations, ids and the clock."""

from __future__ import annotations

import itertools
import secrets
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.manifest import load_manifest

if TYPE_CHECKING:
    from bot.fake_github.repository import Repository

Json = dict[str, Any]


@cache
def signing_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True, slots=True)
class Event:
    """A webhook as it stood when it was raised. Delivering one twice repeats its GUID."""

    name: str
    payload: Json = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))


@dataclass(kw_only=True)
class App:
    id: int = 4242
    name: str
    permissions: dict[str, str]
    events: list[str]
    owner: str = "demo"
    webhook_secret: str = field(default_factory=lambda: secrets.token_hex(20))
    webhook_url: str | None = None
    setup_url: str | None = None

    @property
    def slug(self) -> str:
        return "-".join("".join(c if c.isalnum() else " " for c in self.name.lower()).split())

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        form = serialization.PrivateFormat.TraditionalOpenSSL
        pem = signing_key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
        return pem.decode()


@dataclass(kw_only=True)
class Quota:
    """The primary rate limit."""

    limit: int = 5000
    used: int = 0
    reset: int = 0  # Epoch seconds.


@dataclass(kw_only=True, eq=False)
class Installation:
    id: int
    account: str
    permissions: dict[str, str]
    events: list[str]
    suspended: bool = False
    quota: Quota = field(default_factory=Quota)


class World:
    def __init__(self) -> None:
        manifest = load_manifest()
        self.app = App(
            name=manifest["name"],
            permissions=manifest["default_permissions"],
            events=manifest["default_events"],
        )
        self.url = ""  # Known once the server listens.
        self.installations: dict[int, Installation] = {}
        self.repositories: dict[int, Repository] = {}
        self.names: dict[str, Repository] = {}  # By lower-case full name, former names included.
        self.echo_comments = False  # Whether the App's own comments come back to it as events.
        # Real ids have outgrown 32 bits.
        self._ids = itertools.count(5_000_000_001)
        # Commits and runs need distinct times in whole seconds, so they live on a clock that starts in the
        # past and jumps. Comments, deliveries and tokens use the real one.
        self._story_time = now() - timedelta(hours=12)

    def next_id(self) -> int:
        return next(self._ids)

    def tick(self, seconds: int = 1) -> datetime:
        self._story_time += timedelta(seconds=seconds)
        return self._story_time

    def installation_on(self, account: str) -> Installation:
        """The account's installation, made with all that the App asks for if there is none."""
        for installation in self.installations.values():
            if installation.account == account:
                return installation
        installation = Installation(
            id=self.next_id(),
            account=account,
            permissions=dict(self.app.permissions),
            events=list(self.app.events),
        )
        self.installations[installation.id] = installation
        return installation

    def repositories_of(self, installation: Installation | None) -> list[Repository]:
        return [repo for repo in self.repositories.values() if repo.installation is installation]
