"""A side that asked for less, or stopped early, with little in its log to say so."""

from dataclasses import replace

import pytest

from bot.model.jobs import Job
from tests.support import logs
from tests.support.comparisons import change, code, counts, failed_test, job, judge, logged, patch
from tests.support.logs import EXIT, run

UNUSED = "src/a.c:3:9: warning: unused variable 'spare' [-Wunused-variable]"
F401 = "pkg/a.py:1:1: F401 'os' imported but unused"
MYPY = [
    'pkg/a.py:2: error: Name "x" is not defined  [name-defined]',
    "Found 1 error in 1 file (checked 2 source files)",
]
FIXED, UNVERIFIED = {"fixed": 1}, {"unverified": 1}
BROKEN = "src/m.c:2:3: error: 'zoom' undeclared"


def bare(*lines):
    return Job(name="log", scan=logs.scan("".join(f"{line}\n" for line in lines)))


@pytest.mark.parametrize(
    ("base", "head"),
    [
        (logged(run("flake8\nmypy", *MYPY, EXIT)), logged(run("flake8\nmypy", F401, EXIT))),
        (
            logged(run("make", "flake8 pkg", "mypy pkg", *MYPY, EXIT)),
            logged(run("make", "flake8 pkg", F401, EXIT)),
        ),
        (bare(*MYPY), bare(F401)),
    ],
)
def test_one_linters_findings_in_a_file_do_not_vouch_for_the_next_linter(base, head):
    assert counts(judge(base, head)) == {"new": 1, "unverified": 1}


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ([F401], ["Traceback (most recent call last):", "ValueError: wide"]),
        ([F401], ["would reformat a.py", "1 file would be reformatted"]),
        ([F401], ["bash: line 1: flake8: command not found"]),
        (["[ 50%] Building C object CMakeFiles/a.dir/src/a.c.o", UNUSED], ["[100%] Built target a"]),
    ],
)
def test_bare_output_of_a_crash_or_an_idle_build_fixes_nothing(base, head):
    assert "fixed" not in counts(judge(bare(*base), bare(*head)))


@pytest.mark.parametrize(
    ("path", "old", "new", "said", "expected"),
    [
        ("Makefile", "CFLAGS = -Wall -O2", "CFLAGS = -O2", UNUSED, UNVERIFIED),
        ("Makefile", "CFLAGS = -Wall", "CFLAGS = -Wall -Wno-unused-variable", UNUSED, UNVERIFIED),
        ("Makefile", "CFLAGS = -Wall", "CFLAGS = -Wall -Wno-shadow -O2", UNUSED, FIXED),
        ("Makefile", "\tflake8 pkg lib", "\tflake8 lib", F401, UNVERIFIED),
        (".flake8", "ignore = E501", "ignore = E501,F401", F401, UNVERIFIED),
        (".flake8", "exclude = build", "exclude = build,pkg", F401, UNVERIFIED),
        (".eslintrc", '"F401": "warn",', '"F401": "off",', F401, UNVERIFIED),
        ("pyproject.toml", "packages = []", 'packages = ["pkg"]', F401, FIXED),
    ],
)
def test_a_check_that_the_settings_switch_off_fixes_nothing(path, old, new, said, expected):
    base, head = logged(run("make", "flake8", said)), logged(run("make", "flake8"))
    assert counts(judge(base, head, patch(change([old], [new], path)))) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [("flake8 --ignore F401 pkg", UNVERIFIED), ("python -m flake8 pkg", FIXED), ("flake8 -v pkg", FIXED)],
)
def test_a_flag_that_mutes_rules_counts_in_an_edited_file_too(script, expected):
    edit = patch(change(code(9), code(8), "pkg/a.py"))
    assert counts(judge(logged(run("flake8 pkg", F401)), logged(run(script)), edit)) == expected


def test_code_that_moved_to_a_file_which_was_not_built_is_not_fixed():
    moved = ["int scale(int x) {", "  x += offset;", "  int n;", "}"]
    base = logged(run("make", "gcc -c src/a.c", UNUSED, "gcc -c src/m.c", "gcc -c src/z.c"))
    head = logged(run("make", "gcc -c src/a.c", "gcc -c src/m.c", BROKEN, EXIT))
    changes = patch(change(moved, []), change([], moved, "src/z.c"))
    assert counts(judge(base, head, changes)) == {"new": 1, "unverified": 1}


def test_gcc_reads_every_file_of_its_command_line():
    base, head = logged(run("gcc -c src/*.c", UNUSED)), logged(run("gcc -c src/*.c", BROKEN, EXIT))
    assert counts(judge(base, head)) == {"new": 1, "fixed": 1}


def test_another_compiler_vouches_for_a_line_that_is_gone():
    base = logged(run("make CC=gcc", "gcc -c src/a.c", UNUSED))
    head = logged(run("make CC=clang", "clang -c src/a.c"))
    assert counts(judge(base, head, patch(change(code(3), code(2))))) == FIXED


