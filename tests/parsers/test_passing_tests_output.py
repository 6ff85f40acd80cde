"""What a test prints is no diagnostic if the test passes."""

import pytest

from tests.support.logs import job, places, run, scan

WARNING = "src/till.c:4:1: warning: unused variable 'n' [-Wunused-variable]"
PYTEST = "===== test session starts ====="
GTEST = ["[==========] Running 1 test from 1 test suite.", "[ RUN      ] Till.Opens"]


@pytest.mark.parametrize(
    ("before", "after", "reported"),
    [
        ([PYTEST], ["PASSED"], False),
        ([PYTEST], [".", "===== 1 passed in 0.01s ====="], False),
        ([PYTEST], ["F", "===== FAILURES ====="], True),
        ([PYTEST], [], True),
        ([PYTEST, "===== 1 passed in 0.01s ====="], [PYTEST, "===== 1 passed in 0.01s ====="], True),
        (["running 1 test"], ["test opens ... ok", "test result: ok. 1 passed"], False),
        (["running 1 test"], ["test result: FAILED. 0 passed"], True),
        (["running 1 test"], ["running 1 test", "test result: ok. 1 passed"], True),
        (["> mocha", "", "  Till"], ["    ✔ opens"], False),
        (["> node --test"], ["✔ opens (1.5ms)"], False),
        (["✔ shuts (1.5ms)"], ["✔ opens (1.5ms)"], False),
        (["✔ shuts (1.5ms)", "ℹ duration_ms 9.5"], ["✔ opens (1.5ms)"], True),
        (GTEST, ["[       OK ] Till.Opens (0 ms)"], False),
        (GTEST, [*GTEST, "[       OK ] Till.Opens (0 ms)"], True),
    ],
)
def test_a_message_among_tests_counts_unless_a_pass_follows(before, after, reported):
    found = places(scan(job(run("./ci", *before, WARNING, *after))))
    assert found == ([("src/till.c", 4)] if reported else [])


@pytest.mark.parametrize(
    ("command", "after", "reported"),
    [
        ("go test -v ./...", ["--- PASS: TestOpens (0.00s)"], False),
        ("go test -v ./...", ["=== RUN   TestOpens", "--- PASS: TestOpens (0.00s)"], True),
        ("python -m unittest -v", ["ok"], False),
        ("npx mocha", ["    ✔ opens"], False),
        ("npx mocha", ["    1) opens"], True),
        ("make && npx mocha", ["", "  Till", "    ✔ opens"], True),
        ("node --test", ["✔ opens (1.5ms)"], False),
        ("make && node --test", ["✔ opens (1.5ms)"], True),
        ("make && python -m unittest -v", ["test_opens (till.Till.test_opens) ... ok"], True),
    ],
)
def test_a_runner_without_an_opening_line_is_known_by_its_command(command, after, reported):
    assert places(scan(job(run(command, WARNING, *after)))) == ([("src/till.c", 4)] if reported else [])


def test_a_comment_in_tap_is_a_tests_output():
    lines = ["TAP version 13", "# src/cart.c:9:1: error: quoted", "ok 1 - opens", "1..1", WARNING]
    assert places(scan(job(run("./ci", *lines)))) == [("src/till.c", 4)]
