"""The real command, in this process, on logs with known answers."""

import importlib.util
import json
import sys

import pytest

from bot.cli import main
from tests.corpus.scorer import diff_faults, scan_faults
from tests.support.shared import ROOT, SHARED, needs_shared

CORPUS = ROOT / "tests" / "corpus"


def cases(kind):
    found = sorted(path.parent for path in CORPUS.glob(f"*/{kind}/*/expect.json"))
    assert found
    return [pytest.param(path, id=f"{path.parts[-3]}/{path.name}") for path in found]


def expected(case):
    return json.loads((case / "expect.json").read_bytes())


@pytest.fixture
def logscan(capsys):
    def run(*args):
        assert main([*map(str, args), "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("case", cases("scan"))
def test_a_scan_is_exact(case, logscan):
    assert scan_faults(expected(case), logscan("scan", case / "log.txt")) == []


@pytest.mark.parametrize("case", cases("diff"))
def test_a_comparison_is_exact(case, logscan):
    output = logscan("diff", case / "base", case / "head", "--patch", case / "patch.diff")
    assert diff_faults(expected(case), output) == []


@needs_shared
@pytest.mark.parametrize("name", ["public", "wild"])
def test_other_peoples_logs_meet_the_thresholds_of_their_own_scorer(name, logscan, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    spec = importlib.util.spec_from_file_location("score", SHARED / "corpus" / "score.py")
    score = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "score", score)
    spec.loader.exec_module(score)
    score.run = lambda _command, args, _keys: (logscan(*args), "")
    passed, figures = score.summarise(
        [case() for case in score.find_cases([], SHARED / "corpus" / name, None)]
    )
    assert passed, figures
