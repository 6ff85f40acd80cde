"""What a contributor sees without a click: is it me, where, and what do I type."""

import json
from dataclasses import replace

import pytest

from bot.model.jobs import ListedStep
from bot.model.scan import Cause, Kind, Severity
from bot.model.verdict import Answer, Flake, Landing, Origin, QueueFailure
from bot.report.comment import render_comment
from bot.report.formats import render
from tests.support import comparisons
from tests.support.comparisons import judge, logged
from tests.support.logs import run
from tests.support.shared import ROOT
from tests.support.verdicts import BASE, HEAD, JOB_URL, REPO, Page, failure, finding, report, summary_of

CROWDED = ROOT / "tests" / "fixtures" / "crowded"
TESTS = (CROWDED / "pytest-33-tests-one-error.log").read_text(encoding="utf-8").splitlines()
WARNINGS = (CROWDED / "gcc-40-warnings-three-rules.log").read_text(encoding="utf-8").splitlines()
GCC = "gcc -Wall -Wextra -c src/stats.c src/io.c src/ring.c"
EXIT = "##[error]Process completed with exit code 1."
ERROR, SOURCE = "NameError: name 'RATE' is not defined", "round(amount * RATE, 2)"
RULES = ["-Wreturn-type", "-Wsign-compare", "-Wunused-parameter"]
FLAKE = Flake(failures=4, runs=60)


def compared(**jobs):
    """Each job is a command and what it prints on the head. On the base, it passes."""
    base = [logged(run(command, "33 passed in 0.10s"), name=name) for name, (command, *_) in jobs.items()]
    head = [logged(run(*lines), name=name) for name, lines in jobs.items()]
    return replace(report(), verdict=judge(base, head))


def page(subject):
    return Page(render_comment(subject))


def test_every_rule_shows_with_the_rarest_first_and_the_fold_has_each_warning():
    subject = compared(build=(GCC, *WARNINGS))
    shown = page(subject)
    rows = [line.split()[1:4] for line in shown.lines if line.startswith("⚠️")]
    assert rows == [[RULES[0], "control", "reaches"], [RULES[1], "×", "18:"], [RULES[2], "×", "21:"]]
    assert len(subject.verdict.new) == 40
    for each in subject.verdict.new:
        assert shown.text.count(each.id) == 1
        assert each.diagnostic.message in shown.text
    assert sorted(RULES, key=render(subject, "text").index) == RULES


def test_errors_come_before_rarer_warnings():
    errors = [finding(id=f"e{n}", line=n + 1, code="E1", severity=Severity.ERROR) for n in range(5)]
    shown = page(report(new=(finding(code="W1"), *errors))).unfolded
    assert shown.index("E1 × 5") < shown.index("W1")


def test_rules_past_the_tenth_are_counted_and_come_first_in_the_fold():
    common = [finding("common", id=f"c{n}", line=n + 1, code="C", severity=Severity.ERROR) for n in range(3)]
    shown = page(report(new=(*common, *(finding("rare", id=f"r{n}", code=f"R{n}") for n in range(11)))))
    assert "2 more, and details of those above" in shown.lines
    assert "R9" not in shown.unfolded
    assert shown.text.index("r10") < shown.text.index("c0")


@pytest.mark.parametrize("others", [{}, {"docs": ("./docs.sh", "the index is missing", EXIT)}])
def test_one_error_in_33_tests_shows_once(others):
    subject = compared(test=("pytest -q", *TESTS, EXIT), **others)
    shown = page(subject)
    assert "33 tests" in shown.unfolded
    assert shown.unfolded.count(ERROR) == shown.text.count(SOURCE) == 1
    assert (SOURCE in shown.unfolded) == (not others)
    assert f"{REPO}/blob/{HEAD}/api/tax.py#L5" in shown.links
    text = render(subject, "text")
    assert text.count(ERROR) == text.count(SOURCE) == 1
    assert summary_of(render_comment(subject))["new"] == 33
    for each in subject.verdict.new:
        assert all(each.id in output and each.diagnostic.test in output for output in (shown.text, text))


def test_shards_that_meet_one_error_are_one_cause():
    other_tests = [line.replace("test_", "test_more_") for line in TESTS]
    shown = page(compared(a=("pytest -q", *TESTS, EXIT), b=("pytest -q", *other_tests, EXIT)))
    assert shown.lines[1].startswith("❌ a and b failed in tests.")
    assert "66 tests fail with one error" in shown.unfolded
    assert shown.text.count(SOURCE) == 1


