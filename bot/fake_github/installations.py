"""The App as GitHub knows it: its key, its installations and their rate limits."""

import secrets
from dataclasses import dataclass, field
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa


@cache
def signing_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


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


# What any workflow's token writes is this App's.
ACTIONS = App(id=15368, name="GitHub Actions", owner="github", permissions={}, events=[])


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
