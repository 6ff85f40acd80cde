import pytest

from bot.model.jobs import Job, Pair
from bot.model.scan import Outcome, Scan, Step
from bot.runs.log_ends import with_endings
from bot.scan.cursor import POST_STEP

DONE, FAILED, OPEN = (Step(outcome=each) for each in (Outcome.PASSED, Outcome.FAILED, Outcome.CUT))
CLOSING = Step(command=POST_STEP, outcome=Outcome.PASSED)


def job(outcome, *steps):
    return Job(name="build", outcome=outcome, scan=Scan(steps=steps, outcome=steps[-1].outcome))


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        pytest.param(job(Outcome.PASSED, OPEN), Outcome.PASSED, id="it ends the same way"),
        pytest.param(job(Outcome.FAILED, FAILED), Outcome.PASSED, id="it ends with its exit code"),
        pytest.param(job(Outcome.PASSED, CLOSING), Outcome.CUT, id="it has the closing lines"),
        pytest.param(job(Outcome.PASSED, DONE, OPEN), Outcome.CUT, id="it has more steps"),
        pytest.param(job(Outcome.FAILED, OPEN), Outcome.CUT, id="it lost its runner"),
        pytest.param(Job(name="build"), Outcome.CUT, id="it has no log"),
    ],
)
def test_the_other_side_tells_whether_a_passed_jobs_log_was_cut(other, expected):
    scan = with_endings(Pair(head=job(Outcome.PASSED, OPEN), base=other)).head.scan
    assert (scan.outcome, scan.steps[-1].outcome) == (expected, expected)
