"""The pull request's one comment."""

import json
import re

from bot.model.scan import Cause
from bot.model.verdict import Report
from bot.repo_config import CONFIG_PATHS
from bot.report.answers import answers
from bot.report.markdown import body, footer
from bot.report.size_budget import lay_out
from bot.report.tally import buckets, counted, failed, with_cause

MARKER = "<!-- logscan -->"
_SUMMARY = "<!-- logscan:summary "
_HEAD = re.compile(rf'{MARKER}\s*{_SUMMARY}{{"head": "(?P<head>\w+)"')


def render_comment(report: Report, memo: str = "") -> str:
    """The body. One report always gives the same one, so an unchanged comment need not be written."""
    hidden = f"{MARKER}\n{_SUMMARY}{json.dumps(_summary(report))} -->\n{memo}".rstrip()
    rule = "---" if report.answers else ""
    # GitHub drops white space from the end of a body, which would then never equal the next one.
    return lay_out([hidden, *body(report), rule, answers(report), footer(report)]).rstrip()


def described_head(body: str) -> str | None:
    """The commit that a comment of logscan's describes."""
    match = _HEAD.match(body)
    return match["head"] if match else None


def has_news(report: Report) -> bool:
    """Whether there is enough to say for a first comment under `comment: on-change`."""
    verdict = report.verdict
    return bool(
        failed(verdict.failures)
        or counted(verdict.new + verdict.fixed)
        or any(finding.on_changed_line for finding in counted(verdict.uncompared))
        or not report.complete
        or report.answers
        or any(path in note.quoted for note in report.notes for path in CONFIG_PATHS)
    )


def _summary(report: Report) -> dict[str, str | int | None]:
    failures = report.verdict.failures
    return {
        "head": report.head,
        "base": report.baseline.commit if report.baseline else None,
        **{name: len(counted(findings)) for name, findings in buckets(report.verdict).items()},
        "failed_jobs": len(failed(failures)),
        "cancelled_jobs": len(with_cause(failures, Cause.CANCELLED)),
        "pending_runs": len(report.pending),
    }
