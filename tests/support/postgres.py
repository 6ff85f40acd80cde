"""A PostgreSQL database for each test, on the server that `.ci/run` starts."""

import asyncio
import os
import uuid
from contextlib import contextmanager, suppress

import psycopg
import pytest
from yarl import URL

from tests.support.server import free_port

_VARIABLE = "LOGSCAN_TEST_POSTGRES_URL"


@contextmanager
def new_database():
    server = os.environ.get(_VARIABLE)
    if not server:
        pytest.skip(f"needs PostgreSQL: set {_VARIABLE}, or run .ci/run")
    name = f"logscan_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield str(URL(server).with_path(name, keep_query=True))
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Relay:
    """A way to a database that one test can cut, while others go on using the server."""

    def __init__(self, url):
        self._target = URL(url)
        self._port = free_port()
        self._streams = set()
        self.url = str(self._target.with_host("127.0.0.1").with_port(self._port))

    async def open(self):
        self._listener = await asyncio.start_server(self._connect, "127.0.0.1", self._port)

    def cut(self):
        self._listener.close()
        while self._streams:
            self._streams.pop().transport.abort()

    async def __aenter__(self):
        await self.open()
        return self

    async def __aexit__(self, *_):
        self.cut()

    async def _connect(self, client_in, client_out):
        server_in, server_out = await asyncio.open_connection(self._target.host, self._target.port or 5432)
        self._streams |= {client_out, server_out}
        if not self._listener.is_serving():
            self.cut()
        await asyncio.gather(_copy(client_in, server_out), _copy(server_in, client_out))


async def _copy(source, sink):
    with suppress(ConnectionError):
        while data := await source.read(65536):
            sink.write(data)
    sink.close()
