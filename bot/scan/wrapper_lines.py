"""The lines with which a program tells of its parts, or announces what it will put before their output."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from bot.parsers.base import Effect, regex
from bot.parsers.wrapper import PartLine, Wrapper
from bot.parsers.wrappers import WRAPPERS
from bot.scan.builder import ScanBuilder
from bot.scan.cursor import LineCursor
from bot.scan.paths import container_root
from bot.scan.runner_lines import Landmark

_HOOK_INDENT = 2
_LAGE_PREFIX = regex(r"(?P<label>)VERB:  \|(?:  |$)")


def _take_news(
    wrapper: str, line: PartLine, match: re.Match[str], cursor: LineCursor, builder: ScanBuilder
) -> int | None:
    for news in line.news(wrapper, match, cursor):
        builder.add(news, cursor)
        if news.label and news.effect in (Effect.LABELS, Effect.OPENS):
            cursor.wrapping.add_label(news.label)
            # The rest of the line that announces a label is already the part's own.
            cursor.move(cursor.start, cursor.end)
    return cursor.claimed_end() if cursor.consumed else None


def _expect(wrapper: Wrapper, match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if wrapper.name not in builder.parts.expected:
        builder.expect(wrapper, cursor)
        cursor.move(cursor.start, cursor.end)


def _landmarks(wrapper: Wrapper) -> Iterator[Landmark]:
    if wrapper.command:
        yield Landmark(wrapper.command, regex(f".{{0,200}}?(?:{wrapper.command})"), partial(_expect, wrapper))
    for line in wrapper.lines:
        yield Landmark(line.trigger, regex(line.pattern), partial(_take_news, wrapper.name, line))


def _containers(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    for name in match["names"].split(", "):
        cursor.wrapping.add_label(name)


def _task_label(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.add_label(match["label"])
    cursor.move(cursor.start, cursor.end)


def _logged_output(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_prefix(_LAGE_PREFIX)


def _numbers(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_numbers()


def _quoted_output(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_indent(len(cursor.wrapping.indent) + len(match["indent"].replace("╰─>", "   ")))


def _hook_output(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    """prek indents what a hook printed, where pre-commit does not."""
    blank, first = [*islice(cursor.ahead(), 2), "", ""][:2]
    if not blank and first.startswith("  "):
        cursor.wrapping.expect_indent(_HOOK_INDENT)


def _lefthook_output(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_indent(_HOOK_INDENT)


def _container_folder(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    """An image's sources are copied to its working directory."""
    if folder := container_root(match["folder"]):
        builder.add_root(folder)


ANNOUNCEMENTS = (
    Landmark(
        r"(?:\]| :) WORKDIR /",
        regex(r"(?:#\d+ \[[^\]]+\]|Step \d+/\d+ :) WORKDIR (?P<folder>/\S+)$"),
        _container_folder,
    ),
    Landmark("Attaching to ", regex(r"Attaching to (?P<names>[\w., -]+)$"), _containers),
    # Task, mise and npm-run-all first show a task's label before its command.
    Landmark(r"task: \[", regex(r"task: (?P<label>\[[^\]]{1,160}\]) "), _task_label),
    Landmark(
        r"\] +[$>] [@a-zA-Z./]",
        regex(r"(?P<label>\[[\w:@/. -]{1,160}\]) +(?:\$|> \S[^\s@]*@\S*) "),
        _task_label,
    ),
    Landmark(r"VERB:  \|  Running ", regex(r"VERB:  \|  Running "), _logged_output),
    # CTest's test numbers, and the times in BuildKit's repeat of a failed command's output.
    Landmark(": Test command: ", regex(r"\d+: Test command: "), _numbers),
    Landmark(r" > \[", regex(r" > \[[^\]]+\] RUN "), _numbers),
    # Pip, uv and Cargo indent what a package's build printed.
    Landmark("  Running command ", regex("(?P<indent> +)Running command "), _quoted_output),
    Landmark(r" lines of output\]", regex(r"(?P<indent> *╰─> )\[\d+ lines of output\]"), _quoted_output),
    Landmark(r"  \[std(?:err|out)\]", regex(r"(?P<indent> +)\[std(?:err|out)\]$"), _quoted_output),
    Landmark("  --- std(?:err|out)", regex(r"(?P<indent> +)--- std(?:err|out)$"), _quoted_output),
    Landmark(
        "- (?:exit code|duration): |- files were mod", regex("- (?:exit|duration|files) ?"), _hook_output
    ),
    Landmark(" › exit status ", regex("│ .* › exit status "), _lefthook_output),
    *(landmark for wrapper in WRAPPERS.values() for landmark in _landmarks(wrapper)),
)
