"""`POST /webhook`: verify, store, answer."""

import asyncio
import hashlib
import hmac
import json
import time
from urllib.parse import parse_qs

import sqlalchemy.exc
import structlog
from aiohttp import web

from bot import metrics
from bot.github.events import EVENT_NAMES, MalformedError, read_event
from bot.github.payloads import Json
from bot.limits import MAX_WEBHOOK_BYTES, in_words
from bot.web.intake import Intake
from bot.web.state import STATE

log = structlog.get_logger()
# Past this, GitHub has stopped listening. It records a failure, and catch-up asks for the delivery again.
_STORE_SECONDS = 8


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return signature.isascii() and hmac.compare_digest(expected, signature)


def decode_body(body: bytes, content_type: str) -> Json:
    try:
        is_form = content_type == "application/x-www-form-urlencoded" and not body.startswith(b"{")
        data = json.loads(parse_qs(body.decode())["payload"][0] if is_form else body)
    except (ValueError, KeyError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise MalformedError("the body is not a JSON object")
    return data


async def receive(request: web.Request) -> web.Response:
    name, delivery = request.headers.get("X-GitHub-Event", ""), request.headers.get("X-GitHub-Delivery", "")
    status, text = await _receive(request, name, delivery)
    # The header is the sender's to choose, and each new label is a new series.
    metrics.DELIVERIES.labels(name if name in EVENT_NAMES else "other", str(status)).inc()
    if status >= 400:
        log.warning("refused a delivery", delivery=ascii(delivery[:80])[1:-1], status=status, cause=text)
    return web.Response(status=status, text=text + "\n")


async def _receive(request: web.Request, name: str, delivery: str) -> tuple[int, str]:
    state = request.app[STATE]
    too_large = 413, f"the body is larger than {in_words(MAX_WEBHOOK_BYTES)}"
    if (request.content_length or 0) > MAX_WEBHOOK_BYTES:
        return too_large
    signature = request.headers.get("X-Hub-Signature-256")
    if not state.webhook_secret:
        return 401, "this server has no webhook secret yet"
    if not signature:
        return 401, "the X-Hub-Signature-256 header is missing"
    try:
        body = await request.read()
    except web.HTTPRequestEntityTooLarge:
        return too_large
    if not is_signed(state.webhook_secret, body, signature):
        return 401, "the signature does not match the webhook secret"
    try:
        if not (name and delivery and delivery.isascii()):
            raise MalformedError("the X-GitHub-Event or X-GitHub-Delivery header is missing")
        event = read_event(name, decode_body(body, request.content_type))
    except MalformedError as error:
        return 400, str(error)
    if event is None:
        return 200, "nothing to do"
    try:
        async with asyncio.timeout(_STORE_SECONDS):
            await state.queue_started.wait()
            stored = await Intake(state.database, state.queue, delivery, time.time()).store(event)
    except (TimeoutError, sqlalchemy.exc.SQLAlchemyError):
        return 503, "the database is not answering"
    return (202, "stored") if stored else (200, "nothing to do")
