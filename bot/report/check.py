"""The check run: the comment's verdict, with annotations on the new diagnostics' lines."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bot.model.check import CheckAnnotation, CheckOutput
from bot.model.scan import Severity
from bot.model.verdict import Finding, Report
from bot.report.escape import publishable_line, publishable_lines
from bot.report.markdown import body, footer
from bot.report.places import repository_path
from bot.report.size_budget import lay_out
from bot.report.tally import headline, without_flakes

# Each 50 cost a request.
MAX_ANNOTATIONS = 200
# GitHub allows a title 255 bytes, and a character takes up to four.
_TITLE_CHARACTERS = 63
_TITLE_BYTES = 255


def render_check(report: Report, conclusion: str, fail_on: Severity | None) -> CheckOutput:
    annotations = list(islice(_annotations(report), MAX_ANNOTATIONS + 1))
    remarks = []
    if conclusion == "failure":
        remarks.append(f"This check fails because the repository sets `fail-on: {fail_on}`.")
    if len(annotations) > MAX_ANNOTATIONS:
        remarks.append(f"Only the first {MAX_ANNOTATIONS} new diagnostics are annotated.")
    title = headline(replace(report, pending=())) + (" so far" if report.pending else "")
    parts = [*body(report), *remarks, footer(report)]
    if not report.has_results:
        title, parts = "nothing to check", ["No job that logscan reads has run on this commit."]
    return CheckOutput(
        conclusion=conclusion,
        title=title[0].upper() + title[1:],
        summary=lay_out(parts),
        annotations=tuple(annotations[:MAX_ANNOTATIONS]),
        provisional=bool(report.pending),
    )


def _annotations(report: Report) -> Iterator[CheckAnnotation]:
    for finding in without_flakes(report.verdict.new):
        diagnostic = finding.diagnostic
        path = repository_path(diagnostic)
        if path and diagnostic.line:
            yield CheckAnnotation(
                path=path,
                line=diagnostic.line,
                column=diagnostic.column or None,
                level="failure" if diagnostic.severity is Severity.ERROR else "warning",
                title=_title(finding),
                message=_message(finding),
            )


def _title(finding: Finding) -> str:
    diagnostic = finding.diagnostic
    text = f"{diagnostic.tool} {diagnostic.test or diagnostic.code or diagnostic.severity}"
    title = publishable_line(text, _TITLE_BYTES)
    return title if len(title.encode()) <= _TITLE_BYTES else publishable_line(text, _TITLE_CHARACTERS)


def _message(finding: Finding) -> str:
    message = publishable_lines(finding.diagnostic.message, most_lines=20, most_bytes=4_000)
    return f"{message}\n\nA maintainer can accept it: /logscan ignore {finding.id}".lstrip()
