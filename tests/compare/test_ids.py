import re
from itertools import count

import pytest

from bot.compare.inventory import take_inventory
from bot.compare.policy import accept, lookup
from bot.model.scan import Severity
from bot.model.verdict import Acceptance
from tests.support.comparisons import (
    change,
    code,
    counts,
    failed_test,
    job,
    judge,
    logged,
    patch,
    places,
    warning,
)
from tests.support.logs import run

# Lines of a log, each with the id that commit 79e9ed6 gave it. Acceptances are stored under these.
RELEASED_IDS = {
    "./a.py:4:1: C901 'If 4' is too complex (5)": "f93f14",
    "./a.py:20:1: C901 'If 20' is too complex (5)": "7f8705",
    "./a.py:9:1: F401 'os' imported but unused": "ca2f0b443",
    "./b.py:9:1: F401 'os' imported but unused": "ca2f0b3d0",
    "a.c:3:9: warning: leak at 0x7ffe12ab40, first seen on line 2 [-Wleak]": "89cab3",
    "FAILED t.py::test_a[user_8f4f8282] - assert 0": "4cfec3",
    "FAILED t.py::test_a[user_d58522e9] - assert 0": "9d4751",
    "FAILED t.py::test_b[1s] - assert 0": "3be7add12",
    "FAILED t.py::test_b[5s] - assert 0": "3be7ad20b",
    "FAILED t.py::test_c[3f2b8c1e-9d4a-4b7e-8c21-5a6d7e8f9012] - assert 0": "afe2ec",
    "FAILED t.py::test_d[/tmp/tmpk3j_x9ab/a.txt] - assert 0": "2b4760",
    "FAILED t.py::T::test_e - assert 0": "f212e8",
}


def ids(*diagnostics):
    return [finding.id for finding in take_inventory([job(*diagnostics)]).findings]


def ignoring(verdict, *targets):
    return accept(
        verdict, [Acceptance(target=target, user="maintainer", reason="known") for target in targets]
    )


def adding(*lines):
    """The verdict on a new file whose every line draws one message, from a tool that quotes no source."""
    head = job(*(warning(number) for number in range(1, len(lines) + 1)))
    return judge(job(), head, patch(change(None, list(lines))))


def id_at(verdict, line):
    return next(finding.id for finding in verdict.new if finding.diagnostic.line == line)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (warning(), warning(40, path="lib/b.c", column=2)),
        (warning(), warning(severity=Severity.ERROR, code="-Werror=unused-variable")),
        (warning(source="int spare;"), warning(source="\tint  spare;", message="unused variable ‘spare’")),
        (warning(message="redefined from line 3"), warning(message="redefined from line 9")),
        (failed_test("a.py::T::t", "assert 1"), failed_test("tests.b.T.t", "KeyError")),
        (failed_test("a.py::t[user_8f4f8282]"), failed_test("a.py::t[user_d58522e9]")),
        (warning(message="'If 4' is too complex"), warning(message="'If 6' is too complex")),
    ],
)
def test_an_id_lasts_from_push_to_push(before, after):
    assert ids(before) == ids(after)
    assert re.fullmatch("[0-9a-f]{6}", ids(before)[0])


@pytest.mark.parametrize(("line", "released_id"), RELEASED_IDS.items())
def test_a_released_id_still_names_its_diagnostic(line, released_id):
    head = logged(run("make check", *RELEASED_IDS))
    (finding,) = lookup(judge(logged(run("make check")), head), released_id)
    assert finding.diagnostic == head.scan.diagnostics[list(RELEASED_IDS).index(line)]


def test_numbered_cases_of_different_tests_have_different_ids():
    tests = ("N/P.Odd/1", "N/P.Even/1", "ATest::testRows with data set #1")
    assert len({ids(failed_test(test))[0] for test in tests}) == 3


def test_scan_and_diff_give_the_same_ids():
    head = [warning(3), warning(9), warning(12, "old"), warning(20, "fresh")]
    verdict = judge(job(warning(12, "old"), warning(50, "fresh", "src/b.c")), job(*head))
    assert {finding.id for finding in (*verdict.new, *verdict.unchanged)} == set(ids(*head))


