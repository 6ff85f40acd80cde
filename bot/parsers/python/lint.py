"""Ruff, flake8 and pylint."""

import re
from itertools import islice

from bot.model.scan import Cause, Diagnostic, Replacement, Severity
from bot.parsers.base import LINES_AHEAD, Cursor, Fact, FactLine, Found, LineParser, Parser, Rank, Sign, regex
from bot.parsers.formatters.file_diagnostics import unformatted
from bot.parsers.python.places import PLACE_TRIGGER, SOURCE_FILE
from bot.parsers.python.ruff_fixes import drawn_fix
from bot.parsers.shapes import (
    NUMBER,
    PATH,
    WHOLE_PATH,
    gutter_source,
    in_gutter,
    is_carets,
    number,
    severity_of,
    take,
)
from bot.parsers.tool import Closes, Family, Remedy, Tool, files

_CODE = r"[A-Z]{1,6}\d{1,4}"
_CELL = rf"(?P<cell>cell {NUMBER}):"
_SAYING = r":? (?:\[\*\] )?(?P<message>.+)"
_CONCISE = regex(
    rf"(?P<path>{WHOLE_PATH}):(?:{_CELL})?(?P<line>{NUMBER}):(?:(?P<column>{NUMBER}):)? "
    rf"\[?(?P<code>{_CODE}(?!:)|SyntaxError(?=:)|[a-z]+(?:-[a-z0-9]+)+(?=[:\]]))\]?{_SAYING}"
)
_GROUPED = regex(
    rf" +(?:{_CELL})?(?P<line>{NUMBER}):(?P<column>{NUMBER}) +(?P<code>{_CODE}|invalid-syntax){_SAYING}"
)
_GROUP = regex(rf"{SOURCE_FILE}:")
_ARROW = regex(
    rf" *--> (?P<path>{PATH}\.(?:pyi?|ipynb|toml)):(?:{_CELL})?(?P<line>{NUMBER}):(?P<column>{NUMBER})"
)
_HEADING = regex(rf"(?P<code>{_CODE}|[a-z]+(?:-[a-z0-9]+)+(?=:)|unformatted){_SAYING}")
_GRADED_HEADING = regex(rf"(?P<severity>error|warning|info)\[(?P<code>[\w-]+)\](?:\[\*\])?{_SAYING}")
_EXCERPT = regex(rf" *(?:{NUMBER} *)?[|+-](?: |$)| *(?:= )?(?:help|note|info):| +(?:-->|:::) |\.\.\.$|-{{9}}")
_RUFF_TOTAL = regex(r"Found \d+ errors?(?: \(\d+ fixed, \d+ remaining\))?\.|All checks passed!")
# For the rules that they share, flake8's messages begin in lower case.
_RUFF_WORDING = regex(r" \[\*\] |: \[?[EFW][1-8]\d\d\]? [A-Z`]")
_PYTHON_FILE = regex(r"\.(?:pyi?|pyx|ipynb)$|pyproject\.toml$")
_FLAKE8_CODE = regex(r"[EWFC]\d{3}")
_RUFF = r"\bruff\b"
_FLAKE8 = r"\b(?:p?flake8|pycodestyle|pep8)\b"
_COMMANDS = {"ruff": regex(_RUFF), "flake8": regex(_FLAKE8)}

_RUN = "python.lint.run"
_GROUP_PATH = "python.lint.group"
_SAW_RUFF = "python.lint.ruff"


def _finding(
    tool: str,
    saying: re.Match[str],
    place: re.Match[str],
    lines: list[str],
    path: str,
    fix: tuple[Replacement, ...] = (),
) -> Diagnostic:
    code, line = saying["code"], number(place["line"])
    mild = code[0] in "WC" and code[1].isdigit()
    bare = len(lines) == 3 and is_carets(lines[2]) and not in_gutter(lines[2])
    # A notebook's lines are counted from the top of a cell, so they are no lines of the file.
    cell = place["cell"]
    return Diagnostic(
        tool=tool,
        severity=severity_of(saying.groupdict().get("severity") or ("warning" if mild else "error"))
        or Severity.WARNING,
        code=code,
        message=saying["message"],
        path=path,
        line=None if cell else line,
        column=None if cell else number(place["column"]),
        context=cell,
        source=lines[1].strip() if bare else gutter_source(lines, line),
        text="\n".join(lines),
        fix=() if cell else fix,
        fixable=_is_safely_fixable(saying),
    )


def _is_safely_fixable(saying: re.Match[str]) -> bool:
    return "[*]" in saying.string[saying.end("code") : saying.start("message")]


