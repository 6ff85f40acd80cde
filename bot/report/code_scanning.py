"""Results as the SARIF that GitHub's code scanning accepts: only what should be an open alert.

There is always one run, named logscan. GitHub closes an alert only when a later run of the same tool lacks
it, so with a run for each tool, a tool's last alerts would stay open. The run names no category, because one
in the file would override the upload's, and two jobs' uploads would then replace each other.
"""

import posixpath
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from bot.model.scan import Diagnostic, Severity
from bot.model.verdict import Finding, Inventory, Report, Verdict
from bot.report.sarif import Json, message_of, result_of, sarif_log
from bot.report.secrets import mask
from bot.report.tally import buckets, is_ambient, verdict_of

_OPEN = ("new", "uncompared", "unchanged")
# GitHub rejects a whole file that is past any of these.
_MOST_RESULTS = 25_000
_MOST_MEGABYTES = 10  # Once compressed.
_LONGEST_RULE = 255
# The upload's action adds a fingerprint to each result, and sends the file in base64.
_USABLE_BYTES = _MOST_MEGABYTES * 650_000


@dataclass(frozen=True, slots=True)
class Alerts:
    findings: list[Finding]
    left_out: Counter[str]  # By the reason.


def choose_alerts(subject: Inventory | Verdict | Report) -> Alerts:
    if isinstance(subject, Inventory):
        present, left_out = list(subject.findings), Counter[str]()
    else:
        lists = buckets(verdict_of(subject))
        present = [finding for name in _OPEN for finding in lists[name]]
        left_out = Counter({name: len(findings) for name, findings in lists.items() if name not in _OPEN})
    placed = [each for each in present if not is_ambient(each) and _path_in_repository(each.diagnostic)]
    placed.sort(key=lambda finding: finding.diagnostic.severity is not Severity.ERROR)
    left_out["with no place in the repository"] = len(present) - len(placed)
    left_out[f"past GitHub's limit of {_MOST_RESULTS:,}"] = len(placed) - _MOST_RESULTS
    kept = _small_enough(placed[:_MOST_RESULTS])
    left_out[f"past GitHub's limit of {_MOST_MEGABYTES} MB"] = min(len(placed), _MOST_RESULTS) - len(kept)
    return Alerts(kept, +left_out)


def _small_enough(findings: list[Finding]) -> list[Finding]:
    while (size := len(zlib.compress(_file(findings).encode()))) > _USABLE_BYTES:
        findings = findings[: int(len(findings) * 0.95 * _USABLE_BYTES / size)]
    return findings


def omissions(alerts: Alerts) -> str | None:
    parts = [f"{number:,} {reason}" for reason, number in alerts.left_out.items()]
    return f"left out for code scanning: {', '.join(parts)}" if parts else None


def render_code_scanning(alerts: Alerts) -> str:
    return _file(alerts.findings)


def _file(findings: list[Finding]) -> str:
    rules = {_rule_id(each.diagnostic): _rule(each.diagnostic) for each in findings}
    tool = {"driver": {"name": "logscan", "rules": list(rules.values())}}
    return sarif_log([{"tool": tool, "results": [_alert(finding) for finding in findings]}])


def _path_in_repository(diagnostic: Diagnostic) -> str | None:
    path = posixpath.normpath(diagnostic.path or ".")
    # A drive or a root, a way out of the checkout, or a name such as <stdin> or node:fs.
    is_elsewhere = PureWindowsPath(path).anchor or path.split("/")[0] in (".", "..", "~") or path[0] == "<"
    return None if is_elsewhere or ":" in path.split("/")[0] else path


def _alert(finding: Finding) -> Json:
    diagnostic = finding.diagnostic
    # GitHub requires a line, and shows what concerns a whole file at its first.
    placed = replace(diagnostic, path=_path_in_repository(diagnostic), line=diagnostic.line or 1)
    text = mask(message_of(diagnostic)).strip() or _rule_id(diagnostic)
    return result_of(replace(finding, diagnostic=placed), None) | {
        "ruleId": _rule_id(diagnostic),
        "message": {"text": text},
        # Without the names of jobs, which a large matrix would repeat in each result.
        "properties": {"kind": diagnostic.kind},
    }


def _rule_id(diagnostic: Diagnostic) -> str:
    code = diagnostic.code or ("test" if diagnostic.test else diagnostic.severity)
    return f"{diagnostic.tool}/{code}"[:_LONGEST_RULE]


def _rule(diagnostic: Diagnostic) -> Json:
    name = _rule_id(diagnostic)
    return {
        "id": name,
        "shortDescription": {"text": name},
        "fullDescription": {"text": f"{name}, as reported in CI."},
        "help": {"text": "The job's log or report has the tool's full text."},
    }
