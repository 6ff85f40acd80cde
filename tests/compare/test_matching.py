import pytest

from bot.model.patch import UNKNOWN_PATCH, FileChange, Patch
from bot.model.scan import Severity
from tests.support.comparisons import change, code, counts, failed_test, job, judge, patch, places, warning

SPARE = "int spare;"
SAME = {"unchanged": 1}
SWAPPED = {"new": 1, "fixed": 1}
NO_HUNKS = patch(FileChange(old_path="src/a.c", new_path="src/a.c", hunks=None))


def with_spares(*lines):
    return [SPARE if number in lines else text for number, text in enumerate(code(60), 1)]


@pytest.mark.parametrize("known", [True, False])
def test_a_sixth_twin_among_five_shifted_ones_is_new_at_its_own_line(known):
    old = with_spares(10, 20, 30, 40, 50)
    new = ["// note", *old[:24], SPARE, *old[24:]]
    base, head = job(*map(warning, (10, 20, 30, 40, 50))), job(*map(warning, (11, 21, 26, 32, 42, 52)))
    verdict = judge(base, head, patch(change(old, new)) if known else UNKNOWN_PATCH)
    assert counts(verdict) == {"new": 1, "unchanged": 5}
    assert places(verdict.new) == [("src/a.c", 26)]


def test_an_error_beside_the_changed_line_is_new_and_follows_those_on_changed_lines():
    old = code(40)
    new = [*old[:33], "changed();", *old[34:]]
    head = job(warning(35, "next", severity=Severity.ERROR), warning(34))
    verdict = judge(job(), head, patch(change(old, new)))
    assert [(each.diagnostic.line, each.on_changed_line) for each in verdict.new] == [(34, True), (35, False)]


def test_a_pure_rename_changes_nothing():
    rename = patch(change([], [], to="lib/b.c"))
    assert counts(judge(job(warning()), job(warning(path="lib/b.c")), rename)) == SAME


def test_a_message_may_follow_its_modules_name():
    base = warning(path="old.py", code=None, message="module 'old' has no docstring")
    head = warning(path="new.py", code=None, message="module 'new' has no docstring")
    assert counts(judge(job(base), job(head), patch(change([], [], "old.py", "new.py")))) == SAME


def test_code_moved_to_another_file_takes_its_warning_along():
    moved = patch(change([*code(9), SPARE], code(9)), change(None, [SPARE], "src/b.c"))
    assert counts(judge(job(warning(10)), job(warning(1, path="src/b.c")), moved)) == SAME


def test_a_line_that_stayed_did_not_move_to_a_look_alike():
    changes = patch(change([SPARE], [SPARE, "use(spare);"]), change(code(3), [SPARE, *code(3)], "src/b.c"))
    assert counts(judge(job(warning(1)), job(warning(1, path="src/b.c")), changes)) == SWAPPED


@pytest.mark.parametrize(("removed", "added"), [("int spare = 1;", "int spare = f();"), ("}", "}")])
def test_one_message_about_other_code_is_a_fix_and_a_regression(removed, added):
    changes = patch(change([removed, *code(30)], [*code(30), added]))
    assert counts(judge(job(warning(1)), job(warning(31)), changes)) == SWAPPED


def test_an_edited_line_keeps_its_warning():
    changes = patch(change([*code(5), "int spare = 1;"], [*code(5), "// why", "long spare = 2;"]))
    assert counts(judge(job(warning(6)), job(warning(7, column=10)), changes)) == SAME


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"severity": Severity.ERROR, "code": "-Werror=unused-variable"}, SAME),
        ({}, {"code": None}, SAME),
        ({"message": "unused variable ‘spare’"}, {"column": 5}, SAME),
        ({"message": "'f' is too complex (4 > 3)"}, {"message": "'f' is too complex (6 > 3)"}, SAME),
        ({"message": "'f' defined but not used"}, {"tool": "clang", "message": "unused function 'f'"}, SAME),
        ({}, {"tool": "msvc", "code": "C4101", "message": "'spare': unreferenced local variable"}, SAME),
        ({"message": "leak at 0x7ffe12ab40"}, {"message": "leak at 0x7ffc99cd10"}, SAME),
        ({"message": "cannot read /tmp/a1/x"}, {"message": "cannot read /tmp/b2/x"}, SAME),
        ({}, {"message": "unused variable 'other'"}, SWAPPED),
        ({"message": "unused variable 'v1'"}, {"message": "unused variable 'v2'"}, SWAPPED),
        ({"message": "argument 1 is null"}, {"message": "argument 2 is null"}, SWAPPED),
        ({}, {"code": "-Wshadow", "message": "'spare' shadows a global"}, SWAPPED),
    ],
)
def test_on_an_untouched_line_only_the_same_fault_matches(before, after, expected):
    assert counts(judge(job(warning(**before)), job(warning(**after)))) == expected


