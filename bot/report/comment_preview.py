"""A comment's Markdown, drawn for a terminal."""

import html
import io
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from bot.report.control_characters import harmless

_STYLES = {"strong": "bold", "em": "italic", "code_inline": "cyan"}
_SUMMARY = re.compile(r"<summary>(?P<label>.{0,1000})</summary>")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


def comment_for_terminal(body: str, *, colour: bool, width: int) -> str:
    """What a reader sees on GitHub, with every fold open."""
    output = io.StringIO()
    console = Console(
        file=output,
        width=width,
        color_system="standard" if colour else None,
        force_terminal=colour,
        legacy_windows=False,
    )
    for block in _blocks(SyntaxTreeNode(_MARKDOWN.parse(harmless(body)))):
        console.print(block)
        console.line()
    return "\n".join(line.rstrip() for line in output.getvalue().split("\n")).rstrip() + "\n"


def _blocks(page: SyntaxTreeNode) -> Iterator[RenderableType]:
    for node in page.children:
        if node.type == "fence":
            yield Padding(Text(node.content.rstrip("\n"), overflow="fold"), (0, 0, 0, 4))
        elif node.type == "table":
            yield _table(node)
        elif node.type == "hr":
            yield Rule(style="dim")
        elif node.type != "html_block":
            yield _text(node)
        elif summary := _SUMMARY.search(node.content):
            yield Text(f"▾ {html.unescape(re.sub('</?code>', '', summary['label']))}", style="bold")


def _table(node: SyntaxTreeNode) -> Table:
    head, *rows = ([_text(cell) for cell in row.children] for row in node.walk() if row.type == "tr")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), border_style="dim")
    for title in head:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _text(node: SyntaxTreeNode) -> Text:
    if node.type == "html_inline":
        return Text("\n" if node.content == "<br>" else "")
    style = _STYLES.get(node.type, "")
    if node.children:
        return Text.assemble(*map(_text, node.children), style=style)
    # Terminals disagree on the width of a symbol that asks to be drawn as an emoji.
    return Text(node.content.replace("\ufe0f", ""), style=style)
