import random
from itertools import pairwise

import pytest

from bot.diff.sequences import align


@pytest.mark.parametrize("seed", range(30))
def test_links_join_equal_elements_and_never_cross(seed):
    draw = random.Random(seed)
    old, new = (draw.choices("abcde"[: 1 + seed % 5], k=draw.randrange(80)) for _ in range(2))
    links = align(old, new)
    assert all(old[at] == new[other] for at, other in links)
    assert all(a < c and b < d for (a, b), (c, d) in pairwise(links))
    assert align(old, old) == [(at, at) for at in range(len(old))]


def test_a_long_run_outweighs_a_shared_start():
    old, new = "Dpabcde", "DsxDpabcde"
    assert align(old, new) == [(at, at + 3) for at in range(7)]