def _fix(cursor: Cursor, heading: re.Match[str], taken: list[str]) -> tuple[Replacement, ...]:
    """The diff under the help. Ruff draws unsafe fixes too, which may change what the code does."""
    if len(taken) >= LINES_AHEAD:
        return ()
    if heading["code"] == "unformatted":
        return drawn_fix(list(islice(cursor.untrimmed(), len(taken))))
    helps = (at for at, line in enumerate(taken) if line.startswith("help: "))
    start = next(helps, None) if _is_safely_fixable(heading) else None
    return () if start is None else drawn_fix(list(islice(cursor.untrimmed(), start, len(taken))))


def _concise_tool(cursor: Cursor) -> str:
    """Ruff prints flake8's very format, so only the command and the lines around tell them apart."""
    named = [tool for tool, command in _COMMANDS.items() if command.search(cursor.script)]
    if len(named) == 1:
        return named[0]
    tool, left = cursor.memory.get(_RUN, ("", 0))
    if not left:
        run, after = [cursor.line], ""
        for after in cursor.ahead():
            if not _CONCISE.fullmatch(after):
                break
            run.append(after)
        marked = any(map(_RUFF_WORDING.search, run))
        tool = "ruff" if marked or _RUFF_TOTAL.fullmatch(after) or in_gutter(after) else "flake8"
        left = len(run)
    cursor.memory[_RUN] = (tool, left - 1)
    return str(tool)


def _read_concise(cursor: Cursor) -> Found | None:
    found = _CONCISE.fullmatch(cursor.line)
    if not found or not (_PYTHON_FILE.search(found["path"]) or _FLAKE8_CODE.fullmatch(found["code"])):
        return None
    tool = _concise_tool(cursor) if found["code"][-1].isdigit() else "ruff"
    cursor.memory[_SAW_RUFF] = tool == "ruff"
    quoted = list(islice(cursor.ahead(), 2))
    if quoted and in_gutter(quoted[0]):
        quoted = take(cursor, _EXCERPT.match)
    elif len(quoted) == 2 and is_carets(quoted[1]):
        cursor.consume(2)
    else:
        quoted = []
    return [_finding(tool, found, found, [cursor.line, *quoted], found["path"])]


def _read_grouped(cursor: Cursor) -> Found | None:
    if not (found := _GROUPED.fullmatch(cursor.line)):
        return None
    if group := _GROUP.fullmatch(next(cursor.behind(), "")):
        cursor.memory[_GROUP_PATH] = group["path"]
    if not (path := cursor.memory.get(_GROUP_PATH)):
        return None
    cursor.memory[_SAW_RUFF] = True
    return [_finding("ruff", found, found, [f"{path}:", cursor.line], path)]


def _read_full(cursor: Cursor) -> Found | None:
    """Ruff's default format, met at the arrow under its heading."""
    if not (place := _ARROW.fullmatch(cursor.line)):
        return None
    heading = _HEADING.fullmatch(next(filter(None, islice(cursor.behind(), 2)), ""))
    if not heading:
        return None
    lines = [heading.string, cursor.line, *take(cursor, _EXCERPT.match)]
    fix = _fix(cursor, heading, lines[2:])
    if heading["code"] == "unformatted":
        return [unformatted("ruff-format", place["path"], "\n".join(lines), fix)]
    cursor.memory[_SAW_RUFF] = True
    return [_finding("ruff", heading, place, lines, place["path"], fix)]


def _read_graded(cursor: Cursor) -> Found | None:
    """The format that ty shares with some versions of Ruff. Only the file tells it from rustc's."""
    heading = _GRADED_HEADING.fullmatch(cursor.line)
    place = _ARROW.fullmatch(next(cursor.ahead(), "")) if heading else None
    if not (heading and place and _PYTHON_FILE.search(place["path"])):
        return None
    lines = [cursor.line, *take(cursor, _EXCERPT.match)]
    if heading["severity"] == "info":
        return []
    tool = "ruff" if heading["code"].isupper() else "ty"
    cursor.memory[_SAW_RUFF] = tool == "ruff"
    return [_finding(tool, heading, place, lines, place["path"], _fix(cursor, heading, lines[1:]))]


def _read_ruff_total(cursor: Cursor) -> Found | None:
    # Biome and tsc count their errors in the same words.
    ours = cursor.line.startswith("All") or cursor.memory.get(_SAW_RUFF)
    return [Fact(Sign.FINISHED, "ruff")] if ours and _RUFF_TOTAL.fullmatch(cursor.line) else None


