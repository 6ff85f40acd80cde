"""Findings that are shown as one: those of a rule, and tests that fail with one error at one place."""

from collections.abc import Hashable, Iterable

from bot.compare.message_identity import rule, template, wording
from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding

Group = tuple[Finding, ...]

# Two of a rule take hardly more room than a line that counts them.
_LEAST_OF_A_RULE = 3
# Without a line to go by, "Failed" or "timed out" says too little to show that two tests met one error.
_LEAST_WORDS = 3


def likeness(diagnostic: Diagnostic) -> Hashable:
    """What the members of a group share."""
    if diagnostic.code and not diagnostic.test:
        return diagnostic.severity, rule(diagnostic.code)
    words = wording(diagnostic.message)
    if not diagnostic.test:
        return diagnostic.severity, diagnostic.tool, template(words)
    is_telling = diagnostic.line or len(words.split()) >= _LEAST_WORDS
    error = words if words and is_telling else diagnostic.test
    return diagnostic.package, diagnostic.path, diagnostic.line, error


def _alike(findings: Iterable[Finding]) -> list[list[Finding]]:
    alike: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        alike.setdefault(likeness(finding.diagnostic), []).append(finding)
    return list(alike.values())


def _groups(alike: Iterable[list[Finding]]) -> list[Group]:
    groups: list[Group] = []
    for members in alike:
        is_group = members[0].diagnostic.test or len(members) >= _LEAST_OF_A_RULE
        groups += [tuple(members)] if is_group else [(each,) for each in members]
    return groups


def by_urgency(findings: Iterable[Finding]) -> list[Group]:
    """Errors first, then rare rules, because the one real bug is seldom the one with 18 copies."""

    def rank(members: list[Finding]) -> tuple[bool, int]:
        first = members[0].diagnostic
        return first.severity is not Severity.ERROR, 1 if first.test else len(members)

    return _groups(sorted(_alike(findings), key=rank))


def by_blame(findings: Iterable[Finding]) -> list[Group]:
    """Errors in code as they were printed, since one leads to the next, then those that fail most tests."""

    def rank(members: list[Finding]) -> tuple[bool, int]:
        return (True, -len(members)) if members[0].diagnostic.test else (False, 0)

    return _groups(sorted(_alike(findings), key=rank))
