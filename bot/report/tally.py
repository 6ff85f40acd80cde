"""The counts, and the first line that they come to. Every format takes both from here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from bot.model.scan import Cause, Kind, Severity
from bot.model.verdict import Failure, Finding, Inventory, Origin, Report, Verdict
from bot.report.quoting import count


class Mood(Enum):
    BAD = auto()
    WORSE = auto()
    WAITING = auto()
    UNSURE = auto()
    CLEAR = auto()


def buckets(verdict: Verdict) -> dict[str, tuple[Finding, ...]]:
    return {
        "new": verdict.new,
        "fixed": verdict.fixed,
        "unchanged": verdict.unchanged,
        "unverified": verdict.unverified,
        "uncompared": verdict.uncompared,
        "accepted": verdict.accepted,
    }


def is_ambient(finding: Finding) -> bool:
    return finding.ambient or finding.diagnostic.kind is Kind.CI


def counted(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if not is_ambient(finding)]


def without_flakes(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in counted(findings) if not finding.flake]


def flakes(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in counted(findings) if finding.flake]


def failed(failures: Iterable[Failure]) -> list[Failure]:
    """Those that failed by themselves."""
    return [failure for failure in failures if failure.cause not in (Cause.CANCELLED, Cause.DOWNSTREAM)]


def with_cause(failures: Iterable[Failure], cause: Cause) -> list[Failure]:
    return [failure for failure in failures if failure.cause is cause]


def verdict_of(subject: Verdict | Report) -> Verdict:
    return subject.verdict if isinstance(subject, Report) else subject


def could_compare(subject: Verdict | Report) -> bool:
    """Whether all that has run was read and compared, so that finding nothing new means something."""
    verdict = verdict_of(subject)
    if counted(verdict.uncompared) or counted(verdict.unverified):
        return False
    if isinstance(subject, Verdict):
        return True
    return subject.has_results and subject.complete and subject.baseline is not None


def _failed_in_queue(subject: Verdict | Report) -> bool:
    return isinstance(subject, Report) and subject.queue_failure is not None


def mood(subject: Verdict | Report) -> Mood:
    verdict = verdict_of(subject)
    severities = {finding.diagnostic.severity for finding in without_flakes(verdict.new)}
    if failed(verdict.failures) or Severity.ERROR in severities or _failed_in_queue(subject):
        return Mood.BAD
    if counted(verdict.new):
        return Mood.WORSE
    if isinstance(subject, Report) and (subject.pending or subject.newer_head or not subject.has_results):
        return Mood.WAITING
    return Mood.CLEAR if could_compare(subject) and not verdict.failures else Mood.UNSURE


def headline(subject: Inventory | Verdict | Report) -> str:
    """Such as "1 job failed, 2 new warnings, 1 fixed". It holds no text from elsewhere."""
    if isinstance(subject, Inventory):
        return ", ".join([*_job_parts(subject.failures), *_inventory_parts(subject.findings)])
    if isinstance(subject, Report) and not subject.has_results:
        return "no results yet"
    verdict = verdict_of(subject)
    parts = [*_job_parts(verdict.failures), *_by_sort(without_flakes(verdict.new), "new ")]
    if known := flakes(verdict.new):
        parts.append(count(len(known), "known flake"))
    if not parts and could_compare(subject) and not _failed_in_queue(subject):
        parts.append(
            "nothing new so far" if isinstance(subject, Report) and subject.pending else "nothing new"
        )
    for findings, label in (
        (verdict.fixed, "fixed"),
        (verdict.accepted, "accepted"),
        (verdict.uncompared, "not compared"),
        # Beside a failure these are its usual consequence, and would only crowd the line.
        (() if failed(verdict.failures) else verdict.unverified, "not verified"),
    ):
        if number := len(counted(findings)):
            parts.append(f"{number:,} {label}")
    return ", ".join(parts + (_caveats(subject) if isinstance(subject, Report) else []))


def _caveats(report: Report) -> list[str]:
    caveats = ["did not pass the merge queue"] if report.queue_failure else []
    if report.baseline is None:
        caveats.append("no baseline to compare with")
    if not report.complete:
        caveats.append("some results are missing")
    if report.pending:
        caveats.append(f"{count(len(report.pending), 'workflow')} still running")
    return caveats


def _job_parts(failures: Sequence[Failure]) -> list[str]:
    if own := failed(failures):
        verb = "timed out" if all(failure.cause is Cause.TIMEOUT for failure in own) else "failed"
        return [f"{count(len(own), 'job')} {verb}{_whose(own)}"]
    if cancelled := with_cause(failures, Cause.CANCELLED):
        return [f"{count(len(cancelled), 'job')} cancelled"]
    return [f"{count(len(failures), 'job')} failed downstream"] if failures else []


def _whose(failures: Sequence[Failure]) -> str:
    if all(failure.origin is Origin.BASE for failure in failures):
        return " (as on the base)"
    if all(failure.origin is Origin.FLAKY for failure in failures):
        return " (flaky)"
    if all(failure.cause is Cause.INFRASTRUCTURE for failure in failures):
        return " (infrastructure)"
    new = sum(failure.origin is Origin.NEW and not failure.prose_only for failure in failures)
    if not 0 < new < len(failures):
        return ""
    unknown = any(each.origin is None and each.cause is not Cause.INFRASTRUCTURE for each in failures)
    unknown = unknown or any(each.prose_only for each in failures)
    return f" ({'at least ' if unknown else ''}{new:,} from this change)"


def _inventory_parts(findings: Sequence[Finding]) -> list[str]:
    own = [finding for finding in findings if finding.diagnostic.kind is not Kind.CI]
    parts = _by_sort(own, "")
    if len(own) < len(findings):
        parts.append(count(len(findings) - len(own), "CI notice"))
    return parts or ["no diagnostics"]


def _by_sort(findings: Iterable[Finding], adjective: str) -> list[str]:
    numbers = Counter(
        "test failure" if finding.diagnostic.kind is Kind.TEST else finding.diagnostic.severity.value
        for finding in findings
    )
    nouns = ("error", "test failure", "warning")
    return [count(numbers[noun], adjective + noun) for noun in nouns if numbers[noun]]
