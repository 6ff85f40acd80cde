"""The `with:` and `env:` lines of a step's header."""

from collections.abc import Iterable

from bot.parsers.base import regex

_SETTING = regex(r"  (?P<name>[\w.-]+):(?: (?P<value>.*))?")
_MOST_INPUTS = 200
_INPUT_CHARS = 1_000


def inputs_of(header: Iterable[str]) -> tuple[str, ...]:
    inputs: list[str] = []
    section = ""
    for line in header:
        if line in ("with:", "env:"):
            section = line[:-1]
        elif section and (setting := _SETTING.fullmatch(line)):
            if len(inputs) == _MOST_INPUTS:
                break
            inputs.append(f"{section} {setting['name']}={setting['value'] or ''}"[:_INPUT_CHARS])
        elif inputs and line.strip():
            # The runner does not indent a value's further lines.
            inputs[-1] = f"{inputs[-1]} {line.strip()}"[:_INPUT_CHARS]
    return tuple(inputs)
