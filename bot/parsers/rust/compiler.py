"""rustc, Clippy and rustdoc, in the long, short and JSON formats."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from bot.encoding import mend_json
from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Found, Parser, Rank, regex
from bot.parsers.general import GENERAL
from bot.parsers.rust import suggestions
from bot.parsers.rust.cargo import HEADLINE_TRIGGER, STATUS, crate_of
from bot.parsers.rust.lints import name_lint
from bot.parsers.shapes import PLACE, gutter_source, is_carets, is_indented, number
from bot.parsers.tool import Flags, Remedy, Tool, Units, Works, files

_HEADLINE = r"(?P<severity>warning|error)(?:\[(?P<code>[\w/:-]+)\])?: (?P<message>\S.*)"
_LONG = regex(_HEADLINE)
_SHORT = regex(rf"(?=[^:]*(?::[\\/][^:]*)?\.rs:){PLACE}: {_HEADLINE}")
_ARROW = regex(rf"\s*(?:-->|┌─|╭▸) {PLACE}")
_LAYOUT = regex(r"\s*(?:-->|:::|[┌╭├╰]|= |\.\.\.|(?:\d+ *)?[|│]|\d+ [-+~](?: |$))|(?:note|help): ")
_RUSTC_NOTE = regex(r"\s*= (?:note|help): ")
_ERROR_CODE = regex(r"E\d{4}")
_LINK_QUOTED = "the link appears in this line:"
_SPAN_LABEL = regex(r": (?:help: |not found in |expected )")
_LINTS = "rustc.lints"


def _body(following: Iterable[str]) -> list[str]:
    """The lines of a message after its first. Indentation may have been lost, so the layout decides."""
    body: list[str] = []
    # rustdoc quotes a link that it cannot place as a blank line, the text, and carets.
    quoted = 0
    for line in following:
        if quoted:
            quoted -= 1
        elif not (_LAYOUT.match(line) or (is_indented(line) and line.strip() and not STATUS.match(line))):
            break
        elif line.endswith(_LINK_QUOTED):
            quoted = 3
        body.append(line)
    return body


def _context(body: Sequence[str]) -> str | None:
    """The line that rustdoc quotes in place of a place."""
    above = (body[index - 1] for index, line in enumerate(body) if index and is_carets(line))
    return " ".join(next(above, "").split()) or None


def _tool(code: str | None, path: str | None) -> str:
    if code and code.startswith(("clippy::", "rustdoc::")):
        return code.partition("::")[0]
    if path is None or path.endswith(".rs"):
        return "rustc"
    return "cargo" if path.endswith("Cargo.toml") else GENERAL


def _lint(cursor: Cursor, message: str, body: Sequence[str]) -> str | None:
    return name_lint(message, body, cursor.memory.setdefault(_LINTS, {}))


def read_long(cursor: Cursor) -> Found | None:
    if not (headline := _LONG.match(cursor.line)):
        return None
    body = _body(cursor.ahead())
    # A message may run over several lines. Any arrow after the first is a note's.
    place = _ARROW.match(next(filter(_LAYOUT.match, body), ""))
    has_notes = any(map(_RUSTC_NOTE.match, body))
    if not (place or has_notes or _ERROR_CODE.fullmatch(headline["code"] or "")):
        return None
    cursor.consume(len(body))
    message = headline["message"].rstrip()
    code = headline["code"] or _lint(cursor, message, body)
    path, line = (place["path"], number(place["line"])) if place else (None, None)
    column = number(place["column"]) if place else None
    fix = suggestions.from_text(body, line, column) if line and column else ()
    return [
        Diagnostic(
            tool=_tool(code, path),
            severity=Severity(headline["severity"]),
            code=code,
            message=message,
            path=path,
            line=line,
            column=column,
            fix=fix,
            # The text does not grade a suggestion. `--fix` applies most lints', and no error's.
            fixable=bool(fix and code and not _ERROR_CODE.fullmatch(code)),
            context=None if place else _context(body),
            # A span over several lines is drawn in the margin of its first.
            source=(gutter_source(body, line) or "").removeprefix("/ ").strip() or None,
            unit=crate_of(cursor, path) if path else None,
        )
    ]


def read_short(cursor: Cursor) -> Found | None:
    if not (match := _SHORT.match(cursor.line)):
        return None
    message = match["message"].rstrip()
    # The label under the span is appended here, and is no part of the message in the other formats.
    if label := _SPAN_LABEL.search(message):
        message = message[: label.start()]
    code = match["code"] or _lint(cursor, message, ())
    return [
        Diagnostic(
            tool=_tool(code, match["path"]),
            severity=Severity(match["severity"]),
            code=code,
            message=message,
            path=match["path"],
            line=number(match["line"]),
            column=number(match["column"]),
            unit=crate_of(cursor, match["path"]),
        )
    ]


def _from_json(cursor: Cursor, record: Any) -> list[Diagnostic]:
    """Read rustc's record, or Cargo's around it. Raises if it has another shape."""
    if "reason" in record:
        record = record["message"]
    code = str(record["code"]["code"]) if record["code"] else None
    span = next((span for span in record["spans"] if span["is_primary"]), None)
    # Totals have a level too, but nothing else.
    if record["level"] not in ("warning", "error") or not (span or code or record["children"]):
        return []
    path = str(span["file_name"]) if span else None
    text = str(record.get("rendered") or record["message"]).rstrip()
    fix, fixable = suggestions.from_json(record, path) if path else ((), False)
    return [
        Diagnostic(
            tool=_tool(code, path),
            severity=Severity(record["level"]),
            code=code,
            message=record["message"].partition("\n")[0],
            path=path,
            line=int(span["line_start"]) if span else None,
            column=int(span["column_start"]) if span else None,
            context=None if span else _context(text.splitlines()),
            source=span["text"][0]["text"].strip() if span and span["text"] else None,
            unit=crate_of(cursor, path) if path else None,
            text=text,
            fix=fix,
            fixable=fixable and not _ERROR_CODE.fullmatch(code or "E0000"),
        )
    ]


def read_json(cursor: Cursor) -> Found | None:
    try:
        return _from_json(cursor, json.loads(mend_json(cursor.line.encode())))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


PARSERS = (
    Parser(triggers=(HEADLINE_TRIGGER,), read=read_long, rank=Rank.BROAD),
    Parser(triggers=(r"\.rs:[0-9]+:[0-9]+: ",), read=read_short),
    Parser(
        triggers=('"compiler-message"', r'"\$message_type":"diagnostic"'), read=read_json, rank=Rank.NARROW
    ),
)

_CARGO = r"\b(?:cargo|cross) (?:\+\S+ )?(?:hack )?"
_LINT_FILES = files("Cargo.toml [lints]", "Cargo.toml [workspace.lints]", "config.toml [build]")
_NAMES = r"(?:-[pF]|--(?:package|exclude|features|target|bin|test|example))[ =]"
_CARGO_FIX = Remedy(
    "cargo fix --allow-dirty",
    when="cargo",
    keeps=r"--(?:all-targets|all-features|no-default-features|workspace|all|lib|bins|tests|examples|benches)"
    rf"|{_NAMES}\w[\w,./-]*",
    unless=rf"--manifest-path|{_NAMES}[\"'$]",
    # Only JSON grades a suggestion. These common lints' are never graded as safe to apply.
    leaves="unused_must_use|clippy::(?:ptr_arg|large_enum_variant|match_like_matches_macro)",
)
_CLIPPY_FIX = _CARGO_FIX._replace(
    command="cargo clippy --fix --allow-dirty",
    when="",
    keeps=rf"{_CARGO_FIX.keeps}|--|-[WAD] ?clippy::[\w-]+",
)

TOOLS = (
    Tool(
        name="rustc",
        title="rustc",
        reads="Errors and lints, each with its lint's name",
        cause=Cause.BUILD,
        command=rf"\brustc\s(?!\s*-(?:V|vV|-version))|{_CARGO}(?:build|check|test|run|bench|clippy|doc|nextest)\b",
        settings=_LINT_FILES,
        flags=Flags(narrow="-A$"),
        remedies=(
            _CLIPPY_FIX._replace(when=r"cargo (?:\+\S+ )?clippy"),
            _CARGO_FIX._replace(
                command="cargo fix --allow-dirty --all-targets", when=rf"{_CARGO}(?:test|nextest|bench)"
            ),
            _CARGO_FIX,
        ),
        units=Units(built_last=r"^(?=.*\.rs$)(?:.*/)?(?:(?:tests|examples|benches|src/bin)/|src/main\.rs$)"),
    ),
    Tool(
        name="clippy",
        title="Clippy",
        reads="Lints",
        cause=Cause.LINT,
        command=rf"{_CARGO}clippy\b",
        works=Works.BY_UNIT,
        settings=(*_LINT_FILES, *files("clippy.toml", ".clippy.toml")),
        remedies=(_CLIPPY_FIX,),
    ),
    Tool(
        name="rustdoc",
        title="rustdoc",
        reads="Lints",
        cause=Cause.LINT,
        command=rf"\brustdoc\s|{_CARGO}doc\b",
        works=Works.BY_UNIT,
        settings=_LINT_FILES,
    ),
)
