"""Who we are to GitHub: a person or a workflow with a token, or else as in `app_auth`."""

from typing import Protocol


class Identity(Protocol):
    async def authorization(self) -> str | None:
        """The header's value. Asked for each request, because a token can expire halfway through a task."""

    def reject(self, authorization: str | None) -> bool:
        """Hear that GitHub refused this value, and say whether there may be another."""


class FixedToken:
    def __init__(self, token: str | None) -> None:
        self._token = token

    async def authorization(self) -> str | None:
        return f"token {self._token}" if self._token else None

    def reject(self, authorization: str | None) -> bool:
        return False
