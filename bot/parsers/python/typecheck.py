"""mypy, Pyright and ty."""

from itertools import islice

from bot.model.scan import Cause, Diagnostic
from bot.parsers.base import Cursor, FactLine, Found, LineParser, Parser, Sign, regex
from bot.parsers.python.places import PLACE_TRIGGER, SOURCE_FILE
from bot.parsers.shapes import NUMBER, is_carets, is_indented, number, severity_of, take
from bot.parsers.tool import Closes, Family, Flags, Tool, Works, files

_MYPY = regex(
    rf"{SOURCE_FILE}(?::(?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?(?::{NUMBER}:{NUMBER})?)?: "
    r"(?P<severity>error|warning|note): ?(?P<message>.*)"
)
# Two spaces set the code apart from a message that ends in a type, such as `list[int]`.
_MYPY_CODE = regex(r"  \[(?P<code>[a-z][a-z0-9-]*)\]$")
_MOST_WRAPPED_LINES = 12


def _take_pretty(cursor: Cursor) -> list[str]:
    """Consume what `--pretty` adds: the rest of a wrapped message, the source line and its carets."""
    lines: list[str] = []
    # The code ends the message, so a line that has it was not wrapped.
    for line in islice(cursor.ahead(), 2 if _MYPY_CODE.search(cursor.line) else _MOST_WRAPPED_LINES):
        if _MYPY.fullmatch(line):
            break
        lines.append(line)
        if len(lines) > 1 and is_indented(lines[-2]):
            # A long line is cut, and its underline with it.
            if not is_carets(line.removesuffix("...")):
                break
            cursor.consume(len(lines))
            return lines
    return []


def _read_mypy(cursor: Cursor) -> Found | None:
    if not (found := _MYPY.fullmatch(cursor.line)):
        return None
    following = next(cursor.ahead(), "")
    # Most often another message follows at once.
    pretty = [] if _MYPY.fullmatch(following) else _take_pretty(cursor)
    if not (severity := severity_of(found["severity"])):
        return []
    message = found["message"].rstrip()
    for wrapped in pretty[:-2]:
        message += ("  " if wrapped.startswith("[") else " ") + wrapped.rstrip()
    code = _MYPY_CODE.search(message)
    if found["severity"] == "warning" and not code:
        return None  # Doxygen and others warn about Python files in this shape.
    note = f"{cursor.line[: found.start('severity')]}note:"
    if not pretty and following.startswith(note):
        take(cursor, lambda line: line.startswith(note))
    return [
        Diagnostic(
            tool="mypy",
            severity=severity,
            code=code["code"] if code else None,
            message=message[: code.start() if code else None].strip(),
            path=found["path"],
            line=number(found["line"]),
            column=number(found["column"]),
            source=pretty[-2].strip() if pretty else None,
        )
    ]


_PYRIGHT = regex(
    rf" *+{SOURCE_FILE}:(?:(?P<line>{NUMBER}):(?P<column>{NUMBER}))? - "
    r"(?P<severity>error|warning|information|note): (?P<message>.+)"
)
_PYRIGHT_RULE = regex(r"\s\((?P<code>report\w+)\)$")


def _read_pyright(cursor: Cursor) -> Found | None:
    if not (found := _PYRIGHT.fullmatch(cursor.line)):
        return None
    # Pyright indents its reasons with no-break spaces, and names the rule after the last of them.
    reasons = take(cursor, lambda line: line[:2].isspace() and not _PYRIGHT.fullmatch(line))
    if not (severity := severity_of(found["severity"])):
        return []
    rule = next(filter(None, map(_PYRIGHT_RULE.search, [cursor.line, *reasons])), None)
    return [
        Diagnostic(
            tool="pyright",
            severity=severity,
            code=rule["code"] if rule else None,
            message=_PYRIGHT_RULE.sub("", found["message"]),
            path=found["path"],
            line=number(found["line"]),
            column=number(found["column"]),
        )
    ]


PARSERS = (
    Parser(triggers=(PLACE_TRIGGER, r"\.pyi?: error"), read=_read_mypy),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(" source file",),
        pattern=r"^(?:Success: no issues found in|Found \d+ errors? in \d+ files? \(checked) \d+ source file",
        value="mypy",
    ),
    FactLine(
        sign=Sign.STOPPED,
        triggers=("errors prevented further checking",),
        pattern=r"^Found \d+ errors? .*\(errors prevented further checking\)",
    ),
    Parser(triggers=(PLACE_TRIGGER, r"\.pyi?: - "), read=_read_pyright),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"warnings?, [0-9]+ (?:information|note)",),
        pattern=r"^\d+ errors?, \d+ warnings?, \d+ (?:information|note)s? *$",
        value="pyright",
    ),
    LineParser(
        tool="ty",
        triggers=(PLACE_TRIGGER,),
        pattern=rf"{SOURCE_FILE}:(?P<line>{NUMBER}):(?P<column>{NUMBER}): "
        r"(?P<severity>error|warning|info)\[(?P<code>[a-z-]+)\]:? (?P<message>.+)",
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"Found [0-9]+ diagnostic",),
        pattern=r"^Found \d+ diagnostics?$",
        value="ty",
    ),
)

TOOLS = (
    Tool(
        name="mypy",
        title="mypy",
        reads="default and pretty",
        cause=Cause.LINT,
        command=r"\bd?mypy\b",
        works=Works.BY_PROGRAM,
        closes=Closes.ALWAYS,
        family=Family.PYTHON_TYPE_CHECKERS,
        settings=files("mypy.ini", ".mypy.ini", "pyproject.toml [tool.mypy]", "setup.cfg [mypy]"),
        flags=Flags(rule_sets=("strict",)),
    ),
    Tool(
        name="pyright",
        title="Pyright",
        reads="text",
        cause=Cause.LINT,
        command=r"\b(?:based)?pyright\b",
        programs=("basedpyright",),
        closes=Closes.ALWAYS,
        family=Family.PYTHON_TYPE_CHECKERS,
        settings=files(
            "pyrightconfig.json", "pyproject.toml [tool.pyright]", "pyproject.toml [tool.basedpyright]"
        ),
    ),
    Tool(
        name="ty",
        title="ty",
        reads="full and concise",
        cause=Cause.LINT,
        command=r"\bty check\b",
        family=Family.PYTHON_TYPE_CHECKERS,
        settings=files("ty.toml", "pyproject.toml [tool.ty]"),
    ),
)
