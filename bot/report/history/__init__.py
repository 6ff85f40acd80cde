"""A branch's history in each format."""

from bot.model.history import Overview
from bot.report.history.html import render_html
from bot.report.history.json_format import render_json
from bot.report.history.markdown import render_markdown
from bot.report.history.text import render_text


def render_history(overview: Overview, format: str) -> str:
    """The whole output, ending in a line break."""
    renderers = {"text": render_text, "json": render_json, "markdown": render_markdown, "html": render_html}
    return renderers[format](overview)
