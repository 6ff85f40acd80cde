"""Other people's failed jobs keep their causes, whatever passing log they are compared with."""

import json
from dataclasses import replace

import pytest

from bot.compare.inventory import take_inventory
from bot.model.jobs import Job
from bot.model.scan import Outcome
from tests.support.comparisons import judge
from tests.support.logs import scan
from tests.support.shared import SHARED, needs_shared


def is_right(expect, failures):
    if expect.get("clean"):
        return not failures
    return any(
        failure.cause in expect.get("cause_kind", [failure.cause])
        and any(text in failure.excerpt for text in expect.get("cause_contains", [""]))
        for failure in failures
    )


def passing(scanned, tail):
    """The same job, had it passed and printed these lines in the step that failed."""
    steps = tuple(replace(step, outcome=Outcome.PASSED, tail=tuple(tail)) for step in scanned.steps)
    return Job(
        name="ci", scan=replace(scanned, steps=steps, diagnostics=(), breakdown=None, outcome=Outcome.PASSED)
    )


@needs_shared
@pytest.mark.parametrize(("name", "least"), [("wild", 58), ("public", 67)])
def test_causes_are_right_alone_and_beside_a_passing_log(name, least):
    folder, right, unrelated = SHARED / "corpus" / name, 0, ["Hello"]
    for case in json.loads((folder / "manifest.json").read_bytes()):
        expect = case["expect"]
        if not expect.keys() & {"cause_kind", "cause_contains", "clean"}:
            continue
        scanned = scan((folder / case["file"]).read_bytes())
        head = Job(name="ci", scan=scanned)
        if not is_right(expect, take_inventory([head]).failures):
            continue
        right += 1
        if scanned.breakdown is None:
            continue
        tail, texts = scanned.steps[scanned.breakdown.step].tail, expect.get("cause_contains", [])
        harmless = [line for line in tail if not any(text in line for text in texts)]
        for lines in (harmless, harmless[: len(harmless) // 2], harmless[::2], tail, unrelated):
            assert is_right(expect, judge(passing(scanned, lines), head).failures), case["name"]
        unrelated = harmless or unrelated
    assert right >= least
