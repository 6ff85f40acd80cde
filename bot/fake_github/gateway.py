"""What every API request goes through: its record, faults, credentials, rate limit and ETag."""

import asyncio
import hashlib
import json
import time
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from bot.fake_github.auth import Token
from bot.fake_github.faults import Fault, Rule, Target, striking
from bot.fake_github.installations import Quota
from bot.fake_github.replies import ApiError, found, primary_limit, refusal
from bot.fake_github.routes import actions, apps, checks, code, comments, reviews
from bot.fake_github.routes.table import APP, NOBODY, REPO, Call, Route, Services
from bot.fake_github.world import Json, RepositoryRecord

ENTERPRISE_PREFIX = "/api/v3"
_API_VERSIONS = ("2022-11-28", "2026-03-10")
_HOUR = 3600


@dataclass(kw_only=True)
class Request:
    method: str
    path: str  # Without /api/v3 and the query.
    query: dict[str, str]
    installation: int | None
    status: int = 0  # Until it is answered.
    fault: Fault | None = None
    time: float = field(default_factory=time.time)


class Gateway:
    def __init__(self, services: Services) -> None:
        self.requests: list[Request] = []
        self._services = services

    def add_routes(self, router: web.UrlDispatcher) -> None:
        for route in (
            *apps.routes,
            *code.routes,
            *actions.routes,
            *comments.routes,
            *reviews.routes,
            *checks.routes,
        ):
            forms = ("/repos/{owner}/{repo}", r"/repositories/{repository_id:\d+}")
            for path in {route.path.replace(REPO, form) for form in forms}:
                for prefix in ("", ENTERPRISE_PREFIX):
                    router.add_route(route.method, prefix + path, partial(self._serve, route))
        router.add_route("*", "/{unknown:.*}", partial(self._serve, None))

    async def _serve(self, route: Route | None, request: web.Request) -> web.Response:
        token = self._services.tokens.find(request.headers.get("Authorization", ""))
        installation = token.installation.id if token and token.installation else None
        path = request.path.removeprefix(ENTERPRISE_PREFIX)
        target = Target(method=request.method, path=path, installation=installation)
        rule = striking(self._services.rules, target)
        record = Request(
            method=request.method, path=path, query=dict(request.query), installation=installation
        )
        record.fault = rule.fault if rule else None
        self.requests.append(record)
        body = await request.read()
        response = await _interfere(rule, request, token) if rule else None
        if response is None:
            try:
                response = self._answer(found(route), request, body, target, record.fault)
            except ApiError as error:
                response = error.response
        if record.fault is Fault.LOST_REPLY:
            response = ApiError(502, "Server Error").response
        if token and response.status < 500:
            _report_quota(token.quota, response)
        record.status = response.status
        return response

    def _answer(
        self, route: Route, request: web.Request, body: bytes, target: Target, fault: Fault | None
    ) -> web.Response:
        _check_headers(request)
        token = self._authenticate(route, request.headers.get("Authorization", ""))
        repo = self._repository(request, token)
        if repo and (moved := _redirect_if_renamed(request, repo)):
            return moved
        if token:
            token.require(route.needs)
        if repo and repo.archived and request.method != "GET":
            raise ApiError(403, "Repository was archived so is read-only.")
        call = Call(
            services=self._services,
            request=request,
            target=target,
            body=_parse(body),
            token=token,
            repository=repo,
            fault=fault,
        )
        return _conditional(request, route.handler(call))

    def _authenticate(self, route: Route, authorization: str) -> Token | None:
        if route.needs == APP:
            self._services.tokens.verify_app(authorization)
        if route.needs in (APP, NOBODY):
            return None
        token = self._services.tokens.verify(authorization)
        quota = token.quota
        if quota.reset <= time.time():
            quota.used, quota.reset = 0, int(time.time()) + _HOUR
        if quota.used >= quota.limit:
            raise primary_limit(403, quota.reset)
        return token

    def _repository(self, request: web.Request, token: Token | None) -> RepositoryRecord | None:
        world, parts = self._services.world, request.match_info
        if "repository_id" in parts:
            repo = world.repositories.get(int(parts["repository_id"]))
        elif "repo" in parts:
            repo = world.names.get(f"{parts['owner']}/{parts['repo']}".lower())
        else:
            return None
        return found(repo if repo and (token is None or token.sees(repo)) else None)


async def _interfere(rule: Rule, request: web.Request, token: Token | None) -> web.Response | None:
    if rule.fault is Fault.SLOW:
        await asyncio.sleep(rule.seconds)
    elif rule.fault is Fault.TOKEN_EXPIRY and token:
        token.expires = 0
    elif rule.fault is Fault.DISCONNECT and request.transport:
        request.transport.close()
        return web.Response(status=502)
    return refusal(rule)


def _check_headers(request: web.Request) -> None:
    if not request.headers.get("User-Agent"):
        raise ApiError(403, "Request forbidden by administrative rules: it has no User-Agent header.")
    if request.headers.get("X-GitHub-Api-Version", _API_VERSIONS[0]) not in _API_VERSIONS:
        raise ApiError(400, "The API version that you asked for is not supported.")


def _parse(body: bytes) -> Json:
    try:
        data = json.loads(body or b"{}") or {}
    except ValueError as error:
        raise ApiError(400, "Problems parsing JSON") from error
    if not isinstance(data, dict):
        raise ApiError(400, "Body should be a JSON object")
    return data


def _redirect_if_renamed(request: web.Request, repo: RepositoryRecord) -> web.Response | None:
    parts = request.match_info
    name = f"{parts['owner']}/{parts['repo']}" if "repo" in parts else repo.full_name
    if name.lower() == repo.full_name.lower():
        return None
    path = request.raw_path.replace(f"/repos/{name}", f"/repositories/{repo.id}", 1)
    status = 301 if request.method == "GET" else 307
    return ApiError(status, "Moved Permanently", headers={"Location": repo.world.url + path}).response


def _conditional(request: web.Request, response: web.Response) -> web.Response:
    if request.method != "GET" or response.status != 200 or not isinstance(response.body, bytes):
        return response
    # An ETag is tied to the token, so a renewal voids it.
    digest = hashlib.sha256(request.headers.get("Authorization", "").encode() + response.body).hexdigest()
    etag = f'W/"{digest}"'
    if request.headers.get("If-None-Match") == etag:
        response = web.Response(status=304)
    response.headers["ETag"] = etag
    return response


def _report_quota(quota: Quota, response: web.Response) -> None:
    if response.status != 304:
        quota.used = min(quota.used + 1, quota.limit)
    headers = response.headers
    headers.setdefault("x-ratelimit-remaining", str(quota.limit - quota.used))
    headers.setdefault("x-ratelimit-reset", str(quota.reset))
    headers["x-ratelimit-used"] = str(quota.limit - int(headers["x-ratelimit-remaining"]))
    headers["x-ratelimit-limit"] = str(quota.limit)
    headers["x-ratelimit-resource"] = "core"
