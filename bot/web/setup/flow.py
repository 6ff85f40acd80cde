"""One server's set-up: who may go through it, and what happens once GitHub has created the App."""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

import msgspec
import structlog

from bot.github.errors import GitHubError, UnavailableError
from bot.github.registration import NewApp, redeem_code, set_webhook_secret
from bot.github.transport import Connection
from bot.settings import Credentials, Settings, save_credentials
from bot.store.database import OUTAGES, Database
from bot.store.setups import StoredSetup, add_setup, digest, end_setups, find_setup
from bot.web.setup.form_to_manifest import SetupPlan
from bot.web.setup.outcome import SetupResult, seal, unseal

log = structlog.get_logger()


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """One press of the first page's button. Any open tab may hold the one that goes on."""

    state: str = field(repr=False)
    plan: SetupPlan
    stored: StoredSetup


def new_secret() -> str:
    return secrets.token_hex(24)


class Setup:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        begin: Callable[[Settings, Credentials], Awaitable[None]],
    ) -> None:
        """`begin` puts the server to work as the new App."""
        self.settings = settings
        self.token = new_secret()
        self.working_as = settings.credentials.app_id if settings.credentials else None
        self._database = database
        self._begin = begin
        self._lock = asyncio.Lock()
        self._is_stopping = False
        self._created: tuple[str, SetupResult] | None = None  # By this process, with the hash of its code.

    @property
    def has_app(self) -> bool:
        return self.settings.credentials is not None or self._created is not None

    def link(self, base_url: str) -> str:
        return f"{base_url}/setup?token={self.token}"

    def admits(self, token: str) -> bool:
        return token.isascii() and hmac.compare_digest(token, self.token)

    async def propose(self, plan: SetupPlan) -> str:
        """The `state` with which GitHub will send the browser back."""
        state = new_secret()
        await add_setup(self._database, state, msgspec.json.encode(plan).decode())
        return state

    async def attempt_for(self, state: str) -> Attempt | None:
        if (stored := await find_setup(self._database, state)) is None:
            return None
        return Attempt(state=state, plan=msgspec.json.decode(stored.plan, type=SetupPlan), stored=stored)

    def is_open(self, attempt: Attempt) -> bool:
        return not self.has_app and attempt.stored.ended_by is None

    def has_redeemed(self, attempt: Attempt, code: str) -> bool:
        return digest(code) in (attempt.stored.ended_by, self._created and self._created[0])

    async def finish(self, attempt: Attempt, code: str, cookie: str) -> SetupResult | None:
        """The last page's content, if this browser may see it. After a `GitHubError` nothing has changed."""
        came_early = not self.has_app
        async with self._lock:
            if self.is_open(attempt):
                if self._is_stopping:
                    raise UnavailableError("this server is stopping")
                self._created = digest(code), await self._adopt(attempt, code, cookie)
        if not self.has_redeemed(attempt, code):
            return None
        # A browser that asks twice shows only the second answer, so that one needs the credentials too.
        if came_early and self._created:
            return self._created[1]
        return unseal(attempt.stored.page, attempt.state, cookie) if attempt.stored.page else None

    async def stop(self) -> None:
        """Waits for a code that is being redeemed, because GitHub gives the key only once."""
        self._is_stopping = True
        async with self._lock:
            pass

    async def _adopt(self, attempt: Attempt, code: str, cookie: str) -> SetupResult:
        plan = attempt.plan
        async with Connection(plan.api_url) as connection:
            app = await redeem_code(connection, code)
            # From here on ours is the only copy of the key, so no failure may keep it from the page.
            credentials, github_has_secret = await _with_secret(connection, app)
        variables = plan.variables(credentials)
        saved_in, save_failure = None, None
        try:
            saved_in = str(await asyncio.to_thread(save_credentials, self.settings.data_dir, variables))
        except OSError as error:
            save_failure = f"{self.settings.data_dir}: {error.strerror}"
            log.warning("could not save the App's credentials", cause=save_failure)
        log.info("created the App", app=credentials.app_id)
        outcome = SetupResult(
            app_id=credentials.app_id,
            app_name=app.name,
            app_page=app.page,
            variables=variables,
            saved_in=saved_in,
            save_failure=save_failure,
            github_has_secret=github_has_secret,
        )
        try:
            await end_setups(self._database, attempt.state, code, seal(outcome, attempt.state, cookie))
        except OUTAGES:
            log.warning("could not keep the last page of set-up, so it cannot be reloaded")
        await self._start(plan, credentials)
        return outcome

    async def _start(self, plan: SetupPlan, credentials: Credentials) -> None:
        settings = replace(
            self.settings, credentials=credentials, api_url=plan.api_url, public_url=plan.public_url
        )
        try:
            await self._begin(settings, credentials)
            self.working_as = credentials.app_id
        except Exception:
            log.exception("could not start work as the new App")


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
