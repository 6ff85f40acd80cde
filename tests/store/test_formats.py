import json

import msgspec
import pytest

from tests.store.stored import RECORDS


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


@pytest.mark.parametrize(("kind", "text"), RECORDS, ids=[kind.__name__ for kind, _ in RECORDS])
def test_a_stored_record_is_still_read_with_nothing_lost(kind, text):
    again = msgspec.json.encode(msgspec.json.decode(text, type=kind))
    assert set(leaves(json.loads(text))) - set(leaves(json.loads(again))) == set()
