"""Signing in as the App, or as one of its installations."""

import asyncio
import time
from collections.abc import Awaitable, Callable

import jwt
from cachetools import TTLCache, cached
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from bot.settings import Credentials

# A token is dropped this long before it expires, so that none lapses on its way.
_MARGIN_SECONDS = 60


def jwt_claims(app_id: str, now: int) -> dict[str, str | int]:
    # Our clock may be a minute off, and GitHub refuses a JWT from its future or good past ten minutes.
    return {"iss": app_id, "iat": now - 60, "exp": now + 9 * 60}


class AppIdentity:
    def __init__(self, credentials: Credentials, now: Callable[[], float] = time.time) -> None:
        # Parsed once: checking an RSA key takes far longer than signing with it.
        key = load_pem_private_key(credentials.private_key.encode(), password=None)
        assert isinstance(key, RSAPrivateKey)

        @cached(TTLCache(maxsize=1, ttl=5 * 60))
        def sign() -> str:
            return jwt.encode(jwt_claims(credentials.app_id, int(now())), key, algorithm="RS256")

        self._sign = sign

    async def authorization(self) -> str | None:
        return f"Bearer {self._sign()}"

    def reject(self, authorization: str | None) -> bool:
        self._sign.cache_clear()
        return False


class InstallationIdentity:
    def __init__(self, issue: Callable[[], Awaitable[tuple[str, float]]]) -> None:
        self._issue = issue
        self._lock = asyncio.Lock()
        self._token: TTLCache[str, str] = TTLCache(maxsize=1, ttl=0)

    async def authorization(self) -> str | None:
        async with self._lock:
            if (value := self._token.get("current")) is None:
                token, expires_at = await self._issue()
                # A wrong clock must not cost a new token for each request; a 401 renews it in any case.
                lifetime = max(expires_at - time.time() - _MARGIN_SECONDS, _MARGIN_SECONDS)
                self._token = TTLCache(maxsize=1, ttl=lifetime)
                value = self._token["current"] = f"token {token}"
            return value

    def reject(self, authorization: str | None) -> bool:
        # Requests in flight fail together, and only the first should cost a renewal.
        if self._token.get("current") == authorization:
            self._token.clear()
        return True
