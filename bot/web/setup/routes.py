"""The requests of set-up. Their addresses are relative, because a proxy may serve us under a path."""

import json
import re
from collections.abc import Mapping
from urllib.parse import urlencode

from aiohttp import web
from yarl import URL

from bot.github.errors import GitHubError, RefusedError
from bot.manifest import load_manifest
from bot.settings import address_fault, web_url
from bot.store.setups import PAGE_SECONDS, PLAN_SECONDS
from bot.web.pages import page
from bot.web.setup.flow import Attempt, Setup, new_secret
from bot.web.setup.form_to_manifest import FIELDS, LONGEST_ADDRESS, AnswerError, SetupPlan, read_answers

_CODE = re.compile(r"\w[\w.~-]{0,199}", re.ASCII)
# How GitHub refuses a code that is over an hour old, or used.
_SPENT = (404, 422)
_COOKIE = "logscan_setup"
_COOKIE_VALUE = re.compile("[0-9a-f]{48}")


class SetupRoutes:
    def __init__(self, setup: Setup, command: str) -> None:
        self._setup = setup
        self._command = command
        settings = setup.settings
        self._fixed_api_url = settings.api_url if settings.is_api_url_set else None

    def add_to(self, router: web.UrlDispatcher) -> None:
        router.add_get("/setup", self._ask)
        router.add_post("/setup", self._answer)
        router.add_get("/setup/review", self._review)
        # A HEAD would spend the code, and show nobody the credentials.
        router.add_get("/setup/done", self._finish, allow_head=False)

    async def _ask(self, request: web.Request) -> web.Response:
        """Answers that were refused come back in the address."""
        if not self._has_link(request):
            return self._refusal(request)
        form: Mapping[str, str] = {"public_url": self._setup.settings.public_url or ""}
        error = None
        if "public_url" in request.query:
            form = request.query
            try:
                self._plan(request, form)
            except AnswerError as refused:
                error = refused
        return page(
            "ask",
            status=400 if error else 200,
            token=self._setup.token,
            form=form,
            error=error,
            github=web_url(self._fixed_api_url) if self._fixed_api_url else None,
            port=request.get_extra_info("sockname", ("", self._setup.settings.port))[1],
        )

    async def _answer(self, request: web.Request) -> web.Response:
        if not self._has_link(request):
            return self._refusal(request)
        form = await _form(request)
        try:
            plan = self._plan(request, form)
        except AnswerError:
            typed = {name: form.get(name, "")[: LONGEST_ADDRESS + 1] for name in FIELDS}
            return _see_other("setup", token=self._setup.token, **typed)
        return _see_other("setup/review", state=await self._setup.propose(plan))

    async def _review(self, request: web.Request) -> web.Response:
        attempt = await self._setup.attempt_for(request.query.get("state", ""))
        if attempt is None or not self._setup.is_open(attempt):
            return self._refusal(request)
        # Set already here, so that the browser has it even if the last page's first answer is lost.
        return _with_cookie(_proposal(attempt), attempt.plan, _cookie(request))

    async def _finish(self, request: web.Request) -> web.Response:
        attempt = await self._setup.attempt_for(request.query.get("state", ""))
        if attempt is None:
            return self._refusal(request, wrong_state=True)
        plan, code, cookie = attempt.plan, request.query.get("code", ""), _cookie(request)
        if not _CODE.fullmatch(code):
            is_open = self._setup.is_open(attempt)
            return _proposal(attempt, "GitHub sent no code back.") if is_open else self._refusal(request)
        try:
            outcome = await self._setup.finish(attempt, code, cookie)
        except GitHubError as error:
            if isinstance(error, RefusedError) and error.status in _SPENT:
                return _proposal(attempt, "GitHub’s code has expired, or was already used.")
            return page("unanswered", status=503, plan=plan, cause=str(error), code=code, state=attempt.state)
        if outcome is None:
            is_ours = self._setup.has_redeemed(attempt, code)
            return self._refusal(request) if is_ours else page("spare", status=409, plan=plan)
        done = page(
            "done",
            plan=plan,
            outcome=outcome,
            has_app=self._setup.has_app,
            is_working=self._setup.working_as == outcome.app_id,
            minutes=PAGE_SECONDS // 60,
            command=self._command,
        )
        return _with_cookie(done, plan, cookie)

    def _has_link(self, request: web.Request) -> bool:
        return not self._setup.has_app and self._setup.admits(request.query.get("token", ""))

    def _plan(self, request: web.Request, form: Mapping[str, str]) -> SetupPlan:
        return read_answers(
            form,
            fixed_api_url=self._fixed_api_url,
            origin=_origin(request),
            set_url=self._setup.settings.public_url,
        )

    def _refusal(self, request: web.Request, *, wrong_state: bool = False) -> web.Response:
        if self._setup.has_app:
            home = "./" if request.path == "/setup" else "../"
            return page("finished", status=404, home=home, minutes=PAGE_SECONDS // 60)
        return page("refused", status=403, wrong_state=wrong_state)


def _proposal(attempt: Attempt, failure: str | None = None) -> web.Response:
    manifest = attempt.plan.manifest(load_manifest())
    return page(
        "review",
        status=400 if failure else 200,
        # Browsers hold a form's redirects to this too, and signing in may lead to an identity provider.
        form_action=f"'self' {URL(attempt.plan.github).origin()} https:",
        plan=attempt.plan,
        state=attempt.state,
        manifest=manifest,
        manifest_text=json.dumps(manifest),
        failure=failure,
    )


def _see_other(path: str, **query: str) -> web.Response:
    return web.Response(status=303, headers={"Location": f"{path}?{urlencode(query, errors='replace')}"})


def _cookie(request: web.Request) -> str:
    """This browser's part of the key to the last page. Its tabs share one."""
    value = request.cookies.get(_COOKIE, "")
    return value if _COOKIE_VALUE.fullmatch(value) else new_secret()


def _with_cookie(response: web.Response, plan: SetupPlan, value: str) -> web.Response:
    url = URL(f"{plan.browser_url}/setup")
    response.set_cookie(
        _COOKIE,
        value,
        path=url.raw_path,
        max_age=PLAN_SECONDS,
        secure=url.scheme == "https",
        httponly=True,
        samesite="Lax",  # Strict would leave it out on the way back from GitHub.
    )
    return response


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
