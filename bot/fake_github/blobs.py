"""The download host, which behaves as Azure Blob Storage does behind GitHub's signed URLs."""

import asyncio
import base64
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from aiohttp import web

from bot.fake_github.archives import Content, reader_of, size_of
from bot.fake_github.faults import Fault, Rule, Target, striking

_CHUNK_SIZE = 256 * 1024
# A suffix range does not match, and so gets the whole body.
_RANGE = re.compile(r"bytes=(?P<first>\d+)-(?P<last>\d*)")
_ERRORS = {
    Fault.BLOB_LATE: (404, "BlobNotFound"),
    Fault.BLOB_BUSY: (503, "ServerBusy"),
    Fault.BLOB_URL_EXPIRY: (403, "AuthenticationFailed"),
}


@dataclass(kw_only=True)
class Download:
    path: str  # Of the API request that redirected here.
    installation: int | None
    range: str | None
    status: int = 0
    sent: int = 0
    time: float = field(default_factory=time.time)


@dataclass(frozen=True, slots=True)
class _Grant:
    query: str
    expires: float
    origin: Target
    name: str
    load: Callable[[], Content] | None


class BlobHost:
    def __init__(self, rules: list[Rule]) -> None:
        self.url = ""
        self.url_lifetime = 60.0
        self.downloads: list[Download] = []
        self._rules = rules
        self._grants: dict[str, _Grant] = {}

    def application(self) -> web.Application:
        application = web.Application()
        application.router.add_get("/blobs/{key}", self._serve)
        return application

    def redirect(self, origin: Target, name: str, load: Callable[[], Content] | None) -> web.Response:
        """The API's 302 to a signed URL. Without `load`, the blob behind it does not exist."""
        key, expires = secrets.token_hex(12), time.time() + self.url_lifetime
        # Both values hold escapes that a client which rewrites URLs would spoil.
        expiry = quote(time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expires)))
        signature = quote("/" + base64.b64encode(secrets.token_bytes(32)).decode(), safe="")
        query = f"se={expiry}&sig={signature}&sp=r"
        self._grants[key] = _Grant(query, expires, replace(origin, blob=True), name, load)
        return web.Response(status=302, headers={"Location": f"{self.url}/blobs/{key}?{query}"})

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        grant = self._grants.get(request.match_info["key"])
        if grant is None:
            return _error(404, "BlobNotFound")
        origin = grant.origin
        record = Download(
            path=origin.path, installation=origin.installation, range=request.headers.get("Range")
        )
        self.downloads.append(record)
        response = await self._answer(request, grant, record)
        record.status = response.status
        return response

    async def _answer(self, request: web.Request, grant: _Grant, record: Download) -> web.StreamResponse:
        signed = request.raw_path.partition("?")[2] == grant.query and time.time() < grant.expires
        if "Authorization" in request.headers or not signed:
            return _error(403, "AuthenticationFailed")
        if grant.load is None:
            return _error(404, "BlobNotFound")
        rule = striking(self._rules, grant.origin)
        if rule and rule.fault in _ERRORS:
            return _error(*_ERRORS[rule.fault])
        content = await asyncio.to_thread(grant.load)
        response = web.StreamResponse(headers=_describe(grant.name, content))
        size = size_of(content)
        span = range(size)
        wanted = _RANGE.fullmatch(record.range or "")
        if wanted and not (rule and rule.fault is Fault.BLOB_IGNORES_RANGE):
            span = span[int(wanted["first"]) : int(wanted["last"] or size) + 1]
            if not span:
                return _error(416, "InvalidRange")
            response.set_status(206)
            response.headers["Content-Range"] = f"bytes {span[0]}-{span[-1]}/{size}"
        response.content_length = len(span)
        record.status = response.status
        await response.prepare(request)
        if request.method == "GET":
            await _send(request, response, content, span, rule, record)
        return response


async def _send(
    request: web.Request,
    response: web.StreamResponse,
    content: Content,
    span: range,
    rule: Rule | None,
    record: Download,
) -> None:
    breaks = rule is not None and rule.fault in (Fault.BLOB_STALL, Fault.BLOB_CUT)
    length = len(span) // 2 if breaks else len(span)
    with reader_of(content) as source:
        source.seek(span.start)
        while chunk := source.read(min(_CHUNK_SIZE, length - record.sent)):
            record.sent += len(chunk)
            try:
                await response.write(chunk)
            except ConnectionError:
                return
    if rule and rule.fault is Fault.BLOB_STALL:
        await asyncio.sleep(rule.seconds)
    if breaks and request.transport:
        request.transport.close()


def _describe(name: str, content: Content) -> dict[str, str]:
    with reader_of(content) as source:
        zipped = source.read(2) == b"PK"
    plain = "text/plain" if name.endswith(".txt") else "application/octet-stream"
    return {
        "Accept-Ranges": "bytes",
        "Content-Type": "application/zip" if zipped else plain,
        "Content-Disposition": f'attachment; filename="{quote(name)}{".zip" if zipped else ""}"',
    }


def _error(status: int, code: str) -> web.Response:
    text = f'\ufeff<?xml version="1.0" encoding="utf-8"?><Error><Code>{code}</Code></Error>'
    return web.Response(status=status, text=text, content_type="application/xml")
