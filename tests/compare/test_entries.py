"""One entry for each distinct diagnostic, under its real path and place."""

import pytest

from bot.compare.inventory import take_inventory
from bot.compare.policy import fails
from bot.compare.verdict import compare
from bot.model.jobs import Annotation, Comparison, Pair
from bot.model.patch import UNKNOWN_PATCH
from bot.model.scan import Kind, Severity
from bot.model.verdict import VersionChange
from tests.support.comparisons import (
    change,
    code,
    counts,
    error,
    failed_test,
    job,
    judge,
    notice,
    patch,
    places,
    report,
    warning,
)

SAID = "Use the new API"
ANNOTATION = Annotation(level="warning", message=SAID, path="src/a.c", line=3)


def findings(*jobs):
    return take_inventory(jobs).findings


def test_the_same_warning_in_285_jobs_is_one_entry():
    (finding,) = findings(*(job(warning(), name=f"build ({leg})") for leg in range(285)))
    assert len(finding.jobs) == 285


def test_a_job_that_makes_it_an_error_makes_the_entry_one():
    promoted = warning(severity=Severity.ERROR, code="-Werror=unused-variable")
    (finding,) = findings(job(warning()), job(promoted, name="strict"))
    assert finding.diagnostic.severity is Severity.ERROR


def test_two_compilers_wordings_are_one_entry_whichever_job_is_first():
    gcc = job(warning(message="'f' defined but not used"), name="gcc")
    clang = job(warning(tool="clang", message="unused function 'f'", column=12), name="clang")
    (one,), (other,) = findings(gcc, clang), findings(clang, gcc)
    assert (one.id, len(one.jobs)) == (other.id, 2)


@pytest.mark.parametrize("other", [warning(column=20), warning(name="other"), warning(code="-Wother")])
def test_what_one_log_tells_apart_stays_apart(other):
    assert len(findings(job(warning(), other))) == 2


def test_a_report_repeats_its_log_in_other_words():
    logged = warning(tool="ruff", code="F401", message="`os` imported but unused")
    reported = warning(tool="Ruff", code="ruff/F401", message="Module 'os' is never used.", column=None)
    (finding,) = findings(job(logged, artifacts=(report(reported),)))
    assert finding.diagnostic == logged


@pytest.mark.parametrize(
    ("in_log", "in_report", "expected"),
    [
        ("tests/test_a.py::T::t", "tests.test_a.T.t", 1),
        ("tests/test_a.py::t[a.b/c]", "tests.test_a.t[a.b/c]", 1),
        ("CartTest > adds()", "com.shop.CartTest.adds", 1),
        ("src/cart.test.js › cart › adds one", "cart adds one", 1),
        ("tests/test_a.py::t", "tests.test_b.t", 2),
        ("tests/test_a.py::t[1]", "tests.test_a.t[2]", 2),
    ],
)
def test_a_log_and_a_report_spell_one_test_differently(in_log, in_report, expected):
    reported = (report(failed_test(in_report)),)
    assert len(findings(job(failed_test(in_log), artifacts=reported))) == expected
    verdict = judge(job(failed_test(in_log)), job(artifacts=reported))
    assert len(verdict.unchanged) == 2 - expected


def test_a_warning_that_spreads_to_another_job_or_leaves_one_is_unchanged():
    base, head = [job(warning()), job(name="other")], [job(), job(warning(), name="other")]
    assert counts(judge(base, head)) == {"unchanged": 1}


def test_workflows_with_different_baselines_share_their_entries():
    shifted = patch(change(code(9), ["// note", *code(9)]))
    older = Pair(base=job(warning(3), warning(5, "gone"), warning(7, "kept")), head=job(warning(4)))
    newer = Pair(base=job(warning(6, "gone"), name="b"), head=job(warning(4), warning(8, "kept"), name="b"))
    verdict = compare([Comparison(pairs=(older,), patch=shifted), Comparison(pairs=(newer,), patch=patch())])
    assert counts(verdict) == {"unchanged": 2, "fixed": 1}
    assert len(verdict.fixed[0].jobs) == 2


def test_places_in_a_test_merge_are_shown_in_the_head_commit():
    from_head = patch(change(code(9), [*code(2, 100), *code(9)]))
    merged = Comparison(pairs=(Pair(base=job(), head=job(warning(7))),), patch=patch(), from_head=from_head)
    pushed = Comparison(pairs=(Pair(base=None, head=job(warning(5), name="push")),))
    verdict = compare([merged, pushed])
    assert (counts(verdict), places(verdict.new)) == ({"new": 1}, [("src/a.c", 5)])


def test_twins_on_lines_that_only_the_merge_has_stay_two():
    from_head = patch(change(code(9), [*code(2, 100), *code(9)]))
    both = job(warning(1), warning(2))
    assert counts(judge(both, both, from_head=from_head)) == {"unchanged": 2}


