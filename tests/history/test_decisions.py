"""History's decisions. A line is written oldest first, with a letter for each commit."""

from dataclasses import replace

import pytest

from bot.history.breakage import broken_since, mended_by
from bot.history.counts import count_commits
from bot.history.executions import execution_of
from bot.history.flakes import could_depend_on, in_reruns, is_flaky, renewed
from bot.history.regressions import fewer_tests, lost_tests, slower
from bot.model.history import Breakage, CommitRecord, Error, Execution, JobRecord, Marks, Point, RunRecord
from bot.model.patch import UNKNOWN_PATCH, FileChange, Patch
from bot.model.scan import Cause, Outcome
from tests.store.stored import RUN
from tests.support.comparisons import logged
from tests.support.logs import ERROR, EXIT, run

PASS = Execution(outcome=Outcome.PASSED, steps=("make", "test"), tests=9)
FAIL = replace(
    PASS,
    outcome=Outcome.FAILED,
    cause=Cause.TEST,
    errors=(Error(key="x", test="t", can_flake=True),),
    complete=True,
    failed_step="test",
)
ENDS = {
    "+": [PASS],
    "x": [FAIL],
    "y": [replace(FAIL, errors=(Error(key="y"),))],  # Another test fails.
    "b": [replace(FAIL, cause=Cause.BUILD, errors=(Error(key="b"),), complete=False, failed_step="make")],
    "c": [Execution(outcome=Outcome.CANCELLED, cause=Cause.CANCELLED)],
    "i": [Execution(outcome=Outcome.FAILED, cause=Cause.INFRASTRUCTURE)],
    "r": [FAIL, PASS],  # It passes on a re-run.
    "s": [replace(PASS, steps=("skip",))],  # It passes by skipping its steps.
    "a": [replace(PASS, selective=True)],  # It runs only the affected tests.
}


def line_of(letters):
    """A "." has no run, and a "Y" is a "y" that another scanner read. Commits are named by their index."""
    points = []
    for at, letter in enumerate(letters):
        whole = letter in "+xyYrsa"
        job = JobRecord(
            name="test", executions=ENDS.get(letter.lower()), tools=frozenset({"gcc"}), whole=whole
        )
        scanner, marks = "other" if letter == "Y" else "ours", "some" if whole else "none"
        record = RunRecord(run=replace(RUN, workflow_id=1), scanner=scanner, jobs=(job,), marks=marks)
        commit = CommitRecord(sha=str(at), parent=str(at - 1) if at else "older")
        points.append(Point(commit=commit, runs={} if letter == "." else {1: record}))
    return points[::-1]


def breakage(at):
    return Breakage(workflow_id=1, commit=str(at), job="test", failure=FAIL, scanner="ours")


def spelt(landing):
    if landing is None or not (landing.after or landing.or_earlier):
        return landing and landing.sha
    return f"{landing.after or ''}..{landing.sha}"


@pytest.mark.parametrize(
    ("letters", "since"),
    [
        ("+xxx", "1"),
        ("+x+x", "3"),
        ("+x.cix", "1"),
        ("+yx", "2"),
        ("+.x", "0..2"),
        ("+cix", "0..3"),
        ("+bx", "0..2"),
        ("+Yx", "0..2"),
        ("+sx", "0..2"),
        ("+rx", "0..2"),
        ("+xbx", "0..3"),
        ("xx", "..0"),
        ("..x", "..2"),
    ],
)
def test_a_break_is_dated_by_a_commit_or_a_range_that_holds_it(letters, since):
    assert spelt(broken_since(line_of(letters), breakage(len(letters) - 1))) == since


def test_a_commit_whose_tests_failed_had_built():
    of_build = replace(breakage(2), failure=ENDS["b"][0])
    assert spelt(broken_since(line_of("+xb"), of_build)) == "2"


@pytest.mark.parametrize(
    ("letters", "mended"),
    [
        ("xx++", "2"),
        ("r+", "0"),
        ("x+b", "1"),
        ("x+x+", "3"),
        ("x.+", "0..2"),
        ("xy+", "0..2"),
        (".c+", "0..2"),
        ("x+x", None),
        ("xyb", None),
        ("xsa", None),
    ],
)
def test_a_mend_is_the_first_pass_after_the_last_such_failure(letters, mended):
    assert spelt(mended_by(line_of(letters), breakage(0))) == mended


def test_a_commit_that_a_force_push_removed_is_never_mended():
    assert mended_by(line_of("++"), breakage("gone")) is None


def test_a_commit_that_was_not_checked_is_a_gap_and_never_a_zero():
    stored = {"some": Marks(warnings={"gcc": ("m1", "m2")}), "none": Marks()}
    counts = count_commits(line_of("+.cbx"), stored)
    assert (
        [each.warnings for each in counts]
        == [each.by_tool["gcc"] for each in counts]
        == [2, None, None, None, 2]
    )
    assert [each.failed_jobs for each in counts] == [0, None, None, 1, 1]


def attempts(letters):
    return [replace(ENDS[letter][0], url=f"attempt {at}") for at, letter in enumerate(letters)]


