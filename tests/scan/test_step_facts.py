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
        ("make", [".venv/bin/ruff check .", "CI=1 pytest"], (".venv/bin/ruff check .", "CI=1 pytest")),
        ("tox", ["py run-test: commands[0] | ./check", "py: commands[1]> ./more"], ("./check", "./more")),
        ("nox", ["nox > Running session a", "nox > ./check src"], ("./check src",)),
        ("hatch run a", ["cmd [1] | ./check", "Poe => ./a", "task: [lint] ./b"], ("./check", "./a", "./b")),
        ("composer lint", ["> vendor/bin/phpstan analyse"], ("vendor/bin/phpstan analyse",)),
        ("./a", ["[command]/usr/bin/git fetch", "[command]/bin/cargo clippy"], ("/bin/cargo clippy",)),
        ("./a", ["Running [/bin/golangci-lint run] in [/work] ..."], ("/bin/golangci-lint run",)),
        ("mvn", ["[INFO] --- maven-checkstyle-plugin:3.3.1:check (cli) @ a ---"], ("checkstyle:check",)),
        ("./ci.sh", ["++ git diff --name-only", "+ files=a.py"], ("git diff --name-only", "files=a.py")),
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


def test_a_headers_settings_are_kept():
    header = ["with:", "  args: --fix", "  run: a", "b", "  empty:", "env:", "  BASE: main", "##[endgroup]"]
    script = ["##[group]Run make", "make", "shell: bash", "env:", "  CC: gcc", "##[endgroup]"]
    steps = logs.scan(logs.job(["##[group]Run a/b@v1", *header], script)).steps
    assert steps[1].inputs == ("with args=--fix", "with run=a b", "with empty=", "env BASE=main")
    assert steps[2].inputs == ("env CC=gcc",)


@pytest.mark.parametrize(
    ("line", "killed"),
    [
        ("##[error]Process completed with exit code 137.", True),
        ("##[error]Process completed with exit code 124.", True),
        ("/home/runner/work/_temp/a.sh: line 1:  2201 Killed                  mypy .", True),
        ("make: *** [Makefile:3: lint] Killed", True),
        ("make: *** [Makefile:3: lint] Error 137", True),
        ("FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory", True),
        ("signal: killed", True),
        ("make: *** [Makefile:3: lint] Error 1", False),
        ("Killed 3 mutants", False),
        (EXIT, False),
    ],
)
def test_a_kill_is_recorded(line, killed):
    assert step("make lint", line).killed is killed


@pytest.mark.parametrize(
    ("line", "selective"),
    [
        ("Ran all test suites related to changed files.", True),
        ("testmon: changed files: 1, unchanged files: 9, environment: default", True),
        ("run-last-failure: rerun previous 2 failures", True),
        ("only new issues on pull_request: /tmp/pull.patch", True),
        ("[STARTED] Preparing lint-staged...", True),
        ("run-last-failure: rerun previous 2 failures first", False),
        ("run-last-failure: no previously failed tests, not deselecting items.", False),
        ("Ran all test suites.", False),
    ],
)
def test_a_tools_word_that_it_chose_its_work_is_recorded(line, selective):
    assert step("make check", line).selective is selective


@pytest.mark.parametrize(
    ("script", "output", "passed"),
    [
        (
            "pytest",
            ["a_test.py ..  [ 9%]", "b_test.py ...  [ 50%]", ".F.  [ 80%]", "c_test.py .."],
            {"a_test.py"},
        ),
        ("cd web && jest", ["PASS unit src/a.test.js", "FAIL src/b.test.js"], {"web/src/a.test.js"}),
        ("vitest", [" ✓ a.test.ts (2 tests) 3ms", " ✓ b.test.ts (2 tests | 1 skipped) 3ms"], {"a.test.ts"}),
        (
            "playwright test",
            [
                "  ✓  1 a.spec.ts:3:1 › x",
                "  ✓  2 b.spec.ts:3:1 › x",
                "  ✘  3 b.spec.ts:9:1 › y",
                "  2 passed (1s)",
            ],
            {"a.spec.ts"},
        ),
        ("cd api && go test", ["ok  \tdemo/a\t0.1s", "ok  \tdemo/b\t0.1s [no tests to run]"], {"demo/a"}),
    ],
)
def test_the_files_that_passed_are_known_however_long_the_step_goes_on(script, output, passed):
    assert step(script, *output, *["more output"] * 300).files_run[0].passed == passed
