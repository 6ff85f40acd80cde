"""Which step of the other side's job does the work of a given step."""

import re
from collections.abc import Set
from functools import cache

from bot.compare.pairing import pair_names
from bot.compare.tools import always_speaks, rivals_of
from bot.model.scan import Diagnostic, Part, Scan, Step
from bot.parsers import TOOLS


def script_of(step: Step) -> str:
    return step.script or step.command


def part_of(step: Step, diagnostic: Diagnostic) -> Part | None:
    """The part of the step that printed the diagnostic, if the log shows which."""
    index = diagnostic.part
    return step.parts[index] if index is not None and index < len(step.parts) else None


@cache
def _command(tool: str) -> re.Pattern[str] | None:
    pattern = TOOLS[tool].command if tool in TOOLS else None
    return re.compile(pattern) if pattern else None


def called_at(step: Step, tool: str) -> int | None:
    """Where the step's script calls the tool, if it does so by name."""
    return called_in(script_of(step), tool)


def called_in(script: str, tool: str) -> int | None:
    command = _command(tool)
    found = command.search(script) if command else None
    return found.start() if found else None


def went_past(step: Step, tool: str, others: Set[str]) -> bool:
    """Whether one of the others is called after the tool: in the script, or as make and npm echo it."""
    script = script_of(step)
    if called_in(script, tool) is None:
        script = "\n".join(
            line for line in step.echoes if any(called_in(line, each) == 0 for each in (tool, *others))
        )
    position = called_in(script, tool)
    return position is not None and any((called_in(script, other) or 0) > position for other in others)


def counterpart(own: Scan, index: int, tool: str, other: Scan) -> int | None:
    """The index of the other scan's step: the one with the same script, else with the same tool."""
    if index >= len(own.steps) or not other.steps:
        return None
    step, scripts = own.steps[index], [script_of(step) for step in other.steps]
    own_scripts = [script_of(step) for step in own.steps]
    script = own_scripts[index]
    if len(scripts) == 1 and not scripts[0] and (len(own_scripts) == 1 or other.job_name is None):
        return 0
    if script:
        same = [at for at, text in enumerate(scripts) if text == script]
        repeat = own_scripts[:index].count(script)
        if repeat < len(same):
            return same[repeat]
    spare = [at for at, text in enumerate(scripts) if not text or text not in own_scripts]
    with_tool = [at for at in spare if tool in other.steps[at].tools] or [
        at for at in spare if not rivals_of(tool).isdisjoint(other.steps[at].tools)
    ]
    for candidates in (with_tool, spare):
        alike = pair_names([step.command], [other.steps[at].command for at in candidates])[0][1]
        if alike is not None:
            return candidates[alike]
        if with_tool:
            return with_tool[0]
    return None


def was_replaced(tool: str, own: Step, other: Step) -> bool:
    """Whether the other step shows that it does without the tool. A clean run may print nothing at all."""
    if tool in other.tools or called_at(other, tool) is not None:
        return False
    if called_at(own, tool) is not None and script_of(other):
        return True
    if tool in own.finished and always_speaks(tool) and not other.reused and not other.stopped:
        return True
    return not rivals_of(tool).isdisjoint(other.tools - own.tools)
