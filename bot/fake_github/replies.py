"""The API's answers: JSON, errors, pages and the answers that stand for faults."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from aiohttp import web

from bot.fake_github.faults import Fault, Rule
from bot.fake_github.world import Json

T = TypeVar("T")

_PRIMARY = "API rate limit exceeded for installation."
_SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
_ERROR_PAGE = "<!DOCTYPE html>\n<html><title>Unicorn!</title><p>No answer came in time.</p></html>"


class ApiError(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        *,
        headers: Mapping[str, str] | None = None,
        errors: Sequence[Json] = (),
    ) -> None:
        super().__init__(message)
        body: Json = {"message": message, "status": str(status)}
        self.response = reply(body | ({"errors": errors} if errors else {}), status)
        self.response.headers.update(headers or {})


def invalid(resource: str, field: str, message: str) -> ApiError:
    error = {"resource": resource, "code": "custom", "field": field, "message": message}
    return ApiError(422, "Validation Failed", errors=[error])


def found(thing: T | None) -> T:
    if thing is None:
        raise ApiError(404, "Not Found")
    return thing


def reply(data: object, status: int = 200) -> web.Response:
    body = json.dumps(data).encode()
    return web.Response(body=body, status=status, content_type="application/json", charset="utf-8")


def query_number(request: web.Request, name: str, default: int) -> int:
    text = request.query.get(name, "")
    return int(text) if text.isdecimal() and int(text) > 0 else default


def page_size(request: web.Request) -> int:
    return min(query_number(request, "per_page", 30), 100)


def page_of(request: web.Request, items: Sequence[T]) -> Sequence[T]:
    size, number = page_size(request), query_number(request, "page", 1)
    return items[(number - 1) * size : number * size]


def paged(
    request: web.Request, items: Sequence[T], render: Callable[[T], Json], key: str | None = None
) -> web.Response:
    """One page with its `Link` header: a bare array, or wrapped under `key`."""
    shown = [render(item) for item in page_of(request, items)]
    response = reply({"total_count": len(items), key: shown} if key else shown)
    number, last = query_number(request, "page", 1), math.ceil(len(items) / page_size(request))
    pages = {"prev": number - 1, "first": 1} if number > 1 else {}
    pages |= {"next": number + 1, "last": last} if number < last else {}
    if pages:
        links = (f'<{request.url.update_query(page=page)}>; rel="{rel}"' for rel, page in pages.items())
        response.headers["Link"] = ", ".join(links)
    return response


def primary_limit(status: int, reset: float) -> ApiError:
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(math.ceil(reset))}
    return ApiError(status, _PRIMARY, headers=headers)


def refusal(rule: Rule) -> web.Response | None:
    """The answer that takes the place of the real one, for the faults that have one."""
    if rule.fault in (Fault.HTML_ERROR, Fault.MISLABELLED_ERROR):
        kind = "text/html" if rule.fault is Fault.HTML_ERROR else "application/json"
        return web.Response(status=502, text=_ERROR_PAGE, content_type=kind)
    reset, retry = time.time() + rule.seconds, {"retry-after": str(math.ceil(rule.seconds))}
    errors = {
        Fault.SERVER_ERROR: ApiError(500, "Server Error"),
        Fault.BAD_GATEWAY: ApiError(502, "Server Error"),
        Fault.UNAVAILABLE: ApiError(503, "Service Unavailable"),
        Fault.NOT_FOUND: ApiError(404, "Not Found"),
        Fault.PRIMARY_LIMIT_403: primary_limit(403, reset),
        Fault.PRIMARY_LIMIT_429: primary_limit(429, reset),
        Fault.SECONDARY_LIMIT_403: ApiError(403, _SECONDARY, headers=retry),
        Fault.SECONDARY_LIMIT_429: ApiError(429, _SECONDARY, headers=retry),
        Fault.SECONDARY_LIMIT_BARE_403: ApiError(403, _SECONDARY),
        Fault.SECONDARY_LIMIT_BARE_429: ApiError(429, _SECONDARY),
    }
    return errors[rule.fault].response if rule.fault in errors else None
