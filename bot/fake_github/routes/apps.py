"""The App, its installations, tokens and deliveries."""

import secrets
import time
from datetime import UTC, datetime

from aiohttp import web

from bot.fake_github.payloads import accounts
from bot.fake_github.replies import ApiError, found, page_size, paged, query_number, reply
from bot.fake_github.routes.table import APP, NOBODY, REPO, Call, Routes
from bot.fake_github.webhooks import NO_ANSWER, Delivery
from bot.fake_github.world import Json

routes = Routes()


@routes.on("GET", "/app", APP)
def get_app(call: Call) -> web.Response:
    return reply(accounts.app(call.world) | {"installations_count": len(call.world.installations)})


@routes.on("POST", "/app-manifests/{code}/conversions", NOBODY)
def convert_manifest(call: Call) -> web.Response:
    if call.services.manifest_codes.pop(call.text("code"), 0) < time.time():
        raise ApiError(404, "Not Found")
    app = call.world.app
    credentials = {
        "pem": app.private_key,
        "webhook_secret": app.webhook_secret or None,
        "client_secret": secrets.token_hex(20),
    }
    return reply(accounts.app(call.world) | credentials, 201)


@routes.on("GET", "/app/installations", APP)
def list_installations(call: Call) -> web.Response:
    installations = list(call.world.installations.values())
    return paged(call.request, installations, lambda each: accounts.installation(call.world, each))


@routes.on("GET", "/app/installations/{id}", APP)
def get_installation(call: Call) -> web.Response:
    return reply(accounts.installation(call.world, found(call.world.installations.get(call.number()))))


@routes.on("GET", f"{REPO}/installation", APP)
def get_repository_installation(call: Call) -> web.Response:
    return reply(accounts.installation(call.world, found(call.repo.installation)))


@routes.on("POST", "/app/installations/{id}/access_tokens", APP)
def create_token(call: Call) -> web.Response:
    installation = found(call.world.installations.get(call.number()))
    if installation.suspended:
        raise ApiError(403, "This installation has been suspended")
    token = call.services.tokens.for_installation(installation)
    expiry = accounts.timestamp(datetime.fromtimestamp(token.expires, UTC))
    return reply({"token": token.text, "expires_at": expiry, "permissions": installation.permissions}, 201)


@routes.on("GET", "/installation/repositories", "metadata=read")
def list_repositories(call: Call) -> web.Response:
    repositories = call.world.repositories_of(found(found(call.token).installation))
    return paged(call.request, repositories, accounts.repository, "repositories")


@routes.on("GET", "/app/hook/config", APP)
def get_hook(call: Call) -> web.Response:
    app = call.world.app
    secret = {"secret": "********"} if app.webhook_secret else {}
    return reply({"url": app.webhook_url or "", "content_type": "json", "insecure_ssl": "0", **secret})


@routes.on("PATCH", "/app/hook/config", APP)
def change_hook(call: Call) -> web.Response:
    app = call.world.app
    app.webhook_secret = call.body.get("secret", app.webhook_secret)
    return get_hook(call)


@routes.on("GET", "/app/hook/deliveries", APP)
def list_deliveries(call: Call) -> web.Response:
    request, size = call.request, page_size(call.request)
    cursor = query_number(request, "cursor", 1 << 63)
    older = [each for each in reversed(call.services.webhooks.deliveries) if each.id < cursor]
    response = reply([_delivery(each) for each in older[:size]])
    if len(older) > size:
        response.headers["Link"] = f'<{request.url.update_query(cursor=older[size - 1].id)}>; rel="next"'
    return response


@routes.on("GET", "/app/hook/deliveries/{id}", APP)
def get_delivery(call: Call) -> web.Response:
    delivery = _find_delivery(call)
    return reply(_delivery(delivery) | {"request": {"headers": {}, "payload": delivery.event.payload}})


@routes.on("POST", "/app/hook/deliveries/{id}/attempts", APP)
def redeliver(call: Call) -> web.Response:
    call.services.webhooks.deliver_soon(_find_delivery(call).event, redelivery=True)
    return reply({}, 202)


def _find_delivery(call: Call) -> Delivery:
    wanted = call.number()
    return found(next((each for each in call.services.webhooks.deliveries if each.id == wanted), None))


def _delivery(delivery: Delivery) -> Json:
    payload, status = delivery.event.payload, delivery.status
    failure = "failed to connect to host" if status == NO_ANSWER else f"Invalid HTTP Response: {status}"
    return {
        "id": delivery.id,
        "guid": delivery.event.guid,
        "delivered_at": accounts.timestamp(delivery.time),
        "redelivery": delivery.redelivery,
        "duration": round(delivery.seconds, 2),
        "status": "OK" if 200 <= status < 300 else failure,
        "status_code": status,
        "event": delivery.event.name,
        "action": payload.get("action"),
        "installation_id": payload.get("installation", {}).get("id"),
        "repository_id": payload.get("repository", {}).get("id"),
    }
