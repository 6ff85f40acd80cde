"""A test that its runner tried again, and that then passed, has not failed."""

import pytest

from bot.scan.reports.junit import read_junit
from tests.support.logs import ERROR, EXIT, action, job, run, scan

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


def session(*failing, passing=1, header=()):
    counts = [f"{len(failing)} failed"] * bool(failing) + [f"{passing} passed"] * bool(passing)
    summary = [f"FAILED a_test.py::{name} - assert 0" for name in failing]
    return ["=== test session starts ===", *header, "", *summary, f"=== {', '.join(counts)} in 0.1s ==="]


LAST_FAILED = session(passing=1, header=["run-last-failure: rerun previous 1 failure"])
ATTEMPT = "##[warning]Attempt 1 failed. Reason: Child_process exited with error code 1"


@pytest.mark.parametrize(
    ("script", "again"),
    [
        ("pytest || pytest --lf", LAST_FAILED),
        ("make test", LAST_FAILED),
        ("pytest || pytest", session(passing=2)),
        ("pytest || (sleep 5 && pytest)", session(passing=2)),
        ("pytest -m 'not (gpu or slow)' || pytest -m 'not (gpu or slow)'", session(passing=2)),
        ("pytest -n $(nproc) || pytest -n $(nproc)", session(passing=2)),
        ('bash -c "set -e; pytest || pytest; echo ok"', session(passing=2)),
        ("if ! pytest; then\n  pytest\nfi", session(passing=2)),
        ("for i in 1 2 3; do pytest && break || sleep 5; done", session(passing=2)),
        ("for i in $(seq 3); do\n  make test && exit 0\ndone\nexit 1", session(passing=2)),
        ("pytest -n4 tests || { echo again; pytest -v tests; }", session(passing=2)),
        ("pytest && exit 0\npytest", session(passing=2)),
        ("until pytest; do sleep 1; done", session(passing=2)),
        ("./ci/retry.sh 3 pytest", session(passing=2)),
    ],
)
def test_a_scripts_later_try_replaces_the_earlier(script, again):
    log = job(run(script, *session("test_a"), *again))
    step = scan(log).steps[1]
    assert scan(log).diagnostics == scan(log, evidence=False).diagnostics == ()
    assert (step.passed_tests, step.selective) == ({"a_test.py::test_a"}, False)
    assert [(total.run, total.failed) for total in step.totals] == [(2, 0)]


@pytest.mark.parametrize(
    ("script", "later"),
    [
        ("DB=a pytest || true\nDB=b pytest", session(passing=2)),
        ("DB=a pytest || echo failed\nDB=b pytest", session(passing=2)),
        ("pytest a || pytest b", session(passing=2)),
        ("pytest -k '(a)' || pytest -k '(b)'", session(passing=2)),
        ("pytest a || true; pytest b", session(passing=2)),
        ("for d in a b; do pytest $d || true; done", session(passing=2)),
        ("for i in 1 2 3; do pytest || true; done", session(passing=2)),
        ("for i in 1 2; do npm ci && break; done\npytest || true", []),
        ("for i in 1 2; do pytest && break || sleep 5; done", session("test_a")),
        ("pytest || pytest || true", session("test_a")),
    ],
)
def test_another_run_or_a_last_try_that_fails_leaves_the_failure(script, later):
    assert failed(run(script, *session("test_a"), *later)) == ["a_test.py::test_a"]


def test_only_the_last_tries_failures_stand():
    output = [*session("test_a", "test_b"), *session("test_b", passing=2), EXIT]
    assert failed(run("pytest || pytest", *output)) == ["a_test.py::test_b"]


def test_one_sessions_pass_is_no_retry_of_anothers_failure():
    output = ["old: commands[0]> pytest", *session("test_a"), "new: commands[0]> pytest", *session(passing=2)]
    assert failed(run("tox || tox", *output, EXIT)) == ["a_test.py::test_a"]


def test_a_go_package_that_passes_in_a_loops_later_try_has_not_failed():
    output = [*GO, "ok  \texample.com/shop/till\t0.1s"]
    assert failed(run("for i in 1 2; do go test ./... && break || sleep 5; done", *output)) == []
    assert len(failed(run("go test -race ./... || true; go test ./...", *output))) == 1


@pytest.mark.parametrize("between", [[ATTEMPT], []])
def test_an_action_that_passes_at_last_leaves_nothing_of_its_earlier_try(between):
    output = [ERROR, "make: *** [all] Error 1", *between, "Command completed after 2 attempt(s)."]
    scanned = scan(job(action("nick-fields/retry@v3", *output)))
    assert ([each for each in scanned.diagnostics if each.kind != "ci"], scanned.steps[1].stopped) == (
        [],
        False,
    )


def test_an_actions_last_attempt_stands_when_it_fails():
    output = [*session("test_a"), ATTEMPT, *session("test_b"), "##[error]Final attempt failed."]
    assert [*filter(None, failed(action("nick-fields/retry@v3", *output)))] == ["a_test.py::test_b"]


def test_a_task_that_a_loop_runs_again_replaces_its_earlier_run():
    script = "for i in 1 2; do ./gradlew test && break || sleep 9; done"
    first = [*GRADLE[:3], "> Task :till:test FAILED", "BUILD FAILED in 1s"]
    assert failed(run(script, *first, GRADLE[0], "BUILD SUCCESSFUL in 1s")) == []
    assert failed(run(script, *first, *first)) == ["TillTest > opens"]


def test_a_flaky_bazel_tests_output_is_withdrawn():
    output = ["===== Test output for //a:t:", *GO[:1], "INFO: Elapsed time: 1s"]
    assert failed(run("bazel test //...", *output, "//a:t   FLAKY, failed in 1 out of 2 in 0.1s")) == []
    assert failed(run("bazel test //...", *output, "//a:t   FAILED in 0.1s", EXIT)) == ["TestOpens", "//a:t"]


@pytest.mark.parametrize(
    ("suites", "root", "is_failed"),
    [
        (["F."], "", False),
        (["FF."], "", False),
        ([".F"], "", True),
        (["F.."], "", True),
        (["F", "."], "", True),
        (["F.", "F"], "", True),
        (["F."], "jest tests", True),
    ],
)
def test_a_report_may_list_each_try_as_a_case(suites, root, is_failed):
    cases = {
        mark: f'<testcase classname="a" name="t">{body}</testcase>'
        for mark, body in (("F", "<failure/>"), (".", ""))
    }
    body = "".join(f'<testsuite name="a">{"".join(map(cases.get, suite))}</testsuite>' for suite in suites)
    scanned = read_junit([f'<testsuites name="{root}">{body}</testsuites>'])
    assert (bool(scanned.diagnostics), "a.t" in scanned.steps[0].passed_tests) == (is_failed, not is_failed)
