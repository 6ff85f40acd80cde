"""Calls that the App makes as itself, and the clients of its installations."""

from contextlib import aclosing
from functools import partial

from cachetools import LRUCache

from bot.github import payloads
from bot.github.app_auth import AppIdentity, InstallationIdentity
from bot.github.calls import PAGE, Calls
from bot.github.errors import NotInstalledError, RefusedError, UnavailableError
from bot.github.repository import Repository
from bot.github.transport import Connection, Throttle, Transport, retrying
from bot.model.github import Comment, Delivery, Repo
from bot.settings import Credentials


class App:
    def __init__(self, connection: Connection, credentials: Credentials) -> None:
        self.id = credentials.app_id
        self.now = connection.clock.now
        self.calls = Calls(Transport(connection, AppIdentity(credentials, self.now)))
        self._connection = connection
        self._identities: LRUCache[int, InstallationIdentity] = LRUCache(maxsize=20_000)
        self._login: str | None = None

    def repository(self, repo: Repo, throttle: Throttle) -> Repository:
        if (identity := self._identities.get(repo.installation)) is None:
            identity = InstallationIdentity(partial(self._issue_token, repo.installation))
            self._identities[repo.installation] = identity
        return Repository(Transport(self._connection, identity, repo.installation, throttle), repo.name)

    async def wrote(self, comment: Comment) -> bool:
        """A comment need not name its App. Then its login tells, which whoever created the App chose."""
        if comment.app_id is not None or comment.bot_login is None:
            return comment.app_id == self.id
        if self._login is None:
            self._login = f"{(await self.calls.get('/app'))['slug']}[bot]"
        return comment.bot_login == self._login

    async def deliveries(self, *, after: int, most: int) -> list[Delivery]:
        """The latest deliveries, back to the end of the page that holds the id `after`."""
        found: list[Delivery] = []
        async with aclosing(self.calls.transport.getiter(f"/app/hook/deliveries?per_page={PAGE}")) as items:
            async for item in items:
                found.append(payloads.delivery(item))
                if len(found) % PAGE == 0 and (found[-1].id <= after or len(found) >= most):
                    break
        return found

    async def redeliver(self, delivery: Delivery) -> None:
        await self.calls.post(f"/app/hook/deliveries/{delivery.id}/attempts")

    async def _issue_token(self, installation: int) -> tuple[str, float]:
        return await retrying(partial(self._request_token, installation))

    async def _request_token(self, installation: int) -> tuple[str, float]:
        try:
            data = await self.calls.post(f"/app/installations/{installation}/access_tokens")
        except RefusedError as error:
            if error.status in (403, 404):
                raise NotInstalledError(error.message) from None
            # Not a refusal of what the caller asked for: the task waits for the key or clock to be mended.
            raise UnavailableError(f"GitHub refused the App's key ({error}); run `logscan doctor`") from None
        return data["token"], payloads.seconds(data["expires_at"]) or 0.0
