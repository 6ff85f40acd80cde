"""The core's parts, wired to the fake GitHub with a person's token: no App, no server and no database."""

from contextlib import asynccontextmanager

from bot.github.auth import FixedToken
from bot.github.repository import Repository
from bot.github.transport import Connection, Transport
from bot.runs.memory import BriefMemory
from bot.runs.reader import RunReader
from bot.runs.scanner_pool import ScannerPool


@asynccontextmanager
async def reader_of(github, repo):
    async with Connection(github.api_url) as connection, ScannerPool() as scanner:
        client = Repository(Transport(connection, FixedToken(github.personal_token())), repo.full_name)
        yield RunReader(github=client, repo_id=repo.id, memory=BriefMemory(), scanner=scanner)
