"""Text to Markdown in which it stays text: it closes nothing, pings no one and links nowhere."""

import html
import re
from collections.abc import Iterator
from itertools import count
from urllib.parse import quote

from bot.report.control_characters import harmless, harmless_line
from bot.report.quoting import Link, Phrase, Quote
from bot.report.secrets import mask

_SPAN_CHARACTERS = 300
_LINE_CHARACTERS = 900
# GitHub's renderer stops counting a fence's backticks at 255, so no fence could outdo a longer run.
MOST_BACKTICKS = 200
_TOO_MANY_BACKTICKS = re.compile(f"(`{{{MOST_BACKTICKS}}})`+")
_MARKER = re.compile(r"(?<=<!)(?=--\s*logscan)|(?<=logscan)(?=:summary)", re.IGNORECASE)
_BACKTICKS = re.compile(r"`+")
# In logscan's own words: code, and any word that GitHub would turn into a mention or a link.
_CODE_IN_WORDS = re.compile(
    rf"`(?P<code>[^`]+)`|(?<![^\s`])(?P<live>\S{{0,{_LINE_CHARACTERS}}}(?:@|#\d|://|www\.)\S*)"
)
_SYNTAX = re.compile(r"[\\`*_\[\]<>&~$]")


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def publishable_line(text: str, most: int) -> str:
    return clip(harmless_line(mask(text)), most)


def publishable_lines(text: str, *, most_lines: int, most_bytes: int) -> str:
    """The first whole lines that fit, and a count of the rest."""
    lines = harmless(mask(text)).strip("\n").split("\n")
    kept: list[str] = []
    for line in lines[:most_lines]:
        short = clip(line.rstrip(), _LINE_CHARACTERS)
        most_bytes -= len(short.encode()) + 1
        if most_bytes < 0:
            break
        kept.append(short)
    if len(kept) < len(lines):
        kept.append(f"… and {len(lines) - len(kept):,} more")
    return "\n".join(kept)


def span(text: str, most: int = _SPAN_CHARACTERS) -> str:
    """A code span. GitHub looks for no mention, reference, emoji or address inside one."""
    line = _unmarked(publishable_line(text, most)) or " "
    taken = set(map(len, _BACKTICKS.findall(line)))
    ticks = "`" * next(length for length in count(1) if length not in taken)
    padding = " " if taken else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def is_verbatim(text: str) -> bool:
    """Whether a code span shows exactly this text."""
    return _unmarked(publishable_line(text, _SPAN_CHARACTERS)) == text


def fence(text: str, *, most_lines: int, most_bytes: int) -> str:
    """A code block, or "" for blank text."""
    lines = _unmarked(publishable_lines(text, most_lines=most_lines, most_bytes=most_bytes))
    lines = _TOO_MANY_BACKTICKS.sub(r"\1…", lines)
    ticks = fence_for(lines)
    return f"{ticks}text\n{lines}\n{ticks}" if lines.strip() else ""


def fence_for(text: str) -> str:
    """Backticks that nothing in the text can close, if it has no run of `MOST_BACKTICKS`."""
    return "`" * (max([2, *map(len, _BACKTICKS.findall(text))]) + 1)


def words(text: str) -> str:
    """logscan's own words, in which only backticks have a meaning."""
    return _abut([span(run) if is_code else _SYNTAX.sub(r"\\\g<0>", run) for run, is_code in _runs(text)])


def _runs(text: str) -> Iterator[tuple[str, bool]]:
    """Own words in pieces, each with whether it is code. A reason may carry a name from elsewhere."""
    text = _unmarked(clip(harmless(mask(text)).replace("\n", " "), _LINE_CHARACTERS))
    start = 0
    for match in _CODE_IN_WORDS.finditer(text):
        yield text[start : match.start()], False
        yield match["code"] or match["live"], True
        start = match.end()
    yield text[start:], False


def inline(phrase: Phrase) -> str:
    """A phrase. A link alone on its line could be made to read as a link definition, so add words."""
    return _abut([_piece(piece) for piece in phrase])


def row(*cells: str) -> str:
    # A table is split into cells before code spans are looked for.
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def fold(summary: str, content: str) -> str:
    """Content behind a click. The summary is logscan's own words."""
    escaped = ((html.escape(run, quote=False), is_code) for run, is_code in _runs(summary))
    label = "".join(f"<code>{run}</code>" if is_code else run for run, is_code in escaped)
    return f"<details><summary>{label}</summary>\n\n{content}\n\n</details>"


def _piece(piece: str | Quote | Link) -> str:
    if isinstance(piece, str):
        return words(piece)
    label = span(piece.text) if isinstance(piece, Quote) else words(piece.text)
    if not piece.url or not piece.url.startswith(("https://", "http://")):
        return label
    return f"[{label}]({quote(piece.url, safe='%/:?#=&', errors='replace')})"


def _abut(pieces: list[str]) -> str:
    """Joined, with a space wherever two runs of backticks would become one."""
    text = ""
    for piece in pieces:
        text += f" {piece}" if text.endswith("`") and piece.startswith("`") else piece
    return text


def _unmarked(text: str) -> str:
    """Scripts search the raw body for the hidden lines, so a zero-width space breaks any imitation."""
    return _MARKER.sub("\u200b", text)
