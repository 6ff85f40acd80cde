"""Output that other programs have labelled, interrupted or repeated."""

import pytest

from tests.support.logs import EXIT, WORKSPACE, job, places, run, scan

SESSION = "===== test session starts ====="
SUMMARY = "===== short test summary info ====="


def read(*lines):
    return scan(job(run("./ci", *lines, EXIT)))


def failed(*lines):
    return [diagnostic.test for diagnostic in read(*lines).diagnostics]


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        (["[0] src/till.ts(4,2): error TS2322: Wrong type."], ("src/till.ts", 4)),
        (["npm error src/till.ts(4,2): error TS2322: Wrong type."], ("src/till.ts", 4)),
        ([f"ERROR in {WORKSPACE}/src/till.ts(4,2):", "TS2322: Wrong type."], ("src/till.ts", 4)),
        ([f"{WORKSPACE}/bin/till", "  4:1  error  Missing semicolon  semi"], ("bin/till", 4)),
        ([f"Error:  {WORKSPACE}/src/Till.java:[4,5] not a statement"], ("src/Till.java", 4)),
        ([f"[09:15:02]: ▸ {WORKSPACE}/Till.swift:4:1: error: expected a type"], ("Till.swift", 4)),
        ([f"5120 [WARNING] {WORKSPACE}/src/Till.java:[4,5] found raw type"], ("src/Till.java", 4)),
        ([f"reading sources... [ 50%] api{WORKSPACE}/docs/a.rst:4: ERROR: Bad title"], ("docs/a.rst", 4)),
        ([f"Generating docs for shop::Till{WORKSPACE}/till.h:4: warning: Bad list"], ("till.h", 4)),
        (["Parsing file tiD:/a/demo/demo/till.h:4: warning: Bad list"], ("till.h", 4)),
        (["till.pyx:docstring of till.open:4: WARNING: Bad title"], ("till.pyx", 4)),
        (["Failed to compile.", "src/a.js", "  Line 4:8:  'n' is unused  no-unused-vars"], ("src/a.js", 4)),
        (["  Line   Till.php", " ------ -----", "  4      count() needs an array."], ("Till.php", 4)),
        (["[unit] 2026-03-01 09:15:02 src/Till.java:4: warning: old"], ("src/Till.java", 4)),
        (["[arm] make: Entering directory 'lib'", "[arm] a.c:4:1: warning: old"], ("lib/a.c", 4)),
        (["till.f90:4.12:", "", "  total = sum", "        1", "Error: Bad type at (1)"], ("till.f90", 4)),
        (["ci/Dockerfile:4:1 unexpected 'F' expecting '#'"], ("ci/Dockerfile", 4)),
        (["[till]: Process started", "[till]: src/a.ts(4,2): error TS2322: Wrong type."], ("src/a.ts", 4)),
        (["  1 failing", "  1) opens:", "     at go (webpack://till/./e2e/a.js:4:7)"], ("e2e/a.js", 4)),
        (["[deps] CMake Warning at till.cmake:4 (message):", "[deps]   Too old"], ("till.cmake", 4)),
        (["till/a.go:1: : # shop/till", "till/a.go:4:2: undefined: sum (typecheck)"], ("till/a.go", 4)),
    ],
)
def test_a_diagnostic_is_found_at_its_own_place(lines, place):
    assert places(read(*lines)) == [place]


