"""Formatters, installers and thresholds: they fail a job without a diagnostic, so they only explain it."""

from itertools import islice, takewhile

from bot.model.scan import EXCERPT_LINES, Cause
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.explanations import explains
from bot.parsers.tool import Tool, files

_HOOK = regex(r".*\.(?:\(no files to check\))?(?P<outcome>Passed|Failed|Skipped)")
_TOTAL = regex(r"\d+ files? would be reformatted")
_HOOK_NOTE = regex(r"- (?:hook id|duration|exit code): |$")


def _read_hook(cursor: Cursor) -> Found | None:
    hook = _HOOK.fullmatch(cursor.line)
    if not hook or not next(cursor.ahead(), "").startswith("- hook id: "):
        return None
    lines = [cursor.line]
    for line in islice(cursor.ahead(), EXCERPT_LINES):
        if _HOOK.fullmatch(line):
            break
        if not _HOOK_NOTE.match(line):
            lines.append(line)
    return [Fact(Sign.EXPLAINS, Cause.LINT, "\n".join(lines))]


def _read_diffs_total(cursor: Cursor) -> Found | None:
    """With `--diff`, Ruff names the files only in the diff above its total."""
    if not _TOTAL.match(cursor.line):
        return None
    above = list(takewhile(lambda line: line[:1] in "+-@ ", cursor.behind()))[::-1]
    start = next((index for index, line in enumerate(above) if line.startswith(("--- ", "@@ "))), None)
    if start is None:
        return None
    return [Fact(Sign.EXPLAINS, Cause.LINT, "\n".join([cursor.line, *above[start:][: EXCERPT_LINES - 1]]))]


PARSERS = (
    Parser(triggers=("would be reformatted",), read=_read_diffs_total),
    explains(
        Cause.LINT,
        ("ould reformat", "would be reformatted", "would fail to reformat", "error: cannot (?:format|parse)"),
        r"[Ww]ould reformat:? .+|\d+ files? would (?:be reformatted|fail to reformat).*"
        r"|error: cannot (?:format |parse: ).+",
    ),
    explains(Cause.LINT, ("Imports are incorrectly sorted",), r"ERROR: .+ Imports are incorrectly sorted.*"),
    Parser(triggers=(r"\.\.\.Failed",), read=_read_hook),
    explains(
        Cause.BUILD,
        (r"ERROR: (?:Could not|No matching|Cannot install|Failed|Resolution|Package '|Invalid req)",),
        r"ERROR: (?:Could not (?:find a version|build wheels|open requirements file)|No matching distribution"
        r"|Cannot install|Failed (?:building wheel|to build)|ResolutionImpossible|Invalid requirement"
        r"|Package '[^']+' requires a different Python).*",
    ),
    explains(
        Cause.BUILD,
        ("No solution found when", "Failed to build `", "needs to be updated, but", "changed significantly"),
        r" *(?:×|x|error:) (?:No solution found when|Failed to build `|The lockfile at).+"
        r"|pyproject\.toml changed significantly since poetry\.lock.+",
        continues=r" |$",
    ),
)

TOOLS = (
    Tool(
        name="pre-commit",
        title="pre-commit, Black and isort",
        reads="failed hooks and files that need formatting",
        cause=Cause.LINT,
        command=r"\bpre[-_]commit run\b|\bpre-commit/action\b",
        settings=files(".pre-commit-config.yaml"),
    ),
)
