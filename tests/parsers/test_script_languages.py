"""Python, JavaScript and Go output whose meaning depends on the step around it, or on its length."""

from pathlib import Path

import pytest

from bot.parsers.base import LINES_AHEAD, LINES_BEHIND
from tests.support.logs import EXIT, job, places, run, scan

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
CRASH = (
    "Traceback (most recent call last):",
    '  File "depot/load.py", line 8, in <module>',
    "    load()",
    "KeyError: 'crate'",
)


def step(script, *output):
    return scan(job(run(script, *output)))


def captured(name):
    return (FIXTURES / f"{name}.log").read_text(encoding="utf-8").splitlines()


def failed_tests(scanned):
    return [diagnostic.test for diagnostic in scanned.diagnostics if diagnostic.test]


@pytest.mark.parametrize(
    ("output", "cause", "quoted"),
    [
        (captured("explained/black"), "lint", "would reformat crash.py"),
        (captured("explained/isort"), "lint", "Imports are incorrectly sorted"),
        (captured("explained/ruff-format"), "lint", "--> crash.py:2:1"),
        (captured("explained/pre-commit"), "lint", "black....."),
        (captured("explained/pip"), "build", "No matching distribution found for pallets==9"),
        (captured("explained/uv"), "build", "you require pallets==9"),
        (captured("explained/prettier"), "lint", "src/torn.js: SyntaxError"),
        (captured("explained/node-crash"), "other", "Cannot find module './gone'"),
        (captured("logs/python/pytest-coverage"), "other", "Required test coverage of 90% not reached"),
        (["[warn] a.css", "[warn] Code style issues found in the above file."], "lint", "a.css"),
        (["npm error code ERESOLVE", "npm error Found: crane@2.0.0"], "build", "crane@2.0.0"),
        ([" ERR_PNPM_OUTDATED_LOCKFILE  Cannot install"], "build", "OUTDATED_LOCKFILE"),
        (["error during build:", "Could not resolve './gone'"], "build", "./gone"),
        (["⎯⎯ Unhandled Rejection ⎯⎯", "Error: no berth"], "test", "no berth"),
        (["go: updates to go.mod needed; to update it:", "\tgo mod tidy"], "build", "go mod tidy"),
        (captured("fixes/gofmt"), "lint", "+func main() {"),
        (
            ["panic: no dock", "", "goroutine 1 [running]:", "main.main()", "\t/a/main.go:4"],
            "other",
            "main.go:4",
        ),
        (["1 test failed:", "    test_crane"], "test", "test_crane"),
        (["ImportError while loading conftest 'conftest.py'.", "E   KeyError: 1"], "test", "KeyError"),
        (["Extension error:", "Could not import extension crane"], "build", "extension crane"),
    ],
)
def test_a_failure_without_a_diagnostic_is_explained(output, cause, quoted):
    breakdown = step("./ci.sh", *output, EXIT).breakdown
    assert (breakdown.recognised, breakdown.cause) == (True, cause)
    assert quoted in breakdown.excerpt


@pytest.mark.parametrize(
    ("script", "line", "tools"),
    [
        ("ruff check .", "a.py:1:1: B006 Do not use mutable defaults", ["ruff"]),
        ("flake8", "a.py:1:1: B006 Do not use mutable defaults", ["flake8"]),
        ("make lint", "a.py:1:1: E501 Line too long (91 > 88)", ["ruff"]),
        ("make lint", "a.py:1:1: E501 line too long (91 > 88 characters)", ["flake8"]),
        ("flake8", "C:\\my work\\a.py:1:1: W291 trailing whitespace", ["flake8"]),
        ("go vet ./...", "a.go:3: possible misuse of unsafe.Pointer", ["go-vet"]),
        ("make", "a.go:3:9: cannot use 300 as byte value in assignment (overflows)", ["go"]),
        ("make", "a.go:3:9: undefined: lift", ["go"]),
        ("go test ./...", "a.go:3: listening on port 80", []),
        ("go test ./...", "testdata/a.go:3:1: a complaint that the test expects", []),
        ("go build -gcflags=-m", "./a.go:3:6: can inline Lift", []),
        ("cargo run", "ERROR depot::crane - the rope slipped", []),
    ],
)
def test_a_shared_format_goes_to_the_tool_that_printed_it(script, line, tools):
    assert [diagnostic.tool for diagnostic in step(script, line).diagnostics] == tools


