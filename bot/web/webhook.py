"""`POST /webhook`: verify, store, answer."""

import asyncio
import hashlib
import hmac
import json
import re
import time
from urllib.parse import parse_qs

import msgspec
import sqlalchemy.exc
import structlog
from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError

from bot import metrics
from bot.encoding import mend_json
from bot.github.events import EVENT_NAMES, Event, MalformedError, read_event
from bot.github.payloads import Json
from bot.limits import MAX_WEBHOOK_BYTES, in_words
from bot.web.intake import Intake
from bot.web.state import STATE, State

log = structlog.get_logger()
# Past this, GitHub has stopped listening. It records a failure, and catch-up asks for the delivery again.
_STORE_SECONDS = 8
_DELIVERY_ID = re.compile(r"[ -~]{1,200}")
# Far above any name or id on GitHub, and within what both databases can hold and index.
_LONGEST_FIELD = 2_000
_LARGEST_NUMBER = 2**61


class _RefusalError(Exception):
    """A status, and its reason."""


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return signature.isascii() and hmac.compare_digest(expected, signature)


def decode_body(body: bytes, content_type: str) -> Json:
    try:
        is_form = content_type == "application/x-www-form-urlencoded" and not body.startswith(b"{")
        data = json.loads(mend_json(parse_qs(body.decode())["payload"][0].encode() if is_form else body))
    except (ValueError, KeyError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise MalformedError("the body is not a JSON object")
    return data


def is_storable(value: object, field: str = "") -> bool:
    """PostgreSQL takes no NUL. A comment's body may hold anything, as only its commands are kept, in JSON."""
    match value:
        case dict():
            return all(is_storable(item, name) for name, item in value.items())
        case list() | tuple():
            return all(map(is_storable, value))
        case int():
            return 0 <= value <= _LARGEST_NUMBER
        case str():
            return field == "body" or ("\0" not in value and len(value) <= _LONGEST_FIELD)
    return True


async def receive(request: web.Request) -> web.Response:
    name, delivery = request.headers.get("X-GitHub-Event", ""), request.headers.get("X-GitHub-Delivery", "")
    delivery = delivery if _DELIVERY_ID.fullmatch(delivery) else ""
    # The header is the sender's to choose, and each new label is a new series.
    label = name if name in EVENT_NAMES else "other"
    try:
        body = await _signed_body(request)
        if not (name and delivery):
            raise _RefusalError(400, "the X-GitHub-Event or X-GitHub-Delivery header is missing or malformed")
        event = _event(name, body, request.content_type)
        stored = event is not None and await _store(request.app[STATE], event, delivery)
        status, text = (202, "stored") if stored else (200, "nothing to do")
    except _RefusalError as refusal:
        status, text = refusal.args
        log.warning("refused a delivery", delivery=delivery, kind=label, status=status, cause=text)
    metrics.DELIVERIES.labels(label, str(status)).inc()
    return web.Response(status=status, text=text + "\n")


async def _signed_body(request: web.Request) -> bytes:
    secret, signature = request.app[STATE].webhook_secret, request.headers.get("X-Hub-Signature-256")
    too_large = _RefusalError(413, f"the body is larger than {in_words(MAX_WEBHOOK_BYTES)}")
    if (request.content_length or 0) > MAX_WEBHOOK_BYTES:
        raise too_large
    if not secret:
        raise _RefusalError(401, "this server has no webhook secret yet")
    if not signature:
        raise _RefusalError(401, "the X-Hub-Signature-256 header is missing")
    try:
        body = await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (ConnectionError, HttpProcessingError, web.RequestPayloadError):
        raise _RefusalError(400, "the body is cut short") from None
    if not is_signed(secret, body, signature):
        raise _RefusalError(401, "the signature does not match the webhook secret")
    return body


def _event(name: str, body: bytes, content_type: str) -> Event | None:
    try:
        event = read_event(name, decode_body(body, content_type))
    except MalformedError as error:
        raise _RefusalError(400, str(error)) from None
    if not is_storable(msgspec.to_builtins(event)):
        raise _RefusalError(400, f"the {name} event has a number out of range, a NUL or an overlong name")
    return event


async def _store(state: State, event: Event, delivery: str) -> bool:
    try:
        async with asyncio.timeout(_STORE_SECONDS):
            await state.queue_started.wait()
            return await Intake(state.database, state.queue, delivery, time.time()).store(event)
    except (TimeoutError, sqlalchemy.exc.SQLAlchemyError) as error:
        log.warning("could not store a delivery", delivery=delivery, cause=str(error) or "it took too long")
        raise _RefusalError(503, "the database is not answering") from None