@pytest.mark.parametrize(
    ("printed", "tree", "expected"),
    [
        ("index.rst", {"docs/index.rst"}, "docs/index.rst"),
        ("index.rst", {"docs/index.rst", "api/index.rst"}, "index.rst"),
        ("index.rst", {"docs/index.rst", "index.rst"}, "index.rst"),
        ("index.rst", {"docs/my_index.rst"}, "index.rst"),
        ("../lib/a.cpp", {"lib/a.cpp"}, "lib/a.cpp"),
        ("/project/lib/a.cpp", {"lib/a.cpp"}, "lib/a.cpp"),
        ("/usr/include/stdio.h", {"include/stdio.h"}, "/usr/include/stdio.h"),
    ],
)
def test_a_path_is_resolved_only_when_one_file_fits(printed, tree, expected):
    verdict = judge(job(), job(warning(path=printed)), tree=frozenset(tree))
    assert places(verdict.new) == [(expected, 3)]


def test_each_side_is_resolved_in_its_own_tree():
    both, moved = job(warning(path="index.rst")), patch(change([], [], "doc/index.rst", "docs/index.rst"))
    assert places(judge(both, both, moved, tree=frozenset({"docs/index.rst"})).unchanged) == [
        ("docs/index.rst", 3)
    ]


def test_a_path_that_the_patch_makes_ambiguous_still_matches():
    both, added = job(warning(path="index.rst")), patch(change(None, ["Title"], "api/index.rst"))
    tree = frozenset({"docs/index.rst", "api/index.rst"})
    assert counts(judge(both, both, added, tree=tree)) == {"unchanged": 1}


def test_two_spellings_of_a_file_are_one_without_a_tree():
    spellings = job(
        warning(path="/project/lib/a.cpp"), warning(path="../lib/a.cpp"), warning(path="/project/b.h")
    )
    assert places(findings(spellings)) == [("b.h", 3), ("lib/a.cpp", 3)]


def test_a_bare_name_is_not_taken_for_a_file_under_another_root():
    assert len(findings(job(warning(path="/vendor/zlib/util.c"), warning(path="util.c")))) == 2


def test_an_annotation_gives_a_notice_its_place_back():
    (finding,) = judge(job(), job(notice(SAID), annotations=(ANNOTATION,))).new
    assert (finding.diagnostic.kind, finding.ambient, places([finding])) == (
        Kind.CODE,
        False,
        [("src/a.c", 3)],
    )


def test_an_annotation_does_not_double_a_parsed_diagnostic():
    assert len(findings(job(notice(SAID), warning(message=SAID), annotations=(ANNOTATION,)))) == 1


def test_an_annotation_without_a_file_leaves_a_notice_as_it_is():
    nowhere = Annotation(level="warning", message=SAID, path=".github", line=1)
    assert findings(job(notice(SAID), annotations=(nowhere,)))[0].diagnostic == notice(SAID)


def test_annotations_on_one_side_only_make_nothing_new_or_fixed():
    second = Annotation(level="warning", message=SAID, path="src/b.c", line=8)
    plain, annotated = job(notice(SAID)), job(notice(SAID), annotations=(ANNOTATION, second))
    assert counts(judge(plain, annotated)) == {"unchanged": 1, "uncompared": 1}
    assert counts(judge(annotated, plain)) == {"unchanged": 1, "unverified": 1}


@pytest.mark.parametrize(
    ("diagnostic", "on_warning", "on_error"),
    [
        (warning(), True, False),
        (error(), True, True),
        (notice("Node.js 16 actions are deprecated"), False, False),
        (warning(path="/usr/include/c++/13/vector"), False, False),
        (error(path="/usr/include/c++/13/vector"), True, True),
    ],
)
def test_what_comes_and_goes_by_itself_never_meets_fail_on(diagnostic, on_warning, on_error):
    verdict = judge(job(), job(diagnostic))
    assert counts(verdict) == {"new": 1}
    assert (fails(verdict, Severity.WARNING), fails(verdict, Severity.ERROR)) == (on_warning, on_error)


def test_fail_on_minds_which_test_fails_and_not_how_many():
    base = job(failed_test("t.py::one"))
    assert not fails(judge(base, base, UNKNOWN_PATCH), Severity.ERROR)
    assert fails(judge(base, job(failed_test("t.py::two")), UNKNOWN_PATCH), Severity.ERROR)


def test_a_changed_compiler_is_named_only_for_warnings_away_from_the_changes():
    base = job(versions={"gcc": "13.2", "node": "20"})
    head = job(warning(), versions={"gcc": "14.1", "node": "20", "go": "1.22"})
    assert judge(base, head).version_changes == (VersionChange(tool="gcc", base="13.2", head="14.1"),)
    assert judge(base, head, patch(change(code(2), code(3)))).version_changes == ()
