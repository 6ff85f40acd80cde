import re

import pytest

from bot.demo.scenario import stage

QUOTED_SOURCE = re.compile(r"Z (?P<path>\S+):(?P<line>\d+):\d+: warning: .*\n\S+ +\d+ \| (?P<source>.*)")


async def test_the_bundled_logs_quote_the_bundled_sources(github):
    pull, events = stage(github)
    assert [event.payload["workflow_run"]["conclusion"] for event in events] == ["success", "failure"]
    for run in pull.repo.runs.values():
        quotes = QUOTED_SOURCE.findall(run.job("build").log.decode())
        assert len(quotes) == 4
        for path, line, source in quotes:
            assert run.trigger.head.files[path].decode().split("\n")[int(line) - 1] == source


@pytest.mark.parametrize(
    ("log", "conclusion"),
    [
        (b"a.c:1:1: warning: unused variable 'n' [-Wunused-variable]\n", "success"),
        (b"a.c:1:1: error: 'n' undeclared\nmake: *** [Makefile:2: a.o] Error 1\n", "failure"),
        (b"2026-01-05T10:00:00.0000000Z ##[error]Process completed with exit code 1.\n", "failure"),
        (b"2026-01-05T10:00:00.0000000Z ##[error]The operation was canceled.\n", "cancelled"),
    ],
)
async def test_a_given_log_is_served_as_it_is_with_the_conclusion_that_it_shows(github, log, conclusion):
    pull, events = stage(github, b"all is well\n", log)
    head = pull.repo.runs[events[-1].payload["workflow_run"]["id"]]
    assert (head.job("build").log, head.latest.conclusion) == (log, conclusion)
