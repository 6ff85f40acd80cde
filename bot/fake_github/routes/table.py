"""How an endpoint is declared, and what it is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web

from bot.fake_github.auth import Token, Tokens
from bot.fake_github.blobs import BlobHost
from bot.fake_github.faults import Fault, Rule, Target
from bot.fake_github.replies import ApiError, found
from bot.fake_github.webhooks import Webhooks
from bot.fake_github.world import Json, RepositoryRecord, World

# In place of a permission: the App's JWT, or no credentials.
APP = "app"
NOBODY = "nobody"
# Stands for both /repos/{owner}/{repo} and /repositories/{id}.
REPO = "/{repository}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Services:
    world: World
    tokens: Tokens
    blobs: BlobHost
    webhooks: Webhooks
    rules: list[Rule]
    manifest_codes: dict[str, float] = field(default_factory=dict)  # Each with its expiry.


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    services: Services
    request: web.Request
    target: Target
    body: Json
    token: Token | None
    repository: RepositoryRecord | None
    fault: Fault | None

    @property
    def world(self) -> World:
        return self.services.world

    @property
    def repo(self) -> RepositoryRecord:
        return found(self.repository)

    @property
    def is_workflows(self) -> bool:
        return bool(self.token and self.token.workflow_of)

    @property
    def login(self) -> str:
        return found(self.token).login

    def text(self, name: str) -> str:
        return self.request.match_info[name]

    def number(self, name: str = "id") -> int:
        if not self.text(name).isdecimal():
            raise ApiError(404, "Not Found")
        return int(self.text(name))


Handler = Callable[[Call], web.Response]


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    needs: str
    handler: Handler


class Routes(list[Route]):
    def on(self, method: str, path: str, needs: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.append(Route(method, path, needs, handler))
            return handler

        return register
