"""Real logs that are kept outside the repository."""

import json
from collections import Counter

import pytest

from bot.model.scan import Cause, Kind, Severity
from bot.scan.detect_and_scan import scan_text
from tests.support.shared import SHARED, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize("line_break", [b" ", b"\n"])
@pytest.mark.parametrize(("name", "warnings", "placed"), [("docsrs", 21, 8), ("crater", 12, 12)])
def test_rustwide_logs_give_their_warnings(name, warnings, placed, line_break):
    data = (SHARED / "samples" / f"{name}-build-log.txt").read_bytes()
    (scan,) = scan_text([data.replace(b" [INFO]", line_break + b"[INFO]")])
    assert [found.severity for found in scan.diagnostics] == [Severity.WARNING] * warnings
    assert sum(found.line is not None for found in scan.diagnostics) == placed


def test_a_large_runs_page_has_one_real_failure():
    scans = scan_text([(SHARED / "samples" / "actions-run-page.txt").read_bytes()])
    causes = Counter(scan.breakdown.cause for scan in scans if scan.breakdown)
    assert causes == {Cause.OTHER: 1, Cause.CANCELLED: 283, Cause.DOWNSTREAM: 1}
    assert [(d.kind, d.severity) for scan in scans for d in scan.diagnostics] == [(Kind.CI, Severity.WARNING)]


def test_real_jobs_get_their_causes():
    folder = SHARED / "corpus" / "public"
    wrong = []
    for case in json.loads((folder / "manifest.json").read_text()):
        expected = case["expect"]
        if "cause_kind" in expected:
            found = scan_text([(folder / case["file"]).read_bytes()])[0].breakdown
            quoted = found and any(text in found.excerpt for text in expected.get("cause_contains", [""]))
            if not quoted or found.cause not in expected["cause_kind"]:
                wrong.append(case["name"])
    assert wrong == []
