"""Absence is not evidence: a side's silence counts only where its tool got to look."""

from dataclasses import replace

import pytest

from bot.compare.verdict import compare
from bot.model.jobs import Artifact, Comparison, Job, Pair, ScannedFile
from bot.model.scan import Outcome
from tests.support import logs
from tests.support.comparisons import (
    change,
    code,
    counts,
    failed_test,
    job,
    judge,
    logged,
    patch,
    report,
    warning,
)
from tests.support.logs import CANCELLED, EXIT, action, run

UNUSED = "src/a.c:3:9: warning: unused variable 'spare' [-Wunused-variable]"
CC_A, CC_B = (f"gcc -Wall -c src/{name}.c" for name in "ab")
ERROR_A, ERROR_B = (f"src/{name}.c:20:3: error: 'zoom' undeclared" for name in "ab")
MAKE_STOPS = ("make: *** [Makefile:6: all] Error 1", EXIT)
BUILD = logged(run("make", CC_B, CC_A, UNUSED))
F401_A, F401_B = (f"pkg/{name}.py:1:1: F401 'os' imported but unused" for name in "ab")
LINT = logged(run("flake8 pkg", F401_A, EXIT))
TYPE_A, TYPE_B = (f'pkg/{name}.py:2: error: Name "x" is not defined  [name-defined]' for name in "ab")
TYPES = logged(run("mypy pkg", TYPE_A, "Found 1 error in 1 file (checked 2 source files)", EXIT))
JAVAC = "/home/runner/work/demo/demo/src/A.java:3: warning: [rawtypes] found raw type: List"
GRADLE = logged(run("./gradlew build", "> Task :compileJava", JAVAC, "", "BUILD SUCCESSFUL in 3s"))
CRATE = "    Checking demo v0.1.0 (/home/runner/work/demo/demo)"
CARGO_STOPS = ("error: could not compile `demo` (lib) due to 1 previous error", EXIT)


def rustc(headline, path):
    return headline, f" --> {path}:2:9", "  |", "2 |     let spare = 1;", "  |         ^^^^^", ""


def cargo(*output):
    return logged(run("cargo check", CRATE, *output))


def pytest_run(*output, command="pytest"):
    failures = [line for line in output if line.startswith("FAILED")]
    total = f"=========== {len(failures)} failed, {3 - len(failures)} passed in 0.03s ===========".replace(
        "0 failed, ", ""
    )
    opening = "=========== test session starts ==========="
    return logged(run(command, opening, *output, total, *([EXIT] if failures else [])))


CARGO = cargo(*rustc("warning: unused variable: `spare`", "src/a.rs"))
SUMMARY = "=========== short test summary info ==========="
TESTS = pytest_run(SUMMARY, "FAILED tests/test_a.py::test_one - assert 1 == 2")
OTHER_FAILS = (SUMMARY, "FAILED tests/test_a.py::test_two - KeyError")

