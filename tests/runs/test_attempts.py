import pytest

from bot.model.github import ListedArtifact, ListedJob, Run
from bot.model.scan import Outcome
from bot.runs.attempts import all_attempts, cancelled_together, current_artifacts, likeliest_timeouts


def latest_attempts(run, jobs):
    return all_attempts(run, jobs)[0]


def run(attempt=1, rerunning=False, conclusion=None):
    nameless = dict.fromkeys(("branch", "head_repo_id", "head_owner")) | {"conclusion": conclusion}
    known = {"workflow_id": 1, "workflow": "CI", "path": "", "event": "push", "commit": "c", "created_at": 0}
    return Run(id=7, attempt=attempt, rerunning=rerunning, finished=True, **known, **nameless)


def listed(name, conclusion="success", span=(0, 10), *, attempt=1, id=0, runner=True, labels=True):
    return ListedJob(
        id=id,
        attempt=attempt,
        name=name,
        url=None,
        conclusion=conclusion,
        started_at=span[0],
        completed_at=span[1],
        had_runner=runner,
        asked_for_runner=labels,
    )


@pytest.mark.parametrize(
    ("conclusion", "runner", "outcome", "ran"),
    [
        ("success", True, Outcome.PASSED, True),
        ("failure", False, Outcome.FAILED, True),
        ("timed_out", True, Outcome.TIMED_OUT, True),
        ("cancelled", True, Outcome.CANCELLED, True),
        ("cancelled", False, Outcome.CANCELLED, False),
        ("skipped", False, Outcome.SKIPPED, False),
        ("invented_later", True, Outcome.SKIPPED, False),
        (None, True, Outcome.UNKNOWN, True),
    ],
)
def test_a_conclusion_gives_the_outcome_and_whether_there_may_be_a_log(conclusion, runner, outcome, ran):
    [attempt] = latest_attempts(run(), [listed("build", conclusion, runner=runner)])
    assert (attempt.outcome, attempt.ran) == (outcome, ran)


@pytest.mark.parametrize(("conclusion", "attempts"), [("success", 0), ("failure", 0), ("cancelled", 1)])
def test_what_neither_had_nor_asked_for_a_runner_is_a_job_only_if_it_was_stopped(conclusion, attempts):
    assert len(latest_attempts(run(), [listed("report", conclusion, runner=False, labels=False)])) == attempts


@pytest.mark.parametrize(
    ("ended", "others", "labels", "is_job"),
    [
        pytest.param("success", [listed("build")], True, False, id="a job's failure would fail the run"),
        pytest.param("failure", [listed("build")], True, True, id="it asked for a runner"),
        pytest.param("failure", [listed("build")], False, False, id="only it has no labels"),
        pytest.param("failure", [listed("build", labels=False)], False, True, id="nothing else failed"),
        pytest.param("failure", [listed("build", "failure", labels=False)], False, False, id="another did"),
        pytest.param("startup_failure", [], False, False, id="the run never began"),
    ],
)
def test_the_runs_conclusion_tells_whether_a_failure_with_no_runner_is_a_jobs(ended, others, labels, is_job):
    jobs = [*others, listed("doubtful", "failure", runner=False, labels=labels)]
    assert (
        "doubtful" in [attempt.name for attempt in latest_attempts(run(conclusion=ended), jobs)]
    ) is is_job


@pytest.mark.parametrize("span", [(None, None), (0, 10)])
@pytest.mark.parametrize("first_listed", [0, 1])
def test_executions_whose_times_do_not_differ_are_not_taken_for_each_other(span, first_listed):
    jobs = [listed("build", span=span, attempt=number, id=number) for number in (1, 2)]
    assert latest_attempts(run(), jobs[:1])[0].key != latest_attempts(run(2), jobs[first_listed:])[0].key


FIRST = [listed("lint", span=(0, 60), id=1), listed("test", "failure", (0, 30), id=2)]
CARRIED = listed("lint", span=(0, 60), attempt=2, id=3)
AGAIN = listed("test", span=(100, 130), attempt=2, id=4)


@pytest.mark.parametrize("second", [[CARRIED, AGAIN], [AGAIN]])
def test_a_partial_rerun_replaces_only_what_ran_again(second):
    lint_before, test_before = latest_attempts(run(), FIRST)
    lint, test = latest_attempts(run(2), FIRST + second)
    assert (lint.key, lint.earlier) == (lint_before.key, ())
    assert (test.outcome, test.earlier) == (Outcome.PASSED, (test_before,))


def test_an_attempt_under_way_does_not_speak():
    assert latest_attempts(run(rerunning=True), [*FIRST, CARRIED, AGAIN]) == latest_attempts(run(), FIRST)


def test_jobs_that_share_a_name_have_keys_of_their_own():
    one, other = latest_attempts(run(), [listed("cut...", id=1), listed("cut...", id=2)])
    assert one.has_twin and other.has_twin
    assert one.key != other.key


@pytest.mark.parametrize(
    ("made", "claims", "kept"),
    [
        pytest.param({1: 50, 2: 40}, {}, [1], id="the later of two, whatever its id"),
        pytest.param({1: 29}, {"old test": {1}}, [], id="claimed by what was replaced"),
        pytest.param({1: 29}, {"lint": {1}}, [1], id="claimed by what was carried over"),
        pytest.param({1: 29}, {}, [], id="made as the replaced job ended"),
        pytest.param({1: -1}, {}, [], id="made just outside the replaced job's times"),
        pytest.param({1: 59}, {}, [1], id="made as the other job ended"),
        pytest.param({1: 29}, {"old test": {9}}, [1], id="not among the replaced job's uploads"),
        pytest.param({1: 59, 2: 129}, {"lint": {1}, "test": {2}}, [1, 2], id="one name, two jobs"),
    ],
)
def test_which_artifacts_of_one_name_outlast_a_rerun(made, claims, kept):
    attempts = lint, test = latest_attempts(run(2), [*FIRST, CARRIED, AGAIN])
    keys = {"lint": lint.key, "test": test.key, "old test": test.earlier[0].key}
    artifacts = [
        ListedArtifact(id=n, name="a", size=1, expired=False, created_at=at) for n, at in made.items()
    ]
    uploads = {keys[name]: frozenset(ids) for name, ids in claims.items()}
    assert [artifact.id for artifact in current_artifacts(artifacts, attempts, uploads)] == kept


def test_cancelled_jobs_are_grouped_by_their_ends_and_the_first_and_longest_are_suspected():
    spans = {"first": (50, 100), "longest": (0, 110), "last": (60, 120), "apart": (0, 900)}
    attempts = latest_attempts(run(), [listed(name, "cancelled", span) for name, span in spans.items()])
    group, apart = cancelled_together(attempts)
    assert [attempt.name for attempt in apart] == ["apart"]
    assert [attempt.name for attempt in likeliest_timeouts(group, few=2)] == ["first", "longest"]
    assert likeliest_timeouts(group, few=3) == group
