import pytest

pytest.importorskip("hyperscan")

from bot.scan.trigger_cache import compiled, is_saved


def ids_found(database):
    found = []
    database.scan(b"one needle", lambda index, *_: found.append(index))
    return found


@pytest.fixture
def swapped(tmp_path):
    """A cache whose file for "thread" holds the database for "needle", which shows whether it is read."""
    compiled(["thread"], tmp_path / "cache")
    compiled(["needle"], tmp_path / "other")
    (file,), (other,) = (tmp_path / "cache").iterdir(), (tmp_path / "other").iterdir()
    file.write_bytes(other.read_bytes())
    return file


def test_a_saved_database_is_used(swapped):
    assert ids_found(compiled(["thread"], swapped.parent)) == [0]


def test_only_triggers_that_were_compiled_count_as_saved(swapped):
    assert is_saved(["thread"], swapped.parent)
    assert not is_saved(["needle"], swapped.parent)


def test_a_database_that_others_could_write_is_not_used(swapped):
    swapped.chmod(0o666)
    assert ids_found(compiled(["thread"], swapped.parent)) == []


def test_a_damaged_database_is_compiled_again(swapped):
    swapped.write_bytes(swapped.read_bytes()[:-40])
    assert ids_found(compiled(["thread"], swapped.parent)) == []


def test_a_cache_that_cannot_be_written_does_no_harm(tmp_path):
    (tmp_path / "file").touch()
    assert ids_found(compiled(["thread", "needle"], tmp_path / "file" / "cache")) == [1]
