from dataclasses import replace

from bot.model.check import CheckAnnotation
from bot.model.scan import Severity
from bot.model.verdict import Flake
from bot.report.check import MAX_ANNOTATIONS, render_check
from tests.support.verdicts import Page, finding, findings, report

WARNING, ERROR = Severity.WARNING, Severity.ERROR
BROKEN = findings(1, severity=ERROR)


def test_the_check_gives_the_comments_verdict_and_says_why_it_fails():
    check = render_check(report(new=findings(2), fixed=findings(1)), "failure", WARNING)
    page = Page(check.summary)
    assert check.title == "2 new warnings, 1 fixed"
    assert page.lines[0] == "🟡 logscan: 2 new warnings, 1 fixed"
    assert "fail-on: warning" in page.text
    assert page.comments == []


def test_only_new_diagnostics_on_a_line_of_the_repository_are_annotated():
    unplaced = (finding(path=None), finding(line=None), finding(path="../a.c"), finding(ambient=True))
    placed = finding("no member", severity=ERROR, code="C2039", column=7)
    check = render_check(report(new=(*unplaced, placed), fixed=BROKEN, uncompared=BROKEN), "success", None)
    assert check.annotations == (
        CheckAnnotation(
            path="src/io.c",
            line=12,
            column=7,
            level="failure",
            title="gcc C2039",
            message="no member\n\nA maintainer can accept it: /logscan ignore 3fa9c1",
        ),
    )


def test_a_known_flake_is_not_annotated_as_a_failure_of_this_change():
    flaky = replace(finding(severity=ERROR, test="test_drain"), flake=Flake(failures=4, runs=60))
    check = render_check(report(new=(flaky,)), "skipped", ERROR)
    assert (check.title, check.annotations) == ("1 known flake", ())


def test_annotations_stay_within_githubs_limits_and_the_cap_is_stated():
    check = render_check(report(new=findings(201, "😀" * 20_000, code="😀" * 300)), "success", None)
    assert len(check.annotations) == MAX_ANNOTATIONS
    assert all(len(each.title.encode()) <= 255 for each in check.annotations)
    assert all(len(each.message.encode()) < 64_000 for each in check.annotations)
    assert "Only the first 200" in check.summary