# A job that reports one thing, a job that does not, and a word of the reason if that proves nothing.
EITHER_SIDE = {
    "a clean build": (BUILD, logged(run("make", CC_B, CC_A)), None),
    "a build that got past the file": (BUILD, logged(run("make", CC_A, CC_B, ERROR_B, *MAKE_STOPS)), None),
    "a later step that failed": (BUILD, logged(run("make", CC_B, CC_A), run("./deploy", EXIT)), None),
    "a later step that was cancelled": (BUILD, logged(run("make", CC_B, CC_A), run("./x", CANCELLED)), None),
    "a step whose number changed": (logged(run("make -j2", UNUSED)), logged(run("make -j4")), None),
    "no job": (BUILD, None, "no such job"),
    "a skipped job": (BUILD, Job(name="build", outcome=Outcome.SKIPPED), "skipped"),
    "an expired log": (BUILD, Job(name="build", problem="its log has expired"), "expired"),
    "a cancelled step": (BUILD, logged(run("make", CC_B, CC_A, CANCELLED)), "cancelled"),
    "a cancellation not in the log": (
        BUILD,
        logged(run("make", CC_A), outcome=Outcome.CANCELLED),
        "cancelled",
    ),
    "a time-out": (BUILD, logged(run("make", "##[error]The action has timed out.")), "timed out"),
    "a cut log": (BUILD, logged(run("make", CC_B), ends=False, outcome=Outcome.PASSED), "cut short"),
    "a limit met": (
        BUILD,
        replace(job(), scan=replace(job().scan, incomplete="it is too large")),
        "too large",
    ),
    "an earlier step that failed": (BUILD, logged(run("./configure", EXIT)), "before that step"),
    "a step that is gone": (BUILD, logged(run("./configure")), "does not run that step"),
    "a build that stopped": (BUILD, logged(run("make", CC_B, ERROR_B, *MAKE_STOPS)), "stopped before"),
    "an error in the file": (BUILD, logged(run("make", CC_A, ERROR_A, *MAKE_STOPS)), "may hide"),
    "an incremental build": (BUILD, logged(run("make", CC_B)), "did not compile"),
    "nothing to do": (BUILD, logged(run("make", "make: Nothing to be done for 'all'.")), "nothing to"),
    "a silent build after a cache": (
        logged(run("make -s", UNUSED)),
        logged(action("actions/cache@v4"), run("make -s")),
        "no sign",
    ),
    "another compiler": (BUILD, logged(run("make", "clang -c src/b.c", "clang -c src/a.c")), "that tool"),
    "a task from the cache": (
        GRADLE,
        logged(run("./gradlew build", "> Task :compileJava FROM-CACHE", "BUILD SUCCESSFUL in 1s")),
        "cache",
    ),
    "a crate that compiled": (
        CARGO,
        cargo("    Finished `dev` profile [unoptimized] target(s) in 0.1s"),
        None,
    ),
    "an error in the crate": (
        CARGO,
        cargo(*rustc("error[E0308]: mismatched types", "src/b.rs"), *CARGO_STOPS),
        "may hide",
    ),
    "a linter that prints nothing": (LINT, logged(run("flake8 pkg")), None),
    "a linter that exits 1": (LINT, logged(run("flake8 pkg", F401_B, EXIT)), None),
    "a linter that crashed": (LINT, logged(run("flake8 pkg", "flake8: not found", EXIT)), "had finished"),
    "a linter given other files": (LINT, logged(run("flake8 tools")), "does not name"),
    "a syntax error in the file": (
        LINT,
        logged(run("flake8 pkg", "pkg/a.py:9:1: E999 SyntaxError: invalid syntax", EXIT)),
        "gave up",
    ),
    "a checker's other findings": (TYPES, logged(run("mypy pkg", TYPE_B, EXIT)), None),
    "a syntax error in the program": (
        TYPES,
        logged(run("mypy pkg", "pkg/b.py:9: error: Invalid syntax  [syntax]", EXIT)),
        "gave up",
    ),
    "a script that went on": (
        logged(run("flake8 pkg\nmypy pkg", F401_A, EXIT)),
        logged(run("flake8 pkg\nmypy pkg", TYPE_B, EXIT)),
        None,
    ),
    "a script that ended early": (
        logged(run("flake8 pkg\nmypy pkg", TYPE_A, EXIT)),
        logged(run("flake8 pkg\nmypy pkg", F401_B, EXIT)),
        "had finished",
    ),
    "another kind of checker in one script": (
        logged(run("make lint", "flake8 pkg", F401_A, "mypy pkg")),
        logged(run("make lint", "flake8 pkg", "mypy pkg", TYPE_B)),
        None,
    ),
    "tests that passed": (TESTS, pytest_run(), None),
    "tests of which another failed": (TESTS, pytest_run(*OTHER_FAILS), None),
    "a test file that did not load": (
        TESTS,
        pytest_run(SUMMARY, "ERROR tests/test_a.py - ImportError", OTHER_FAILS[1]),
        "stopped",
    ),
    "a skipped test": (TESTS, pytest_run("tests/test_a.py::test_one SKIPPED (slow) [ 50%]"), "skipped"),
    "tests that stopped": (
        TESTS,
        pytest_run(*OTHER_FAILS, "!!!!!!! stopping after 1 failures !!!!!!!"),
        "stopped",
    ),
}


def reasons(findings, reporter):
    return [finding.why for finding in findings if finding.diagnostic in reporter.scan.diagnostics]


@pytest.mark.parametrize("case", EITHER_SIDE)
def test_a_head_that_did_not_look_fixes_nothing(case):
    reporter, silent, reason = EITHER_SIDE[case]
    verdict = judge(reporter, silent)
    (why,) = reasons(verdict.unverified if reason else verdict.fixed, reporter)
    assert (reason or "") in why


