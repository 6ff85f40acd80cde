"""Who is calling, and what they may do."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import jwt

from bot.fake_github.installations import ACTIONS, Installation, Quota, signing_key
from bot.fake_github.replies import ApiError
from bot.fake_github.world import RepositoryRecord, World

_LONGEST_JWT_LIFE = 600
_LEVELS = ("none", "read", "write", "admin")


@dataclass(kw_only=True, eq=False)
class Token:
    text: str = field(repr=False)
    login: str
    installation: Installation | None  # None for a person's or a workflow's.
    quota: Quota
    expires: float = float("inf")
    workflow_of: RepositoryRecord | None = None  # Set for a workflow's, which sees no other repository.
    permissions: dict[str, str] | None = None  # A workflow's.

    def sees(self, repo: RepositoryRecord) -> bool:
        if self.workflow_of:
            return repo is self.workflow_of
        if self.installation:
            return repo.installation is self.installation
        return not repo.private or self.login in repo.collaborators

    def require(self, needs: str) -> None:
        """`needs` is spelt as in GitHub's header: `actions=read`, with alternatives parted by `; `."""
        held = self.installation.permissions if self.installation else self.permissions
        for alternative in needs.split("; "):
            name, level = alternative.split("=")
            granted = "read" if held is None else held.get(name, "none")
            if _LEVELS.index(granted) >= _LEVELS.index(level):
                return
        holder = "personal access token" if held is None else "integration"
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

    def for_workflow(self, repo: RepositoryRecord, permissions: Mapping[str, str]) -> Token:
        """`permissions` is as in a workflow file. All of a repository's workflows share one rate limit."""
        text = f"ghs_{secrets.token_hex(18)}"
        self._issued[text] = Token(
            text=text,
            login=ACTIONS.login,
            installation=None,
            quota=repo.workflows_quota,
            workflow_of=repo,
            permissions={"metadata": "read"} | {k.replace("-", "_"): v for k, v in permissions.items()},
        )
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
