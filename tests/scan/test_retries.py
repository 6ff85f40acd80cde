"""A test that its runner tried again, and that then passed, has not failed."""

import pytest

from tests.support.logs import job, run, scan

LONG_RUN = [f"line {number} of other tests' output" for number in range(600)]
SUREFIRE = [
    "[ERROR] shop.TillTest.opens -- Time elapsed: 0.1 s <<< FAILURE!",
    "java.lang.AssertionError",
    "\tat shop.TillTest.opens(TillTest.java:9)",
    "",
    *LONG_RUN,
    "[WARNING] Flakes: ",
    "[WARNING] shop.TillTest.opens",
    "[INFO]   Run 2: PASS",
    "[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1",
]
GRADLE = ["> Task :till:test", "TillTest > opens FAILED", "    java.lang.AssertionError", *LONG_RUN]
REGRTEST = ["=" * 70, "FAIL: test_opens (test_till.Till.test_opens)", "Ran 1 test in 0.1s"]
GO = ["--- FAIL: TestOpens (0.00s)", "FAIL\texample.com/shop/till\t0.1s"]
GOTESTSUM = ["=== FAIL: till TestOpens (0.00s)", "    till_test.go:5: stuck"]


def failed(*steps):
    return [diagnostic.test for diagnostic in scan(job(*steps), evidence=False).diagnostics]


@pytest.mark.parametrize(
    ("output", "test"),
    [
        (SUREFIRE, "shop.TillTest.opens"),
        ([*GRADLE, "TillTest > opens PASSED"], "TillTest > opens"),
        ([*REGRTEST, "Result: FAILURE then SUCCESS"], "test_till.Till.test_opens"),
        ([*GOTESTSUM, "DONE 2 runs, 2 tests, 1 failure in 1.0s"], "till.TestOpens"),
        ([*GO, *GOTESTSUM, "DONE 2 runs, 2 tests, 1 failure in 1.0s"], "example.com/shop/till.TestOpens"),
    ],
)
def test_a_pass_on_another_try_withdraws_the_failure(output, test):
    scanned = scan(job(run("./check", *output)))
    assert scanned.diagnostics == ()
    assert test in scanned.steps[1].passed_tests


@pytest.mark.parametrize(
    "output",
    [
        [*GRADLE, "> Task :stock:test", "TillTest > opens PASSED"],
        [*REGRTEST, "Result: FAILURE then FAILURE"],
        [*GOTESTSUM, "DONE 1 tests, 1 failure in 1.0s"],
        [
            *GOTESTSUM,
            "=== FAIL: till TestOpens (re-run 1) (0.00s)",
            "DONE 2 runs, 2 tests, 2 failures in 1.0s",
        ],
    ],
)
def test_a_failure_stands_unless_that_very_test_passed(output):
    assert len(failed(run("./check", *output))) == 1


def test_a_failure_in_an_earlier_step_stands():
    assert failed(run("mvn test", *SUREFIRE[:4]), run("mvn verify", *SUREFIRE)) == ["shop.TillTest.opens"]