@pytest.mark.parametrize("case", EITHER_SIDE)
def test_a_base_that_did_not_look_makes_nothing_new(case):
    reporter, silent, reason = EITHER_SIDE[case]
    verdict = judge(silent, reporter)
    (why,) = reasons(verdict.uncompared if reason else verdict.new, reporter)
    assert (reason or "base") in why


@pytest.mark.parametrize(
    ("head", "expected"),
    [("", "fixed"), (F401_B, "fixed"), (f"{ERROR_B}\n", "unverified"), (MAKE_STOPS[0], "unverified")],
)
def test_bare_output_is_complete_unless_it_shows_otherwise(head, expected):
    base, head = (Job(name="log", scan=logs.scan(text + "\n")) for text in (UNUSED, head))
    assert counts(judge(base, head))[expected] == 1


def test_a_log_without_its_end_counts_if_the_tool_closed_or_it_is_an_excerpt_of_a_green_job():
    closed = logged(run("mypy pkg", "Success: no issues found in 2 source files"), ends=False)
    assert counts(judge(TYPES, closed)) == {"fixed": 1}
    excerpt = Job(
        name="build", scan=logs.scan("".join(f"{logs.STAMP}{line}\n" for line in run("make", CC_A)))
    )
    assert counts(judge(BUILD, excerpt)) == {"unverified": 1}
    assert counts(judge(BUILD, replace(excerpt, outcome=Outcome.PASSED))) == {"fixed": 1}


def test_a_flag_that_is_dropped_fixes_nothing_and_one_that_is_added_brings_new_warnings():
    strict, lax = logged(run("make STRICT=yes", UNUSED)), logged(run("make"))
    assert counts(judge(strict, lax)) == {"unverified": 1}
    assert counts(judge(lax, strict)) == {"new": 1}


def test_a_header_is_checked_by_a_whole_build_and_not_by_part_of_one():
    base = logged(run("make", CC_A, CC_B, UNUSED.replace("a.c", "a.h")))
    assert counts(judge(base, logged(run("make", CC_A, CC_B)))) == {"fixed": 1}
    assert counts(judge(base, logged(run("make", CC_B)))) == {"unverified": 1}


def test_a_deleted_file_is_fixed_even_if_the_head_was_cancelled_but_moved_code_is_not():
    cancelled, lines = logged(run("make", CANCELLED)), code(5)
    assert counts(judge(BUILD, cancelled, patch(change(lines, None)))) == {"fixed": 1}
    moved = patch(change(lines, None), change([], lines, "src/b.c"))
    assert counts(judge(BUILD, cancelled, moved)) == {"unverified": 1}


def test_a_warning_in_an_added_file_is_new_if_the_bases_job_ran():
    added = patch(change(None, code(5)))
    assert counts(judge(logged(run("make", CC_B, CANCELLED)), BUILD, added)) == {"new": 1}
    assert counts(judge(Job(name="build", problem="its log has expired"), BUILD, added)) == {"uncompared": 1}


def test_with_no_base_everything_is_uncompared_and_changed_lines_are_marked():
    pair = Pair(head=job(warning(1), warning(3)), base=None, why_alone="the base's run has not finished")
    verdict = compare([Comparison(pairs=(pair,), patch=patch(change(code(2), code(3))))])
    assert [(each.diagnostic.line, each.on_changed_line) for each in verdict.uncompared] == [
        (3, True),
        (1, False),
    ]
    assert {finding.why for finding in verdict.uncompared} == {pair.why_alone}


def test_one_leg_of_a_matrix_shows_a_fix_only_in_code_that_changed():
    base, head = [BUILD, BUILD], [logged(run("make", CC_B, CC_A)), logged(run("make", CANCELLED))]
    base[1] = replace(BUILD, name="other")
    assert counts(judge(base, head)) == {"unverified": 1}
    assert counts(judge(base, head, patch(change(code(3), code(2))))) == {"fixed": 1}


TEST_ONE = ["def test_one():", "    assert 1 == 2"]


@pytest.mark.parametrize(
    ("head", "after"),
    [
        (pytest_run(), []),
        (pytest_run(), ["@pytest.mark.skip", *TEST_ONE]),
        (pytest_run(), ["pytestmark = pytest.mark.skip", *TEST_ONE]),
        (pytest_run("tests/test_a.py::test_two PASSED [100%]"), TEST_ONE),
        (pytest_run(command="pytest -k two"), TEST_ONE),
    ],
)
def test_a_test_that_the_head_does_not_run_is_not_fixed(head, after):
    assert counts(judge(TESTS, head, patch(change(TEST_ONE, after, "tests/test_a.py")))) == {"unverified": 1}