@pytest.mark.parametrize(
    ("lines", "test"),
    [
        (["--- FAIL: TestOpens (0.00s)", "        --- FAIL: TestQuoted (0.00s)"], "TestOpens"),
        (["[ RUN      ] Till.Opens", "ci.sh: line 1:  52 Aborted   (core dumped) ./tests"], "Till.Opens"),
        (
            ["  1) a.spec.ts:4:1 › opens", "##[notice]  1 failed", "    a.spec.ts:4:1 › opens"],
            "a.spec.ts › opens",
        ),
        (
            ["  1 failing", "  1) ", "", "         Till", "           opens:", "     Error: stuck"],
            "Till opens",
        ),
        (
            [
                "test_till.py ..Fatal Python error: Aborted",
                '  File "/src/test_till.py", line 4 in test_opens',
                '  File "/lib/_pytest/python.py", line 166 in pytest_pyfunc_call',
            ],
            "test_till.py::test_opens",
        ),
        (["opening--- FAIL: TestOpens (0.00s)", "FAIL\tshop\t0.1s"], "shop.TestOpens"),
        (["Error:  shop.TillTest.opens -- Time elapsed: 0.1 s <<< FAILURE!"], "shop.TillTest.opens"),
        (["=" * 70, "opening", "FAIL: test_opens (till.Till)", "-" * 70], "till.Till.test_opens"),
        (["FAIL ./till.test.js", "  ● opens", "", "    stuck"], "till.test.js › opens"),
        ([SESSION, SUMMARY, "FAILED till tests/a.yml::it opens - stuck"], "till tests/a.yml::it opens"),
        ([SESSION, "test_till.py::test_opens Fatal Python error: Aborted"], "test_till.py::test_opens"),
    ],
)
def test_a_failed_test_is_found_under_its_own_id(lines, test):
    assert failed(*lines) == [test]


def test_a_wrapped_message_keeps_its_code_above_a_cut_underline():
    lines = ["till.py:4: error: Function is missing a type", "annotation  [no-untyped-def]"]
    (found,) = read(*lines, "    def opens(till, cash...", "    ^~~~~~~~~~~~~~~~~~~~...").diagnostics
    assert (found.code, found.message) == ("no-untyped-def", "Function is missing a type annotation")


@pytest.mark.parametrize(
    ("title", "code"),
    [("ruff (F401)", "F401"), ("W0611", "W0611"), ("lint/style/a", "lint/style/a"), ("Lint", None)],
)
def test_a_workflow_commands_title_may_name_its_rule(title, code):
    (found,) = read(f"::error title={title},file=a.py,line=1::{code or ''} Unused import").diagnostics
    assert (found.code, found.message) == (code, "Unused import")


def test_a_banner_in_a_tests_output_does_not_end_it():
    output = ["===== receipt =====", "till.py:3: error: Quoted by the test  [misc]"]
    section = ["===== FAILURES =====", "_____ test_opens _____", "E   assert 0", *output]
    assert failed(SESSION, *section, SUMMARY, "FAILED test_a.py::test_opens") == ["test_a.py::test_opens"]


@pytest.mark.parametrize(
    "annotation", ["##[error]Call to nothing.", "::error file=src/Till.php,line=4::Call to nothing."]
)
def test_an_annotation_that_repeats_a_diagnostic_is_not_another(annotation):
    assert len(read(annotation).diagnostics) == 1
    assert [each.tool for each in read(annotation, "src/Till.php:4:Call to nothing.").diagnostics] == [
        "phpstan"
    ]


@pytest.mark.parametrize(
    "line",
    [
        '2 |   log("src/till.c:1:1: error: wrong");',
        "not ok 1 of the mirrors answered",
        "till/cart.py:4:1: checked",
        "  src/till.js:4:12: Extra semicolon.",
    ],
)
def test_a_line_that_only_looks_like_a_tools_is_no_diagnostic(line):
    assert not read(line).diagnostics


def test_why_an_overload_did_not_fit_is_no_error_of_its_own():
    found = read(
        "src/till.cc:5:3: error: no matching function for call to 'open(double)'",
        "src/till.h:2:6: note:   template argument deduction/substitution failed:",
        "src/till.h: In substitution of 'template<class T> void open(T) [with T = double]':",
        "src/till.cc:5:3:   required from here",
        "src/till.h:1:20: error: no type named 'type' in 'struct std::enable_if<false>'",
        "src/till.cc:6:1: error: expected ';'",
    )
    assert places(found) == [("src/till.cc", 5), ("src/till.cc", 6)]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("cmake -S native -B build", "native/CMakeLists.txt"),
        ("cmake -S . -B build", "CMakeLists.txt"),
        ("cmake -S $SOURCE -B build", "CMakeLists.txt"),
        ("cmake -S native -B a && cmake -S . -B b", "CMakeLists.txt"),
    ],
)
def test_cmakes_paths_start_at_its_source_folder(command, path):
    log = job(run(command, "CMake Warning at CMakeLists.txt:4 (message):", "  Too old"))
    assert places(scan(log)) == [(path, 4)]