def test_a_job_with_a_further_error_shows_only_that_one():
    more = [*TESTS[:-1], "FAILED tests/test_vat.py::test_vat - KeyError: 'NL'", "34 failed in 0.50s"]
    shown = page(compared(a=("pytest -q", *TESTS, EXIT), b=("pytest -q", *more, EXIT)))
    assert shown.unfolded.count(ERROR) == shown.unfolded.count("KeyError") == shown.text.count(SOURCE) == 1


def test_one_message_at_two_places_is_two_entries():
    fields = {"kind": Kind.TEST, "severity": Severity.ERROR}
    tests = tuple(finding("assert False", id=f"t{n}", test=f"test_{n}", line=n, **fields) for n in (1, 2))
    assert page(report(new=tests)).unfolded.count("assert False") == 2


@pytest.mark.parametrize("others", [{}, {"docs": ("./docs.sh", "the index is missing", EXIT)}])
def test_a_compile_error_is_not_also_a_row_and_a_warning_beside_it_is(others):
    printed = ("src/a.c:3:1: warning: unused variable 'n'", "src/a.c:9:5: error: 'zoom' undeclared", EXIT)
    shown = page(compared(build=("gcc -c src/a.c", *printed), **others)).unfolded
    assert shown.count("'zoom' undeclared") == shown.count("unused variable 'n'") == 1


def test_a_warning_that_the_excerpt_lacks_is_not_given_as_the_cause():
    crashed = failure("lint", Cause.LINT, "could not find the settings file", culprits=("3fa9c1",))
    shown = page(report(failures=[crashed, failure()], new=(finding(),)))
    assert "Failed a lint check: could not find the settings file" in shown.lines
    assert "unused variable" in shown.unfolded


def test_four_causes_are_four_rows_with_the_pull_requests_own_first():
    since, mended = Landing(sha="4c1d2e3f", pull=412), Landing(sha="9b1e0c2d")
    failures = [
        failure("docs", excerpt="no index", origin=Origin.BASE, since=since, mended=mended),
        failure("e2e", Cause.TEST, "no answer", origin=Origin.FLAKY, flake=FLAKE),
        failure("format", Cause.LINT, "a b.py", origin=Origin.NEW, remedy="black 'a b$(x)|.py'"),
        failure("api", origin=Origin.NEW, step="Build", command="make", url=f"{JOB_URL}#step:3:1"),
    ]
    shown = page(report(failures=failures))
    assert shown.lines[:-1] == [
        "🔴 logscan: 4 jobs failed (2 from this change)",
        *("Job", "Why", "Next"),
        *("❌ format", "Failed a lint check: a b.py", "This is new.", "To fix it:", "black 'a b$(x)|.py'"),
        *("❌ api", "Failed to build: a.c:1: error: no", "This is new.", "CI ran make in step Build"),
        "🔁 e2e",
        "Failed in tests: no answer",
        "This is flaky: it failed in 4 of 60 recorded runs.",
        "A maintainer can /logscan retry",
        "⚪ docs",
        "Failed to build: no index",
        "This also fails on main, since 4c1d2e3 (#412). It was mended in 9b1e0c2.",
        "Update your branch.",
        "What the logs say",
    ]
    assert {f"{JOB_URL}#step:3:1", f"{REPO}/pull/412", f"{REPO}/commit/9b1e0c2d"} <= set(shown.links)
    assert "black" not in shown.prose


@pytest.mark.parametrize(
    ("fields", "is_advised"),
    [
        ({}, True),
        ({"pending": ("Docs",)}, True),
        ({"pending": ("CI",)}, False),
        ({"newer_head": "f" * 40}, False),
        ({"queue_failure": QueueFailure(commit=HEAD, parent=BASE, passed_alone=True)}, False),
    ],
)
def test_a_retry_is_advised_only_where_it_would_work_and_never_in_a_terminal(fields, is_advised):
    subject = report(failures=[failure(cause=Cause.INFRASTRUCTURE)], **fields)
    assert ("A maintainer can /logscan retry" in page(subject).text) is is_advised
    assert "/logscan" not in render(subject, "text")


