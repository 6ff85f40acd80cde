"""Which lint a message belongs to. rustc says so only the first time that a crate trips it."""

from collections.abc import Sequence
from itertools import pairwise

from bot.parsers.base import regex

_NAMED = regex(
    r"= note: (?:`#\[(?:warn|deny|forbid)\("
    r"|(?:requested on the command line with )?`(?:-[WDF]|--force-warn) )"
    r"(?P<lint>[\w:-]+)|rust-clippy/[\w.-]+/index\.html#/?(?P<clippy>\w+)"
)
_LINT_NAME = regex(r"[\w:]+")
_PARTICULARS = regex(r"`[^`]*`|\d+")
# Lints with several wordings, so that an earlier message need not look like a later one, and the
# commonest others, because the short format names none.
_WORDINGS = regex(
    r"(?P<unused_imports>unused imports?:)"
    r"|(?P<unused_variables>unused variable:|variable `\w+` is assigned to, but never used)"
    r"|(?P<unused_assignments>value (?:assigned to|passed to|captured by) `)"
    r"|(?P<dead_code>.* (?:is|are) never (?:used|read|constructed)$)"
    r"|(?P<unused_mut>variable does not need to be mutable)"
    r"|(?P<unused_must_use>unused .* that must be used$)"
    r"|(?P<unused_parens>unnecessary parentheses around)"
    r"|(?P<deprecated>use of deprecated )"
    r"|(?P<missing_docs>missing documentation for )"
    r"|(?P<unreachable_code>unreachable (?:statement|expression|call))"
    r"|(?P<unexpected_cfgs>unexpected `cfg` condition)"
    r"|(?P<non_snake_case>.* should have a snake case name$)"
    r"|(?P<non_camel_case_types>.* should have an upper camel case name$)"
    r"|(?P<non_upper_case_globals>.* should have an upper case name$)"
    r"|(?P<rustdoc__broken_intra_doc_links>unresolved link to )"
    r"|(?P<rustdoc__private_intra_doc_links>public documentation for .* links to private item)"
)


def _named(body: Sequence[str]) -> str | None:
    for line in body:
        if "= " in line and (match := _NAMED.search(line)):
            return f"clippy::{match['clippy']}" if match["clippy"] else match["lint"].replace("-", "_")
    return None


def _underlined(body: Sequence[str]) -> str | None:
    """The name that is underlined in the attribute that set the lint's level."""
    start = next(
        (index for index, line in enumerate(body) if "lint level is defined here" in line), len(body)
    )
    for quoted, under in pairwise(body[start:]):
        if width := under.count("^"):
            if _LINT_NAME.fullmatch(name := quoted[under.index("^") :][:width]):
                return name
            return None
    return None


def name_lint(message: str, body: Sequence[str], known: dict[str, str]) -> str | None:
    """The lint that the body names, or else the one named for a like message, which `known` remembers."""
    shape = _PARTICULARS.sub("", message)
    if lint := _named(body) or _underlined(body):
        known[shape] = lint
        return lint
    if shape in known:
        return known[shape]
    wording = _WORDINGS.match(message)
    return wording.lastgroup.replace("__", "::") if wording and wording.lastgroup else None
