"""A log that is cut or killed anywhere proves nothing about what it had yet to print."""

import random
import re
from dataclasses import replace

import pytest

from bot.model.jobs import Job
from bot.model.scan import Kind, ScanOptions
from bot.scan.log import scan_log
from tests.support import logs
from tests.support.comparisons import judge
from tests.support.shared import ROOT

TESTS = ROOT / "tests"
FIXTURES = sorted(
    [
        *TESTS.glob("fixtures/**/*.log"),
        *TESTS.glob("corpus/*/scan/*/log.txt"),
        *TESTS.glob("corpus/*/diff/*/*/*.txt"),
    ]
)
KILLED = (
    f"{logs.STAMP}##[error]Process completed with exit code 137.\n{logs.STAMP}Post job cleanup.\n".encode()
)
CUTS = 3


def framed(data):
    """Bare output gets a step around it, whose script hides its tools or names them."""
    if b"##[group]Run " in data:
        return [data]
    tools = sorted(scan_log([data], ScanOptions()).steps[0].tools)
    lines = data.decode(errors="replace").removeprefix("\ufeff").splitlines()
    scripts = "./ci.sh", "\n".join(re.sub(r"-(test|vet)$", r" \1", tool) for tool in tools) or "make"
    return [logs.job(logs.checkout(), logs.run(script, *lines)).encode() for script in scripts]


def claims(findings):
    return [each.diagnostic.message for each in findings if each.diagnostic.kind is not Kind.CI]


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: str(path.relative_to(TESTS)))
def test_with_no_change_to_the_code_nothing_is_new_or_fixed(path):
    chance = random.Random(path.relative_to(TESTS).as_posix())
    for data in framed(path.read_bytes()):
        whole = Job(name="ci", scan=logs.scan(data))
        start = data.rfind(b"##[group]Run ")
        for _ in range(CUTS):
            at = chance.randrange(start if chance.random() < 0.8 else 0, len(data))
            killed = data[: data.rfind(b"\n", 0, at) + 1] + KILLED
            for short in (replace(whole, scan=logs.scan(each)) for each in (data[:at], killed)):
                assert claims(judge(whole, short).fixed) == [], f"the head ends at byte {at}"
                assert claims(judge(short, whole).new) == [], f"the base ends at byte {at}"
