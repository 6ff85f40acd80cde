"""What the last page shows, and how it is kept so that only the browser that first saw it can read it."""

import base64
import hashlib
from dataclasses import dataclass, field

import msgspec
from cryptography.fernet import Fernet, InvalidToken


@dataclass(frozen=True, slots=True, kw_only=True)
class SetupResult:
    app_id: str
    app_name: str
    app_page: str
    variables: dict[str, str] = field(repr=False)
    saved_in: str | None
    save_failure: str | None
    github_has_secret: bool


def seal(outcome: SetupResult, state: str, cookie: str) -> bytes:
    return _cipher(state, cookie).encrypt(msgspec.json.encode(outcome))


def unseal(sealed: bytes, state: str, cookie: str) -> SetupResult | None:
    try:
        return msgspec.json.decode(_cipher(state, cookie).decrypt(sealed), type=SetupResult)
    except InvalidToken:
        return None


def _cipher(state: str, cookie: str) -> Fernet:
    """The server keeps neither part of the key. Both are long and random, so a plain hash will do."""
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"{state} {cookie}".encode()).digest()))
