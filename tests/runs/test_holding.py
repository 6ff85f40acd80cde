from dataclasses import replace

from bot.limits import KB
from bot.model.jobs import ScannedFile
from bot.model.scan import Scan, Step
from bot.runs.memory_budget import Holding
from tests.support.comparisons import counts, job, judge, warning


def leg(*more):
    diagnostics = (*(warning(line, f"name_{line}") for line in range(1, 21)), *more)
    step = Step(script="make", built=frozenset(f"src/{number}.c" for number in range(20)))
    return ScannedFile(name="log", scan=Scan(diagnostics=diagnostics, steps=(step,)))


def test_what_legs_have_in_common_is_held_once_and_nothing_is_changed():
    holding, given = Holding(), [leg(warning(99, text="one")), leg(warning(99, text="other"))]
    first, second = (holding.take(each).scan for each in given)
    assert [first, second] == [each.scan for each in given]
    assert [a is b for a, b in zip(first.diagnostics, second.diagnostics, strict=True)] == [True] * 20 + [
        False
    ]
    assert first.steps[0].built is second.steps[0].built


def test_repeats_fit_where_distinct_diagnostics_do_not_and_then_silence_proves_nothing():
    holding = Holding(128 * KB)
    assert [holding.take(leg()).scan.incomplete for _ in range(10)] == [None] * 10
    whole = leg(*(warning(line, "other") for line in range(100, 200)))
    cut = holding.take(whole).scan
    assert cut.incomplete == "the results take more than 128 KB, the limit for one run"
    lost = 120 - len(cut.diagnostics)
    assert 0 < lost < 100
    verdict = judge(replace(job(), scan=whole.scan), replace(job(), scan=cut))
    assert counts(verdict) == {"unchanged": 120 - lost, "unverified": lost}
