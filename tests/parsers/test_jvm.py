"""What Gradle's and Maven's logs show of the work done, and how their failures are explained."""

import pytest

from bot.model.scan import EVERYTHING, Cause, ScanOptions
from bot.scan.log import scan_log

WARNING = "app/src/main/java/A.java:3: warning: [cast] redundant cast to int"


def scan(*lines):
    return scan_log(["\n".join([*lines, ""]).encode()])


def goal(module):
    return f"[INFO] --- compiler:3.13.0:compile (default-compile) @ {module} ---"


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("> Task :app:compileJava", ":app:compileJava"),
        ("> Task :core:compileJava", None),
        ("> Task :app:compileTestJava", None),
        ("> Task :app:jar", None),
        ("> Task :app:compileJava FROM-CACHE", None),
        (goal("app"), "app:compile"),
    ],
)
def test_a_warning_belongs_only_to_a_task_that_can_have_printed_it(heading, unit):
    assert [each.unit for each in scan(heading, WARNING).diagnostics] == [unit]


@pytest.mark.parametrize(
    ("lines", "built", "reused"),
    [
        (["> Task :compileJava", "BUILD SUCCESSFUL in 1s"], {":compileJava"}, set()),
        (["> Task :compileJava FROM-CACHE", "BUILD SUCCESSFUL in 1s"], set(), {":compileJava"}),
        (["> Task :compileJava", "> Task :compileJava FAILED", "BUILD FAILED in 1s"], set(), set()),
        (["> Task :compileJava"], set(), set()),
        ([goal("a"), goal("b"), "[INFO] BUILD FAILURE"], {"a:compile"}, set()),
        (
            [
                "[INFO] Using the MultiThreadedBuilder implementation with a thread count of 2",
                goal("a"),
                goal("b"),
                "[INFO] Nothing to compile - all classes are up to date.",
                "[INFO] BUILD SUCCESS",
            ],
            set(),
            {EVERYTHING},
        ),
    ],
)
def test_a_unit_is_built_only_when_it_ran_to_its_end(lines, built, reused):
    (step,) = scan(*lines).steps
    assert (step.built, step.reused) == (built, reused)


def test_a_heading_inside_a_warning_costs_neither_its_source_nor_the_task():
    found = scan(WARNING, "", "int n = (int) 1;", "> Task :core:compileJava UP-TO-DATE", "        ^")
    assert [(each.source, each.column) for each in found.diagnostics] == [("int n = (int) 1;", 9)]
    assert found.steps[0].reused == {":core:compileJava"}


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (":app:spotlessJavaCheck", Cause.LINT),
        (":app:checkstyleTest", Cause.LINT),
        (":app:integrationTest", Cause.TEST),
        (":app:compileTestJava", Cause.BUILD),
        (":lint-rules:jar", Cause.BUILD),
    ],
)
def test_the_failed_task_names_the_cause(task, cause):
    heading = f"Execution failed for task '{task}'."
    breakdown = scan("* What went wrong:", heading, "> the reason", "", "* Try:", "> Run again").breakdown
    assert (breakdown.cause, breakdown.excerpt) == (cause, f"{heading}\n> the reason")


@pytest.mark.parametrize(("between", "failures"), [("", 0), ("> Task :releaseTest", 1)])
def test_a_pass_undoes_a_failure_only_within_its_task(between, failures):
    found = scan("TillTest > adds() FAILED", "    java.lang.Error", between, "TillTest > adds() PASSED")
    assert len(found.diagnostics) == failures


def test_surefires_closing_list_names_the_failures_where_no_trace_was_printed():
    found = scan("[ERROR] Failures: ", "[ERROR]   TillTest.adds:5 expected:<3> but was:<1>")
    assert [(each.test, each.message) for each in found.diagnostics] == [
        ("TillTest.adds", "expected:<3> but was:<1>")
    ]


def test_javacs_cap_on_warnings_shows_that_some_went_unprinted():
    line = "only showing the first 100 warnings, of 130 total; use -Xmaxwarns if you would like to see more"
    assert scan(WARNING, line).steps[0].stopped


@pytest.mark.parametrize("evidence", [True, False])
@pytest.mark.parametrize(("task", "count"), [("compileKotlin", 1), ("compileJava", 0)])
def test_a_one_letter_warning_counts_once_a_kotlin_task_has_begun(task, count, evidence):
    log = f"> Task :app:{task}\n> Task :lib:jar UP-TO-DATE\nw: The flag is deprecated\n"
    assert len(scan_log([log.encode()], ScanOptions(evidence=evidence)).diagnostics) == count
