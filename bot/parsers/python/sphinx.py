"""Sphinx and docutils."""

from bot.model.scan import EVERYTHING, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, FactLine, Found, Parser, Rank, Sign, regex
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import NUMBER, PATH, number, severity_of, without_progress
from bot.parsers.tool import Tool, Works, files

_SAYING = r"\(?(?P<severity>WARNING|ERROR|SEVERE|CRITICAL)(?::|/\d\)) (?P<message>.+)"
_PLACED = regex(
    rf"(?P<path>{PATH})(?::(?P<docstring>docstring of [^:]+))?(?::(?:(?P<line>{NUMBER})|None|<[^>]*>)?)?: "
    + _SAYING
)
_UNPLACED = regex(_SAYING)
_DOCUMENT = regex(r"\.(?:rst|rest|md|txt|py|pyi|ipynb|inc|po)(?:\.\w+)?$|^docstring of |^<\w+>$")
_CATEGORY = regex(r" \[(?P<code>[a-z_]+(?:\.[\w-]+)*)\]$")
_RUNNING = "sphinx.running"


_MISSPELLING = regex(
    rf"(?:WARNING: )?(?P<path>{PATH}):(?:(?P<docstring>docstring of [^:]+):)?(?P<line>{NUMBER}): : "
    r"(?P<message>Spell check: [^:]+): .*"
)
_MISSPELLING_TOTAL = regex(r"WARNING: Found \d+ misspelled words")


def _read_misspelling(cursor: Cursor) -> Found | None:
    """sphinxcontrib-spelling lists the words, and warns of their number."""
    if _MISSPELLING_TOTAL.fullmatch(cursor.line):
        return [Fact(Sign.EXPLAINS, Cause.LINT)]
    if not (found := _MISSPELLING.fullmatch(without_progress(cursor.line))):
        return None
    word = from_groups(found, "sphinx", Severity.WARNING, code="spelling", context=found["docstring"])
    return [word, Fact(Sign.EXPLAINS, Cause.LINT)]


def _read_problem(cursor: Cursor) -> Found | None:
    line = without_progress(cursor.line)
    found = _PLACED.fullmatch(line)
    if found and not (found["docstring"] or _DOCUMENT.search(found["path"])):
        found = None
    if not found and cursor.memory.get(_RUNNING):
        found = _UNPLACED.fullmatch(line)
    if not found:
        return None
    parts = found.groupdict()
    path, docstring = parts.get("path"), parts.get("docstring")
    if path and path.startswith(("docstring of ", "<")):
        path, docstring = None, path
    category = _CATEGORY.search(found["message"])
    return [
        Diagnostic(
            tool="sphinx",
            severity=severity_of(found["severity"]) or Severity.WARNING,
            code=category["code"] if category else None,
            message=_CATEGORY.sub("", found["message"]),
            path=path,
            # For a docstring the line is counted from the docstring's top, which is all that Sphinx tells.
            line=number(parts.get("line")) if path else None,
            context=docstring,
        )
    ]


_START = regex(r"Running Sphinx v(?P<version>\S+)")
_END = regex(r"build (?:succeeded|finished with problems)(?:, .*|\.)")


def _read_progress(cursor: Cursor) -> Found | None:
    if start := _START.fullmatch(cursor.line):
        cursor.memory[_RUNNING] = True
        return [Fact(Sign.RAN, "sphinx"), Fact(Sign.VERSION, "sphinx", start["version"])]
    if _END.fullmatch(cursor.line):
        cursor.memory[_RUNNING] = False
        return [Fact(Sign.FINISHED, "sphinx")]
    return None


_FATAL = regex(r"(?:Warning, treated as|Extension|Configuration|Sphinx|Theme) error(?: \([\w.]+\))?[:!]")


def _read_fatal(cursor: Cursor) -> Found | None:
    if not _FATAL.fullmatch(cursor.line):
        return None
    detail = f"{cursor.line}\n{next(filter(None, cursor.ahead()), '')}"
    return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.BUILD, detail)]


PARSERS = (
    Parser(triggers=(": Spell check: ", " misspelled words"), read=_read_misspelling, rank=Rank.NARROW),
    Parser(
        triggers=("WARNING: ", r": (?:ERROR|SEVERE|CRITICAL): ", r"[A-Z]/[234]\) "),
        read=_read_problem,
        rank=Rank.NARROW,
    ),
    Parser(triggers=("Running Sphinx", "build succeeded", "build finished with"), read=_read_progress),
    Parser(triggers=(r"(?:treated as|Extension|Configuration|Sphinx|Theme) error",), read=_read_fatal),
    # With a cached environment, only the documents that changed are read and warned about.
    FactLine(
        sign=Sign.REUSED,
        triggers=("updating environment: [0-9]",),
        pattern=r"^updating environment: \d+ added",
        value=EVERYTHING,
    ),
)

TOOLS = (
    Tool(
        name="sphinx",
        title="Sphinx",
        reads="warnings and errors, in documents and docstrings, and misspellings",
        cause=Cause.BUILD,
        command=r"\bsphinx-build\b|-m sphinx\b",
        works=Works.BY_FILE,
        settings=files("conf.py"),
    ),
)
