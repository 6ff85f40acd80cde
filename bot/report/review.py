"""Fixes in words: a review of suggested changes, and the diff that `explain` and the terminal show."""

import re
from collections.abc import Sequence

from bot.commands import PREFIX, Verb
from bot.model.scan import Diagnostic, Replacement
from bot.model.verdict import Finding
from bot.report.control_characters import harmless
from bot.report.escape import MOST_BACKTICKS, fence, fence_for, span
from bot.report.quoting import count
from bot.report.secrets import mask
from bot.report.size_budget import blocks

# Only at a comment's start, where no text from a log can stand.
_ID = re.compile(r"<!-- logscan:suggestion (?P<id>[0-9a-f]+) -->")


def ids_in(body: str) -> list[str]:
    return [found["id"]] if (found := _ID.match(body)) else []


def can_be_posted(lines: Sequence[str]) -> bool:
    """A suggestion is committed as it stands, so it cannot be masked or escaped as other text is."""
    text = "\n".join(lines)
    is_plain = harmless(mask(text)) == text and "\ufffd" not in text
    return is_plain and "`" * MOST_BACKTICKS not in text and (not lines or bool(text.strip()))


def review_body(user: str, suggestions: int) -> str:
    asked = f"{span(user)} asked with {span(f'{PREFIX} {Verb.SUGGEST}')}"
    source = "They come from this commit's CI output, so read each before you apply it."
    return f"{count(suggestions, 'suggested change')}, as {asked}. {source}"


def suggestion_body(finding: Finding, id: str, lines: Sequence[str], *, parts: int) -> str:
    diagnostic = finding.diagnostic
    text = "".join(f"{line}\n" for line in lines)
    ticks = fence_for(text)
    said = " ".join(map(span, filter(None, (diagnostic.code, diagnostic.message))))
    together = f" This fix has {parts} parts: apply them together." if parts > 1 else ""
    return blocks(
        f"<!-- logscan:suggestion {id} -->",
        f"From {span(diagnostic.tool)}: {said} ({span(finding.id)}).{together}",
        f"{ticks}suggestion\n{text}{ticks}",
    )


def fix_block(diagnostic: Diagnostic) -> str:
    """The tool's fix as a diff, or "" if it printed none."""
    diff = "\n".join(fix_rows(diagnostic))
    return blocks("Its fix:", fence(diff, most_lines=60, most_bytes=5_000)) if diff else ""


def fix_rows(diagnostic: Diagnostic) -> list[str]:
    return [row for each in diagnostic.fix for row in _rows(each)]


def _rows(fix: Replacement) -> list[str]:
    place = f"line {fix.line}" if fix.line == fix.end_line else f"lines {fix.line} to {fix.end_line}"
    if fix.columns:
        place = f"{fix.line}:{fix.columns[0]} up to {fix.end_line}:{fix.columns[1]}"
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (fix.old, fix.text))
    return [f"@@ {place} @@", *(f"-{line}" for line in old), *(f"+{line}" for line in new)]
