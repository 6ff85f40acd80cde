"""No input crashes the scanner, outgrows its limits, or reads differently in other chunks."""

import random
from dataclasses import asdict
from pathlib import Path

import pytest

from bot.limits import MAX_DIAGNOSTICS_PER_JOB, MAX_LINE_BYTES, MAX_MESSAGE_CHARS, MAX_STEPS_PER_JOB
from bot.model.scan import Cause
from bot.scan.detect_and_scan import scan_text
from bot.scan.dispatch import trigger_masks
from bot.scan.log import scan_blocks, scan_log
from bot.scan.log_chunks import blocks
from bot.scan.prefilter import HyperscanPrefilter, Re2Prefilter
from tests.support.logs import ERROR, EXIT, WARNING, job, places, run, scan

LOGS = [log.read_bytes() for log in sorted((Path(__file__).parents[1] / "fixtures" / "logs").rglob("*.log"))]
DEBRIS = [
    b"\r",
    b"\n",
    b"\n\n",
    b"\x1b[",
    b"\x1b[1m",
    b"\xff",
    b"\0",
    b":",
    b" ",
    b"\t",
    b"(",
    b'"',
    b"{",
    b"%",
]
DEBRIS += [b"9" * 5000, "٣²".encode(), b"##[error]", b"\n##[group]Run x\n", f"\n{EXIT}\n".encode()]


def mutated(log, rng):
    data = bytearray(log)
    for _ in range(rng.randint(1, 30)):
        at, other = rng.randint(0, len(data)), rng.choice(LOGS)
        borrowed = other[(start := rng.randint(0, len(other))) : start + rng.randint(1, 200)]
        data[at : at + rng.choice([0, 0, 1, 5, 60])] = rng.choice([b"", borrowed, rng.choice(DEBRIS)])
    return bytes(data[: rng.choice([None, rng.randint(0, len(data))])])


def in_chunks(data, rng):
    at = 0
    while at < len(data):
        yield data[at : (at := at + rng.choice([0, 1, 2, 3, 50, 5000]))]


@pytest.mark.parametrize("seed", range(4))
def test_damaged_logs_are_read_the_same_in_any_chunks(seed):
    rng = random.Random(seed)
    for log in LOGS:
        data = mutated(log, rng)
        assert list(map(asdict, scan_text(in_chunks(data, rng)))) == list(map(asdict, scan_text([data])))


@pytest.mark.parametrize(("size", "encoding"), [(997, "utf-8"), (30_011, "utf-16"), (131_072, "utf-8")])
def test_the_end_of_a_block_may_fall_anywhere(size, encoding):
    steps = [run("./check", *log.decode(errors="replace").split("\n"), EXIT) for log in LOGS]
    data = job(*steps, *steps).replace("\n", "\r\n").encode(encoding)
    assert asdict(scan_blocks(blocks([data], size))) == asdict(scan_blocks(blocks([data], len(data) * 2)))


def test_both_prefilters_find_the_same_lines():
    pytest.importorskip("hyperscan")
    data = b"".join(blocks([b"\n", *LOGS]))
    hits = HyperscanPrefilter(trigger_masks()).hits(data, 1, len(data))
    assert hits
    assert Re2Prefilter(trigger_masks()).hits(data, 1, len(data)) == hits


@pytest.mark.parametrize("count", [1, 2, 51, 52, 300])
def test_each_of_many_go_results_in_a_row_is_read(count):
    results = [f"    --- PASS: TestTill/case_{n} (0.00s)" for n in range(count)]
    output = [
        "--- FAIL: TestTill (0.00s)",
        *results,
        f"        {WARNING}",
        "    --- FAIL: TestTill/last (0.00s)",
        "FAIL\tshop/till\t0.1s",
    ]
    scanned = scan(job(run("./check", *output, EXIT)))
    assert [each.test for each in scanned.diagnostics] == ["shop/till.TestTill/last"]
    assert scanned.steps[1].passed_tests == {f"shop/till.TestTill/case_{n}" for n in range(count)}


def test_leaving_out_evidence_changes_no_diagnostic_or_cause():
    for log in LOGS:
        full, lean = scan(log), scan(log, evidence=False)
        assert (lean.diagnostics, lean.breakdown) == (full.diagnostics, full.breakdown)
        assert not any(step.built or step.passed_tests for step in lean.steps)


def test_an_endless_line_is_cut_and_the_next_is_read():
    chunks = [b"a.c:1:1: warning: ", *[b"x" * MAX_LINE_BYTES] * 8, f"\n{WARNING}\n".encode()]
    scanned = scan_log(chunks)
    assert places(scanned) == [("a.c", 1), ("src/io.c", 12)]
    assert len(scanned.diagnostics[0].message) == MAX_MESSAGE_CHARS


def test_a_scan_with_too_many_diagnostics_says_that_it_is_incomplete():
    scanned = scan("".join(f"##[warning]notice {n}\n" for n in range(MAX_DIAGNOSTICS_PER_JOB + 1)))
    assert len(scanned.diagnostics) == MAX_DIAGNOSTICS_PER_JOB
    assert "200,000 diagnostics" in scanned.incomplete


def test_a_failure_after_too_many_steps_is_still_explained():
    scanned = scan(job(*[run("true")] * (MAX_STEPS_PER_JOB + 5), run("make", ERROR, EXIT)))
    assert len(scanned.steps) == MAX_STEPS_PER_JOB
    assert (scanned.breakdown.cause, scanned.breakdown.excerpt) == (Cause.BUILD, ERROR)


def test_repeats_are_one_diagnostic_but_another_column_is_not_a_repeat():
    scanned = scan("\n".join([WARNING, WARNING.replace(":7:", ":9:"), WARNING]))
    assert [each.column for each in scanned.diagnostics] == [7, 9]


def test_a_passed_test_belongs_to_the_step_that_printed_it():
    steps = [run("cargo test", f"test {name} ... ok") for name in ("first", "second")]
    assert [step.passed_tests for step in scan(job(*steps)).steps if step.script] == [{"first"}, {"second"}]


@pytest.mark.parametrize("gap", [0, 1, 100, 1_000])
def test_colour_and_returns_go_however_far_apart_they_are(gap):
    between = b"a ^ that stays\n" * gap
    marked = b"\x1b[1mone\x1b[0m\r\n" + between + b"^[[31mtwo\xc2\xa0words\r" + between
    assert b"".join(blocks([marked * 200])) == (b"one\n" + between + b"two words\n" + between) * 200
