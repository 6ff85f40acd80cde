"""The tools that a step's script runs."""

import pytest

from bot.scan.commands import tools_run_by


@pytest.mark.parametrize(
    ("script", "tools"),
    [
        ("mypy src\nruff check .", {"mypy", "ruff"}),
        ("gcc -c a.c && make", {"gcc", "make"}),
        ("cmake -S . -B build", {"cmake"}),
        ("cmake --build build", set()),
        ("cat naïve-mypy_notes.txt", set()),
    ],
)
def test_a_script_names_the_tools_that_it_runs(script, tools):
    assert set(tools_run_by(script)) == tools
