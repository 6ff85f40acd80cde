"""Formatters' diffs, and git's after a step that should have changed nothing."""

import codecs
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile

from bot.model.scan import Cause, Diagnostic, Replacement
from bot.parsers.base import LINES_AHEAD, Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.fixes import from_hunk
from bot.parsers.formatters.file_diagnostics import commands, unformatted
from bot.parsers.shapes import NUMBER

BY_HOOKS = "diffs.by_hooks"
_UNSIGNED = "diffs.unsigned"
_TOO_LONG = "diffs.too_long"
_MOST_UNSIGNED = 5_000

_HUNK = regex(rf"@@ -(?P<line>{NUMBER})(?:,(?P<old>{NUMBER}))? \+{NUMBER}(?:,(?P<new>{NUMBER}))? @@")
_BLACK_TIME = regex(r"[\d-]{10} [\d:]{8}(?:\.\d{6})? ?\+00:?00")
_RUFF_TOTAL = regex(r"\d+ files? would be reformatted(?:, \d+ files? already formatted)?")
_BLACK_TOTAL = regex(r"\d+ files? would (?:be reformatted|be left unchanged|fail to reformat).*\.")
_GIT_NOTE = regex(r"(?:index|(?:old|new|deleted|new file|deleted file) mode|Binary files|---|\+\+\+) ")
_GIT_DIFF = regex(r"\bgit (?:--no-pager |-c \S++ ){0,3}diff(?![\w-])(?P<words>[^\n;&|]{0,300}+)(?P<then>\|?)")
_REVISION = regex(r"\w\.\.|origin/|[$~^]|\b(?:main|master|FETCH_HEAD)\b|--no-index")
_FAILS = regex(r"\bexit [1-9]")
_RUSTFMT = regex(r"Diff in (?P<path>\S.*)(?: at line |:)(?P<line>[0-9]{1,9}):")
_RUSTFMT_ROW = regex(r"$|[ -]|\+(?! [a-z])")
_RUSTFMT_CONTEXT = 3


def _hunks(lines: Sequence[str]) -> tuple[tuple[Replacement, ...], int]:
    """A file's changes, and how many lines they take. One damaged hunk spoils the fix."""
    fix, at = [], 0
    while at < len(lines) and (header := _HUNK.match(lines[at])):
        old, new = (int(header[side] or 1) for side in ("old", "new"))
        rows: list[str] = []
        at += 1
        while old > 0 or new > 0 or (at < len(lines) and lines[at].startswith("\\ ")):
            if at == len(lines) or lines[at][:1] not in " +-\\":
                return (), at
            if (sign := lines[at][:1]) != "\\":
                rows.append(lines[at])
                old, new = old - (sign != "+"), new - (sign != "-")
            at += 1
        if old or new:
            return (), at
        if replacement := from_hunk(int(header["line"]), rows):
            fix.append(replacement)
    return tuple(fix), at


def _file_diff(cursor: Cursor, tool: str, path: str, headers: int) -> Diagnostic:
    """The hunks that begin so many lines below the cursor's."""
    starts = ("diff ", "--- ")
    lines = list(_until_next_file(islice(cursor.untrimmed(), headers, None), starts))
    fix, count = _hunks(lines)
    cursor.consume(headers + count)
    text = "\n".join([cursor.line, *islice(cursor.ahead(), headers + count)])
    return unformatted(tool, path, text, fix if headers + count < LINES_AHEAD else ())


def _until_next_file(lines: Iterator[str], starts: tuple[str, ...]) -> Iterator[str]:
    """So that a list of many short diffs is read once. A removed line may begin as a header does."""
    previous = ""
    for line in lines:
        if previous.startswith(starts) and line.startswith(("+++ ", "index ")):
            return
        yield (previous := line)


def _author(old: str, old_note: str, new: str, cursor: Cursor) -> str | None:
    """Which tool heads its diffs so."""
    if old.endswith(":before") and new.endswith(":after"):
        return "isort"
    if old == f"{new}.orig" and new.endswith(".go"):
        return "gofmt"
    if old == new and _BLACK_TIME.fullmatch(old_note):
        return "black"
    is_piped = new == "-" or new.startswith("/dev/fd/") or old_note == "(original)"
    if old_note == "(before formatting)" or (is_piped and "clang-format" in commands(cursor)):
        return "clang-format"
    is_python = old.partition(":cell ")[0].endswith((".py", ".pyi", ".ipynb"))
    return "ruff-format" if old == new and is_python and not old_note else None


