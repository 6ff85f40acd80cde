"""The pages that a browser meets while it creates the App from a manifest and installs it."""

import json
import secrets
import time
from html import escape

from aiohttp import web
from yarl import URL

from bot.fake_github.payloads import events
from bot.fake_github.routes.table import Services
from bot.fake_github.webhooks import is_loopback
from bot.fake_github.world import Json

_CODE_LIFETIME = 3600
# The permission without which an App cannot subscribe to each event.
_EVENT_PERMISSIONS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "pull_request": "pull_requests",
    "workflow_job": "actions",
    "workflow_run": "actions",
}


class Website:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._world = services.world
        self._drafts: dict[str, tuple[Json, str, str | None]] = {}  # Manifest, owner and state.

    def add_routes(self, router: web.UrlDispatcher) -> None:
        router.add_post("/settings/apps/new", self._review)
        router.add_post("/organizations/{organisation}/settings/apps/new", self._review)
        router.add_post("/settings/apps/drafts/{draft}", self._create)
        for prefix in ("/apps", "/github-apps"):
            router.add_get(prefix + "/{slug}", self._offer)
            router.add_get(prefix + "/{slug}/installations/new", self._offer)
        router.add_post("/apps/{slug}/installations", self._install)

    async def _review(self, request: web.Request) -> web.Response:
        try:
            manifest = json.loads(str((await request.post()).get("manifest")))
            _check(manifest)
        except ValueError as error:
            return _page("Invalid GitHub App configuration", f"<p>{escape(str(error))}</p>", status=422)
        draft = secrets.token_hex(8)
        owner = request.match_info.get("organisation", "maintainer")
        self._drafts[draft] = (manifest, owner, request.query.get("state"))
        name = (
            f'<label>GitHub App name <input name="name" value="{escape(manifest.get("name", ""))}"></label>'
        )
        form = _form(f"/settings/apps/drafts/{draft}", f"Create GitHub App for {owner}", name)
        return _page("Create GitHub App", form)

    async def _create(self, request: web.Request) -> web.Response:
        if request.match_info["draft"] not in self._drafts:
            raise web.HTTPNotFound
        app = self._world.app
        manifest, app.owner, state = self._drafts.pop(request.match_info["draft"])
        app.name = str((await request.post()).get("name") or manifest.get("name", app.name))
        app.permissions = {"metadata": "read", **manifest.get("default_permissions", {})}
        app.events = manifest.get("default_events", [])
        app.webhook_url = manifest.get("hook_attributes", {}).get("url")
        app.setup_url = manifest.get("setup_url")
        code = secrets.token_hex(20)
        self._services.manifest_codes[code] = time.time() + _CODE_LIFETIME
        self._services.webhooks.deliver_soon(events.ping(self._world))
        return self._return_to(
            manifest.get("redirect_url"), {"code": code} | ({"state": state} if state else {})
        )

    async def _offer(self, request: web.Request) -> web.Response:
        self._require_slug(request)
        app = self._world.app
        return _page(f"Install {app.name}", _form(f"/apps/{app.slug}/installations", "Install"))

    async def _install(self, request: web.Request) -> web.Response:
        """Install on every repository that lacks the App."""
        self._require_slug(request)
        world = self._world
        for repo in world.repositories_of(None):
            repo.installation = world.installation_on(repo.owner)
        installation = next(reversed(world.installations.values()), None) or world.installation_on(
            world.app.owner
        )
        self._services.webhooks.deliver_soon(events.installation(world, installation, "created"))
        query = {"installation_id": str(installation.id), "setup_action": "install"}
        return self._return_to(world.app.setup_url, query)

    def _require_slug(self, request: web.Request) -> None:
        if request.match_info["slug"] != self._world.app.slug:
            raise web.HTTPNotFound

    def _return_to(self, url: str | None, query: dict[str, str]) -> web.Response:
        if url is None:
            return _page("Done", "")
        try:
            local = self._services.webhooks.local_address(url)
        except ValueError as error:
            return _page("Nowhere to return to", f"<p>{escape(str(error))}</p>", status=502)
        return web.Response(status=302, headers={"Location": str(URL(local).update_query(query))})


def _check(manifest: object) -> None:
    if not isinstance(manifest, dict) or not manifest.get("url"):
        raise ValueError('"url" wasn\'t supplied.')
    hook = manifest.get("hook_attributes", {}).get("url", "")
    if manifest.get("default_events") and not URL(hook).host:
        raise ValueError("Hook url cannot be blank")
    if is_loopback(hook):
        raise ValueError("Hook url is not supported because it isn't reachable over the public Internet")
    for event in manifest.get("default_events", []):
        if _EVENT_PERMISSIONS.get(event) not in manifest.get("default_permissions", {}):
            raise ValueError(f"Default events are not supported by permissions: {event}")


def _form(action: str, button: str, fields: str = "") -> str:
    return f'<form method="post" action="{escape(action)}">{fields}<button>{escape(button)}</button></form>'


def _page(title: str, body: str, *, status: int = 200) -> web.Response:
    text = (
        f'<!doctype html><html lang="en"><title>{escape(title)}</title><h1>{escape(title)}</h1>{body}</html>'
    )
    return web.Response(text=text, status=status, content_type="text/html")
