"""The output formats of the command line."""

from bot.model.verdict import Inventory, Report, Verdict
from bot.report.json_format import render_json


def render(
    subject: Inventory | Verdict | Report, format: str, *, colour: bool = False, brief: bool = False
) -> str:
    """The whole output, ending in a line break. Only text has colour, or can be brief."""
    # Each format is imported when asked for, because a scan of a small log is mostly start-up time.
    match format:
        case "json":
            return render_json(subject)
        case "text":
            from bot.report.text import render_text

            return render_text(subject, colour=colour, brief=brief)
        case "sarif":
            from bot.report.sarif import render_sarif

            return render_sarif(subject)
        case "markdown":
            from bot.report.comment import render_comment
            from bot.report.markdown import render_markdown

            return f"{render_comment(subject)}\n" if isinstance(subject, Report) else render_markdown(subject)
    raise ValueError(f"unknown format {format!r}")
