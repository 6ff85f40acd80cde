"""GitHub's list of a job's steps outranks the log's guess at which one failed."""

from datetime import datetime

import pytest

from bot.compare.inventory import take_inventory
from bot.model.jobs import Job, ListedStep
from bot.model.scan import Outcome
from tests.support.logs import EXIT, action, run, scan

START = datetime.fromisoformat("2026-03-01T10:00:00Z").timestamp()
SHIP, TIDY = run("./ship", "the key has expired", EXIT), run("./tidy", "nothing was shipped", EXIT)
SILENT = action(
    "demo/brew@v1", "##[command]/usr/bin/docker run --name a --workdir /github/workspace b", "dry"
)


def failure(steps, failed):
    """Each step takes a minute."""
    lines = [f"2026-03-01T10:0{at}:00.1234567Z {line}\n" for at, step in enumerate(steps) for line in step]
    listed = tuple(
        ListedStep(
            name=f"Step {at}", number=at, started_at=START + 60 * at, completed_at=START + 60 * at + 59
        )
        for at in failed
    )
    job = Job(name="ci", outcome=Outcome.FAILED, scan=scan("".join(lines)), stopped_steps=listed)
    return take_inventory([job]).failures[0]


@pytest.mark.parametrize(
    ("steps", "failed", "excerpt"),
    [
        ([SHIP, TIDY], [], "nothing was shipped"),
        ([SHIP, TIDY], [0, 1], "the key has expired"),
        ([SHIP, TIDY], [1], "nothing was shipped"),
        ([SHIP, run("cp out/* site", "cp: no such folder", EXIT)], [1], "cp: no such folder"),
        ([SILENT, run("./tidy", "done")], [0], "dry"),
        ([SHIP, run("exit 1", EXIT)], [1], "the key has expired"),
    ],
)
def test_the_first_step_that_github_lists_as_failed_is_quoted(steps, failed, excerpt):
    assert failure(steps, failed).excerpt == excerpt


def test_that_step_is_named():
    found = failure([SHIP, TIDY], [0, 1])
    assert (found.step, found.command) == ("Step 0", "./ship")
