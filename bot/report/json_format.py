"""Results as JSON, for scripts."""

import json
from collections.abc import Mapping

from bot.model.verdict import Failure, Finding, Inventory, Report, Verdict
from bot.report.quoting import note_phrase, plain
from bot.report.tally import buckets

SCHEMA = 1


def render_json(subject: Inventory | Verdict | Report) -> str:
    match subject:
        case Inventory():
            fields: Mapping[str, object] = {
                "diagnostics": [_finding(finding) for finding in subject.findings],
                "failures": [_failure(failure) for failure in subject.failures],
            }
        case Verdict():
            fields = _verdict(subject)
        case Report():
            fields = _context(subject) | _verdict(subject.verdict)
    return document(fields)


def document(fields: Mapping[str, object]) -> str:
    members = (f' "{key}": {_dump(value)}' for key, value in {"schema": SCHEMA, **fields}.items())
    return "{\n" + ",\n".join(members) + "\n}\n"


def _dump(value: object) -> str:
    # An entry on each line suits grep, and `indent` would switch to json's far slower pure-Python encoder.
    if isinstance(value, list) and value:
        return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
    return json.dumps(value)


def _context(report: Report) -> dict[str, object]:
    return {
        "head": report.head,
        "base": report.baseline.commit if report.baseline else None,
        "pending_runs": len(report.pending),
        "notes": [plain(note_phrase(note)) for note in report.notes],
    }


def _verdict(verdict: Verdict) -> dict[str, object]:
    lists = {name: [_finding(finding) for finding in found] for name, found in buckets(verdict).items()}
    return {**lists, "failures": [_failure(failure) for failure in verdict.failures]}


def _finding(finding: Finding) -> dict[str, object]:
    diagnostic = finding.diagnostic
    entry: dict[str, object] = {
        "id": finding.id,
        "tool": diagnostic.tool,
        "kind": diagnostic.kind,
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "path": diagnostic.path,
        "line": diagnostic.line,
        "column": diagnostic.column,
        "test": diagnostic.test,
        "jobs": [job.name for job in finding.jobs],
    }
    if diagnostic.fix and not any(each.columns for each in diagnostic.fix):
        ranges = [
            {"path": diagnostic.path, "line": each.line, "end_line": each.end_line, "text": each.text}
            for each in diagnostic.fix
        ]
        entry |= {"fix": ranges[0]} if len(ranges) == 1 else {"fixes": ranges}
    if finding.why:
        entry["why"] = finding.why
    if finding.ambient:
        entry["ambient"] = True
    if finding.flake:
        entry["flaky"] = True
    if finding.brought_by and not (finding.brought_by.or_earlier or finding.brought_by.after):
        entry["brought_by"] = finding.brought_by.sha
    if finding.acceptance:
        entry["accepted_by"] = finding.acceptance.user
        entry["reason"] = finding.acceptance.reason
    return entry


def _failure(failure: Failure) -> dict[str, object]:
    where_known = {
        "id": failure.id,
        "url": failure.url,
        "step": failure.step,
        "command": failure.command,
        "remedy": failure.remedy,
        "since": failure.since and failure.since.sha,
        "since_after": failure.since and failure.since.after,
        "since_or_earlier": failure.since and failure.since.or_earlier,
        "mended": failure.mended and failure.mended.sha,
        "mended_after": failure.mended and failure.mended.after,
        "prose_only": failure.prose_only,
    }
    return {
        "job": failure.job.name,
        "cause": failure.cause,
        "excerpt": failure.excerpt,
        "origin": failure.origin,
        **{key: value for key, value in where_known.items() if value},
    }