def test_a_formatters_total_is_quoted_with_the_diff_above_it():
    diff = ["--- till.py", "+++ till.py", "@@ -1 +1 @@", "-n=1", "+n = 1"]
    excerpt = read(*diff, "", "1 file would be reformatted").breakdown.excerpt
    assert excerpt.split("\n") == [*diff, "1 file would be reformatted"]


@pytest.mark.parametrize(
    ("lines", "tool", "code"),
    [
        (
            ["a.js", "  4:1  error  Slow", "", "  | ^^ Move it  hooks/pure", "  5:1  error  No  semi"],
            "eslint",
            "hooks/pure",
        ),
        (["a.js", "  4:1  error  Unused directive", "  5:1  error  No  no-var"], "eslint", None),
        (["till.h(4): warning: Member n of class Till is not documented."], "doxygen", None),
        (["✘ [ERROR] TS2339: No such property. [plugin angular-compiler]"], "esbuild", "TS2339"),
        (["a.c:4:1: warning: old [clang-diagnostic-#warnings]"], "clang-tidy", "clang-diagnostic-#warnings"),
        (["In file included from a.c:2:", "rates.in:4:1: error: ‘n’ undeclared"], "gcc", None),
    ],
)
def test_a_diagnostic_gets_its_tool_and_code(lines, tool, code):
    first = read(*lines).diagnostics[0]
    assert (first.tool, first.code) == (tool, code)


def test_two_compilers_messages_on_one_line_are_both_read():
    message = r"D:\a\demo\demo\{}.h(4): warning C4244: loses data (compiling source file a.cpp)"
    assert places(read(message.format("till") + message.format("cart"))) == [("till.h", 4), ("cart.h", 4)]


def test_a_child_that_dies_does_not_fail_its_test():
    assert failed("[ RUN      ] Till.Dies", "Aborted (core dumped)", "[       OK ] Till.Dies (9 ms)") == []


def test_ctest_does_not_repeat_a_failure_that_its_verbose_output_gave():
    output = ["Test command: till", "Note: Google Test filter = N/Till.Adds/0", "[  FAILED  ] N/Till.Adds/0"]
    result = "1/1 Test #1: N/Till.Adds/7 ...***Failed    0.01 sec"
    assert failed(*(f"1: {line}" for line in output), result) == ["N/Till.Adds/0"]


def test_namesakes_in_pytest_keep_their_own_tracebacks():
    sections = [
        line for file in "ab" for line in ("___ test_opens ___", "E   assert 0", f"{file}.py:4: Error")
    ]
    summary = [SUMMARY, "FAILED b.py::test_opens", "FAILED a.py::test_opens"]
    found = read(SESSION, "===== FAILURES =====", *sections, *summary).diagnostics
    assert [(each.test, each.path) for each in found] == [
        ("b.py::test_opens", "b.py"),
        ("a.py::test_opens", "a.py"),
    ]


def test_a_long_stack_trace_does_not_hide_a_lack_of_memory():
    frames = [f"\tat shop.Till.add(Till.java:{line})" for line in range(80)]
    assert read("java.lang.OutOfMemoryError: Java heap space", *frames).breakdown.cause == "infrastructure"


def test_rspecs_message_follows_a_statement_of_several_lines():
    statement = ["     Failure/Error:", "       expect(till)", "         .to be_open"]
    assert read("  1) Till opens", *statement, "", "       it is shut").diagnostics[0].message == "it is shut"


def test_a_flag_that_turns_linting_off_does_not_name_the_cause():
    assert scan(job(run("npm test -- --no-lint", "stuck", EXIT))).breakdown.cause == "test"
