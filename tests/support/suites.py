"""Words for stories about a test suite."""

from bot.fake_github import job, step

TIMEOUT = "TimeoutError: no answer"


def suite(*, name="test", total=20, script="pytest", **failing):
    """A pytest job. Each keyword is a test that fails, with its error."""
    lines = [f"FAILED tests/test_q.py::{test} - {error}" for test, error in failing.items()]
    ending = f"{len(failing)} failed, {total - len(failing)} passed" if failing else f"{total} passed"
    return job(name, step(script, "\n".join([*lines, f"=== {ending} in 3.00s ==="]), int(bool(failing))))


def history_checks(repo, commit):
    return [each for each in repo.check_runs.values() if each.head_sha == commit.sha]
