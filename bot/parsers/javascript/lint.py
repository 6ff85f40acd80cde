"""ESLint, Stylelint, Biome and oxlint."""

from itertools import islice

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, LineParser, Parser, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.formatters.file_diagnostics import unformatted
from bot.parsers.javascript.reports import framed_source
from bot.parsers.shapes import NUMBER, PATH, PLACE, number, severity_of, take
from bot.parsers.tool import Family, Limit, Remedy, Tool, files

_MARKS = {"✖": "error", "×": "error", "x": "error", "⚠": "warning", "‼": "warning", "!": "warning"}
_ROW = regex(
    rf" *(?P<line>{NUMBER}):(?P<column>{NUMBER}) +"
    r"(?:(?P<word>error|warning)  |(?P<next>Error|Warning): |(?P<mark>[✖×⚠‼])️? )(?P<rest>.+)"
)
_FILE = regex(rf" ?(?P<path>{PATH}\.\w+|(?:[A-Za-z]:)?[\\/][^\s:]+) *")
_RULE = regex(r"[@\w][\w@/-]*")
_TOTAL = regex(r"[✖×⚠‼] \d+ problems? \(\d+ errors?, \d+ warnings?\)")
_ENDS_IN_RULE = regex(r"\S  +(?P<code>@?[a-z][a-z\d]*(?:[/-][a-z\d]+)+)$")
_MOST_MESSAGE_LINES = 60
_BUNDLED_ROW = regex(
    rf"  Line (?P<line>{NUMBER})(?::(?P<column>{NUMBER}))?:  +(?P<message>\S.*?)"
    r"(?:(?<! )  +(?P<code>[@\w/-]+))?"
)
_FILE_KEY = "stylish.file"
_TOOL_KEY = "stylish.tool"
_FIXABLE_KEY = "stylish.fixable"
_COUNT = regex(r"\b\d{1,9} (?:error|warning)")
_SEVERITY_KEY = "stylish.severity"
_VERDICTS = {"Failed to compile.": Severity.ERROR, "Compiled with warnings.": Severity.WARNING}


def _rule_below(cursor: Cursor) -> str:
    """A message may run over many lines, and the rule's name ends the last."""
    for line in islice(cursor.ahead(), _MOST_MESSAGE_LINES):
        if _ROW.fullmatch(line) or _TOTAL.fullmatch(line):
            break
        if rule := _ENDS_IN_RULE.search(line):
            return rule["code"]
    return ""


def _all_fixable(cursor: Cursor) -> set[str]:
    """The severities of which, by the lines that close the table, `--fix` mends every one."""
    if _FIXABLE_KEY not in cursor.memory:
        lines = cursor.ahead()
        total, offer = next(filter(_TOTAL.fullmatch, lines), ""), next(lines, "")
        counts = set(_COUNT.findall(total)) & set(_COUNT.findall(offer)) if "fixable" in offer else ()
        cursor.memory[_FIXABLE_KEY] = {count.partition(" ")[2] for count in counts}
    return set(cursor.memory[_FIXABLE_KEY])


def _read_stylish(cursor: Cursor) -> Found | None:
    """A table of problems under the name of each file."""
    if not (row := _ROW.fullmatch(cursor.line)):
        return None
    above = next(cursor.behind(), "")
    if (heading := _FILE.fullmatch(above)) and "  " not in above.strip():
        cursor.memory[_FILE_KEY] = heading["path"]
    path, rest = cursor.memory.get(_FILE_KEY), row["rest"].strip()
    # yamllint prints the same table, with its rules in brackets.
    if not path or (row["word"] and "  (" in rest and rest.endswith(")")) or rest.endswith("(syntax)"):
        return None
    message, gap, code = rest.rpartition("  ")
    if not (gap and _RULE.fullmatch(code)):
        message, code = rest, "" if rest.startswith("Parsing error") else _rule_below(cursor)
    lines = [path, cursor.line]
    if row["mark"]:
        # Stylelint wraps a long message within its column.
        wrapped = take(cursor, lambda line: line.startswith(" " * row.start("rest")) and line.strip())
        message = " ".join(part.strip() for part in [message, *wrapped])
        lines += wrapped
    tool = cursor.memory[_TOOL_KEY] = "stylelint" if row["mark"] else "eslint"
    severity = severity_of(row["word"] or row["next"] or _MARKS[row["mark"]]) or Severity.WARNING
    return [
        Diagnostic(
            tool=tool,
            severity=severity,
            fixable=severity in _all_fixable(cursor),
            code=code or None,
            message=message.strip().removesuffix(f" ({code})"),
            path=path,
            line=number(row["line"]),
            column=number(row["column"]),
            text="\n".join(lines),
        )
    ]


