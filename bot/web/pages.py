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
    (style, style_source), (script, script_source) = _inline("style.css"), _inline("script.js")
    policy = (
        f"default-src 'none'; style-src {style_source}; script-src {script_source}; connect-src 'self'; "
        f"img-src data:; form-action {form_action}; base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        # Never the path or query. With no-referrer, a form's Origin would be "null", and we need it.
        "Referrer-Policy": "strict-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
    }
    text = _templates().get_template(f"{name}.html").render(values, style=style, script=script)
    return web.Response(
        body=text.encode(errors="replace"),
        status=status,
        headers=headers,
        content_type="text/html",
        charset="utf-8",
    )


@cache
def _inline(name: str) -> tuple[str, str]:
    """A file's text and what allows it. Inline, it needs no route under whatever path a proxy gives us."""
    text = (_TEMPLATES / name).read_text(encoding="utf-8")
    return text, f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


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