@pytest.mark.parametrize(
    "output",
    [
        ["ERROR:root:will retry", *CRASH],
        ["ERROR:root:gave up", *CRASH, "", "During handling of the above exception, another:", "", *CRASH],
        [line.replace("<module>", "retry") for line in CRASH],
        ["=== test session starts ===", *CRASH, "one", "two", "three", "=== 1 passed in 0.1s ==="],
    ],
)
def test_a_traceback_that_ended_nothing_is_no_diagnostic(output):
    assert places(step("./ci.sh", *CRASH, EXIT)) == [("depot/load.py", 8)]
    assert places(step("./ci.sh", *output)) == []


def test_a_long_table_keeps_its_file():
    rows = [f"##[error]  {line}:1  error  Missing semicolon  semi" for line in range(1, LINES_BEHIND * 2)]
    assert places(step("npm run lint", "src/a.js", *rows)) == [("src/a.js", n + 1) for n in range(len(rows))]


def test_a_go_test_has_one_id_however_far_off_its_package_is_named():
    passes = [f"--- PASS: TestRests{index} (0.00s)" for index in range(LINES_AHEAD)]
    failure, end = "--- FAIL: TestLifts (0.00s)", "FAIL\tdepot/crane\t0.1s"
    assert failed_tests(step("go test -v", failure, *passes, end)) == ["depot/crane.TestLifts"]
    assert failed_tests(step("go test -v", failure, end)) == ["depot/crane.TestLifts"]


def test_a_go_test_whose_package_is_never_named_is_kept():
    assert failed_tests(step("./crane.test", "--- FAIL: TestLifts (0.00s)", "FAIL")) == ["TestLifts"]


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("jest --bail", ["Test Suites: 1 failed, 1 of 4 total"]),
        ("vitest --bail 1", [" Test Files  1 failed | 1 passed (4)"]),
        ("go test", ["FAIL\tdepot/crane\t0.1s"]),
        ("go test -failfast", ["--- FAIL: TestLifts (0.00s)", "FAIL\tdepot/crane\t0.1s"]),
        ("python -m unittest --failfast", ["Ran 2 tests in 0.1s", "", "FAILED (failures=1)"]),
        ("pytest", ["=== no tests ran in 0.1s ==="]),
    ],
)
def test_a_run_that_gave_up_did_not_finish(script, output):
    assert not any(each.finished for each in step(script, *output, EXIT).steps)


def test_vitest_annotations_do_not_repeat_its_failures():
    scanned = step("vitest", *captured("logs/javascript/vitest"), "##[error]Error: no berth", EXIT)
    assert {diagnostic.tool for diagnostic in scanned.diagnostics} == {"vitest"}


def test_a_go_failure_that_opens_with_a_label_has_the_words_below_it():
    report = ("    crate_test.go:9: ", "        error:", "          values are not equal", "        got:")
    [failure] = step("go test", "--- FAIL: TestWeigh (0.00s)", *report, "FAIL", EXIT).diagnostics
    assert failure.message == "error: values are not equal"


def test_a_failure_is_not_placed_inside_deno():
    frames = ("      at ext:core/01_core.js:177:7", "      at Context.<anonymous> (test/crate.js:4:3)")
    report = ("  1 failing", "", "  1) crate", "       weighs:", "     Error: too heavy", *frames)
    assert places(step("npx mocha", "  0 passing (3ms)", *report, EXIT)) == [("test/crate.js", 4)]
