from bot.store.pacing import Allowance


def turns(count, *, creates):
    """When each of a flood of writes may go."""
    allowance, start = Allowance(next_write_at=0, refilled_at=0), 1e9
    for _ in range(count):
        turn = allowance.turn(start, creates=creates)
        allowance = allowance.spend(turn, 1, creates=creates)
        yield turn - start


def test_edits_go_once_a_second_without_end():
    assert list(turns(5000, creates=False)) == list(range(5000))


def test_new_content_goes_once_a_second_at_first_and_then_under_500_an_hour():
    times = list(turns(2000, creates=True))
    assert times[:480] == list(range(480))
    assert times[-1] - times[-501] > 3600
