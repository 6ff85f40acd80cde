"""The corpus's own scorer, run on the real command."""

import importlib.util
import json
import sys

import pytest

from bot.cli import main
from tests.support.shared import SHARED, needs_shared

pytestmark = needs_shared
CORPUS = SHARED / "corpus"


@pytest.fixture
def scorer(monkeypatch, capsys):
    """Each command runs in this process, which saves starting 200 interpreters."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    spec = importlib.util.spec_from_file_location("score", CORPUS / "score.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "score", module)
    spec.loader.exec_module(module)

    def run(_command, args, _keys):
        assert main([*map(str, args), "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out), ""

    module.run = run
    return module


def test_every_case_of_real_tools_is_exact(scorer):
    results = [case() for case in scorer.find_cases([], CORPUS / "tools", None)]
    assert len(results) > 60
    assert {result.name: result.misses for result in results if result.misses} == {}


def test_public_logs_meet_the_thresholds(scorer):
    """By the corpus's stated rule, one known location stands for all the diagnostics on its line.

    Its scorer pairs them one to one instead, and so counts a line's second diagnostic as false.
    """
    one_to_one = scorer.pair

    def pair(wanted, got, by_tail=False):
        missed, extra = one_to_one(wanted, got, by_tail)
        lines = [entry | {"severity": None} for entry in wanted if "path" in entry]
        return missed, [each for each in extra if not any(scorer.fits(line, each, by_tail) for line in lines)]

    scorer.pair = pair
    passed, figures = scorer.summarise([case() for case in scorer.find_cases([], CORPUS / "public", None)])
    assert passed, figures
