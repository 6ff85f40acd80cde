"""Reports that real tools wrote, as they are and as they get saved."""

import random

import pytest

from bot.model.scan import ScanOptions, UnreadableError
from bot.scan.log import scan_log
from bot.scan.reports.detect import detect
from tests.support.archives import REPORTS
from tests.support.reports import outcomes, read_report

NAMES = sorted(path.name for path in REPORTS.iterdir() if path.suffix != ".log")
CART = (["cart adds tax"], ["cart starts empty"], ["cart ships abroad"])


@pytest.mark.parametrize(
    ("name", "tool", "place", "expected"),
    [
        ("jest.xml", "jest", ("spec/cart.test.js", 5), CART),
        ("mocha-xunit.xml", "mocha", ("spec/cart.test.js", 5), CART),
        ("mocha.xml", "mocha", ("spec/cart.test.js", 5), (*CART[:2], [])),
        (
            "node.xml",
            "node-test",
            ("spec/native.js", 6),
            (["cart > adds tax"], ["cart > starts empty"], ["cart > ships abroad"]),
        ),
        ("ctest.xml", "junit", (None, None), (["stops"], ["starts"], [])),
    ],
)
def test_each_runners_junit_gives_its_tests(name, tool, place, expected):
    scan = read_report((REPORTS / name).read_bytes())
    assert outcomes(scan) == expected
    assert (scan.diagnostics[0].path, scan.diagnostics[0].line) == place
    assert scan.steps[0].tools == scan.steps[0].finished == {tool}
    assert scan.is_report
    assert scan.breakdown is None


@pytest.mark.parametrize(
    "name",
    [
        "pytest.xml",
        "ruff.sarif",
        "ruff.junit.xml",
        "eslint.sarif",
        "eslint.junit.xml",
        "eslint.checkstyle.xml",
    ],
)
def test_a_report_names_what_the_same_tools_log_names(name):
    def named(scan):
        return [(d.tool, d.severity, d.code, d.test or d.message, d.path, d.line) for d in scan.diagnostics]

    log = scan_log([(REPORTS / f"{name.partition('.')[0]}.log").read_bytes()], ScanOptions())
    assert len(log.diagnostics) >= 2
    assert named(read_report((REPORTS / name).read_bytes())) == named(log)


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "title": lambda text: f"Results for café\n\n{text}".encode(),
    "npm's banner and farewell": lambda text: f"\n> demo lint\n> eslint src\n\n{text}\nDone in 2s\n".encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_report_saved_another_way_reads_the_same(way):
    for name in NAMES:
        text = (REPORTS / name).read_text(encoding="utf-8")
        assert read_report(SAVED[way](text), chunk=7) == read_report(text), name


@pytest.mark.parametrize("name", NAMES)
def test_a_truncated_report_is_unreadable(name):
    with pytest.raises(UnreadableError, match="truncated"):
        read_report((REPORTS / name).read_bytes()[:-30])


def test_damage_anywhere_is_read_or_refused_and_never_a_crash():
    rng = random.Random(1)
    results = set()
    for _ in range(600):
        data = bytearray((REPORTS / rng.choice(NAMES)).read_bytes())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data))
            data[start : start + rng.randint(0, 9)] = rng.choice([b"", b"<", b'"', b"-1", b"&#0;", b"\xff"])
        try:
            results.add(detect(bytes(data)) and read_report(bytes(data)).is_report)
        except UnreadableError:
            results.add("refused")
    assert results >= {True, "refused"}


@pytest.mark.parametrize(
    "log",
    [
        "<stdin>:1:5: error: expected ';'\n",
        "<module 'a' from 'a.py'>\n",
        "[ 10%] Building C object a.o\n",
        '{"reason":"build-finished","success":true}\n',
        '2026-01-05T10:00:00.0000000Z <testsuite name="a">\n',
        "Fetching the page\n<html><body></body></html>\n",
    ],
)
def test_a_log_is_not_taken_for_a_document(log):
    assert detect(log.encode()) is None
