"""A log's diagnostics, with repeats merged."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace

from bot.limits import (
    MAX_DIAGNOSTIC_TEXT_CHARS,
    MAX_DIAGNOSTICS_PER_JOB,
    MAX_FIX_CHARS,
    MAX_JOB_TEXT_CHARS,
    MAX_MESSAGE_CHARS,
)
from bot.model.scan import Diagnostic, Kind, Replacement
from bot.scan import runner_messages
from bot.scan.paths import is_absolute, repo_path

# For each tool, the keys of the first diagnostics that it printed in a step, in order.
Firsts = dict[str, dict[Hashable, None]]

_MOST_ROOTS = 8


class Findings:
    def __init__(self) -> None:
        self.overflowed = False
        self._found: dict[Hashable, Diagnostic] = {}
        self._withdrawn: list[Diagnostic] = []
        self._is_revised = False
        self._text_left = MAX_JOB_TEXT_CHARS

    def add(
        self, raw: Diagnostic, path: str | None, unit: str | None, text: str, step: int, scope: str = ""
    ) -> tuple[Hashable, bool]:
        """Record a parser's diagnostic with what the scanner knows of it.

        Returns its key, and whether this printing is the one that is kept: the first, or for a failed
        test the fullest. Namesakes in different scopes stay apart.
        """
        key = _key(raw, path, raw.package or scope)
        known = self._found.get(key)
        if known is None and len(self._found) >= MAX_DIAGNOSTICS_PER_JOB:
            self.overflowed = True
        elif known is None or (raw.test is not None and _fullness(raw, text) > _fullness(known, known.text)):
            text = text[:MAX_DIAGNOSTIC_TEXT_CHARS] if self._text_left > 0 else text.partition("\n")[0][:200]
            self._text_left -= len(text)
            self._found[key] = Diagnostic(
                tool=raw.tool,
                kind=raw.kind,
                severity=raw.severity,
                code=raw.code,
                message=raw.message[:MAX_MESSAGE_CHARS],
                path=path,
                line=raw.line,
                column=raw.column,
                test=raw.test and raw.test[:MAX_MESSAGE_CHARS],
                context=raw.context and raw.context[:MAX_MESSAGE_CHARS],
                package=raw.package[:MAX_MESSAGE_CHARS],
                source=raw.source and raw.source[:MAX_MESSAGE_CHARS],
                unit=unit,
                text=text,
                step=step,
                fix=self._kept_fix(raw.fix) if raw.fix else (),
                fixable=raw.fixable,
            )
            return key, True
        elif raw.fix and not known.fix and (fix := self._kept_fix(raw.fix)):
            self._found[key] = replace(known, fix=fix, text=self._joined(known.text, text))
        elif raw.fixable and raw.line is None and "\n" not in text and known.text.startswith("--- "):
            self._found[key] = replace(known, text=self._joined(text, known.text))
        return key, False

    def _joined(self, naming: str, diff: str) -> str:
        """A formatter names a file before or after it prints its diff."""
        text = f"{naming}\n{diff}"[:MAX_DIAGNOSTIC_TEXT_CHARS] if self._text_left > 0 else naming[:200]
        self._text_left -= len(text)
        return text

    def _kept_fix(self, fix: tuple[Replacement, ...]) -> tuple[Replacement, ...]:
        """A fix is kept whole or not at all."""
        size = sum(len(each.text) + len(each.old or "") for each in fix)
        if size > min(MAX_FIX_CHARS, self._text_left) or any(_is_garbled(each.text) for each in fix):
            return ()
        self._text_left -= size
        return fix

    def get(self, key: Hashable) -> Diagnostic | None:
        return self._found.get(key)

    def put(self, key: Hashable, found: Diagnostic) -> None:
        self._found[key], self._is_revised = found, True

    def withdraw(self, key: Hashable) -> None:
        if found := self._found.pop(key, None):
            self._withdrawn.append(found)

    def lookup(self, firsts: Firsts) -> list[Diagnostic]:
        return [self._found[key] for keys in firsts.values() for key in keys if key in self._found]

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        found = _without_echoes(self._found.values(), self._withdrawn)
        roots = _shown_roots(found)
        if roots:
            found = [replace(each, path=repo_path(each.path, roots)) if each.path else each for each in found]
        return tuple(dict.fromkeys(found) if roots or self._is_revised else found)


def _is_garbled(text: str) -> bool:
    """Whether the runner has masked a secret in it, or some of its bytes could not be decoded."""
    return "***" in text or "\ufffd" in text


def _key(raw: Diagnostic, path: str | None, scope: str) -> Hashable:
    if raw.test is not None:
        return scope, raw.test[:MAX_MESSAGE_CHARS]
    message, context = raw.message[:MAX_MESSAGE_CHARS], raw.context and raw.context[:MAX_MESSAGE_CHARS]
    return raw.tool, raw.severity, raw.code, message, path, raw.line, raw.column, context, scope


def _fullness(failure: Diagnostic, text: str) -> tuple[bool, int]:
    return failure.line is not None, min(len(text), MAX_DIAGNOSTIC_TEXT_CHARS)


def _without_echoes(found: Collection[Diagnostic], withdrawn: Iterable[Diagnostic]) -> Collection[Diagnostic]:
    """On GitHub, many tools say each thing twice: in their own format, and as an annotation."""
    steps = {each.step for each in found if each.tool == runner_messages.TOOL}
    if not steps:
        return found
    said = {
        (each.step, words, line)
        for each in (*found, *withdrawn)
        if each.step in steps and each.tool != runner_messages.TOOL
        for words in (each.message, (each.test or "").rpartition("::")[2])
        for line in (each.line, None)
    }
    detailed = {each.step for each in found if each.step in steps and each.kind is not Kind.CI}

    def is_echo(notice: Diagnostic) -> bool:
        is_summary = notice.step in detailed and runner_messages.only_sums_up(notice)
        return is_summary or (notice.step, notice.message, notice.line) in said

    return [each for each in found if each.tool != runner_messages.TOOL or not is_echo(each)]


def _shown_roots(found: Iterable[Diagnostic]) -> list[str]:
    """Where the repository lay, as shown by one complaint under both an absolute and a relative path."""
    relative: dict[Hashable, str] = {}
    absolute: list[tuple[Hashable, str]] = []
    for each in found:
        if each.path and each.line:
            fault = each.line, each.column, each.message
            if is_absolute(each.path):
                absolute.append((fault, each.path))
            elif "/" in each.path:
                relative[fault] = f"/{each.path}"
    roots = {
        path.removesuffix(relative[fault])
        for fault, path in absolute
        if fault in relative and path.endswith(relative[fault])
    }
    return sorted(filter(None, roots), reverse=True)[:_MOST_ROOTS]
