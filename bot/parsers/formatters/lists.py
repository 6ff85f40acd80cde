"""Formatters that name the files which they would change."""

from functools import lru_cache
from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause, Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.formatters.file_diagnostics import commands, unformatted, unreadable
from bot.parsers.shapes import NUMBER, PLACE, WHOLE_PATH, is_carets, take

_PRETTIER_RUN = "prettier.checking"
_WARNING = regex(r"\[warn\] (?P<path>\S.*)")
_PRETTIER_TOTAL = regex(r"\[warn\] Code style issues |Error occurred when checking code style")
# Prettier warns of options and plugins in the same way, in sentences.
_FILE = regex(r"(?!Ignored |Code style )[^:{}\"`]*[\w)\]]")
_CLANG_FORMAT = regex(rf"{PLACE}: (?P<severity>warning|error): code should be clang-formatted \[-W.*")
_BLACK_ERROR = regex(rf"error: cannot (?:format|parse[^:]{{0,80}}:) (?P<path>{WHOLE_PATH}):")
_RUFF_ERROR = regex(rf"error: Failed to parse (?P<path>{WHOLE_PATH}):{NUMBER}:")

_BARE_PATH = regex(r"[\w@$./\\:+()\[\]-]+")
_WEB = r"[cm]?[jt]sx?|json|s?css|less|mdx?|ya?ml|html|vue"
_LISTERS = (
    ("gofmt", regex(r"\.go$"), regex(r"\bgofmt(?: -[se])* -s?ls?\b(?! (?:-s )?-w)")),
    ("rustfmt", regex(r"\.rs$"), regex(r"\b(?:rustfmt|cargo fmt)\b.{0,200} (?:-l|--files-with-diff)\b")),
    ("prettier", regex(rf"\.(?:{_WEB})$"), regex(r"\bprettier\b.{0,200} (?:-l|--list-different)\b")),
)
# Such a script may list the files that it is about to check, or has just mended.
_LISTS_OTHERS = regex(r"--write\b|\btee\b|\bxargs -t|\becho \"?\$\{?(?i:changed|files_changed|all)")
_OWN_LIST_SHOWN = regex(r"(\b(?:gofmt|rustfmt|prettier) [^\n;&|]{0,200}+)\| *tee\b")


def _line(tool: str, trigger: str, pattern: str) -> Parser:
    shape = regex(pattern)

    def read(cursor: Cursor) -> Found | None:
        if not (found := shape.fullmatch(cursor.line)):
            return None
        return [unformatted(tool, found["path"])]

    return Parser(triggers=(trigger,), read=read, rank=Rank.NARROW)


def _read_prettier(cursor: Cursor) -> Found | None:
    """sbt and others print `[warn]` too, so a list counts only beside Prettier's own words."""
    if cursor.line == "Checking formatting...":
        cursor.memory[_PRETTIER_RUN] = True
        return [Fact(Sign.RAN, "prettier")]
    if _PRETTIER_TOTAL.match(cursor.line):
        # Its first line goes to standard output, and may be missing or late.
        above = takewhile(lambda line: line.startswith(("[warn] ", "[error] ", "Checking ")), cursor.behind())
        named = (found for found in map(_WARNING.fullmatch, list(above)[::-1]) if found)
        files = [unformatted("prettier", each["path"], each[0]) for each in named if _is_file(each["path"])]
        return [*files, Fact(Sign.FINISHED, "prettier"), Fact(Sign.EXPLAINS, Cause.LINT)]
    if cursor.line.startswith("All matched files use Prettier"):
        return [Fact(Sign.FINISHED, "prettier")]
    return None


def _read_warning(cursor: Cursor) -> Found | None:
    found = _WARNING.fullmatch(cursor.line) if _PRETTIER_RUN in cursor.memory else None
    return [unformatted("prettier", found["path"])] if found and _is_file(found["path"]) else None


def _is_file(text: str) -> bool:
    name = text.rpartition("/")[2]
    return "." in name and ". " not in name and _FILE.fullmatch(text) is not None


