"""Unified diffs to `Patch` records."""

import codecs
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bot.model.patch import FileChange, Hunk, Patch
from bot.model.scan import UnreadableError

_HUNK = re.compile(
    r"@@ -(?P<old>\d{1,10})(?:,(?P<olds>\d{1,10}))? \+(?P<new>\d{1,10})(?:,(?P<news>\d{1,10}))? @@"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_GIT_HEADER = re.compile(r"diff --(?P<form>git|cc|combined) (?P<names>.+)")
_GIT_DETAIL = re.compile(
    r"(?P<key>(?:rename|copy) (?:from|to)|(?:new|deleted) file|Binary files|GIT binary) (?P<value>.+)"
)
# `diff -N` dates a missing file at the epoch, in local time.
_EPOCH = re.compile(r"\t(?:1970-01-01|1969-12-31) ")
_PREFIX = re.compile(r"^[ab]/")


@dataclass(slots=True)
class _Section:
    """One file's part of a diff, while it is being read."""

    old: str | None
    new: str | None
    hunks: list[Hunk] = field(default_factory=list)
    opaque: bool = False  # Binary, copied or merged: its hunks do not lead from `old` to `new`.
    awaits_names: bool = False  # Git repeats its header's names on "---" and "+++" lines.


def parse_diff(text: str) -> Patch:
    """Read the output of `git diff`, `git format-patch` or `diff -u`."""
    lines = _lines(text)
    # Without -N, `diff -r` only names what was added or deleted, and does not say which.
    complete = not any(line.startswith("Only in ") for line in lines)
    files = _combine(_sections(lines))
    if not files and complete and text.strip("\ufeff \t\r\n"):
        raise UnreadableError("it is not a unified diff, such as `git diff` prints")
    return Patch(files=files, complete=complete)


def parse_hunks(text: str) -> tuple[Hunk, ...]:
    """Read hunks that have no file header, as GitHub's API gives them."""
    lines = _lines(text)
    hunks = []
    while lines:
        if header := _HUNK.match(lines.popleft()):
            hunks.append(_read_hunk(header, lines))
    return tuple(hunks)


def _lines(text: str) -> deque[str]:
    plain = _COLOUR.sub("", text.removeprefix("\ufeff")).removesuffix("\n")
    return deque(line.rstrip("\r") for line in plain.split("\n"))


def _sections(lines: deque[str]) -> list[_Section]:
    sections: list[_Section] = []
    while lines:
        line = lines.popleft()
        current = sections[-1] if sections else None
        if header := _GIT_HEADER.fullmatch(line):
            merged = header["form"] != "git"
            name = _unquote(header["names"]) if merged else _git_name(header["names"])
            sections.append(_Section(name, name, opaque=merged, awaits_names=True))
        elif line.startswith("--- ") and lines and lines[0].startswith("+++ "):
            names = _plain_names(line[4:], lines.popleft()[4:])
            if current and current.awaits_names:
                current.awaits_names = False
            else:
                sections.append(_Section(*names))
        elif current and (header := _HUNK.match(line)):
            current.hunks.append(_read_hunk(header, lines))
        elif current and current.awaits_names and (detail := _GIT_DETAIL.fullmatch(line)):
            _note_detail(current, detail["key"], detail["value"])
    return sections


def _note_detail(section: _Section, key: str, value: str) -> None:
    if key == "rename from":
        section.old = _unquote(value)
    elif key in ("rename to", "copy to"):
        section.new = _unquote(value)
    elif key == "new file":
        section.old = None
    elif key == "deleted file":
        section.new = None
    elif key == "copy from":
        section.old, section.opaque = None, True
    else:
        section.opaque = True


def _read_hunk(header: re.Match[str], lines: deque[str]) -> Hunk:
    olds, news = int(header["olds"] or 1), int(header["news"] or 1)
    body = []
    while lines and (olds > 0 or news > 0):
        line = lines[0] or " "  # Editors and mailers strip the space from a blank line of context.
        if line[0] not in " -+\\":
            break
        lines.popleft()
        if line[0] != "\\":
            body.append(line)
            olds -= line[0] != "+"
            news -= line[0] != "-"
    # Equal shortfalls are only context, which moves no line.
    if olds != news:
        raise UnreadableError(f"the hunk `{header[0]}` does not have the lines that it announces")
    heading = header.string[header.end() :].strip()
    return Hunk(
        old_start=int(header["old"]), new_start=int(header["new"]), lines=tuple(body), heading=heading
    )


def _git_name(names: str) -> str:
    """The path in "a/x b/x", whatever the prefixes. A rename's paths come from later lines."""
    for old, new in _splits(names):
        if name := _shared_tail(old, new):
            return name
    return names


def _shared_tail(old: str, new: str) -> str:
    shared: list[str] = []
    for old_part, new_part in zip(reversed(old.split("/")), reversed(new.split("/")), strict=False):
        if old_part != new_part:
            break
        shared.insert(0, new_part)
    return "/".join(shared)


def _splits(names: str) -> Iterator[tuple[str, str]]:
    # Names may hold spaces. They differ only by their prefixes, so the one between them is near the middle.
    middle = len(names) // 2
    for at in sorted(range(max(middle - 20, 0), middle + 20), key=lambda at: abs(at - middle)):
        if names[at : at + 1] == " ":
            yield _unquote(names[:at]), _unquote(names[at + 1 :])


def _plain_names(old_header: str, new_header: str) -> tuple[str | None, str | None]:
    old, new = (_unquote(header.partition("\t")[0]).removeprefix("./") for header in (old_header, new_header))
    if new == "/dev/null":
        return _PREFIX.sub("", old), None
    if old == "/dev/null":
        return None, _PREFIX.sub("", new)
    # Names with nothing in common are a file and its backup, not a rename.
    name = _shared_tail(old, new) or _PREFIX.sub("", new)
    return None if _EPOCH.search(old_header) else name, None if _EPOCH.search(new_header) else name


def _unquote(name: str) -> str:
    """Undo git's quoting, which spells each byte of a name outside ASCII in octal."""
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name
    try:
        raw = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1")
    except UnicodeError:
        return name
    return raw.decode(errors="replace")


def _combine(sections: Iterable[_Section]) -> tuple[FileChange, ...]:
    """One change for each file, though a series of commits may change a file several times."""
    files: list[FileChange] = []
    latest: dict[str | None, int] = {}
    for section in sections:
        at = latest.pop(section.old, None)
        if at is None:
            at = len(files)
            hunks = None if section.opaque else tuple(section.hunks)
            files.append(FileChange(old_path=section.old, new_path=section.new, hunks=hunks))
        else:
            files[at] = FileChange(old_path=files[at].old_path, new_path=section.new, hunks=None)
        if section.new is not None:
            latest[section.new] = at
    return tuple(file for file in files if file.old_path or file.new_path)
