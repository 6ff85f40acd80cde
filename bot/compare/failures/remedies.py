"""The command that mends a failed job. Whoever opens a pull request writes its log, so that is never copied.

A command has a tool's declared words, those of its options that the declaration allows, and quoted paths.
"""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.compare.entries import Entry
from bot.compare.failures import OWN_CAUSES, FailedJob
from bot.compare.steps import part_of
from bot.compare.tools import declared, would_fail
from bot.diff.path_resolution import PathIndex, basename
from bot.model.scan import Diagnostic, Kind, PartState, Scan, Step
from bot.parsers.tool import Remedy, Tool
from bot.scan.paths import is_absolute
from bot.scan.script_folders import ScriptFolders

_LONGEST = 200
_MOST_FILES = 8
# Some shells take these for quotes or escapes, even between single quotes. Stars stand for a masked secret.
_UNQUOTABLE = re.compile(r"[‘’‚‛\\\ufffd]|\*\*\*")
_END_OF_CALL = re.compile(r"[\n;&|]")


class _Call(NamedTuple):
    """A tool's last call in the log, and the remedy that fits it."""

    remedy: Remedy
    words: str  # From the tool's name on. An action's options are among its inputs.

    def has(self, options: str) -> bool:
        return bool(options and re.search(rf"(?<!\S)(?:{options})", self.words))


def with_remedies(failures: Sequence[FailedJob], entries: Iterable[Entry]) -> list[FailedJob]:
    """`entries` are the head's, whose diagnostics have their real paths."""
    mendable = [each for each in failures if _may_be_mended(each)]
    printed: dict[tuple[int, int], list[Diagnostic]] = {(id(each.scan), each.step): [] for each in mendable}
    for occurrence in (each for entry in entries for each in entry.occurrences) if printed else ():
        for source in occurrence.sources:
            printed.get((id(source.scan), occurrence.printed.step), []).append(occurrence.shown)

    def mended(failed: FailedJob) -> FailedJob:
        found = printed.get((id(failed.scan), failed.step))
        if not (found and failed.scan):
            return failed
        remedy = _remedy(failed.scan, failed.step, [each for each in found if each.kind is not Kind.CI])
        return replace(failed, failure=replace(failed.failure, remedy=remedy))

    return list(map(mended, failures))


def _may_be_mended(failed: FailedJob) -> bool:
    is_own = failed.failure.cause in OWN_CAUSES and bool(failed.culprits)
    return is_own and all(each.fixable for each in failed.culprits)


def _remedy(scan: Scan, index: int, printed: Sequence[Diagnostic]) -> str | None:
    """None unless the tools can mend all that failed the step."""
    step = scan.steps[index]
    calls = {tool: _call(declared(tool), step) for tool in {each.tool for each in printed}}
    strict = {tool for tool, call in calls.items() if call and call.has(call.remedy.strict)}
    failing = [each for each in printed if would_fail(each) or each.tool in strict]
    by_call: dict[_Call, list[Diagnostic]] = defaultdict(list)
    # A linter's fixes may leave code unformatted.
    for each in sorted(failing or printed, key=lambda each: declared(each.tool).judges_files):
        call = calls[each.tool]
        if not (call and each.fixable) or re.fullmatch(call.remedy.leaves or "(?!)", each.code or ""):
            return None
        by_call[call].append(each)
    folders = _Folders(scan, index)
    for is_brief in (False, True):
        commands = [
            _command(call, folders, found, is_brief=is_brief or _has_unnamed_files(step, found))
            for call, found in by_call.items()
        ]
        if all(commands) and len(whole := " && ".join(dict.fromkeys(commands))) <= _LONGEST:
            return whole or None
    return None


def _call(tool: Tool, step: Step) -> _Call | None:
    lines = [step.script.replace("\\\n", " "), *step.echoes]
    mentions = [each for line in lines for each in re.finditer(tool.command or "(?!)", line)]
    inputs = [] if step.script else [each for each in step.inputs if each.startswith("with ")]
    before, own = "?", []
    # An earlier mention may only install it.
    for last in mentions[-1:]:
        before = _END_OF_CALL.split(last.string[max(0, last.start() - 1000) : last.start()])[-1]
        own = _END_OF_CALL.split(last.string[last.start() : last.start() + 1000])[:1]
    words = " ".join(own + inputs)
    fitting = (each for each in tool.remedies if re.match(each.when, words) and re.match(each.before, before))
    call = next((_Call(each, words) for each in fitting), None)
    return call if call and not call.has(call.remedy.unless) else None