def _read_prettier_error(cursor: Cursor) -> Found | None:
    path, is_syntax, _ = cursor.line.removeprefix("[error] ").partition(": SyntaxError: ")
    if not (is_syntax and cursor.line.startswith("[error] ") and _is_file(path)):
        return None
    frame = takewhile(lambda line: line.startswith(("[error]  ", "[error] >")), cursor.ahead())
    return [unreadable("prettier", path, "\n".join([cursor.line, *islice(frame, EXCERPT_LINES)]))]


def _read_clang_format(cursor: Cursor) -> Found | None:
    """It complains of each gap between two tokens, and one command mends them all."""
    if not (found := _CLANG_FORMAT.fullmatch(cursor.line)):
        return None
    if any(map(is_carets, islice(cursor.ahead(), 1, 2))):
        cursor.consume(2)
    return [unformatted("clang-format", found["path"], severity=Severity(found["severity"]))]


@lru_cache(maxsize=16)
def _listers(script: str) -> list[str]:
    if _LISTS_OTHERS.search(_OWN_LIST_SHOWN.sub(r"\1", script)):
        return []
    return [tool for tool, _, call in _LISTERS if call.search(script)]


def _read_bare_path(cursor: Cursor) -> Found | None:
    """Only the command shows that a path alone on its line is a complaint."""
    running = _listers(commands(cursor))
    tool = next(
        (tool for tool, suffix, _ in _LISTERS if tool in running and suffix.search(cursor.line)), None
    )
    # A linter prints a file's name above its findings, which it indents.
    if not (tool and _BARE_PATH.fullmatch(cursor.line)) or next(cursor.ahead(), "").startswith("  "):
        return None
    return [unformatted(tool, cursor.line)]


def _read_black_error(cursor: Cursor) -> Found | None:
    if not (found := _BLACK_ERROR.match(cursor.line)):
        return None
    take(cursor, lambda line: line.startswith(("    ", "ParseError")))
    return [unreadable("black", found["path"])]


def _read_ruff_error(cursor: Cursor) -> Found | None:
    """Older versions of its linter say the same."""
    found = _RUFF_ERROR.match(cursor.line) if "ruff format" in commands(cursor) else None
    return [unreadable("ruff-format", found["path"])] if found else None


PARSERS = (
    _line("black", "would reformat ", r"would reformat (?P<path>\S.*)"),
    Parser(triggers=("error: cannot (?:format|parse)",), read=_read_black_error, rank=Rank.NARROW),
    _line(
        "isort",
        "Imports are incorrectly sorted",
        r"ERROR: (?P<path>\S.*) Imports are incorrectly sorted(?: and/or formatted)?\.",
    ),
    # `diff -u <(echo -n) <(gofmt -d .)` is a common way to make gofmt fail.
    _line("gofmt", r"\.go\.orig", r"\+--- (?P<path>\S[^\t]*\.go)\.orig(?:\t.*)?"),
    _line("ruff-format", "Would reformat: ", r"Would reformat: (?P<path>\S.*)"),
    _line(
        "ruff-format",
        ": unformatted: ",
        rf"(?:::error [^:]*+::)?(?P<path>{WHOLE_PATH}):(?:cell {NUMBER}:)?{NUMBER}:{NUMBER}: unformatted: .*",
    ),
    Parser(triggers=("error: Failed to parse ",), read=_read_ruff_error, rank=Rank.NARROW),
    Parser(
        triggers=(r"Checking formatting\.", "Code style issues ", "when checking code style", "use Prettier"),
        read=_read_prettier,
        rank=Rank.NARROW,
    ),
    Parser(triggers=(r"\[warn\] [^\n:]*\.[a-zA-Z0-9]+\n",), read=_read_warning, rank=Rank.NARROW),
    Parser(triggers=(": SyntaxError: ",), read=_read_prettier_error, rank=Rank.NARROW),
    Parser(triggers=("should be clang-formatted",), read=_read_clang_format, rank=Rank.NARROW),
    Parser(triggers=(rf"(?:\n|Z )[^ \n]{{1,250}}\.(?:go|rs|{_WEB})\n",), read=_read_bare_path),
)
