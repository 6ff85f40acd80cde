"""Reads a report from text or bytes, in chunks of any size."""

from bot.scan.reports.detect import detect
from bot.scan.reports.read import scan_report


def read_report(data, chunk=1 << 20):
    data = data.encode() if isinstance(data, str) else data
    return scan_report(detect(data), (data[i : i + chunk] for i in range(0, len(data), chunk)))


def outcomes(scan):
    """The tests that failed, passed and were skipped."""
    (step,) = scan.steps
    return [d.test for d in scan.diagnostics], sorted(step.passed_tests), sorted(step.skipped_tests)
