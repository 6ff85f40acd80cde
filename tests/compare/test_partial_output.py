"""Tools that run to their end, and still leave some of what is wrong unsaid."""

import pytest

from tests.support.comparisons import change, code, counts, failed_test, job, judge, logged, patch
from tests.support.logs import EXIT, run

TSC = "a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."
MYPY = 'x/a.py:2: error: Name "y" is not defined  [name-defined]'
VET = 'till/a.go:6:2: fmt.Printf format %d has arg "s" of wrong type string'
CPPCHECK = "a.c:2:5: style: Unused variable: x [unusedVariable]"
DEPRECATED = ["  till.py:40: DeprecationWarning: old", "    warn()", ""]


def verdict(script, base, head, *changes):
    return counts(judge(logged(run(script, *base)), logged(run(script, *head)), patch(*changes)))


@pytest.mark.parametrize(
    ("script", "old", "blocker"),
    [
        ("tsc", TSC, "error TS2688: Cannot find type definition file for 'till'."),
        ("tsc", TSC, "tsconfig.json(3,5): error TS5023: Unknown compiler option 'till'."),
        ("mypy .", MYPY, 'y/a.py: error: Duplicate module named "a"'),
        ("go vet ./...", VET, "vet: till/z.go:2:9: undefined: total"),
        ("cppcheck .", CPPCHECK, "a.c:70:9: error: Unmatched '{'. [syntaxError]"),
    ],
)
def test_an_error_that_ends_the_checking_fixes_nothing(script, old, blocker):
    found = verdict(script, [old, EXIT], [blocker, EXIT])
    assert (found.get("fixed"), found.get("unverified")) == (None, 1)


@pytest.mark.parametrize(
    "finding",
    [
        "E305 expected 2 blank lines after class or function definition, found 1",
        "F401 'jinja2.TemplateSyntaxError' imported but unused",
    ],
)
def test_a_rule_that_uses_a_parsers_words_ends_no_checking(finding):
    kept = f"a.py:9:1: {finding}"
    base, head = ([kept, f"a.py:2:1: F401 '{name}' imported but unused", EXIT] for name in ("os", "sys"))
    assert verdict("flake8 .", base, head) == {"new": 1, "fixed": 1, "unchanged": 1}


@pytest.mark.parametrize(
    ("flag", "ending"),
    [
        ("-Wunused-function", []),
        ("-Wshadow", ["fatal error: too many errors emitted, stopping now [-ferror-limit=]"]),
    ],
)
def test_werror_hides_some_of_clangs_later_warnings(flag, ending):
    base = ["a.c:2:5: warning: early [-Wcomma]", f"a.c:90:5: warning: late [{flag}]", "2 warnings generated."]
    found = verdict("make", base, ["a.c:2:5: error: early [-Werror,-Wcomma]", *ending, EXIT])
    assert (found.get("fixed"), found["unchanged"], found["unverified"]) == (None, 1, 1)


def test_a_message_that_names_its_own_file_outlasts_a_rename():
    said = 'shop/{0}.go:5:2: struct field B repeats json tag "till" also at {0}.go:4'
    rename = change(code(9), code(9), "shop/till.go", to="shop/drawer.go")
    assert verdict("go vet", [said.format("till")], [said.format("drawer")], rename) == {"unchanged": 1}


@pytest.mark.parametrize(
    ("cases", "expected"), [(("rows1", "rows2"), {"unchanged": 1}), (("1", "2"), {"new": 1, "fixed": 1})]
)
def test_a_case_is_followed_when_its_ordinal_changes_but_not_its_value(cases, expected):
    base, head = (
        job(failed_test(f"test_a.py::test_sum[{case}]", path="test_a.py", line=8)) for case in cases
    )
    edit = change(code(9), ["cases = more", *code(8, start=2)], "test_a.py")
    assert counts(judge(base, head, patch(edit))) == expected


def unchecked(*lines):
    issues = [f"a.go:{line}:2: Error return value is not checked (errcheck)" for line in lines]
    return [*issues, f"{len(lines)} issues:", EXIT]


def test_an_issue_that_moves_under_the_linters_limit_is_not_new():
    edit = change(code(60), ["_ = close()", *code(59, start=2)], "a.go")
    found = verdict("golangci-lint run", unchecked(1, 20, 30), unchecked(20, 30, 50), edit)
    assert found == {"fixed": 1, "unchanged": 2, "uncompared": 1}


def test_below_the_linters_limit_an_issue_is_new():
    assert verdict("golangci-lint run", unchecked(1, 20), unchecked(1, 20, 50)) == {"new": 1, "unchanged": 2}


def test_a_warning_is_not_fixed_by_a_test_that_fails_before_it():
    base = [*DEPRECATED, "1 passed, 1 warning in 0.1s"]
    failing = ["FAILED test_a.py::test_opens - assert 0", "1 failed in 0.1s", EXIT]
    assert verdict("pytest", base, failing) == {"new": 1, "unverified": 1}
    assert verdict("pytest", base, ["1 passed in 0.1s"]) == {"fixed": 1}


def program(result):
    return [f"test opens ... {result}", "", f"test result: {result}. 1 test"]


def test_a_namesake_in_another_test_program_does_not_vouch_for_a_test():
    stop = ["error: test failed, to rerun pass `--lib`", EXIT]
    base = [*program("ok"), *program("FAILED"), *stop]
    assert "fixed" not in verdict("cargo test", base, ["test shuts ... FAILED", *program("ok"), *stop])
    assert verdict("cargo test", base, [*program("ok"), *program("ok")]) == {"fixed": 1}


def gradle(test):
    return [
        "> Task :test FAILED",
        f"TillTest > {test} FAILED",
        "* What went wrong:",
        "Execution failed for task ':test'.",
        "> There were failing tests.",
        "BUILD FAILED in 2s",
        EXIT,
    ]


def test_gradle_ran_all_of_a_task_whose_tests_failed():
    assert verdict("./gradlew test", gradle("opens"), gradle("shuts")) == {"new": 1, "fixed": 1}


@pytest.mark.parametrize(
    ("task", "bucket"),
    [(":test", "fixed"), (":test FROM-CACHE", "unverified"), (":compileJava UP-TO-DATE", "unverified")],
)
def test_a_green_build_fixes_a_test_only_if_it_ran_its_task(task, bucket):
    green = [f"> Task {task}", "BUILD SUCCESSFUL in 1s"]
    assert verdict("./gradlew build", gradle("opens"), green) == {bucket: 1}


def test_duplicated_code_is_the_same_in_whichever_module_pylint_names():
    base, head = ([f"{name}.py:1:0: R0801: Similar lines in 2 files", EXIT] for name in "bc")
    assert verdict("pylint .", base, head, change(None, code(1), "c.py")) == {"unchanged": 1}
