"""A failure's reason stays in the excerpt when progress, passes or a dumped log surround it."""

import pytest

from bot.compare.failures.tails import specific_lines
from bot.model.scan import Cause
from tests.support.logs import EXIT, action, job, run, scan

PROGRESS = [f"copying shelf/item{number}.txt to the till" for number in range(50)]
PASSES = [f"  ✓ reports error {number} when it cannot open" for number in range(50)]
COVERAGE = [f" m{number}.js    |     100 |      100 |     100 |     100 |" for number in range(60)]


def breakdown(script, *output, name="build"):
    return scan(job(run(script, *output, EXIT), name=name)).breakdown


@pytest.mark.parametrize("around", [PROGRESS, PASSES])
@pytest.mark.parametrize("last", ["Done.", "The session failed."])
def test_a_reason_without_a_word_of_failure_stands_out_from_its_surroundings(around, last):
    lines = breakdown("./ci", *around[:10], "prices.txt is out of order", *around[10:], last).excerpt
    assert lines.split("\n")[0] == "prices.txt is out of order"
    assert len(lines.split("\n")) <= 5


@pytest.mark.parametrize("count", [8, 40])
def test_a_list_under_a_heading_is_no_progress(count):
    files = [f"src/file{number}.c" for number in range(count)]
    assert "src/file0.c" in breakdown("./ci", "ERROR: these lack a licence:", *files).excerpt


def test_many_like_errors_leave_room_for_what_they_have_in_common():
    calls = [f"##[error]  {number}: pkg/m{number}.go calls the weak cipher" for number in range(30)]
    assert "Advisory 7" in breakdown("./ci", "Advisory 7", "Weak cipher", "Callers", *calls).excerpt


def test_a_failed_check_is_quoted_with_what_it_printed_first():
    found = breakdown("./ci", *PROGRESS[:20], "Run the generator", "FAILED verify-client", *PROGRESS[20:])
    assert found.excerpt == "Run the generator\nFAILED verify-client"


def test_a_services_routine_errors_do_not_fill_the_excerpt():
    logged = [f"ERROR: relation t{number} does not exist" for number in range(50)]
    lines = breakdown("./ci", "AssertionError: 2 rows", *logged).excerpt.split("\n")
    assert lines == ["AssertionError: 2 rows", *logged[:3]]


@pytest.mark.parametrize(
    ("later", "blamed"),
    [
        ("kubectl get pods", "first"),
        ("npx nyc report", "first"),
        ("python ci/collect_results.py", "first"),
        ("gh pr comment 12 --body-file out.md", "first"),
        ("./deploy --report-to nobody", "second"),
    ],
)
def test_a_step_that_only_tells_of_a_failure_is_not_blamed(later, blamed):
    steps = run("./e2e", "first", EXIT), run(later, "second", EXIT)
    assert scan(job(*steps)).breakdown.excerpt == blamed


def test_a_teardown_does_not_hide_network_trouble():
    teardown = [f" Container shop-{number}-1  Removed" for number in range(50)]
    found = breakdown("./ci", "ssh: Connection timed out", *teardown)
    assert (found.cause, found.excerpt) == (Cause.INFRASTRUCTURE, "ssh: Connection timed out")


def test_counts_of_no_failures_are_not_taken_for_the_reason():
    counts = [
        "Cache errors   0",
        "Failed distributed compilations   0",
        *(f"Cache {c}" for c in "abcdefghij"),
    ]
    assert "The tag exists" in breakdown("./ci", "The tag exists", *counts).excerpt


@pytest.mark.parametrize(
    "step",
    [
        run("make", "##[error]Process completed with exit code 143."),
        action("shop/db@v1", "##[error]Failed to initialize container mysql:8"),
    ],
)
def test_a_stopped_machine_or_service_is_infrastructure(step):
    assert scan(job(step)).breakdown.cause is Cause.INFRASTRUCTURE


def test_an_actions_own_error_comes_before_its_greeting():
    found = scan(job(action("shop/cla@v1", "The bot has started", "##[error]Sign the agreement"))).breakdown
    assert found.excerpt.startswith("Sign the agreement")


def test_a_tools_bare_heading_is_followed_by_the_error():
    error = "sphinx.errors.ExtensionError: Could not import extension till"
    found = breakdown(
        "sphinx-build . out", "Extension error!", "", "Versions", "", "* Python", "", f"    {error}"
    )
    assert error in found.excerpt


def test_a_build_scripts_error_follows_its_instructions_to_cargo():
    found = breakdown(
        "cargo build",
        "error: failed to run custom build command for `till-sys v0.1.0`",
        "",
        "Caused by:",
        "  --- stdout",
        *(f"  cargo:rerun-if-env-changed=TILL_{number}" for number in range(60)),
        "  --- stderr",
        "  The library `till` is not installed",
    )
    assert found.excerpt.endswith("The library `till` is not installed")


def test_an_error_above_a_coverage_table_is_the_steps_last_word():
    error = ["⎯⎯⎯⎯⎯ Error ⎯⎯⎯⎯⎯", "TypeError: till.open is not a function"]
    found = breakdown("./ci", *error, "⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯", "", "   Start at  10:00:00", *COVERAGE)
    assert (found.cause, found.excerpt.split("\n")) == (Cause.TEST, error)


def test_autoconfs_probes_are_not_the_reason():
    found = breakdown(
        "./configure || { cat config.log; exit 1; }",
        "configure: error: libtill is required",
        "conftest.c:9:10: fatal error: absent.h: No such file or directory",
        *(f"ac_cv_header_{number}_h=yes" for number in range(60)),
    )
    assert (found.cause, found.excerpt.split("\n")[0]) == (
        Cause.BUILD,
        "configure: error: libtill is required",
    )


def test_a_failed_test_above_long_progress_gives_the_kind():
    assert breakdown("./ci", "Running test_paste ... FAILED", *PROGRESS).cause is Cause.TEST


@pytest.mark.parametrize(
    ("script", "output", "cause"),
    [
        ("docker compose up", "dependency failed to start: container db is unhealthy", Cause.OTHER),
        ("npm test", "the workflow page failed", Cause.TEST),
        ("./verdict", "Some jobs failed to pass", Cause.DOWNSTREAM),
    ],
)
def test_a_job_called_ci_that_does_work_is_no_gate(script, output, cause):
    assert breakdown(script, output, name="ci").cause is cause


@pytest.mark.parametrize(("count", "has_failed"), [(2, True), (0, False)])
def test_a_container_that_counted_errors_failed_though_its_last_file_was_good(count, has_failed):
    output = ["##[command]/usr/bin/docker run --name links --workdir /github/workspace links"]
    output += [f"ERROR: {count} dead links found!", *PROGRESS]
    assert (scan(job(action("shop/links@v1", *output))).breakdown is not None) is has_failed


def test_a_notebook_that_an_older_ruff_cannot_read_is_an_error():
    said = "a.ipynb:1:1: Expected a Jupyter Notebook, but this file is not JSON"
    (found,) = scan(job(run("ruff check", said, "Found 1 error.", EXIT))).diagnostics
    assert (found.tool, found.path, found.severity) == ("ruff", "a.ipynb", "error")


def test_a_count_cannot_tell_one_failure_from_another():
    assert specific_lines("Found 1 error.\n# FAIL:  1\nThe title must name an issue") == specific_lines(
        "The title must name an issue"
    )
    assert specific_lines("The title must name an issue")
