"""The hooks of pre-commit and prek that fail, and the files that they change."""

from dataclasses import replace
from itertools import takewhile

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Sign, regex
from bot.parsers.diagnostic_builders import excerpt
from bot.parsers.formatters.diffs import BY_HOOKS
from bot.parsers.formatters.file_diagnostics import unformatted

TOOL = "pre-commit"

_HOOK = regex(r".*\.(?:\(no files to check\))?(?P<outcome>Passed|Failed|Skipped)")
_NOTE = regex(r"- (?:hook id|duration|exit code): |$")
_ID = "- hook id: "
_MODIFIED = "- files were modified by this hook"
_CHANGES = "All changes made by hooks:"
_CHANGED_FILE = regex(
    r" *+(?:Fixing(?: file)?|Rewriting|Sorting|[Rr]eformatted|Reformatting|FIXED:) `?(?P<path>[^`:]*\.\w+)`?"
)


def _read_hook(cursor: Cursor) -> Found | None:
    """The hook itself is a diagnostic too, which the scanner withdraws if a more exact one follows."""
    hook_id = next(cursor.ahead(), "")
    if not (_HOOK.fullmatch(cursor.line) and hook_id.startswith(_ID)):
        return None
    output = list(takewhile(lambda line: line != _CHANGES and not _HOOK.fullmatch(line), cursor.ahead()))
    text = excerpt([cursor.line, *(line for line in output if not _NOTE.match(line))])
    has_modified = _MODIFIED in output
    named = filter(None, map(_CHANGED_FILE.fullmatch, output)) if has_modified else ()
    hook = Diagnostic(
        tool=TOOL,
        severity=Severity.ERROR,
        code=hook_id.removeprefix(_ID),
        message=f"the hook {hook_id.removeprefix(_ID)} failed",
        text=text,
    )
    return [
        Fact(Sign.EXPLAINS, Cause.LINT, text),
        replace(hook, fixable=has_modified),
        *(unformatted(TOOL, file["path"], f"{cursor.line}\n{file[0]}") for file in named),
    ]


def _read_changes(cursor: Cursor) -> Found | None:
    if cursor.line != _CHANGES:
        return None
    cursor.memory[BY_HOOKS] = True
    return []


PARSERS = (
    Parser(triggers=(r"\.\.\.Failed",), read=_read_hook),
    Parser(triggers=(_CHANGES,), read=_read_changes),
)
