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
    r"(?P<key>(?:rename|copy) (?:from|to)|(?:new|deleted) file|Binary files|GIT binary|index) (?P<value>.+)"
)
# `diff -N` dates a missing file at the epoch, in local time.
_EPOCH = re.compile(r"\t(?:1970-01-01|1969-12-31) ")
# What can only be a hunk's: no file's header, and not the line that opens a mail's signature.
_STRAY_LINE = re.compile(r"\+|-(?!-- |-\s*$)| +\S")
_EMPTY_BLOB = re.compile(r"\b(?:e69de29|473a0f4)")  # By SHA-1, and by SHA-256.
_PREFIX = re.compile(r"^[ab]/")


@dataclass(slots=True)
class _Section:
    """One file's part of a diff, while it is being read."""

    old: str | None
    new: str | None
    hunks: list[Hunk] = field(default_factory=list)
    opaque: bool = False  # Binary, copied or merged: its hunks do not lead from `old` to `new`.
    ends_early: bool = False
    needs_hunks: bool = False  # Its header says that its text changed.
    awaits_names: bool = False  # Git repeats its header's names on "---" and "+++" lines.


def parse_diff(text: str) -> Patch:
    """Read the output of `git diff`, `git format-patch` or `diff -u`. One that is damaged is refused."""
    lines = _lines(text)
    # Without -N, `diff -r` only names what was added or deleted, and does not say which.
    complete = not any(line.startswith("Only in ") for line in lines)
    total = len(lines)
    try:
        sections = _sections(lines)
    except UnreadableError as error:
        raise UnreadableError(f"at line {total - len(lines)}, {error}") from None
    if not sections and complete and text.strip():
        raise UnreadableError("it is not a unified diff, such as `git diff` prints")
    return Patch(files=_combine(sections), complete=complete and not (sections and sections[-1].ends_early))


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
        line = lines.popleft().rstrip()
        current = sections[-1] if sections else None
        if header := _GIT_HEADER.fullmatch(line):
            _check_whole(current)
            merged = header["form"] != "git"
            name = _unquote(header["names"]) if merged else _git_name(header["names"])
            sections.append(_Section(name, name, opaque=merged, awaits_names=True))
        elif line.startswith("--- ") and lines and lines[0].startswith("+++ "):
            names = _plain_names(line[4:], lines.popleft()[4:].rstrip())
            if lines and _STRAY_LINE.match(lines[0]):
                raise UnreadableError("a hunk's header is missing")
            if current and current.awaits_names:
                current.awaits_names, current.needs_hunks = False, True
            else:
                _check_whole(current)
                sections.append(_Section(*names, needs_hunks=True))
        elif header := _HUNK.match(line):
            _add_hunk(current, header, lines)
        elif line.startswith("@@ -"):
            raise UnreadableError("a hunk's header is damaged")
        elif current and current.awaits_names and (detail := _GIT_DETAIL.fullmatch(line)):
            _note_detail(current, detail["key"], detail["value"])
    _check_whole(sections[-1] if sections else None)
    return sections


def _check_whole(section: _Section | None) -> None:
    if section and section.needs_hunks and not section.hunks and not section.opaque:
        raise UnreadableError(f"the changes to {section.new or section.old} are missing")


def _add_hunk(section: _Section | None, header: re.Match[str], lines: deque[str]) -> None:
    if section is None or (section.hunks and int(header["old"]) < section.hunks[-1].old_start):
        raise UnreadableError(f"the hunk `{header[0]}` is out of order, or lacks the name of its file")
    section.hunks.append(hunk := _read_hunk(header, lines))
    if sum(line[0] != "+" for line in hunk.lines) < int(header["olds"] or 1):
        # An editor trims blank lines of context from a file's end, and that looks just like a cut.
        if lines or all(line[0] == " " for line in hunk.lines):
            raise _miscounted(header)
        section.ends_early = True
    section.awaits_names = False
    while lines and lines[0].startswith("\\"):
        lines.popleft()
    if lines and _STRAY_LINE.match(lines[0]):
        raise UnreadableError(f"the hunk `{header[0]}` has more lines than it announces")


def _miscounted(header: re.Match[str]) -> UnreadableError:
    return UnreadableError(f"the hunk `{header[0]}` does not have the lines that it announces")


def _note_detail(section: _Section, key: str, value: str) -> None:
    # Git names the two versions of a file that has changed, and also of an empty one that came or went.
    if key == "index":
        section.needs_hunks = None not in (section.old, section.new) or not _EMPTY_BLOB.search(value)
    elif key == "rename from":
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
    # Equal shortfalls may be only context, which moves no line.
    if olds != news or olds < 0:
        raise _miscounted(header)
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