def test_a_test_that_is_named_as_passed_is_fixed_though_the_run_was_cancelled():
    head = logged(run("pytest", "tests/test_a.py::test_one PASSED [ 10%]", CANCELLED))
    assert counts(judge(TESTS, head)) == {"fixed": 1}


def test_a_failing_test_that_the_patch_adds_is_new_though_the_base_stopped():
    base = logged(run("pytest", CANCELLED))
    assert counts(judge(base, TESTS, patch(change([], TEST_ONE, "tests/test_a.py")))) == {"new": 1}


UNREADABLE = Artifact(name="results", files=(ScannedFile(name="report.xml", problem="it is cut short"),))


@pytest.mark.parametrize(
    ("artifacts", "for_a_warning", "for_a_test"),
    [
        ((report(),), "new", "new"),
        ((report(name="results-2"),), "new", "new"),
        ((), "uncompared", "new"),
        ((report(file="other.sarif"),), "uncompared", "new"),
        ((Artifact(name="results", problem="it has expired"),), "uncompared", "uncompared"),
        ((UNREADABLE,), "uncompared", "uncompared"),
    ],
)
def test_a_finding_in_an_artifact_against_a_green_base(artifacts, for_a_warning, for_a_test):
    for diagnostic, expected in ((warning(), for_a_warning), (failed_test(), for_a_test)):
        assert counts(judge(job(artifacts=artifacts), job(artifacts=(report(diagnostic),)))) == {expected: 1}


def test_a_red_base_without_a_report_says_nothing_of_a_test():
    assert counts(judge(job(outcome=Outcome.FAILED), job(artifacts=(report(failed_test()),)))) == {
        "uncompared": 1
    }


@pytest.mark.parametrize(
    ("artifacts", "expected"),
    [
        ((report(passed_tests={"tests.test_a.test_one"}),), "fixed"),
        ((report(),), "unverified"),
        ((), "unverified"),
    ],
)
def test_a_reported_failure_is_fixed_only_by_a_reported_pass(artifacts, expected):
    assert counts(judge(job(artifacts=(report(failed_test()),)), job(artifacts=artifacts))) == {expected: 1}


def test_an_artifact_is_found_whichever_job_claims_it():
    holder = Job(name="results", artifact_only=True, artifacts=(report(warning()),))
    assert counts(judge([job(artifacts=(report(),)), None], [job(), holder])) == {"new": 1}


def test_an_unclaimed_report_is_judged_by_the_whole_workflow():
    head = [job(), Job(name="results", artifact_only=True, artifacts=(report(failed_test()),))]
    assert counts(judge([job(), None], head)) == {"new": 1}
    assert counts(judge([job(outcome=Outcome.FAILED), None], head)) == {"uncompared": 1}


class TestWithAnOlderBaseline:
    OWN = change(code(9), [*code(8), "int spare;"])

    def verdict(self, base, head, *others):
        return judge(base, head, patch(self.OWN, *others), own=patch(self.OWN))

    def test_only_the_pull_requests_own_files_are_blamed(self):
        by_main = change(code(2), code(3), "src/b.c")
        verdict = self.verdict(
            job(warning(1, "x", "src/b.c")), job(warning(9), warning(3, path="src/b.c")), by_main
        )
        assert counts(verdict) == {"new": 1, "uncompared": 1, "unverified": 1}
        assert not verdict.uncompared[0].on_changed_line

    def test_in_a_file_that_both_changed_only_its_own_lines_are(self):
        whole = patch(change(code(9), ["int other;", *code(8), "int spare;"]))
        own = patch(change(["int other;", *code(9)], ["int other;", *code(8), "int spare;"]))
        verdict = judge(
            job(warning(9, "x"), warning(2, "y")), job(warning(1, "other"), warning(10)), whole, own=own
        )
        assert counts(verdict) == {"new": 1, "fixed": 1, "uncompared": 1, "unverified": 1}

    @pytest.mark.parametrize(("path", "expected"), [("README.md", "new"), ("src/b.c", "uncompared")])
    def test_a_test_is_blamed_on_it_if_others_changed_only_prose(self, path, expected):
        assert counts(self.verdict(job(), job(failed_test()), change(["a"], ["b"], path))) == {expected: 1}
