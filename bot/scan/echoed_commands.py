"""The commands that task runners, package managers, actions and `set -x` print before they run them."""

import re

from bot.parsers import TOOLS
from bot.parsers.base import ECHOED, Cursor, Fact, Sign, Watcher, regex
from bot.parsers.launchers import HOOK_RUNNERS, LAUNCHER, LAUNCHER_PROGRAMS
from bot.scan.commands import tools_run_by

_LINE_START = r"(?:\n|[Z0-9:|\]] |bin/)"
_COMMANDS = {name: tool.command for name, tool in TOOLS.items() if tool.command}
_PROGRAMS = sorted(
    {*LAUNCHER_PROGRAMS, *HOOK_RUNNERS}.union(
        *({name.partition("-")[0], *TOOLS[name].programs} for name in _COMMANDS)
    )
)
_MENDING_PROGRAMS = sorted(
    {each for name in _COMMANDS if TOOLS[name].remedies for each in (name, *TOOLS[name].programs)}
)
_HOOKS_RUN = rf"(?:{'|'.join(HOOK_RUNNERS)}) run\b"
_CALL = regex("|".join(dict.fromkeys((LAUNCHER, _HOOKS_RUN, *_COMMANDS.values()))))
_COMPILATION = regex("|".join(command for name, command in _COMMANDS.items() if TOOLS[name].compiles))
# Marks that only an echo bears, each with its trigger.
_SURE_MARKS = {
    r"\S+ (?:run-test\S* )?commands\w*\[\d+\](?:>| \|) ": r"commands[a-z_]*\[[0-9]+\](?:>| \|) ",  # tox
    r"nox > (?=[a-z./])": "nox > [a-z./]",
    r"(?:pre-|post-)?cmd \[\d+\] \| ": r"cmd \[[0-9]+\] \| ",  # Hatch
    "Poe => ": "Poe => ",
    r"task: \[[^\]]+\] ": r"task: \[",
    r"(?:##)?\[command\](?!\S*/(?:git|tar) )": r"\[command\]",
    r"Running \[(?=.*\] in \[)": r"Running \[",
    r"\S+ \[\S+\] Running command \"": 'Running command "',  # Wireit
    r"\$ ": r"(?:\n|[Z:\]] )\$ [a-zA-Z./]",
}
_ECHO = regex(
    rf"(?:(?P<sure>{'|'.join(_SURE_MARKS)})|(?P<mark>>|\++) )?(?P<command>[\w./+@-]+(?:[ =\]\"].*)?)"
)
_IN_FOLDER = regex(r"\] in \[.*")
# What may stand before a program's name.
_BEFORE_PROGRAM = regex(
    r"^(?:cd (?P<folder>[^\s;&]++) *(?:&&|;) *)?(?:(?:find|git) .{0,300}?(?:xargs(?: -\S++){0,4}|-exec) )?"
    r"(?:\w++=\S*+ ++)*+(?:\S*bin/)?"
)
# How a script chooses its files, as a trace shows it. No line of a diff is likely to begin so.
_TRACED = regex(r"(?:git|xargs|cd|find) |[A-Za-z_]+=\S*$|[A-Za-z_]+='")
_PACKAGE_SCRIPT = regex(r"> (?:\S[^\s@]*@\S* \S+(?: \S+)?|[\w:-]+)")
_TRACES = regex(r"\b(?:set|(?:ba)?sh) (?:-\w+ ){0,9}-[a-z]*x|\bxtrace\b")
# A tool's banner or advice may begin with its name too.
_NO_COMMAND = regex(r" v?\d+\.\d+\.\d+\b|: | # ")
_PLAIN_FOLDER = regex(r"\w[\w./-]*")
_MOVED = "echoes.moved"
_LAST_COMPILER = "echoes.compiler"


def _is_marked(mark: str, command: str, cursor: Cursor) -> bool:
    """Quotations begin with `>` too, and the lines of a diff with `+`."""
    if mark == ">":
        return _PACKAGE_SCRIPT.fullmatch(next(cursor.behind(), "")) is not None
    return bool(mark) and bool(_TRACES.search(cursor.script) or _TRACED.match(command))


def _is_call(line: str) -> bool:
    """make gives its echo no mark, so that is known only where it starts a known tool."""
    return _CALL.match(_BEFORE_PROGRAM.sub("", line)) is not None and not _NO_COMMAND.search(line)


def _folder_of_call(cursor: Cursor) -> list[Fact]:
    """Each line of a recipe has a shell of its own, so its `cd` holds for that call alone."""
    before = _BEFORE_PROGRAM.match(cursor.line)
    left = [Fact(Sign.RUNS_IN, tool, ".") for tool in cursor.memory.pop(_MOVED, ())]
    if not (before and _PLAIN_FOLDER.fullmatch(before["folder"] or "")):
        return left
    tools = cursor.memory[_MOVED] = tools_run_by(cursor.line)
    return [*left, *(Fact(Sign.RUNS_IN, tool, before["folder"]) for tool in tools)]


def _read_echo(cursor: Cursor) -> list[Fact]:
    if not (echo := _ECHO.fullmatch(cursor.line)):
        return []
    command = _IN_FOLDER.sub("", echo["command"]) if echo["sure"] == "Running [" else echo["command"]
    command = command.removesuffix('"') if (echo["sure"] or "").endswith('"') else command
    # A build calls its compiler once for each file, and `Step.built` has those.
    compiler = command.partition(" ")[0] if " -c " in command else None
    if compiler and compiler == cursor.memory.get(_LAST_COMPILER):
        return []
    if not (echo["sure"] or _is_marked(echo["mark"] or "", command, cursor) or _is_call(command)):
        return []
    compiles = compiler and _COMPILATION.match(_BEFORE_PROGRAM.sub("", command))
    cursor.memory[_LAST_COMPILER] = compiler if compiles else None
    cursor.memory[ECHOED] = command
    return [Fact(Sign.ECHOED, command), *_folder_of_call(cursor)]


ECHOES = Watcher(
    triggers=(
        r"(?:\n|[Z:|\]]  ?)(?:> (?:[a-z./]|[A-Z][A-Z_])|\++ [a-zA-Z./])",
        *_SURE_MARKS.values(),
        r"(?:\n|Z )(?:[A-Z_]+=[^ \n]* [a-zA-Z.]|cd [a-zA-Z]|find [a-z.]|git (?:ls-files|diff) )",
        rf"{_LINE_START}(?:{'|'.join(map(re.escape, _PROGRAMS))})[a-z0-9.+-]*[ \r\n]",
    ),
    read=_read_echo,
    evidence_only=False,
    # A remedy repeats some of its tool's options.
    lean_triggers=(rf"[\n /](?:{'|'.join(map(re.escape, _MENDING_PROGRAMS))}) ",),
)