def test_a_second_warning_on_a_line_is_new_by_its_column():
    verdict = judge(job(warning(column=20)), job(warning(column=9), warning(column=20)))
    assert [finding.diagnostic.column for finding in verdict.new] == [9]


@pytest.mark.parametrize(
    "changes", [UNKNOWN_PATCH, NO_HUNKS, Patch(complete=False, files=(change([], [], "x"),))]
)
def test_shifted_warnings_match_where_the_patch_is_not_to_be_had(changes):
    base, head = job(warning(3), warning(9, "b")), job(warning(40, "b"), warning(13), warning(50, "c"))
    verdict = judge(base, head, changes)
    assert counts(verdict) == {"new": 1, "unchanged": 2}
    assert places(verdict.new) == [("src/a.c", 50)]


def test_with_no_patch_the_quoted_line_tells_twins_apart():
    base = job(warning(3, source="int spare = 1;"))
    head = job(warning(3, source="int spare = 2;"), warning(30, source="  int spare = 1;"))
    assert places(judge(base, head, UNKNOWN_PATCH).new) == [("src/a.c", 3)]


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("lib/a.c", 7, {"unchanged": 2}),
        ("src/b.c", 3, {"unchanged": 2}),
        ("src/b.c", 7, {"new": 2, "fixed": 2}),
    ],
)
def test_with_no_patch_a_rename_needs_the_same_name_or_place(path, line, expected):
    head = job(warning(line, path=path), warning(25, "b", path))
    assert counts(judge(job(warning(3), warning(20, "b")), head, UNKNOWN_PATCH)) == expected


@pytest.mark.parametrize(("old", "line"), [(code(5), 4), (None, 3)])
def test_a_namesake_in_the_patch_causes_no_false_verdict(old, line):
    changes = patch(change(old, ["// note", *code(5)], "crates/x/src/a.c"))
    assert counts(judge(job(warning(3)), job(warning(line)), changes)) == SAME


def test_an_unplaced_warning_is_known_by_its_context():
    def unplaced(context):
        return warning(None, path=None, column=None, context=context)

    verdict = judge(job(unplaced("one")), job(unplaced("two"), unplaced("one")))
    assert [finding.diagnostic.context for finding in verdict.new] == ["two"]


def test_a_test_is_known_by_its_id_and_not_its_message():
    assert counts(judge(job(failed_test()), job(failed_test(message="KeyError: 'x'")))) == SAME
    assert counts(judge(job(failed_test("t.py::t[1]")), job(failed_test("t.py::t[2]")))) == SWAPPED


def test_a_test_follows_its_renamed_file():
    rename = patch(change([], [], "tests/test_a.py", "tests/unit/test_b.py"))
    assert (
        counts(judge(job(failed_test()), job(failed_test("tests/unit/test_b.py::test_one")), rename)) == SAME
    )


def test_a_test_moved_to_another_file_still_fails_as_before():
    body = ["def test_one():", "    assert 1 == 2"]
    moved = patch(change(body, [], "tests/test_a.py"), change([], body, "tests/test_b.py"))
    assert counts(judge(job(failed_test()), job(failed_test("tests/test_b.py::test_one")), moved)) == SAME


def test_a_renamed_test_still_fails_as_before():
    old, new = ([f"def {name}():", "    assert 1 == 2"] for name in ("test_one", "test_two"))
    base, head = (job(failed_test(f"t.py::{name}", path="t.py", line=2)) for name in ("test_one", "test_two"))
    assert counts(judge(base, head, patch(change(old, new, "t.py")))) == SAME
