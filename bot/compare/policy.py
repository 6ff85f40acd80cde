"""What people chose, applied to a verdict: the settings' `ignore`, `/logscan ignore` and `fail-on`."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bot.compare.ids import SHORT
from bot.compare.message_identity import rule
from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Acceptance, Finding, Verdict

_ID = re.compile(rf"[0-9a-f]{{{SHORT},}}")


def fails(verdict: Verdict, level: Severity) -> bool:
    """Only what is new counts, and never what comes and goes by itself."""
    levels = {level, Severity.ERROR}
    steady = (finding for finding in verdict.new if not (finding.ambient or finding.flake))
    return any(finding.diagnostic.severity in levels for finding in steady)


def without_ignored(hides: Callable[[Diagnostic], bool], verdict: Verdict) -> Verdict:
    def shown(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if not hides(finding.diagnostic))

    new = shown(verdict.new)
    return replace(
        verdict,
        new=new,
        fixed=shown(verdict.fixed),
        unchanged=shown(verdict.unchanged),
        unverified=shown(verdict.unverified),
        uncompared=shown(verdict.uncompared),
        version_changes=() if all(each.on_changed_line for each in new) else verdict.version_changes,
    )


def lookup(verdict: Verdict, target: str) -> tuple[Finding, ...]:
    """The findings with this id or code, in any bucket."""
    findings = _all(verdict)
    return tuple(_with_id(findings, target) or _with_code(findings, target))


def accept(verdict: Verdict, acceptances: Sequence[Acceptance]) -> Verdict:
    """Move accepted findings out of `new`. An id accepts one finding, and a code all that have it."""
    findings, new = _all(verdict), {finding.id for finding in verdict.new}
    chosen: dict[str, Acceptance] = {}
    # A longer id says more about which twin it means, so it chooses first.
    for acceptance in sorted(acceptances, key=lambda each: -len(each.target)):
        twins = [finding for finding in _with_id(findings, acceptance.target) if finding.id not in chosen]
        for finding in twins[:1] or _with_code(verdict.new, acceptance.target):
            if finding.id in new:
                chosen.setdefault(finding.id, acceptance)
    accepted = (
        replace(finding, acceptance=chosen[finding.id]) for finding in verdict.new if finding.id in chosen
    )
    return replace(
        verdict,
        new=tuple(finding for finding in verdict.new if finding.id not in chosen),
        accepted=(*verdict.accepted, *accepted),
    )


def _all(verdict: Verdict) -> list[Finding]:
    buckets = (
        verdict.new,
        verdict.accepted,
        verdict.uncompared,
        verdict.unchanged,
        verdict.unverified,
        verdict.fixed,
    )
    return [finding for bucket in buckets for finding in bucket]


def _with_id(findings: Sequence[Finding], target: str) -> list[Finding]:
    wanted = target.casefold()
    if exact := [finding for finding in findings if finding.id == wanted]:
        return exact
    if not _ID.fullmatch(wanted):
        return []
    # The id may have grown or shrunk since it was typed, as twins came and went.
    return [each for each in findings if any(name.startswith(wanted) for name in (each.id, *each.long_ids))]


def _with_code(findings: Iterable[Finding], target: str) -> list[Finding]:
    wanted = rule(target)
    return [finding for finding in findings if wanted and rule(finding.diagnostic.code) == wanted]
