"""What a step records of its tests' totals, its echoed commands and its early end."""

from pathlib import Path

import pytest

from bot.scan.log import scan_log
from tests.support import logs
from tests.support.logs import EXIT, run

LOGS = Path(__file__).resolve().parents[1] / "fixtures" / "logs"


def step(script, *output):
    return next(each for each in logs.scan(logs.job(run(script, *output))).steps if each.script)


def counted(step):
    return [(total.tool, total.run, total.failed, total.left_out) for total in step.totals]


@pytest.mark.parametrize(
    ("log", "totals"),
    [
        ("c/catch2", [("catch2", 2, 1, 0)]),
        ("c/ctest", [("googletest", 1, 1, 0), ("ctest", 4, 3, 0)]),
        ("c/googletest", [("googletest", 5, 3, 1)]),
        ("c/meson", [("meson-test", 2, 1, 0)]),
        ("go/gotestsum", [("go-test", 6, 3, 1)]),
        ("javascript/bun", [("bun-test", 7, 6, 1)]),
        ("javascript/jasmine", [("jasmine", 3, 2, 0)]),
        ("javascript/jest", [("jest", 4, 2, 1)]),
        ("javascript/karma", [("karma", 3, 2, 0)]),
        ("javascript/mocha", [("mocha", 4, 2, 1)]),
        ("javascript/node-spec", [("node-test", 4, 2, 2)]),
        ("javascript/playwright", [("playwright", 3, 1, 1)]),
        ("javascript/pnpm-side-by-side", [("vitest", 4, 2, 0), ("jest", 4, 2, 0)]),
        ("jvm/gradle-tests", [("junit", 4, 3, 1)]),
        ("jvm/maven-surefire", [("junit", 4, 3, 1)]),
        ("jvm/scala-tests.composed", [("scalatest", 3, 2, 0)]),
        ("msbuild/testing-platform.composed", [("dotnet-test", 3, 1, 0)]),
        ("msbuild/vstest.composed", [("dotnet-test", 3, 2, 1)]),
        ("php/pest.composed", [("pest", 3, 2, 0)]),
        ("php/phpunit", [("phpunit", 6, 4, 1)]),
        ("python/pytest", [("pytest", 5, 3, 2)]),
        ("python/unittest", [("unittest", 5, 3, 1)]),
        ("ruby/minitest", [("minitest", 3, 2, 1)]),
        ("ruby/rspec", [("rspec", 4, 3, 1)]),
        ("rust/cargo-test", [("cargo-test", 4, 3, 1), ("cargo-test", 1, 1, 0)]),
        ("rust/nextest", [("nextest", 4, 3, 1)]),
        ("tap/tape", [("tap", 2, 1, 0)]),
    ],
)
def test_a_runners_total_is_counted(log, totals):
    steps = scan_log([(LOGS / f"{log}.log").read_bytes()]).steps
    assert [total for each in steps for total in counted(each)] == totals


@pytest.mark.parametrize(
    ("output", "total"),
    [
        (["Ran 5 tests in 0.1s", "", "OK (skipped=1, expected failures=1)"], ("unittest", 3, 0, 2)),
        (["=== no tests ran in 0.1s ==="], ("pytest", 0, 0, 0)),
        (["OK (4 tests, 9 assertions)"], ("phpunit", 4, 0, 0)),
        (["All tests passed (9 assertions in 4 test cases)"], ("catch2", 4, 0, 0)),
        (["[doctest] test cases: 4 | 3 passed | 1 failed | 2 skipped"], ("doctest-cpp", 4, 1, 2)),
        (
            [
                "Test Suite 'All tests' failed at 2026-01-02 10:00:00.000.",
                "\t Executed 5 tests, with 1 test skipped and 2 failures (0 unexpected) in 0.1 (0.1) seconds",
            ],
            ("xctest", 4, 2, 1),
        ),
    ],
)
def test_other_wordings_of_a_total_are_counted(output, total):
    assert counted(step("./check", *output)) == [total]


@pytest.mark.parametrize(
    ("script", "output", "echoes"),
    [
        (
            "make lint",
            ["ruff check .", "All checks passed!", "uv run mypy x"],
            ("ruff check .", "uv run mypy x"),
        ),
        ("make", ["cc -c a.c", "cc -c b.c", "pytest -q"], ("cc -c a.c", "pytest -q")),
        ("npm test", ["> shop@1.0.0 test", "> ./check --all", "> a quotation"], ("./check --all",)),
        ("yarn lint", ["$ ./check src"], ("./check src",)),
        ("tox", ["lint: commands[0]> ./check src"], ("./check src",)),
        ("bash -ex ci.sh", ["+ cd web", "++ git diff --name-only"], ("cd web", "git diff --name-only")),
        ("./ci.sh", ["+ added = 1", "+ mypy x", "webpack 5.90.1 compiled in 80 ms"], ("mypy x",)),
    ],
)
def test_echoed_commands_are_kept_in_order(script, output, echoes):
    assert step(script, *output).echoes == echoes


@pytest.mark.parametrize(
    ("script", "failed", "passed"),
    [
        ("mocha -b", ["  0 passing (2ms)", "  1 failing"], ["  2 passing (2ms)"]),
        ("bun test --bail", ["(fail) opens", "Ran 1 test across 1 file."], ["Ran 2 tests across 1 file."]),
        ("python -m unittest -f", ["Ran 1 test in 0.1s", "FAILED (errors=1)"], ["Ran 2 tests in 0.1s", "OK"]),
        ("rspec --fail-fast", ["1 example, 1 failure"], ["2 examples, 0 failures"]),
    ],
)
def test_a_runner_told_to_fail_fast_stopped_only_if_a_test_failed(script, failed, passed):
    plain = script.rpartition(" ")[0]
    steps = step(script, *failed, EXIT), step(script, *passed), step(plain, *failed, EXIT)
    assert [(each.stopped, bool(each.finished)) for each in steps] == [(True, False), *[(False, True)] * 2]


def test_bare_output_records_a_crash():
    outputs = (b"sh: 1: lint: not found\n", b"nothing to report\n")
    assert [scan_log([output]).steps[0].crashed for output in outputs] == [True, False]
