"""One server's set-up: who may go through it, and what happens once GitHub has created the App."""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import structlog
from cachetools import FIFOCache

from bot.github.errors import GitHubError
from bot.github.registration import NewApp, redeem_code, set_webhook_secret
from bot.github.transport import Connection
from bot.settings import Credentials, Settings, save_credentials
from bot.web.setup.answers import Plan

log = structlog.get_logger()
# Each press of the first page's button makes a plan, and any open tab may be the one that goes on.
_MOST_PLANS = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    app_name: str
    app_page: str
    variables: dict[str, str] = field(repr=False)
    saved_in: Path | None
    save_failure: str | None
    github_has_secret: bool
    has_started: bool


class Setup:
    def __init__(self, settings: Settings, begin: Callable[[Settings, Credentials], Awaitable[None]]) -> None:
        """`begin` puts the server to work as the new App."""
        self.settings = settings
        self.token = secrets.token_hex(24)
        self._begin = begin
        self._plans: FIFOCache[str, Plan] = FIFOCache(_MOST_PLANS)
        self._lock = asyncio.Lock()
        self._finished: tuple[str, Outcome] | None = None

    @property
    def is_finished(self) -> bool:
        return self._finished is not None

    def link(self, base_url: str) -> str:
        return f"{base_url}/setup?token={self.token}"

    def admits(self, token: str) -> bool:
        return token.isascii() and hmac.compare_digest(token, self.token)

    def propose(self, plan: Plan) -> str:
        """The `state` with which GitHub will send the browser back."""
        state = secrets.token_hex(24)
        self._plans[state] = plan
        return state

    def plan_for(self, state: str) -> Plan | None:
        return self._plans.get(state)

    async def finish(self, plan: Plan, code: str) -> Outcome | None:
        """None if another App got there first. After a `GitHubError` nothing has changed."""
        async with self._lock:
            if self._finished is None:
                self._finished = code, await self._adopt(plan, code)
        # A browser that asks twice shows only the second answer, so that one needs the credentials too.
        winner, outcome = self._finished
        return outcome if winner == code else None

    async def _adopt(self, plan: Plan, code: str) -> Outcome:
        async with Connection(plan.api_url) as connection:
            app = await redeem_code(connection, code)
            # From here on ours is the only copy of the key, so no failure may keep it from the page.
            credentials, github_has_secret = await _with_secret(connection, app)
        variables = plan.variables(credentials)
        saved_in, save_failure = None, None
        try:
            saved_in = await asyncio.to_thread(save_credentials, self.settings.data_dir, variables)
        except OSError as error:
            save_failure = f"{self.settings.data_dir}: {error.strerror}"
            log.warning("could not save the App's credentials", cause=save_failure)
        log.info("created the App", app=credentials.app_id)
        return Outcome(
            app_name=app.name,
            app_page=app.page,
            variables=variables,
            saved_in=saved_in,
            save_failure=save_failure,
            github_has_secret=github_has_secret,
            has_started=await self._start(plan, credentials),
        )

    async def _start(self, plan: Plan, credentials: Credentials) -> bool:
        settings = replace(
            self.settings, credentials=credentials, api_url=plan.api_url, public_url=plan.public_url
        )
        try:
            await self._begin(settings, credentials)
        except Exception:
            log.exception("could not start work as the new App")
            return False
        return True


async def _with_secret(connection: Connection, app: NewApp) -> tuple[Credentials, bool]:
    """Credentials with a webhook secret, ours if GitHub made none, and whether GitHub knows it."""
    if app.credentials.webhook_secret:
        return app.credentials, True
    credentials = replace(app.credentials, webhook_secret=secrets.token_hex(32))
    try:
        await set_webhook_secret(connection, credentials)
    except GitHubError as error:
        log.warning("could not give the App a webhook secret", cause=str(error))
        return credentials, False
    return credentials, True
