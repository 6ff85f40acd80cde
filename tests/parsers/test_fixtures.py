"""Every log under tests/fixtures/logs gives what the JSON file beside it says.

To add a log, save it as NAME.log, run

    python -m tests.parsers.test_fixtures tests/fixtures/logs/ECOSYSTEM/NAME.log

and check each value in the NAME.json that this writes. `diagnostics` is compared whole and in order.
The other keys are the steps' evidence, tool versions and the failure's cause: each is compared only
if it is there, so delete those that the log is not about.
"""

import json
import sys
from pathlib import Path

import pytest

from bot.scan.log import scan_log

LOGS = Path(__file__).resolve().parents[1] / "fixtures" / "logs"
FIELDS = (
    "tool",
    "kind",
    "severity",
    "code",
    "path",
    "line",
    "column",
    "test",
    "message",
    "context",
    "source",
)
EVIDENCE = ("tools", "finished", "built", "reused", "passed_tests", "skipped_tests")


def describe_diagnostic(diagnostic):
    fields = {name: getattr(diagnostic, name) for name in FIELDS}
    return {name: value for name, value in fields.items() if value is not None and value != "code"}


def describe(log):
    scan = scan_log([log.read_bytes()])
    return {
        "diagnostics": [describe_diagnostic(diagnostic) for diagnostic in scan.diagnostics],
        **{
            name: sorted({value for step in scan.steps for value in getattr(step, name)}) for name in EVIDENCE
        },
        "stopped": any(step.stopped for step in scan.steps),
        "versions": dict(scan.versions),
        "cause": scan.breakdown and scan.breakdown.cause,
    }


@pytest.mark.parametrize("log", sorted(LOGS.rglob("*.log")), ids=lambda log: str(log.relative_to(LOGS)))
def test_a_log_gives_its_expected_result(log):
    expected = json.loads(log.with_suffix(".json").read_text(encoding="utf-8"))
    found = describe(log)
    assert {key: found[key] for key in ("diagnostics", *expected)} == expected


def write_expected(log):
    found = describe(log)
    rows = ",".join(f"\n    {json.dumps(row, ensure_ascii=False)}" for row in found.pop("diagnostics"))
    entries = [f'"diagnostics": [{rows}\n  ]' if rows else '"diagnostics": []']
    entries += [f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in found.items() if value]
    text = "{\n  " + ",\n  ".join(entries) + "\n}\n"
    log.with_suffix(".json").write_text(text, encoding="utf-8")
    return text


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, write_expected(Path(name)))
