"""Cython."""

import re
from itertools import islice
from typing import Any

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, is_carets
from bot.parsers.tool import Tool, files

_TOOL = "cython"
_PROBLEM = rf"(?P<path>{PATH}\.(?:pyx|pxd|pxi|py)):(?P<line>{NUMBER}):(?P<column>{NUMBER}): (?P<message>.+)"
_WARNING = regex(f"warning: {_PROBLEM}")
_ERROR = regex(_PROBLEM)
_OPENING = "Error compiling Cython file:"
_MOST_QUOTED_LINES = 12


def _diagnostic(found: re.Match[str], severity: Severity, **fields: Any) -> Diagnostic:
    # Cython counts columns from 0.
    return from_groups(found, _TOOL, severity, column=int(found["column"]) + 1, **fields)


def _read_warning(cursor: Cursor) -> Found | None:
    found = _WARNING.fullmatch(cursor.line)
    return [_diagnostic(found, Severity.WARNING)] if found else None


def _read_error(cursor: Cursor) -> Found | None:
    """The source is quoted between two rules, and the message comes last."""
    if cursor.line != _OPENING:
        return None
    lines = list(islice(cursor.ahead(), _MOST_QUOTED_LINES))
    for at in range(3, len(lines)):
        if lines[at - 1].startswith("-----") and (found := _ERROR.fullmatch(lines[at])):
            cursor.consume(at + 1)
            quoted = lines[at - 3 : at - 1] if is_carets(lines[at - 2]) else []
            source = quoted[0].strip() if quoted else None
            return [_diagnostic(found, Severity.ERROR, source=source, text="\n".join([found[0], *quoted]))]
    return None


PARSERS = (
    Parser(triggers=(r"warning: [^:\n]+\.(?:pyx|pxd|pxi|py):[0-9]",), read=_read_warning, rank=Rank.NARROW),
    Parser(triggers=(_OPENING,), read=_read_error),
    FactLine(
        sign=Sign.BUILT, triggers=(r"\] Cythonizing ",), pattern=r"^\[ *\d+/\d+\] Cythonizing (?P<value>.+)"
    ),
)

TOOLS = (
    Tool(
        name=_TOOL,
        title="Cython",
        reads="warnings and errors",
        cause=Cause.BUILD,
        command=r"\bcython(?:ize)? ",
        settings=files("setup.py", "pyproject.toml [tool.cython]"),
    ),
)
