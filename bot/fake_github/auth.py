"""Who is calling, and what they may do."""

import secrets
import time
from dataclasses import dataclass, field

import jwt

from bot.fake_github.app import Installation, Quota, signing_key
from bot.fake_github.replies import ApiError
from bot.fake_github.world import RepositoryRecord, World

_LONGEST_JWT_LIFE = 600
_LEVELS = ("none", "read", "write", "admin")


@dataclass(kw_only=True, eq=False)
class Token:
    text: str = field(repr=False)
    login: str
    installation: Installation | None  # None for a personal token.
    quota: Quota
    expires: float = float("inf")

    def sees(self, repo: RepositoryRecord) -> bool:
        if self.installation:
            return repo.installation is self.installation
        return not repo.private or self.login in repo.collaborators

    def require(self, needs: str) -> None:
        """`needs` is spelt as in GitHub's header: `actions=read`, with alternatives parted by `; `."""
        for alternative in needs.split("; "):
            name, level = alternative.split("=")
            granted = self.installation.permissions.get(name, "none") if self.installation else "read"
            if _LEVELS.index(granted) >= _LEVELS.index(level):
                return
        holder = "integration" if self.installation else "personal access token"
        headers = {"X-Accepted-GitHub-Permissions": needs}
        raise ApiError(403, f"Resource not accessible by {holder}", headers=headers)


class Tokens:
    def __init__(self, world: World) -> None:
        self.lifetime = 3600.0
        self._world = world
        self._issued: dict[str, Token] = {}

    def for_installation(self, installation: Installation) -> Token:
        app = self._world.app
        text = f"ghs_{app.id}_" + ".".join(secrets.token_urlsafe(size) for size in (27, 240, 64))
        self._issued[text] = Token(
            text=text,
            login=app.login,
            installation=installation,
            quota=installation.quota,
            expires=time.time() + self.lifetime,
        )
        return self._issued[text]

    def for_person(self, login: str) -> Token:
        text = f"ghp_{secrets.token_hex(18)}"
        self._issued[text] = Token(text=text, login=login, installation=None, quota=Quota())
        return self._issued[text]

    def find(self, authorization: str) -> Token | None:
        scheme, _, text = authorization.partition(" ")
        return self._issued.get(text) if scheme.lower() in ("bearer", "token") else None

    def verify(self, authorization: str) -> Token:
        if not authorization:
            raise ApiError(401, "Requires authentication")
        token = self.find(authorization)
        if token is None or token.expires <= time.time():
            raise ApiError(401, "Bad credentials")
        if token.installation and token.installation.id not in self._world.installations:
            raise ApiError(401, "Bad credentials")
        if token.installation and token.installation.suspended:
            raise ApiError(403, "This installation has been suspended")
        return token

    def verify_app(self, authorization: str) -> None:
        scheme, _, text = authorization.partition(" ")
        try:
            claims = jwt.decode(
                text if scheme.lower() == "bearer" else "",
                signing_key().public_key(),
                algorithms=["RS256"],
                options={"require": ["iss", "iat", "exp"]},
            )
        except jwt.InvalidTokenError as error:
            raise ApiError(401, "A JSON web token could not be decoded") from error
        if claims["exp"] > time.time() + _LONGEST_JWT_LIFE:
            raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
        if str(claims["iss"]) != str(self._world.app.id):
            raise ApiError(404, "Integration not found")
