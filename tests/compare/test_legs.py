"""The legs of a matrix, which hold the very same diagnostics."""

import random
from dataclasses import replace

import pytest

from bot.model.jobs import Artifact, ScannedFile
from bot.model.scan import Outcome
from tests.support.comparisons import BUCKETS, counts, failed_test, job, judge, report, warning


def _facts(verdict):
    return {
        (bucket, each.id, each.diagnostic, frozenset(each.jobs))
        for bucket in BUCKETS
        for each in getattr(verdict, bucket)
    }


@pytest.mark.parametrize("seed", range(20))
def test_shared_diagnostics_are_judged_as_copies_of_them_are(seed):
    stock = [warning(line, f"name_{line}") for line in range(1, 9)]

    def verdict(take):
        chance = random.Random(seed)

        def leg(number):
            built = job(*map(take, chance.sample(stock, chance.randrange(5))), name=f"build ({number})")
            lost = replace(built, scan=None, problem="its log has expired")
            return lost if chance.random() < 0.25 else built

        return judge([leg(n) for n in range(4)], [leg(n) for n in range(4)])

    assert _facts(verdict(lambda each: each)) == _facts(verdict(replace)) != set()


def test_a_report_missing_from_an_artifact_that_was_cut_short_may_have_been_written():
    cut = Artifact(name="results", files=(ScannedFile(name="results", problem="it is too large"),))
    base = job(artifacts=(cut,), outcome=Outcome.PASSED)
    assert counts(judge(base, job(artifacts=(report(failed_test()),)))) == {"uncompared": 1}
