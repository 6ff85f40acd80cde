"""Lists in the settings file that are valid YAML, but not the list that was meant."""

import pytest

from bot.repo_config import Ignore, parse_config


def parse(typed):
    config, notes = parse_config(f"ignore:\n  {typed}".encode(), "logscan.yml")
    return config.ignore, [note.text.format(*note.quoted) for note in notes]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("paths: |\n    src\n    my lib\n", Ignore(paths=("src", "my lib"))),
        ("paths: [“*.c”, ‘lib’]", Ignore(paths=("*.c", "lib"))),
        ("paths: src/*.{c,h}", Ignore(paths=("src/*.{c,h}",))),
        ("codes: E501 -Wall", Ignore(codes=("E501", "-Wall"))),
        ("codes:\n    -Wall\n    -fpermissive", Ignore(codes=("-Wall", "-fpermissive"))),
        ("codes: [Unused import, E1]", Ignore(codes=("Unused import", "E1"))),
        ("jobs: build (gcc, 13)", Ignore(jobs=("build (gcc, 13)",))),
        ("workflows: 'Build, test'", Ignore(workflows=("Build, test",))),
        ("messages: old, do not use*", Ignore(messages=("old, do not use*",))),
    ],
)
def test_what_is_plain_enough_is_taken_as_meant(typed, meant):
    assert parse(typed) == (meant, [])


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("paths: src, lib", "square brackets around a list"),
        ("paths:\n    -src\n    -lib", "a dash needs a space"),
        ("codes:\n    -E501", "a dash needs a space"),
        ("jobs:\n    lint\n    docs", "its lines run together"),
        ("- paths: [src]", "no dash before it, so ignore has no effect"),
    ],
)
def test_the_rest_is_named(typed, cause):
    ignore, [note] = parse(typed)
    assert ignore == Ignore()
    assert cause in note
