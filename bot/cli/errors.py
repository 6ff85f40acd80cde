"""How a command says what went wrong."""

import sys

GATE_MET = 1  # The exit status for `--fail-on`.


class UsageError(Exception):
    """Becomes one line on standard error, and exit status 2. The message names the cause."""


def printable(text: str) -> str:
    """A file's name may hold line breaks or escape codes, which must not reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def warn(message: str) -> None:
    print(f"logscan: {printable(message)}", file=sys.stderr)