_PYLINT_CODE = r"(?P<code>[CRWEFI]\d{4})"
_PYLINT_FORMS = (
    regex(
        rf"(?P<path>{PATH}):(?P<line>{NUMBER}):(?: ?(?P<column>{NUMBER}):)? {_PYLINT_CODE}"
        r"(?:\([a-z-]+\))?: (?P<message>.*)"
    ),
    # The parseable and msvs formats. Old versions may give the module too, or only the code's letter.
    regex(
        rf"{SOURCE_FILE}(?::[A-Za-z_][\w.]*)?[:(](?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?\)?: "
        r"\[(?P<code>[CRWEFI](?:\d{4})?)(?:[(,][^\]]*)?\] (?P<message>.*)"
    ),
)
_SYMBOL = regex(r" \([a-z]+(?:-[a-z0-9]+)*\)$")


def _read_pylint(cursor: Cursor) -> Found | None:
    found = next(filter(None, (form.fullmatch(cursor.line) for form in _PYLINT_FORMS)), None)
    if not found or not (_PYTHON_FILE.search(found["path"]) or _SYMBOL.search(cursor.line)):
        return None
    code = found["code"]
    if code.startswith("I"):
        return []
    return [
        Diagnostic(
            tool="pylint",
            severity=Severity.ERROR if code[0] in "EF" else Severity.WARNING,
            code=code,
            message=_SYMBOL.sub("", found["message"]),
            path=found["path"],
            line=number(found["line"]),
            # Pylint counts columns from 0.
            column=int(found["column"]) + 1 if found["column"] else None,
        )
    ]


_TOML_TRIGGER = r"pyproject\.toml:[0-9]"
PARSERS = (
    Parser(
        triggers=(r": [CRWEFI][0-9]{4}[:(]", r": \[[CRWEFI][0-9,\]]"),
        read=_read_pylint,
        rank=Rank.NARROW,
    ),
    Parser(
        triggers=(PLACE_TRIGGER, r"\.pyx:[0-9]", _TOML_TRIGGER, "[0-9]: [EWFC][0-9]{3} "), read=_read_concise
    ),
    # Older versions give no code for a notebook that they cannot read.
    LineParser(
        tool="ruff",
        severity=Severity.ERROR,
        triggers=(" Jupyter Notebook",),
        pattern=rf"(?P<path>{PATH}\.ipynb):(?P<line>1):(?P<column>1): "
        r"(?P<message>(?:Expected a|This file does not match the schema expected of) Jupyter Notebook.*)",
    ),
    Parser(triggers=(PLACE_TRIGGER, _TOML_TRIGGER), read=_read_full),
    Parser(triggers=(r"(?:error|warning|info)\[[A-Za-z]",), read=_read_graded, rank=Rank.NARROW),
    Parser(triggers=(r"  [0-9]+:[0-9]+ +[A-Z]", "  cell [0-9]", " invalid-syntax"), read=_read_grouped),
    Parser(triggers=(r"Found [0-9]+ error", "All checks passed!"), read=_read_ruff_total),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("Your code has been rated",),
        pattern=r"^Your code has been rated at ",
        value="pylint",
    ),
)

TOOLS = (
    Tool(
        name="ruff",
        title="Ruff",
        reads="full, concise, grouped, GitHub",
        cause=Cause.LINT,
        command=_RUFF,
        fails_on_warnings=True,
        family=Family.PYTHON_LINTERS,
        fatal="e999|e902",
        settings=files("ruff.toml", ".ruff.toml", "pyproject.toml [tool.ruff]"),
        remedies=(
            Remedy(
                "ruff check --fix {files}",
                keeps=r"--(?:extend-)?(?:select|ignore)[ =][A-Z0-9,]+|--preview|--isolated|--unsafe-fixes",
                unless="--config",
            ),
        ),
    ),
    Tool(
        name="flake8",
        title="flake8 and pycodestyle",
        reads="default and pylint formats, with or without source",
        cause=Cause.LINT,
        command=_FLAKE8,
        fails_on_warnings=True,
        programs=("pycodestyle",),
        family=Family.PYTHON_LINTERS,
        fatal="e999|e902",
        settings=files(
            ".flake8",
            "setup.cfg [flake8]",
            "tox.ini [flake8]",
            "setup.cfg [pycodestyle]",
            "tox.ini [pycodestyle]",
        ),
    ),
    Tool(
        name="pylint",
        title="Pylint",
        reads="text, parseable, msvs",
        cause=Cause.LINT,
        command=r"\bpylint\b",
        closes=Closes.ALWAYS,
        fails_on_warnings=True,
        family=Family.PYTHON_LINTERS,
        fatal=r"e0001|f\d{4}",
        about_many_files="r0801|r0401",
        settings=files(
            "pylintrc",
            ".pylintrc",
            "pylintrc.toml",
            ".pylintrc.toml",
            "pyproject.toml [tool.pylint]",
            "setup.cfg [pylint]",
            "tox.ini [pylint]",
        ),
    ),
)