def _read_bundled(cursor: Cursor) -> Found | None:
    """The table as Create React App prints it. Only the heading of the whole list gives a severity."""
    if not (row := _BUNDLED_ROW.fullmatch(cursor.line)):
        return None
    if heading := _FILE.fullmatch(next(cursor.behind(), "")):
        cursor.memory[_FILE_KEY] = heading["path"]
        if verdict := next(filter(_VERDICTS.__contains__, cursor.behind()), None):
            cursor.memory[_SEVERITY_KEY] = _VERDICTS[verdict]
    path, severity = cursor.memory.get(_FILE_KEY), cursor.memory.get(_SEVERITY_KEY)
    return [from_groups(row, "eslint", severity, path=path)] if path and severity else None


def _read_total(cursor: Cursor) -> Found | None:
    if not _TOTAL.fullmatch(cursor.line):
        return None
    cursor.memory.pop(_FILE_KEY, None)
    cursor.memory.pop(_FIXABLE_KEY, None)
    return [Fact(Sign.FINISHED, cursor.memory.get(_TOOL_KEY, "eslint"))]


_BIOME = regex(
    rf"(?P<path>{PATH}?)(?::(?P<line>{NUMBER}):(?P<column>{NUMBER}))? "
    r"(?P<code>[a-z][\w/]*)(?:  FIXABLE )? ━+ *"
)
_BIOME_SAYING = regex(r" +(?P<mark>[✖×⚠!iℹ]) (?P<message>.+)")


def _read_biome(cursor: Cursor) -> Found | None:
    if not (found := _BIOME.fullmatch(cursor.line)):
        return None
    body = [line for line in take(cursor, lambda line: not line or line.startswith("  ")) if line.strip()]
    saying = _BIOME_SAYING.fullmatch(body[0]) if body else None
    if not saying or not (severity := severity_of(_MARKS.get(saying["mark"], "info"))):
        return []
    text = "\n".join([cursor.line.rstrip("━ "), *body[: EXCERPT_LINES - 1]])
    if found["code"] == "format" and severity is Severity.ERROR and "aborted" not in saying["message"]:
        return [unformatted("biome", found["path"], text)]
    if not found["line"]:
        return [Fact(Sign.EXPLAINS, Cause.LINT, text)]
    return [
        Diagnostic(
            tool="biome",
            severity=severity,
            code=found["code"],
            message=saying["message"],
            path=found["path"],
            line=number(found["line"]),
            column=number(found["column"]),
            source=framed_source(body, number(found["line"])),
            text=text,
        )
    ]


_OXLINT = regex(r" +(?P<mark>[×x⚠!]) (?P<code>[\w-]+\([\w/-]+\)): (?P<message>.+)")
_OXLINT_PLACE = regex(rf" +(?:╭─|,-)\[{PLACE}\]")


def _read_oxlint(cursor: Cursor) -> Found | None:
    place = _OXLINT_PLACE.fullmatch(cursor.line)
    found = next(filter(None, map(_OXLINT.fullmatch, islice(cursor.behind(), 3))), None) if place else None
    if not (place and found):
        return None
    frame = take(cursor, lambda line: line.startswith(" ") and not _OXLINT.fullmatch(line))
    return [
        Diagnostic(
            tool="oxlint",
            severity=severity_of(_MARKS[found["mark"]]) or Severity.WARNING,
            code=found["code"],
            message=found["message"],
            path=place["path"],
            line=number(place["line"]),
            column=number(place["column"]),
            source=framed_source(frame, number(place["line"])),
            text="\n".join([found.string, cursor.line, *frame]),
        )
    ]


_STANDARD_HEADING = regex(r"(?:semi|ts-)?standard: (?:Use JavaScript|Semicolons|Standard for) ")
_STANDARD_ROW = regex(
    rf"  {PLACE}: (?P<message>.+?)(?: \((?P<code>(?!warning)[@\w/-]+)\))?(?P<mild> \(warning\))?"
)


def _read_standard(cursor: Cursor) -> Found | None:
    """ESLint's findings as `standard` prints them, which only its heading tells from any indented place."""
    if not _STANDARD_HEADING.match(cursor.line):
        return None
    lines = take(cursor, lambda line: "standard: " in line or _STANDARD_ROW.fullmatch(line))
    return [
        from_groups(row, "eslint", Severity.WARNING if row["mild"] else Severity.ERROR, text=row[0])
        for row in map(_STANDARD_ROW.fullmatch, lines)
        if row
    ]


_COMPACT = rf"(?P<path>{PATH}): line (?P<line>{NUMBER}), col (?P<column>{NUMBER}), "
_COMPACT_SAYING = r" - (?P<message>.+?)(?: \((?P<code>[@\w/-]+)\))?"

