import pytest

from bot.compare.pairing import pair_names


@pytest.mark.parametrize(
    ("head", "base", "expected"),
    [
        (["b", "a"], ["a", "b"], [(0, 1), (1, 0)]),
        (["a", "a"], ["a"], [(0, 0), (1, None)]),
        (["lint (3.10, 24.4)"], ["lint (3.10, 23.1)"], [(0, 0)]),
        (["test (3.11)", "test (3.12)"], ["test (3.10)", "test (3.11)"], [(0, 1), (1, 0)]),
        (["t (3.10, 2)", "t (3.11, 2)"], ["t (3.11, 1)", "t (3.10, 1)"], [(0, 1), (1, 0)]),
        (["b (clang-18)", "b (gcc-14)"], ["b (gcc-13)", "b (clang-17)"], [(0, 1), (1, 0)]),
        (["build (ubuntu-latest)"], ["build (ubuntu-22.04)"], [(0, 0)]),
        (["build (linux, debug)"], ["build (linux)"], [(0, 0)]),
        (["Unit Tests"], ["unit-tests"], [(0, 0)]),
        (["results-9f8e7d6c"], ["results-a1b2c3d4"], [(0, 0)]),
        (["build (windows)"], ["build (linux)"], [(0, None), (None, 0)]),
        (["types.txt"], ["lint.txt"], [(0, None), (None, 0)]),
        (["日本語"], [""], [(0, None), (None, 0)]),
    ],
)
def test_pairs_by_name_then_by_likeness(head, base, expected):
    assert pair_names(head, base) == expected


def test_a_huge_bumped_matrix_still_pairs():
    head, base = ([f"test ({version}, {shard})" for shard in range(400)] for version in ("2.0", "1.0"))
    assert pair_names(head, base) == [(shard, shard) for shard in range(400)]