@pytest.mark.parametrize(
    ("letters", "flaky"),
    [
        ("x+", True),
        ("xx+", True),
        ("xi+", True),
        ("xxx+", False),
        ("xixx+", False),
        ("+x", False),
        ("xx", False),
    ],
)
def test_a_flake_has_come_and_gone_on_one_commit(letters, flaky):
    assert is_flaky([seen.sighting for seen in in_reruns("test", attempts(letters), "sha")]) is flaky


def test_only_a_new_sighting_renews_a_flake():
    first, second = ((each.error.key, each) for each in in_reruns("test", attempts("xx+"), "sha"))
    known = renewed({}, [first])
    assert renewed(known, [first]) == {}
    assert len(renewed(known, [first, second])["x"].sightings) == 2


def pytest_job(*failures, script="pytest", total="=== 1 failed in 1.00s ==="):
    return logged(run(script, *failures, total, *([EXIT] if failures else [])))


@pytest.mark.parametrize(
    ("subject", "can_flake"),
    [
        (pytest_job("FAILED t.py::test_a - TimeoutError: no answer"), True),
        (pytest_job("FAILED t.py::test_a - SyntaxError: invalid syntax"), False),
        (
            pytest_job(
                "=== ERRORS ===", "___ ERROR collecting tests/test_a.py ___", "E   ImportError: no such name"
            ),
            False,
        ),
        (logged(run("make", ERROR, EXIT)), False),
    ],
)
def test_code_that_does_not_compile_is_never_flaky(subject, can_flake):
    assert {error.can_flake for error in execution_of(subject).errors} == {can_flake}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("t.py::test_a - assert 1 == 2", "t.py::test_a - assert 3 == 2", True),
        ("t.py::test_a - KeyError: 'x'", "t.py::test_a - KeyError: 'y'", False),
        ("t.py::test_a - KeyError: 'x'", "u.py::test_a - KeyError: 'x'", False),
    ],
)
def test_an_error_is_known_by_its_test_and_its_words(one, other, same):
    first, second = (execution_of(pytest_job(f"FAILED {each}")).keys for each in (one, other))
    assert (first == second) is same


@pytest.mark.parametrize(
    ("test", "path", "depends"),
    [
        ("test_q.py::test_drain", "docs/use.md", False),
        ("test_q.py::test_drain", "q.py", True),
        ("test_q.py::test_drain", "requirements.txt", True),
        ("test_docs.py::test_links", "docs/use.md", True),
        ("test_q.py::test_tutorial", "guide/tutorial.md", True),
    ],
)
def test_only_prose_that_a_test_does_not_name_is_harmless(test, path, depends):
    assert (
        could_depend_on(test, Patch(files=(FileChange(old_path=path, new_path=path, hunks=None),))) is depends
    )
    assert could_depend_on(test, UNKNOWN_PATCH)


@pytest.mark.parametrize(
    ("script", "total", "lost"),
    [
        ("pytest", "69 passed", (412, 69)),
        ("pytest", "400 passed", None),
        ("pytest", "69 passed, 343 skipped", None),
        ("pytest", "69 passed, 343 deselected", None),
        ("pytest tests/unit", "69 passed", None),
    ],
)
def test_tests_are_lost_only_where_the_log_gives_no_reason(script, total, lost):
    head = replace(pytest_job(script=script, total=f"=== {total} in 1.00s ==="), outcome=Outcome.PASSED)
    assert lost_tests(head, pytest_job(total="=== 412 passed in 1.00s ===")) == lost


@pytest.mark.parametrize("script", ["pytest --splits 4 --group 2", "pytest $(git diff --name-only main)"])
def test_a_shard_or_an_affected_only_run_is_known_as_one(script):
    assert not execution_of(pytest_job(script=script, total="=== 69 passed in 1.00s ===")).ran_all


@pytest.mark.parametrize(
    ("usual", "ran", "noted"),
    [
        ([412, 411, 411, 410, 409], 360, True),
        ([412, 411, 200, 199, 198], 360, True),
        ([412, 300, 420, 310, 400], 290, False),
        ([], 360, False),
        ([], 69, True),
    ],
)
def test_fewer_tests_are_judged_against_the_branchs_spread(usual, ran, noted):
    records = [JobRecord(name="test", executions=(replace(PASS, tests=each),)) for each in usual]
    assert bool(fewer_tests("test", 412, ran, records)) is noted


@pytest.mark.parametrize(
    ("usual", "seconds", "noted"),
    [
        ([300, 310, 290, 305, 320], 900, True),
        ([300, 310, 290, 305, 320], 500, False),
        ([300, 800, 290, 305, 850], 900, False),
        ([300] * 19 + [2000], 900, True),
        ([10, 11, 9, 10, 12], 40, False),
        ([300, 310], 900, False),
    ],
)
def test_a_slow_job_is_judged_against_the_branchs_spread(usual, seconds, noted):
    records = [JobRecord(name="test", executions=(PASS,), seconds=each) for each in usual]
    assert bool(slower("test", seconds, records, "main")) is noted
