"""The three requests of set-up."""

import json
import re
from collections.abc import Mapping

from aiohttp import web
from yarl import URL

from bot.github.errors import GitHubError, RefusedError
from bot.manifest import load_manifest
from bot.settings import address_fault, web_url
from bot.web.setup.answers import AnswerError, Plan, read_answers
from bot.web.setup.flow import Setup
from bot.web.setup.pages import page

_CODE = re.compile(r"\w[\w.~-]{0,199}", re.ASCII)
# How GitHub refuses a code that is over an hour old, or used.
_SPENT = (404, 422)


class SetupRoutes:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        settings = setup.settings
        self._fixed_api_url = settings.api_url if settings.is_api_url_set else None

    def add_to(self, router: web.UrlDispatcher) -> None:
        router.add_get("/setup", self._ask)
        router.add_post("/setup", self._review)
        # A HEAD would spend the code, and show nobody the credentials.
        router.add_get("/setup/done", self._finish, allow_head=False)

    async def _ask(self, request: web.Request) -> web.Response:
        if not self._has_link(request):
            return page("refused", status=403, wrong_state=False)
        return self._questions(request, {"public_url": self._setup.settings.public_url or ""})

    async def _review(self, request: web.Request) -> web.Response:
        if not self._has_link(request):
            return page("refused", status=403, wrong_state=False)
        form = await _form(request)
        try:
            plan = read_answers(form, fixed_api_url=self._fixed_api_url, origin=_origin(request))
        except AnswerError as error:
            return self._questions(request, form, error)
        return _proposal(plan, self._setup.propose(plan))

    async def _finish(self, request: web.Request) -> web.Response:
        self._require_unfinished()
        state, code = request.query.get("state", ""), request.query.get("code", "")
        plan = self._setup.plan_for(state)
        if plan is None:
            return page("refused", status=403, wrong_state=True)
        if not _CODE.fullmatch(code):
            return _proposal(plan, state, failure="GitHub sent no code back.")
        try:
            outcome = await self._setup.finish(plan, code)
        except GitHubError as error:
            if isinstance(error, RefusedError) and error.status in _SPENT:
                return _proposal(plan, state, failure="GitHub’s code has expired, or was already used.")
            return page("unanswered", status=503, plan=plan, cause=str(error), code=code, state=state)
        if outcome is None:
            raise _gone()
        return page("done", plan=plan, outcome=outcome)

    def _has_link(self, request: web.Request) -> bool:
        self._require_unfinished()
        return self._setup.admits(request.query.get("token", ""))

    def _require_unfinished(self) -> None:
        if self._setup.is_finished:
            raise _gone()

    def _questions(
        self, request: web.Request, form: Mapping[str, str], error: AnswerError | None = None
    ) -> web.Response:
        return page(
            "ask",
            status=400 if error else 200,
            token=self._setup.token,
            form=form,
            error=error,
            github=web_url(self._fixed_api_url) if self._fixed_api_url else None,
            port=request.get_extra_info("sockname", ("", self._setup.settings.port))[1],
        )


def _proposal(plan: Plan, state: str, failure: str | None = None) -> web.Response:
    manifest = plan.manifest(load_manifest())
    return page(
        "review",
        status=400 if failure else 200,
        # Browsers hold a form's redirects to this too, and signing in may lead to an identity provider.
        form_action=f"'self' {URL(plan.github).origin()} https:",
        plan=plan,
        state=state,
        manifest=manifest,
        manifest_text=json.dumps(manifest),
        failure=failure,
    )


def _gone() -> web.HTTPNotFound:
    return web.HTTPNotFound(text="Set-up is finished. `logscan doctor` checks the App.\n")


async def _form(request: web.Request) -> dict[str, str]:
    try:
        return {name: value for name, value in (await request.post()).items() if isinstance(value, str)}
    except (ValueError, LookupError):
        raise web.HTTPBadRequest(text="The form cannot be read.\n") from None


def _origin(request: web.Request) -> str:
    """Where the browser is. Only it knows for sure, because a proxy changes the scheme and often the host."""
    scheme = request.headers.get("X-Forwarded-Proto", request.scheme)
    for origin in (request.headers.get("Origin", ""), f"{scheme}://{request.host}"):
        if address_fault(origin) is None:
            return origin
    raise web.HTTPBadRequest(text="The request names no host.\n")