def _has_unnamed_files(step: Step, found: Sequence[Diagnostic]) -> bool:
    """Whether a hook changed files that neither it nor a diff names."""
    failed = {at for at, part in enumerate(step.parts) if part.is_hook and part.state is PartState.FAILED}
    return not (failed <= {each.part for each in found} or any(each.fix for each in found))


class _Folders:
    """Where a step's tools ran, and so find their settings. No log shows a `working-directory`."""

    def __init__(self, scan: Scan, index: int) -> None:
        self._step = scan.steps[index]
        self._scripted = ScriptFolders(self._step.script)
        self._printed = PathIndex(each.path for each in scan.diagnostics if each.path and each.step == index)
        inputs = (each for step in scan.steps[:index] for each in step.inputs if each.startswith("with "))
        self._named_files = [each.partition("=")[2].removeprefix("./") for each in inputs]

    def of(self, remedy: Remedy, found: Diagnostic) -> str:
        path = found.path or ""
        folders = self._likeliest_first(remedy, found, path)
        return next((each for each in folders if path.startswith(f"{each}/") and _can_be_named(each)), "")

    def _likeliest_first(self, remedy: Remedy, found: Diagnostic, path: str) -> Iterator[str]:
        if remedy.runs_in and (own := re.match(remedy.runs_in, path)):
            yield own["folder"]
        if part := part_of(self._step, found):
            yield part.folder
        yield found.package
        yield self._scripted.of(found.tool)
        if printed := self._printed.longest_tail(path):
            yield path.removesuffix(f"/{printed}")  # What the repository's tree added.
        for file in self._named_files if remedy.project else ():
            if re.fullmatch(remedy.project, basename(file)):
                yield posixpath.dirname(file)


def _command(call: _Call, folders: _Folders, found: Sequence[Diagnostic], *, is_brief: bool) -> str:
    remedy = call.remedy
    kept = re.findall(rf"(?<![^\s\"'=])(?:{remedy.keeps or '(?!)'})(?![^\s\"'])", call.words, re.ASCII)
    added = (option for option in dict.fromkeys(kept) if option not in remedy.command.split())
    options = "".join(f" {option}" for option in added).removesuffix(" --")
    by_folder: dict[str, dict[str, None]] = defaultdict(dict)
    for each in found:
        folder = folders.of(remedy, each)
        by_folder[folder][(each.path or "").removeprefix(f"{folder}/" if folder else "")] = None
    if is_brief and len(by_folder) > 1:
        by_folder = {"": dict.fromkeys(each.path or "" for each in found)}
    commands = []
    for folder, paths in by_folder.items():
        command = _filled(remedy, options, list(paths), is_brief=is_brief)
        commands.append(f"(cd {_quoted(folder)} && {command})" if folder and command else command)
    return " && ".join(commands) if all(commands) else ""


def _filled(remedy: Remedy, options: str, paths: Sequence[str], *, is_brief: bool) -> str:
    template, named = remedy.command, paths
    takes_files = "{files}" in template
    if is_brief or (takes_files and (len(paths) > _MOST_FILES or not all(map(_can_be_named, paths)))):
        template, named = remedy.for_many or template, [_common_folder(paths)]
    if "{globs}" in template:
        suffixes = sorted({posixpath.splitext(path)[1] for path in paths})
        if not all(suffix[1:].isalnum() for suffix in suffixes):
            return ""
        globs = " ".join(_quoted(posixpath.normpath(f"{named[0]}/*{suffix}")) for suffix in suffixes)
        return template.replace("{globs}", globs) + options
    if "{files}" not in template:
        return template + options
    # Options go before the files, and before an option that introduces those.
    program, _, _ = template.partition(" {files}")
    start, introduces, _ = program.partition(" --files")
    return f"{start}{options}{introduces} {' '.join(map(_quoted, named))}"


def _common_folder(paths: Sequence[str]) -> str:
    if any(is_absolute(path) for path in paths):
        return "."
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    return folder if _can_be_named(folder) else "."


def _can_be_named(path: str) -> bool:
    is_inside = bool(path) and not is_absolute(path) and ".." not in path.split("/")
    return is_inside and path.isprintable() and not _UNQUOTABLE.search(path)


def _quoted(path: str) -> str:
    """A program may take a leading `-` for an option, and `@` for a file of options."""
    return shlex.quote(path if path[0].isalnum() or path[0] in "._*" else f"./{path}")
