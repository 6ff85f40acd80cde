"""Where a diagnostic's file is on GitHub."""

import re
from urllib.parse import quote

from bot.model.scan import Diagnostic
from bot.model.verdict import Finding, Report
from bot.report.quoting import Quote, place
from bot.report.secrets import mask

_LONGEST_PATH = 500
# Absolute, above the root, or no file at all, as "<stdin>" and a path that GitHub masked are not.
_OUTSIDE = re.compile(r"^[/~<]|^[A-Za-z][\w+.-]*:[/\\]|(?:^|/)\.\.(?:/|$)|\\|\*\*\*")
# GitHub renders these, and then has no lines to point at.
_RENDERED = (".md", ".markdown", ".mdx", ".rst", ".adoc")


def repository_path(diagnostic: Diagnostic) -> str | None:
    """Its path, if that can be a file of the repository and is fit to publish as it is."""
    path = diagnostic.path
    if not path or len(path) > _LONGEST_PATH or not path.isprintable():
        return None
    return None if _OUTSIDE.search(path) or mask(path) != path else path


def tree_url(report: Report | None, *, on_base: bool = False) -> str | None:
    """The address under which the files of the head commit, or of the baseline, are found."""
    if report is None:
        return None
    if not on_base:
        return f"{report.repo_url}/blob/{report.head}"
    return f"{report.repo_url}/blob/{report.baseline.commit}" if report.baseline else None


def tree_of(finding: Finding, usual: str | None) -> str | None:
    return f"{usual.rpartition('/')[0]}/{finding.commit}" if usual and finding.commit else usual


def place_quote(diagnostic: Diagnostic, tree: str | None) -> Quote:
    path = repository_path(diagnostic)
    if not tree or not path:
        return Quote(place(diagnostic))
    query = "?plain=1" if path.lower().endswith(_RENDERED) else ""
    anchor = f"{query}#L{diagnostic.line}" if diagnostic.line else ""
    return Quote(place(diagnostic), f"{tree}/{quote(path)}{anchor}")
