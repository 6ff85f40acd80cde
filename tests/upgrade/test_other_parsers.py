"""What an earlier release's parsers made of some output, against today's reading of it."""

from dataclasses import replace

import pytest

from bot.compare.policy import accept
from bot.model.jobs import ScannedFile
from bot.model.verdict import Acceptance
from bot.runs.stored_scans import _outdated
from tests.support.comparisons import counts, job, judge, warning


def earlier(*diagnostics):
    read = job(*diagnostics)
    return replace(read, scan=_outdated(ScannedFile(name="log", scan=read.scan)).scan)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (warning(), warning(path="packages/cart/src/a.c")),
        (warning(), warning(None, column=None)),
        (warning(None, path=None, message="src/a.c(3) spare is unused"), warning()),
    ],
    ids=["a fuller path", "a whole file", "a place at last"],
)
def test_what_is_only_read_differently_is_neither_new_nor_fixed(then, now):
    assert counts(judge(earlier(then), job(now))) == {"unverified": 1, "uncompared": 1}
    assert counts(judge(job(now), earlier(then))) == {"unverified": 1, "uncompared": 1}


def test_its_other_diagnostics_still_count():
    then, now = warning(3, "gone"), warning(30, "other")
    assert counts(judge(earlier(then), job(now))) == {"fixed": 1, "uncompared": 1}
    assert counts(judge(job(now), earlier(then))) == {"new": 1, "unverified": 1}


def test_an_id_stays_accepted_once_the_file_that_its_message_names_has_a_fuller_path():
    message = "src/a.c has no newline at its end"
    [then] = judge(job(), job(warning(message=message))).new
    now = judge(job(), job(warning(path="packages/cart/src/a.c", message=message)))
    assert counts(accept(now, [Acceptance(target=then.id, user="maintainer", reason="")])) == {"accepted": 1}
