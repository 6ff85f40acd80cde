"""Templates to responses, with the headers that keep the link and the credentials in this browser."""

import base64
import hashlib
import shlex
from functools import cache
from pathlib import Path

import jinja2
from aiohttp import web

_TEMPLATES = Path(__file__).with_name("templates")


def page(name: str, *, status: int = 200, form_action: str = "'self'", **values: object) -> web.Response:
    # Inline, so that it needs no route, and is found under whatever path a proxy gives us.
    style = (_TEMPLATES / "style.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; "
        f"form-action {form_action}; base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        # Never the path or query. With no-referrer, a form's Origin would be "null", and we need it.
        "Referrer-Policy": "strict-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }
    text = _templates().get_template(f"{name}.html").render(values, style=style)
    return web.Response(
        body=text.encode(errors="replace"),
        status=status,
        headers=headers,
        content_type="text/html",
        charset="utf-8",
    )


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shell"] = shlex.quote
    return environment