@pytest.mark.parametrize("remedy", ["black " + "a.py " * 80, "black 'a\nb.py'", f"black ghp_{'Zq7' * 12}.py"])
def test_a_remedy_that_cannot_be_shown_exactly_is_left_to_json(remedy):
    subject = report(failures=[failure(remedy=remedy)])
    assert "black" not in render_comment(subject) + render(subject, "text")
    assert json.loads(render(subject, "json"))["failures"][0]["remedy"] == remedy


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({}, "4c1d2e3 (#412)."),
        ({"or_earlier": True}, "4c1d2e3 or earlier."),
        ({"after": BASE, "pull": None}, "one of the commits up to 4c1d2e3."),
        ({"after": BASE}, "one of the commits up to 4c1d2e3 (#412)."),
    ],
)
def test_a_pull_request_is_named_only_where_it_is_known_to_have_brought_the_fault(fields, said):
    landing = Landing(sha="4c1d2e3f", **{"pull": 412} | fields)
    failures, old = [failure(origin=Origin.BASE, since=landing)], finding(brought_by=landing)
    explain = Answer(user="author", verb="explain", target=old.id)
    shown = page(report(failures=failures, unchanged=(old,), answers=(explain,))).unfolded
    assert f"since {said}" in shown
    assert f"came with {said}" in shown


def test_a_base_that_passed_on_the_same_commit_calls_for_a_retry_and_not_an_update():
    shown = page(report(failures=[failure(origin=Origin.BASE, mended=Landing(sha=BASE))]))
    assert "👉 A maintainer can /logscan retry" in shown.lines


def test_a_known_flake_is_not_blamed_beside_a_new_failure():
    fields = {"kind": Kind.TEST, "severity": Severity.ERROR}
    tests = (finding("late", id="a", test="t", flake=FLAKE, **fields), finding("wrong", test="u", **fields))
    failed = failure("test", Cause.TEST, origin=Origin.NEW, culprits=("a", "3fa9c1"))
    shown = page(report(new=tests, failures=[failed, failure()])).unfolded
    assert shown.index("wrong") < shown.index("Known flake") < shown.index("late")


def test_a_known_flake_stands_apart_and_still_adds_up_to_the_hidden_count():
    flaky = finding("late", id="b20e77", kind=Kind.TEST, severity=Severity.ERROR, test="t", flake=FLAKE)
    subject = report(new=(flaky, finding()))
    shown = page(subject)
    assert shown.lines[0] == "🟡 logscan: 1 new warning, 1 known flake"
    assert summary_of(render_comment(subject))["new"] == 2
    assert shown.unfolded.index("unused") < shown.unfolded.index("Known flake") < shown.unfolded.index("late")
    assert "4 of 60 recorded runs" in shown.lines
    assert [each.get("flaky") for each in json.loads(render(subject, "json"))["new"]] == [True, None]


@pytest.mark.parametrize(
    ("listed", "step", "anchor"),
    [
        ({}, "Run make", ""),
        ({"Build": 7}, "Build", "#step:7:1"),
        ({"Lint": 4, "Build": 7}, "Build", "#step:7:1"),
        ({"Lint": 4, "Run make": 7, "Upload": 9}, "Run make", "#step:7:1"),
        ({"Lint": 4, "Build": 7, "Upload": 9}, "Run make", ""),
    ],
)
def test_the_failed_step_is_named_by_github_where_it_is_clear_which_that_is(listed, step, anchor):
    steps = run("./lint.sh", EXIT), run("make", "src/a.c:9:5: error: 'zoom' undeclared", EXIT)
    stopped = tuple(ListedStep(name=name, number=number) for name, number in listed.items())
    verdict = judge(comparisons.job(), logged(*steps, url=JOB_URL, stopped_steps=stopped))
    (failed,) = json.loads(render(verdict, "json"))["failures"]
    assert (failed["step"], failed["command"], failed["url"]) == (step, "make", JOB_URL + anchor)


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize(("mended_in", "is_advised"), [("9b1e0c2d", True), (BASE, False)])
def test_nobody_is_told_to_update_to_the_commit_that_they_are_built_on(format, mended_in, is_advised):
    shown = render(report(failures=[failure(origin=Origin.BASE, mended=Landing(sha=mended_in))]), format)
    assert ("Update your branch" in shown) is is_advised
    assert ("/logscan retry" in shown) is (format == "markdown" and not is_advised)


@pytest.mark.parametrize(
    ("output", "why"),
    [
        (("5487", "The snapshot differs from the stored one"), "The snapshot differs from the stored one"),
        (("Could not evaluate the settings.", "> Plugin 'shop' is unknown"), "settings. > Plugin 'shop'"),
    ],
)
def test_the_reason_in_a_row_is_a_statement(output, why):
    shown = page(compared(odd=("./tool", *output, EXIT), test=("pytest", *TESTS, EXIT)))
    assert any(why in line for line in shown.lines)
