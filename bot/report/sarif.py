"""Results as SARIF 2.1.0, with a run for each tool."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote

from bot.model.scan import Cause, Diagnostic, Replacement
from bot.model.verdict import Failure, Finding, Inventory, Report, Verdict
from bot.report.secrets import mask
from bot.report.tally import buckets, verdict_of

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# SARIF has no state for "could not tell". An uncompared result has none, and an unverified one is left
# out, because its place is in the base and "absent" would call it fixed.
_STATES = {"new": "new", "accepted": "new", "unchanged": "unchanged", "uncompared": None, "fixed": "absent"}

Json = dict[str, object]


def render_sarif(subject: Inventory | Verdict | Report) -> str:
    by_tool: defaultdict[str, list[Json]] = defaultdict(list)
    for finding, state in _findings(subject):
        by_tool[finding.diagnostic.tool].append(result_of(finding, state))
    runs = [_run(tool, results) for tool, results in sorted(by_tool.items())]
    failures = subject.failures if isinstance(subject, Inventory) else verdict_of(subject).failures
    if failures or not runs:
        runs.append(_own_run(failures))
    return sarif_log(runs)


def sarif_log(runs: Sequence[Json]) -> str:
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}) + "\n"


def _findings(subject: Inventory | Verdict | Report) -> Iterator[tuple[Finding, str | None]]:
    if isinstance(subject, Inventory):
        return ((finding, None) for finding in subject.findings)
    lists = buckets(verdict_of(subject))
    return ((finding, state) for name, state in _STATES.items() for finding in lists[name])


def _run(tool: str, results: Sequence[Json]) -> Json:
    rules = [{"id": rule} for rule in dict.fromkeys(result["ruleId"] for result in results)]
    return {"tool": {"driver": {"name": tool, "rules": rules}}, "results": results}


def _own_run(failures: Sequence[Failure]) -> Json:
    """Failed jobs are events of the run, and no results: they have no place in the code."""
    notifications = [
        {
            "level": "note" if failure.cause in (Cause.CANCELLED, Cause.DOWNSTREAM) else "error",
            "message": _message(failure.excerpt or failure.cause),
            "properties": {"job": failure.job.name, "cause": failure.cause, "origin": failure.origin},
        }
        for failure in failures
    ]
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": notifications}
    return _run("logscan", []) | {"invocations": [invocation]}


def result_of(finding: Finding, state: str | None) -> Json:
    diagnostic = finding.diagnostic
    result: Json = {
        "ruleId": diagnostic.code
        or f"{diagnostic.tool}/{'test' if diagnostic.test else diagnostic.severity}",
        "level": diagnostic.severity,
        "message": _message(message_of(diagnostic)),
        "partialFingerprints": {"logscanId/v1": finding.id},
        "properties": {"kind": diagnostic.kind, "jobs": [job.name for job in finding.jobs]},
    }
    if diagnostic.path:
        result["locations"] = [{"physicalLocation": _location(diagnostic.path, diagnostic)}]
    if diagnostic.path and diagnostic.fix and all(mask(each.text) == each.text for each in diagnostic.fix):
        file = _artifact(diagnostic.path.encode(errors="replace").decode())
        change = {"artifactLocation": file, "replacements": list(map(_replacement, diagnostic.fix))}
        result["fixes"] = [{"artifactChanges": [change]}]
    if state:
        result["baselineState"] = state
    if acceptance := finding.acceptance:
        justification = mask(": ".join(filter(None, (acceptance.user, acceptance.reason))))
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": justification}]
    return result


def message_of(diagnostic: Diagnostic) -> str:
    return ": ".join(dict.fromkeys(filter(None, (diagnostic.test, diagnostic.message))))


def _replacement(fix: Replacement) -> Json:
    start, stop = fix.columns or (1, 1)
    end_line = fix.end_line if fix.columns else fix.end_line + 1
    region = {"startLine": fix.line, "startColumn": start, "endLine": end_line, "endColumn": stop}
    return {"deletedRegion": region, "insertedContent": {"text": fix.text}}


def _message(text: str) -> Json:
    return {"text": mask(text)}


def _location(path: str, diagnostic: Diagnostic) -> Json:
    location: Json = {"artifactLocation": _artifact(path.encode(errors="replace").decode())}
    if diagnostic.line:
        column = {"startColumn": diagnostic.column} if diagnostic.column else {}
        location["region"] = {"startLine": diagnostic.line, **column}
    return location


def _artifact(path: str) -> Json:
    for flavour in (PurePosixPath(path), PureWindowsPath(path)):
        if flavour.is_absolute():
            return {"uri": flavour.as_uri()}
    return {"uri": quote(path), "uriBaseId": "%SRCROOT%"}
