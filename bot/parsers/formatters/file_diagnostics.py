"""What a formatter says of one file. The words never vary, so an edit of the file does not make it new."""

from bot.model.scan import Diagnostic, Replacement, Severity
from bot.parsers.base import ECHOED, Cursor

# The code of a file that its formatter could not parse.
UNREADABLE = "unreadable"
CLANG_FORMAT_CODE = "-Wclang-format-violations"

_MESSAGES = {
    "black": "Black would reformat this file",
    "isort": "imports are not sorted as isort sorts them",
    "ruff-format": "ruff format would rewrite this file",
    "prettier": "the code style differs from Prettier's",
    "biome": "the content differs from Biome's formatting",
    "rustfmt": "rustfmt has changes for this file",
    "gofmt": "not laid out as gofmt does it",
    "clang-format": "code should be clang-formatted",
    "pre-commit": "a pre-commit hook changed this file",
    "git-diff": "CI changed this file, so the committed one is out of date",
}


def unformatted(
    tool: str,
    path: str,
    text: str = "",
    fix: tuple[Replacement, ...] = (),
    severity: Severity = Severity.ERROR,
) -> Diagnostic:
    return Diagnostic(
        tool=tool,
        severity=severity,
        code=CLANG_FORMAT_CODE if tool == "clang-format" else None,
        message=_MESSAGES[tool],
        path=path,
        text=text,
        # A notebook's diff counts lines from the top of a cell.
        fix=() if path.endswith(".ipynb") else fix,
        fixable=True,
    )


def unreadable(tool: str, path: str, text: str = "") -> Diagnostic:
    message = f"{tool} cannot parse this file"
    return Diagnostic(
        tool=tool, severity=Severity.ERROR, code=UNREADABLE, message=message, path=path, text=text
    )


def commands(cursor: Cursor) -> str:
    """What may have printed the line: the step's script, and the last command that was echoed."""
    return f"{cursor.script}\n{cursor.memory.get(ECHOED, '')}"
