"""`logscan demo`."""

import json
import re

import pytest

from tests.support.server import logscan
from tests.support.shared import SHARED, needs_shared
from tests.support.stories import warning


async def demo(*logs):
    """What it prints, and the counts in that."""
    done = await logscan("demo", *logs)
    assert done.returncode == 0, done.stderr
    summary = json.loads(re.search(r"logscan:summary (.*) -->", done.stdout)[1])
    return done.stdout, {name: value for name, value in summary.items() if isinstance(value, int) and value}


async def test_it_shows_a_new_warning_a_fixed_one_and_a_failed_job():
    printed = " ".join((await demo())[0].split())  # It is wrapped to the terminal's width.
    assert "2 jobs failed, 1 new error, 1 new test failure, 1 new warning, 1 fixed" in printed
    assert "-Wreturn-type" in printed and "black tools/summary.py" in printed


async def test_two_logs_are_served_as_the_base_and_the_head(tmp_path):
    (tmp_path / "base.log").write_text(warning("kept", 3) + warning("gone", 9))
    (tmp_path / "head.log").write_text(warning("fresh", 2) + warning("kept", 5))
    _, counts = await demo(tmp_path / "base.log", tmp_path / "head.log")
    assert counts == {"new": 1, "fixed": 1, "unchanged": 1}


@needs_shared
async def test_two_warnings_cut_out_of_the_sample_are_new(tmp_path):
    head = SHARED / "samples" / "docsrs-build-log.txt"
    pieces = re.split(r"(?=warning: )", head.read_text())
    (tmp_path / "base.log").write_text("".join(pieces[:4] + pieces[5:12] + pieces[13:]))
    _, counts = await demo(tmp_path / "base.log", head)
    assert counts == {"new": 2, "unchanged": 19}


@pytest.mark.parametrize(
    ("logs", "cause"),
    [(["README.md"], "give two logs"), (["none.log", "README.md"], "none.log: No such file")],
)
async def test_bad_arguments_get_one_line(logs, cause):
    done = await logscan("demo", *logs)
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True)
