from functools import partial

import pytest

from bot.model.tasks import Ticket, Upkeep
from bot.worker import retries


def delays(policy):
    again = policy(Ticket(task=Upkeep()))
    while again:
        yield again.delay
        again = policy(again.ticket)


@pytest.mark.parametrize(
    ("policy", "unit", "total"),
    [
        (partial(retries.after_failure, most=retries.TRIES_IF_LATE), 60, 1),
        (partial(retries.after_failure, most=retries.TRIES_IF_UNAVAILABLE), 3600, 4),
        (retries.second_look, 3600, 12),
    ],
    ids=["late", "unavailable", "second-look"],
)
def test_tries_grow_rarer_and_last_as_long_as_the_manual_says(policy, unit, total):
    waits = list(delays(policy))
    assert waits == sorted(waits)
    assert round(sum(waits) / unit) == total


@pytest.mark.parametrize(
    ("failures", "age", "expected"), [(0, 9999, True), (2, 5, True), (3, 5, False), (1, 30, False)]
)
def test_a_report_with_a_gap_is_held_back_only_briefly(failures, age, expected):
    ticket = Ticket(task=Upkeep(), failures=failures, received_at=1000)
    assert retries.is_patient(ticket, now=1000 + age) is expected


@pytest.mark.parametrize(
    ("asked", "last_pause", "since_it_ended", "expected"),
    [
        (60, 60, 2, 120),
        (60, 480, 2, 600),
        (60, 60, 300, 60),
        (60, 60, -59, 60),
        (5, 60, 2, 5),
        (3000, 60, 2, 3000),
    ],
)
def test_a_limit_met_again_at_once_is_waited_out_for_longer(asked, last_pause, since_it_ended, expected):
    assert retries.pause_for_limit(asked, last_pause, since_it_ended) == expected
