import pytest

from bot.assess.patches import blurred, filled, overlap
from bot.model.patch import UNKNOWN_PATCH, FileChange, Hunk, Patch

HUNKS = (Hunk(old_start=1, new_start=1, lines=("+x",)),)


def patch(names, complete=True):
    """A file's name, with "?" where it has no hunks and "old>new" where it is renamed."""
    files = []
    for name in names.split():
        paths = name.rstrip("?").split(">")
        files.append(FileChange(old_path=paths[0], new_path=paths[-1], hunks=None if "?" in name else HUNKS))
    return Patch(files=tuple(files), complete=complete)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (patch(""), patch("a b")),
        (patch("b c"), patch("a b? c?")),
        (patch("old>b"), patch("a b?")),
        (UNKNOWN_PATCH, patch("a? b?", complete=False)),
    ],
)
def test_a_file_that_others_may_have_changed_loses_its_hunks(others, expected):
    assert blurred(patch("a b"), others) == expected


def test_the_overlap_follows_renames():
    assert overlap(patch("a>b c"), patch("a d")) == patch("a")


def test_a_cut_list_outranks_the_estimate_that_fills_it():
    assert filled(patch("a b", complete=False), patch("b? c")) == patch("a b c")