PARSERS = (
    Parser(
        triggers=(r":[0-9]+ +(?:error|warning|Error|Warning|✖|×|⚠|‼)",),
        read=_read_stylish,
    ),
    Parser(triggers=("  Line [0-9]",), read=_read_bundled),
    Parser(triggers=("standard: [US]",), read=_read_standard),
    Parser(triggers=(r"[0-9] problems?",), read=_read_total),
    LineParser(
        tool="eslint",
        triggers=(", col ",),
        pattern=rf"{_COMPACT}(?P<severity>Error|Warning){_COMPACT_SAYING}",
    ),
    LineParser(
        tool="stylelint",
        triggers=(", col ",),
        pattern=rf"{_COMPACT}(?P<severity>error|warning){_COMPACT_SAYING}",
    ),
    LineParser(
        tool="eslint",
        triggers=(r" \[(?:Error|Warning)[/\]]",),
        pattern=rf"{PLACE}: (?P<message>.+) \[(?P<severity>Error|Warning)(?:/(?P<code>[@\w/()-]+))?\]",
    ),
    LineParser(
        tool="stylelint",
        triggers=(r"\) \[(?:error|warning)\]",),
        pattern=rf"{PLACE}: (?P<message>.+) \((?P<code>[\w@/-]+)\) \[(?P<severity>error|warning)\]",
    ),
    FactLine(
        sign=Sign.FINISHED,
        triggers=("No ESLint warnings or errors",),
        pattern="No ESLint warnings or errors$",
        value="eslint",
    ),
    Parser(triggers=(r"(?:[a-zA-Z]|FIXABLE ) ━",), read=_read_biome),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(r"Checked [0-9]+ file",),
        pattern=r"^Checked \d+ file(?:s|\(s\))? in \d+\w+",
        value="biome",
    ),
    FactLine(sign=Sign.STOPPED, triggers=("Diagnostics not shown",), pattern="^Diagnostics not shown: "),
    Parser(triggers=(r"(?:╭─|,-)\[",), read=_read_oxlint),
    FactLine(
        sign=Sign.FINISHED,
        triggers=(" rules using ",),
        pattern=r"^Finished in \S+ on \d+ files? with \d+ rules",
        value="oxlint",
    ),
)

TOOLS = (
    Tool(
        name="eslint",
        title="ESLint",
        reads="stylish, compact, unix, `next lint`, `standard` and Create React App",
        cause=Cause.LINT,
        command=r"\beslint\b|\bnext lint\b",
        family=Family.JAVASCRIPT_LINTERS,
        settings=files(
            "eslint.config.*",
            ".eslintrc",
            ".eslintrc.*",
            ".eslintignore",
            "package.json [eslintConfig]",
            "package.json [eslintIgnore]",
        ),
        remedies=(
            Remedy(
                "npx eslint --fix {files}",
                unless="-c |--config|--rule",
                project=r"package(?:-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|\.nvmrc",
                strict="--max-warnings",
            ),
        ),
    ),
    Tool(
        name="stylelint",
        title="Stylelint",
        reads="string, compact and unix",
        cause=Cause.LINT,
        command=r"\bstylelint\b",
        settings=files(
            "stylelint.config.*",
            ".stylelintrc",
            ".stylelintrc.*",
            ".stylelintignore",
            "package.json [stylelint]",
        ),
        remedies=(
            Remedy(
                "npx stylelint --fix {files}",
                unless="-c |--config",
                strict="--max-warnings|--mw",
                for_many="git ls-files -z {globs} | xargs -0 npx stylelint --fix",
            ),
        ),
    ),
    Tool(
        name="biome",
        title="Biome",
        reads="default",
        cause=Cause.LINT,
        command=r"\bbiome (?:ci|check|lint|format)\b",
        family=Family.JAVASCRIPT_LINTERS,
        fatal="lint/syntax|parse",
        limits=(Limit(20),),
        settings=files("biome.json", "biome.jsonc"),
        remedies=(
            Remedy(
                "npx @biomejs/biome format --write {files}",
                keeps=r"--(?:[a-z-]+-(?:style|width|commas|spacing|ending)|semicolons)[ =]\w[\w-]*",
                unless="--config",
                strict="--error-on-warnings",
            ),
        ),
    ),
    Tool(
        name="oxlint",
        title="oxlint",
        reads="default",
        cause=Cause.LINT,
        command=r"\boxlint\b",
        family=Family.JAVASCRIPT_LINTERS,
        settings=files(".oxlintrc.json", ".eslintignore"),
    ),
)
