import pytest

from bot.scan.detect_and_scan import scan_text
from bot.scan.log import scan_log
from tests.support.shared import SHARED, needs_shared


def diagnostics(text):
    return scan_log([text.encode()]).diagnostics


def warning(message, notes=""):
    return f"warning: {message}\n --> src/lib.rs:1:1\n  |\n1 | code\n  | ^^^^\n{notes}\n"


@pytest.mark.parametrize(
    "notes",
    [
        "  = note: `#[warn(leaky_pipes)]` on by default\n",
        "  = note: `-D leaky-pipes` implied by `-D warnings`\n",
        "  = note: requested on the command line with `-W leaky-pipes`\n",
        "note: the lint level is defined here\n --> src/lib.rs:9:15\n  |\n"
        "9 | #![warn(drip, leaky_pipes)]\n  |               ^^^^^^^^^^^\n",
    ],
)
def test_a_lint_that_is_named_once_names_its_later_warnings(notes):
    log = warning("pipe `a` leaks", notes) + warning("something else") + warning("pipe `b` leaks")
    assert [found.code for found in diagnostics(log)] == ["leaky_pipes", None, "leaky_pipes"]


def test_links_without_a_place_are_told_apart_by_their_line():
    link = "warning: unresolved link to `P`\n|\n= note: the link appears in this line:\n\n{}\n^^^\n\n"
    found = diagnostics(link.format("Start a [`P`].") + link.format("Stop a [`P`]."))
    assert [each.context for each in found] == ["Start a [`P`].", "Stop a [`P`]."]


def test_a_warning_belongs_to_the_crate_that_holds_its_file():
    log = "    Checking pump v0.1.0 (/w/crates/pump)\n    Checking tank v0.1.0 (/w/crates/tank)\n"
    [found] = diagnostics(log + "crates/pump/src/lib.rs:1:1: warning: idle")
    assert found.unit == "pump"


@pytest.mark.parametrize(
    "log",
    [
        "warning: redirecting to another remote",
        "    Finished `dev` profile [unoptimized] target(s) in 1s\nwarning: the program's own words",
        "warning: `demo` (lib) generated 2 warnings",
        "error: could not compile `demo` (lib) due to 1 previous error",
        "   Compiling thiserror v2.0.0",
        '{"reason":"compiler-message","message":[]}',
        "successes:\n\n---- fills stdout ----\nError: handled\n\nsuccesses:\n    fills\n",
        "  TRY 1 FAIL [   0.1s] demo fills\n  TRY 2 PASS [   0.1s] demo fills\n"
        "     Summary [   0.2s] 1 test run: 1 passed (1 flaky)\n   FLAKY 2/2 [   0.1s] demo fills",
    ],
)
def test_totals_passes_and_other_programs_words_are_not_diagnostics(log):
    assert diagnostics(log) == ()


def test_an_uncaptured_panic_explains_its_test():
    [found] = diagnostics(
        "test drains ... thread 'drains' panicked at src/lib.rs:4:9:\nwater is left\nFAILED\n\n"
        "failures:\n    drains\n\ntest result: FAILED. 0 passed; 1 failed"
    )
    assert (found.test, found.line, found.message) == ("drains", 4, "water is left")


def test_a_nextest_run_that_failed_fast_did_not_finish():
    [step] = scan_log([b"     Summary [   0.2s] 2/9 tests run: 1 passed, 1 failed"]).steps
    assert (step.stopped, step.finished) == (True, frozenset())


@needs_shared
@pytest.mark.parametrize(("name", "count", "placed"), [("docsrs", 21, 8), ("crater", 12, 12)])
def test_a_pasted_build_log_gives_every_warning(name, count, placed):
    [scan] = scan_text([(SHARED / "samples" / f"{name}-build-log.txt").read_bytes()])
    assert len(scan.diagnostics) == count
    assert sum(found.path is not None for found in scan.diagnostics) == placed