def _read_unified(cursor: Cursor) -> Found | None:
    below = next(cursor.ahead(), "")
    if not (cursor.line.startswith("--- ") and below.startswith("+++ ")):
        return None
    (old, _, note), new = cursor.line[4:].partition("\t"), below[4:].partition("\t")[0]
    if not (tool := _author(old, note, new, cursor)):
        return None
    path = new if tool == "gofmt" else old.removesuffix(":before").partition(":cell")[0]
    found = _file_diff(cursor, tool, path, 1)
    if tool != "ruff-format" or (
        "ruff format" in commands(cursor) and "check --diff" not in commands(cursor)
    ):
        return [found]
    # Such a plain heading could be anyone's, until Ruff's total follows.
    if len(unsigned := cursor.memory.setdefault(_UNSIGNED, [])) < _MOST_UNSIGNED:
        unsigned.append(found)
    return []


def _read_total(cursor: Cursor) -> Found | None:
    unsigned = cursor.memory.pop(_UNSIGNED, ())
    if _RUFF_TOTAL.fullmatch(cursor.line):
        return [*unsigned, Fact(Sign.FINISHED, "ruff-format"), Fact(Sign.EXPLAINS, Cause.LINT)]
    if not _BLACK_TOTAL.fullmatch(cursor.line):
        return None
    explains = [Fact(Sign.EXPLAINS, Cause.LINT)] if "reformat" in cursor.line else []
    return [Fact(Sign.FINISHED, "black"), *explains]


@lru_cache(maxsize=16)
def _demands_no_change(script: str) -> bool:
    """Whether a script fails if its own work has changed a file. A diff of two commits is no such check."""
    calls = [call for call in _GIT_DIFF.finditer(script) if not _REVISION.search(call["words"])]
    strict = any("--exit-code" in call["words"] and not call["then"] for call in calls)
    return strict or bool(calls and _FAILS.search(script))


def _git_path(header: str) -> str | None:
    """The file of `diff --git a/NAME b/NAME`. git writes an unusual name as a C string."""
    names = header.removeprefix("diff --git ")
    name = names[len(names) // 2 + 1 :]
    if name.startswith('"'):
        try:
            name = codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
        except ValueError:
            return None
    elif names[2 : len(names) // 2] != name[2:]:
        return None
    return name[2:] if name[1:2] == "/" else None


def _read_git(cursor: Cursor) -> Found | None:
    if not cursor.line.startswith("diff --git "):
        return None
    script = commands(cursor)
    if BY_HOOKS in cursor.memory:
        tool = "pre-commit"
    elif "git clang-format" in script or "git-clang-format" in script:
        tool = "clang-format"
    elif _demands_no_change(script):
        tool = "git-diff"
    else:
        return None
    if not (path := _git_path(cursor.line)):
        return None
    headers = len(list(takewhile(_GIT_NOTE.match, islice(cursor.ahead(), 5))))
    # git names a file from the repository's root, in whichever folder it runs.
    return [_file_diff(cursor, tool, f"/github/workspace/{path}", headers)]


def _read_rustfmt(cursor: Cursor) -> Found | None:
    """Each hunk has a heading of its own, and no counts."""
    if not (first := _RUSTFMT.fullmatch(cursor.line)):
        return None
    hunks: list[tuple[int, list[str]]] = [(int(first["line"]), [])]
    count, context, has_changed = 0, 0, False
    for line in cursor.untrimmed():
        if (heading := _RUSTFMT.fullmatch(line)) and heading["path"] == first["path"]:
            if int(heading["line"]) <= hunks[-1][0]:
                break
            hunks.append((int(heading["line"]), []))
            has_changed = False
        elif _RUSTFMT_ROW.match(line) and not (has_changed and context == _RUSTFMT_CONTEXT):
            hunks[-1][1].append(line)
            is_change = line.startswith(("-", "+"))
            context, has_changed = 0 if is_change else context + 1, has_changed or is_change
        else:
            break
        count += 1
    cursor.consume(count)
    if count == LINES_AHEAD:
        cursor.memory[_TOO_LONG] = first["path"]
    is_whole = cursor.memory.get(_TOO_LONG) != first["path"]
    fix = tuple(filter(None, (from_hunk(*hunk) for hunk in hunks))) if is_whole else ()
    return [unformatted("rustfmt", first["path"], fix=fix)]


PARSERS = (
    Parser(
        triggers=(r"(?:\n|[0-9Z:|] )--- [^ \n]+(?:\t|\.py|\.ipynb|\.orig| [^\n]*(?:\t|\.py|\.orig))",),
        read=_read_unified,
    ),
    Parser(
        triggers=("would be reformatted", "would be left unch", "would fail to ref", "Would fix "),
        read=_read_total,
    ),
    Parser(triggers=("diff --git ",), read=_read_git),
    Parser(triggers=("Diff in ",), read=_read_rustfmt, rank=Rank.NARROW),
)
