"""What the commands that read GitHub with a person's token share: the address, the token and the errors."""

import asyncio
import math
import os
import subprocess
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

from bot.cli.errors import UsageError
from bot.cli.progress import status
from bot.github.auth import FixedToken
from bot.github.errors import RateLimitedError, RefusedError, UnavailableError
from bot.github.repository import Repository
from bot.github.transport import Connection, Transport
from bot.runs.memory import BriefMemory
from bot.runs.reader import RunReader
from bot.runs.scanner_pool import ScannerPool
from bot.settings import GITHUB_API_URL, SettingsError, api_url, api_url_of

T = TypeVar("T")
# Parts of patterns, for what people type and paste.
HOST = r"(?:(?:https?://)?(?P<host>[\w.-]+(?::\d+)?)/)"
REPO = r"(?P<repo>[\w-][\w.-]*/(?!\.\.?(?![\w.-]))[\w.-]+)"
_NEEDS = "read access to the repository's actions, checks, contents and pull requests"


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    transport: Transport
    scanner: ScannerPool
    progress: Callable[[str], None]

    def repository(self, name: str) -> Repository:
        return Repository(self.transport, name)

    def reader(self, github: Repository, repo_id: int) -> RunReader:
        """One that remembers nothing past this command."""
        return RunReader(
            github=github, repo_id=repo_id, memory=BriefMemory(), scanner=self.scanner, progress=self.progress
        )


def read_live(name: str, host: str | None, read: Callable[[Session], Awaitable[T]]) -> T:
    """What `read` returns. `name` is what it reads, for messages, and `host` is the one that was typed."""
    api = api_for(host)
    token = _token(api)

    async def in_session(progress: Callable[[str], None]) -> T:
        async with Connection(api) as connection, ScannerPool() as scanner:
            transport = Transport(connection, FixedToken(token))
            return await read(Session(transport=transport, scanner=scanner, progress=progress))

    try:
        with status(f"Reading {name}") as progress:
            return asyncio.run(in_session(progress))
    except RefusedError as error:
        raise UsageError(_advice(error, name)) from None
    except RateLimitedError as error:
        minutes = math.ceil(error.seconds / 60)
        raise UsageError(f"the token's rate limit is used up; try again in {minutes} min") from None
    except UnavailableError as error:
        raise UsageError(f"GitHub could not be read: {error}") from None


def api_for(host: str | None) -> str:
    """The configured API. The token is never sent to a host just because a pasted address names it."""
    try:
        api = api_url(os.environ)
    except SettingsError as error:
        raise UsageError(str(error)) from None
    if host and api == GITHUB_API_URL and (needed := api_url_of(f"https://{host}")) != api:
        raise UsageError(f"if {host} is your GitHub, set LOGSCAN_GITHUB_API_URL={needed}")
    return api


def checked_token(token: str) -> str:
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise UsageError("the token holds a space, a line break or another character that no token has")
    return token


def _token(api: str) -> str:
    given = (os.environ.get(name, "").strip() for name in ("GITHUB_TOKEN", "GH_TOKEN"))
    token = next(filter(None, given), None) or _gh_token(api)
    if not token:
        raise UsageError("logs need a token: set GITHUB_TOKEN (or GH_TOKEN), or run `gh auth login`")
    return checked_token(token)


def _gh_token(api: str) -> str:
    host = (urlsplit(api).hostname or "").removeprefix("api.")
    try:
        command = ["gh", "auth", "token", "--hostname", host]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=15)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""


def _advice(error: RefusedError, name: str) -> str:
    if error.status == 401:
        return "GitHub refused the token, which may have expired: renew GITHUB_TOKEN, or run `gh auth login`"
    if error.status == 404:
        return f"{name} was not found. Check the name; for a private repository the token needs {_NEEDS}"
    return f"GitHub refused access to {name} ({error}). The token needs {_NEEDS}"
