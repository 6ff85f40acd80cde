"""The lines with which a program announces that it will put something before its children's output."""

import re

from bot.parsers.base import regex
from bot.scan.builder import PACKAGE_FOLDER, ScanBuilder
from bot.scan.cursor import LineCursor
from bot.scan.paths import container_root, is_absolute, repo_path
from bot.scan.runner_lines import Landmark


def _label(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.add_label(match["label"])


def _pnpm_script(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.add_label(match["label"], folder=match["folder"])


def _brackets(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_brackets()


def _package(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if not is_absolute(folder := repo_path(match["folder"])):
        cursor.memory[PACKAGE_FOLDER] = folder


def _containers(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    for name in match["names"].split(", "):
        cursor.wrapping.add_label(name)


def _numbers(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_numbers()


def _quoted_output(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    cursor.wrapping.expect_indent(len(cursor.wrapping.indent) + len(match["indent"].replace("╰─>", "   ")))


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
    # Turborepo, Lerna, pnpm and Yarn.
    Landmark(
        ": cache (?:miss|hit|bypass)", regex(r"(?P<label>\S[^\s:]*:\S+): cache (?:miss|hit|bypass)"), _label
    ),
    Landmark(r": [>$] [@a-z]", regex(r"(?P<label>[@\w][\w/.-]*): (?:> \S[^\s@]*@\S+ |\$ \w)"), _label),
    Landmark(
        r"[a-z]\$ [a-z]",
        regex(r"(?P<label>(?P<folder>[\w./@-]+) [\w:-]+)\$ "),
        _pnpm_script,
    ),
    Landmark(r"\]: Process started", regex(r"(?P<label>\[[^\]]+\]): Process started$"), _label),
    Landmark(r"[>$] concurrently ", regex(r"[>$] concurrently "), _brackets),
    # pnpm names the folder of each package whose script it starts.
    Landmark(
        r"@[0-9a-z.-]* [a-z:_-]+ (?:/home/runner/work/|/Users/runner/work/|/__w/|D:\\a\\)",
        regex(r"(?:\S+: )?> \S[^\s@]*@\S* \S+ (?P<folder>\S+)$"),
        _package,
    ),
    Landmark("Attaching to ", regex(r"Attaching to (?P<names>[\w., -]+)$"), _containers),
    # CTest's test numbers, and the times in BuildKit's repeat of a failed command's output.
    Landmark(": Test command: ", regex(r"\d+: Test command: "), _numbers),
    Landmark(r" > \[", regex(r" > \[[^\]]+\] RUN "), _numbers),
    # Pip, uv and Cargo indent what a package's build printed.
    Landmark("  Running command ", regex("(?P<indent> +)Running command "), _quoted_output),
    Landmark(r" lines of output\]", regex(r"(?P<indent> *╰─> )\[\d+ lines of output\]"), _quoted_output),
    Landmark(r"  \[std(?:err|out)\]", regex(r"(?P<indent> +)\[std(?:err|out)\]$"), _quoted_output),
    Landmark("  --- std(?:err|out)", regex(r"(?P<indent> +)--- std(?:err|out)$"), _quoted_output),
)
