"""The scorer finds each kind of wrong answer, and allows each kind of right one."""

import pytest

from tests.corpus.scorer import diff_faults, scan_faults

HERE, THERE = {"path": "a.c", "line": 1}, {"path": "a.c", "line": 2}
WARNING = HERE | {"kind": "code", "severity": "warning", "code": "W1", "message": "unused", "test": None}
TEST = WARNING | {"kind": "test", "test": "suite::test_net"}
UNPLACED = WARNING | {"path": None, "line": None}
FAILURE = {"job": "build", "cause": "build", "origin": "new"}


@pytest.mark.parametrize(
    ("expected", "reported", "faults"),
    [
        ({"diagnostics": [HERE]}, [WARNING, WARNING], 1),
        ({"diagnostics": [HERE, HERE]}, [WARNING], 1),
        ({"diagnostics": [HERE | {"severity": "error"}]}, [WARNING], 2),
        ({"diagnostics": [HERE | {"code": "W12"}]}, [WARNING], 2),
        ({"diagnostics": [HERE | {"code": ["W0", "W1"]}]}, [WARNING], 0),
        ({"diagnostics": [{"either": [HERE, THERE]}, HERE]}, [WARNING, WARNING | THERE], 0),
        ({"failed_tests": ["test_net"]}, [TEST], 0),
        ({"failed_tests": ["test_gross"]}, [TEST], 2),
        ({"optional": [HERE, {"test": "suite"}]}, [WARNING, TEST, UNPLACED], 0),
        ({"decoys": ["unused"]}, [UNPLACED], 1),
        ({"cause": None}, [], 1),
        ({"cause": ["test"]}, [], 1),
        ({"cause": ["test", "build"]}, [], 0),
    ],
)
def test_scans(expected, reported, faults):
    assert len(scan_faults(expected, {"diagnostics": reported, "failures": [FAILURE]})) == faults


@pytest.mark.parametrize(
    ("expected", "reported", "faults"),
    [
        ({"new": [HERE]}, {"uncompared": [WARNING]}, 2),
        ({"new": [HERE], "either": [{"new": [], "uncompared": [HERE]}]}, {"uncompared": [WARNING]}, 0),
        ({"unchanged": 2}, {"unchanged": [WARNING, UNPLACED]}, 1),
        ({}, {"fixed": [UNPLACED]}, 1),
        ({"new": [HERE]}, {"new": [WARNING, UNPLACED]}, 0),
        ({"origins": {"build": ["new", None]}}, {}, 0),
        ({"origins": {"build": ["base"], "lint": [None]}}, {}, 2),
    ],
)
def test_comparisons(expected, reported, faults):
    output = {name: [] for name in ("new", "fixed", "unverified", "uncompared", "unchanged")}
    assert len(diff_faults(expected, output | {"failures": [FAILURE]} | reported)) == faults
