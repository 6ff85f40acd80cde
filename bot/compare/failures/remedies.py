"""The command that mends a failed job. Whoever opens a pull request writes its log, so that is never copied.

A command has a tool's declared words, those of its options that the declaration allows, and quoted paths.
"""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.compare.entries import Entry
from bot.compare.failures import OWN_CAUSES, FailedJob
from bot.compare.steps import part_of
from bot.compare.tools import declared
from bot.model.scan import Diagnostic, Kind, Severity, Step
from bot.parsers.tool import Remedy, Tool
from bot.scan.paths import is_absolute
from bot.scan.script_folders import ScriptFolders

_LONGEST = 200
_MOST_FILES = 8
# Some shells take these for quotes or escapes, even between single quotes. Stars stand for a masked secret.
_UNQUOTABLE = re.compile(r"[‘’‚‛\\\ufffd]|\*\*\*")
_END_OF_CALL = re.compile(r"[\n;&|]")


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
        remedy = _remedy(failed.scan.steps[failed.step], _to_mend(found))
        return replace(failed, failure=replace(failed.failure, remedy=remedy))

    return list(map(mended, failures))


def _may_be_mended(failed: FailedJob) -> bool:
    is_own = failed.failure.cause in OWN_CAUSES and bool(failed.culprits)
    return is_own and all(each.fixable for each in failed.culprits)


def _to_mend(printed: Sequence[Diagnostic]) -> list[Diagnostic]:
    found = [each for each in printed if each.kind is not Kind.CI]
    failing = [
        each for each in found if each.severity is Severity.ERROR or declared(each.tool).fails_on_warnings
    ]
    return failing or found


def _remedy(step: Step, found: Sequence[Diagnostic]) -> str | None:
    """None unless the tools can mend all that failed the step."""
    by_tool: dict[str, list[Diagnostic]] = defaultdict(list)
    for each in found:
        by_tool[each.tool].append(each)
    if not all(each.fixable for each in found):
        return None
    # A linter's fixes may leave code unformatted.
    tools = sorted(map(declared, by_tool), key=lambda tool: tool.judges_files)
    for is_brief in (False, True):
        commands = [_command(tool, step, by_tool[tool.name], is_brief=is_brief) for tool in tools]
        if all(commands) and len(whole := " && ".join(dict.fromkeys(commands))) <= _LONGEST:
            return whole or None
    return None


def _command(tool: Tool, step: Step, found: Sequence[Diagnostic], *, is_brief: bool) -> str:
    calls = _calls(tool, step)
    remedy = next((each for each in tool.remedies if re.match(each.when, calls)), None)
    if remedy is None or (remedy.unless and re.search(rf"(?<!\S)(?:{remedy.unless})", calls)):
        return ""
    kept = (
        re.findall(rf"(?<![^\s\"'=])(?:{remedy.keeps})(?![^\s\"'])", calls, re.ASCII) if remedy.keeps else []
    )
    options = "".join(f" {option}" for option in dict.fromkeys(kept)).removesuffix(" --")
    scripted = ScriptFolders(step.script).of(tool.name)
    by_folder: dict[str, dict[str, None]] = defaultdict(dict)
    for each in found:
        folder = _folder(remedy, step, each, scripted)
        by_folder[folder][(each.path or "").removeprefix(f"{folder}/" if folder else "")] = None
    if is_brief and len(by_folder) > 1:
        by_folder = {"": dict.fromkeys(each.path or "" for each in found)}
    commands = []
    for folder, paths in by_folder.items():
        command = _filled(remedy, options, list(paths), is_brief=is_brief)
        commands.append(f"(cd {_quoted(folder)} && {command})" if folder and command else command)
    return " && ".join(commands) if all(commands) else ""


def _calls(tool: Tool, step: Step) -> str:
    """The tool's last call in the log, from its name on. An action's options are among its inputs."""
    lines = [step.script.replace("\\\n", " "), *step.echoes]
    calls = [
        _END_OF_CALL.split(line[call.start() : call.start() + 1000], maxsplit=1)[0]
        for line in lines
        for call in re.finditer(tool.command or "(?!)", line)
    ]
    inputs = [] if step.script else [each for each in step.inputs if each.startswith("with ")]
    # An earlier mention may only install it.
    return " ".join(calls[-1:] + inputs)


def _folder(remedy: Remedy, step: Step, found: Diagnostic, scripted: str) -> str:
    """Where the tool ran, and so finds its settings."""
    path = found.path or ""
    part = part_of(step, found)
    own = re.match(remedy.runs_in, path) if remedy.runs_in else None
    folders = (own["folder"] if own else "", part.folder if part else "", found.package, scripted)
    return next(
        (each for each in folders if each and path.startswith(f"{each}/") and _can_be_named(each)), ""
    )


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