def test_twins_get_distinct_ids_across_buckets():
    verdict = judge(job(*map(warning, range(1, 200))), job(*map(warning, range(100, 300))))
    assert len({finding.id for finding in (*verdict.new, *verdict.unchanged, *verdict.fixed)}) == 299


def test_an_old_warning_keeps_its_id_when_a_twin_arrives():
    verdict = judge(job(warning(9)), job(warning(3), warning(9)))
    assert [finding.id for finding in verdict.unchanged] == ids(warning(9))


def test_ids_that_collide_grow_and_still_answer_to_the_short_one():
    seen = {}
    for batch in count():
        many = [warning(name=f"v{batch}_{number}") for number in range(1000)]
        for diagnostic, id in zip(many, ids(*many), strict=True):
            if (first := seen.setdefault(id[:6], diagnostic)) is not diagnostic:
                verdict = judge(job(), job(first, diagnostic))
                assert [len(finding.id) for finding in lookup(verdict, id[:6])] == [9, 9]
                return


def test_an_acceptance_survives_a_rename_and_says_who_and_why():
    verdict = ignoring(
        judge(job(), job(warning(40, path="lib/b.c"), warning(name="b"))), ids(warning())[0].upper()
    )
    assert counts(verdict) == {"new": 1, "accepted": 1}
    assert (verdict.accepted[0].acceptance.user, verdict.accepted[0].acceptance.reason) == (
        "maintainer",
        "known",
    )


def test_an_acceptance_leaves_a_later_twin_with_another_source_line():
    first, twin = warning(9, source="int spare;"), warning(3, source="long spare;")
    assert places(ignoring(judge(job(), job(twin, first)), *ids(first)).accepted) == [("src/a.c", 9)]
    assert counts(ignoring(judge(job(), job(twin)), *ids(first))) == {"new": 1}


def test_an_acceptance_holds_when_a_later_release_reads_the_quoted_line():
    assert counts(ignoring(judge(job(), job(warning(source="int spare;"))), *ids(warning()))) == {
        "accepted": 1
    }


def test_an_id_that_grew_accepts_one_twin_and_not_both():
    assert counts(ignoring(adding("a", "b"), id_at(adding("a"), 1))) == {"new": 1, "accepted": 1}


def test_a_twins_acceptance_stays_with_its_line_as_others_come_and_go():
    target = id_at(adding("a", "b"), 2)
    assert places(ignoring(adding("c", "a", "b"), target).accepted) == [("src/a.c", 3)]
    assert counts(ignoring(adding("b"), target)) == {"accepted": 1}
    assert counts(ignoring(adding("a"), target)) == {"new": 1}


def test_an_acceptance_holds_when_another_compiler_joins():
    gcc, clang = warning(message="unused function 'f'"), warning(message="'f' defined but not used")
    verdict = judge([job(), job()], [job(gcc), job(clang)])
    assert counts(ignoring(verdict, *ids(gcc))) == counts(ignoring(verdict, *ids(clang))) == {"accepted": 1}


@pytest.mark.parametrize("target", ["-Wunused-variable", "-wUNUSED-variable", "-Werror=unused-variable"])
def test_a_code_accepts_its_whole_rule(target):
    head = job(warning(1), warning(2, "b", code="-Werror=unused-variable"), warning(3, "c", code="-Wshadow"))
    assert counts(ignoring(judge(job(), head), target)) == {"new": 1, "accepted": 2}


def test_only_new_findings_are_accepted_but_any_is_looked_up():
    verdict = judge(job(warning(), warning(8, "gone")), job(warning()), patch(change(code(9), code(7))))
    assert ignoring(verdict, "-Wunused-variable", verdict.unchanged[0].id) == verdict
    assert lookup(verdict, verdict.fixed[0].id) == verdict.fixed
    assert len(lookup(verdict, "-WUNUSED-VARIABLE")) == 2
    assert lookup(verdict, "") == lookup(verdict, verdict.fixed[0].id[:3]) == ()
