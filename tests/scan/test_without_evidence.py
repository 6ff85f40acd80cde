"""`logscan scan` passes over the lines that only a comparison needs, and must find the same without them."""

from dataclasses import replace

import pytest

from tests.support.logs import scan
from tests.support.shared import ROOT

LOGS = sorted([*(ROOT / "tests/fixtures/logs").rglob("*.log"), *ROOT.glob("tests/corpus/*/scan/*/log.txt")])


def findings(scanned):
    shown = [(replace(each, unit=None, part=None), each.text) for each in scanned.diagnostics]
    return shown, scanned.outcome, scanned.breakdown


@pytest.mark.parametrize("log", LOGS, ids=lambda log: "/".join(log.parts[-2:]))
def test_the_findings_are_the_same(log):
    data = log.read_bytes()
    assert findings(scan(data, evidence=False)) == findings(scan(data))