def test_a_leg_that_was_dropped_does_not_outvote_one_that_passes():
    failing = job(failed_test())
    assert counts(judge([failing, replace(failing, name="old")], [job(), None])) == FIXED


def session(*progress, failed=None, line=9, command="pytest", stops=False, header=()):
    lines = ["===== test session starts =====", *header, "collected 4 items", *progress]
    if not failed:
        return logged(run(command, *lines, "===== 3 passed in 0.1s ====="))
    file, name = failed.split("::")
    lines += ["===== FAILURES =====", f"_____ {name} _____", "E   assert 0", f"{file}:{line}: AssertionError"]
    lines += ["===== short test summary info =====", f"FAILED {failed} - assert 0"]
    lines += ["!!!!! stopping after 1 failures !!!!!"] if stops else []
    return logged(run(command, *lines, "===== 1 failed in 0.1s =====", EXIT))


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (session("a_test.py ...  [ 75%]", "b_test.py F", failed="b_test.py::test_z", stops=True), "fixed"),
        (
            session("a_test.py .s.  [ 75%]", "b_test.py F", failed="b_test.py::test_z", stops=True),
            "unverified",
        ),
        (session("a_test.py ..F", failed="a_test.py::test_z", line=20, stops=True), "fixed"),
        (session("a_test.py F", failed="a_test.py::test_z", line=2, stops=True), "unverified"),
        (
            session(
                "a_test.py ..F", failed="a_test.py::test_z", line=20, stops=True, header=["plugins: randomly"]
            ),
            "unverified",
        ),
        (session("b_test.py F.", failed="b_test.py::test_z"), "unverified"),
    ],
)
def test_pytests_dots_show_which_tests_it_passed(head, expected):
    base = session("a_test.py .F", failed="a_test.py::test_m", stops=True)
    assert counts(judge(base, head))[expected] == 1


CASES = "@pytest.mark.parametrize('n', [{}])"


@pytest.mark.parametrize(
    ("command", "edit", "expected"),
    [
        ("pytest b_test.py", None, UNVERIFIED),
        ("python -m pytest -ra --junitxml out/a.xml", None, FIXED),
        ("pytest", change([], ["addopts = -k 'not m'"], "pytest.ini"), UNVERIFIED),
        ("pytest", change([], ["    pytest.skip('slow')"], "conftest.py"), UNVERIFIED),
        ("pytest", change([CASES.format("3, 4")], [CASES.format("3, 5")], "a_test.py"), UNVERIFIED),
        ("pytest", change([CASES.format("3, 4")], [CASES.format("4, 5")], "a_test.py"), FIXED),
        ("pytest", change([], [], "a_test.py", "old.py"), UNVERIFIED),
    ],
)
def test_a_test_that_a_green_run_left_out_is_not_fixed(command, edit, expected):
    base = session(failed="a_test.py::test_m[4]")
    assert counts(judge(base, session(command=command), patch(*filter(None, [edit])))) == expected


def test_a_runner_told_to_fail_fast_has_not_run_the_rest():
    def failing(name):
        report = ["=" * 70, f"FAIL: {name} (t.T.{name})", "-" * 70, "AssertionError", "", "-" * 70]
        return logged(
            run("python -m unittest -f", *report, "Ran 1 test in 0.1s", "", "FAILED (failures=1)", EXIT)
        )

    assert counts(judge(failing("test_b"), failing("test_a"))) == {"unverified": 1, "uncompared": 1}


def test_a_new_failure_is_quoted_without_the_old_ones():
    other = F401.replace("a.py", "b.py")
    (failure,) = judge(logged(run("flake8", F401, EXIT)), logged(run("flake8", F401, other, EXIT))).failures
    assert failure.excerpt == other


def test_a_run_that_skips_more_tests_without_naming_them_fixes_none():
    head = bare(
        "===== test session starts =====", "a_test.py .s  [100%]", "=== 1 passed, 1 skipped in 0.1s ==="
    )
    assert counts(judge(session(failed="a_test.py::test_m"), head)) == UNVERIFIED


@pytest.mark.parametrize(("total", "expected"), [("1 passed, 1 skipped", UNVERIFIED), ("2 passed", FIXED)])
def test_the_totals_of_a_step_that_passed_are_kept_for_that(total, expected):
    base = run("pytest -q", "FAILED a_test.py::test_m - assert 0", "1 failed, 1 passed in 0.1s", EXIT)
    head = run("pytest -q", *["some output"] * 200, f"{total} in 0.1s")
    assert counts(judge(logged(base), logged(head))) == expected


def test_bare_output_does_not_show_which_of_two_quiet_linters_ran_first():
    tsc = "a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."
    assert counts(judge(bare(F401), bare(tsc))) == {"unverified": 1, "uncompared": 1}
