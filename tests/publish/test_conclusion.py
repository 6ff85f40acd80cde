import pytest

from bot.publish.conclusion import Facts, decide


@pytest.mark.parametrize(
    ("facts", "ungated", "gated"),
    [
        ({}, "success", "success"),
        ({"clean": False}, "skipped", "skipped"),
        ({"fails": True}, "success", "failure"),
        ({"fails": True, "outstanding": True}, "skipped", "failure"),
        ({"fails": True, "may_start": True}, "success", "failure"),
        ({"outstanding": True}, "skipped", "withhold"),
        ({"outstanding": True, "clean": False}, "skipped", "withhold"),
        ({"outstanding": True, "may_start": True}, "skipped", "withhold"),
        ({"may_start": True}, "success", "nothing"),
        ({"has_results": False}, "nothing", "skipped"),
        ({"has_results": False, "may_start": True}, "nothing", "nothing"),
        ({"has_results": False, "outstanding": True}, "nothing", "withhold"),
    ],
)
def test_only_fail_on_fails_or_holds_a_merge_and_then_nothing_passes_early(facts, ungated, gated):
    assert [decide(Facts(gated=each, **facts)) for each in (False, True)] == [ungated, gated]
