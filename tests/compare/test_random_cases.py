"""Tests whose ids hold a value that differs from run to run."""

import pytest

from tests.support.comparisons import change, counts, failed_test, job, judge, patch, report

SAME = {"unchanged": 1}
SWAPPED = {"new": 1, "fixed": 1}
A, B, C = "user_8f4f8282", "user_d58522e9", "user_07be41c3"


def logged(*values, **fields):
    return job(*(failed_test(f"t.py::test_a[{value}]", path="t.py", line=4) for value in values), **fields)


def reported(value, *passed):
    failed = failed_test(f"t.test_a[{value}]", path="t.py", line=4)
    return job(artifacts=(report(failed, passed_tests=[f"t.test_a[{each}]" for each in passed]),))


@pytest.mark.parametrize("side", [logged, reported])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (A, B),
        (A, "user_fadebcae"),
        ("3f2b8c1e-9d4a-4b7e-8c21-5a6d7e8f9012", "00a1b2c3-1111-4222-9333-444455556666"),
        ("2026-03-01 10:30:07.123456", "2026-03-02 09:01:00.000871"),
        ("Mon Mar 02 10:30:07 UTC 2026", "Tue Mar 03 11:02:59 UTC 2026"),
        ("1772361007", "1772447465"),
        ("0.8444218515250481", "0.13436424411240122"),
        ("localhost:41873", "localhost:35019"),
        ("port-41873", "port-35019"),
        ("/tmp/tmpk3j_x9ab/a.txt", "/tmp/tmpqwhzrtyu/a.txt"),
        ("/tmp/pytest-of-runner/pytest-0/db", "/tmp/pytest-of-runner/pytest-1/db"),
        ("shop.Cart@1b6d3586", "shop.Cart@4554617"),
        ("<Cart object at 0x7f3a1c2b4d90>", "<Cart object at 0x7f99e0a1b2c0>"),
        ("aB3xK9mQ2z", "Zq7Lp0Wv4n"),
    ],
)
def test_a_random_value_makes_no_other_test(side, old, new):
    assert counts(judge(side(old), side(new))) == SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1s", "5s"),
        ("sha256", "sha512"),
        ("100000", "200000"),
        ("2147483647", "4294967295"),
        ("0x7fffffff", "0xffffffff"),
        ("2024-02-29", "2023-02-28"),
        ("2024-01-01T00:00:00", "2024-06-01T12:30:00"),
        ("localhost:8080", "localhost:9090"),
        ("/tmp/a.txt", "/tmp/b.txt"),
        ("ff0000", "00ff00"),
        ("base64UrlSafe", "base32HexLower"),
        (f"{A}-admin", f"{B}-guest"),
    ],
)
def test_values_that_a_person_wrote_are_different_tests(old, new):
    assert counts(judge(logged(old), logged(new))) == SWAPPED


def test_a_title_may_hold_the_random_value():
    base, head = (job(failed_test(f"login › rejects {name}", tool="jest")) for name in (A, B))
    assert counts(judge(base, head)) == SAME


def test_a_value_that_both_sides_ran_is_not_random():
    assert counts(judge(reported(A, B), reported(B, A))) == SWAPPED
    assert counts(judge(reported("17", "42"), reported("42", "17"))) == SWAPPED


def test_a_value_that_the_patch_spells_is_not_random():
    found = judge(logged(A), logged(B), patch(change([A], [B], "users.txt")))
    assert (len(found.new), found.unchanged) == (1, ())


def test_a_list_of_the_tests_shows_that_a_plain_value_is_random():
    assert counts(judge(reported("17", "5"), reported("42", "88"))) == SAME
    assert not judge(reported("17"), reported("42"), patch(change(["a"], ["b"], "t.py"))).unchanged


def test_one_more_random_case_that_fails_is_new():
    assert counts(judge(logged(A), logged(B, C))) == {"new": 1, "unchanged": 1}


def test_each_job_draws_its_own_value():
    base = [logged(A, name="linux"), job(name="mac")]
    assert counts(judge(base, [logged(B, name="linux"), logged(C, name="mac")])) == SAME
