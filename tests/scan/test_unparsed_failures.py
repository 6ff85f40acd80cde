"""Failures that no parser explains, and errors that failed nothing."""

import pytest

from bot.model.scan import Cause
from tests.support.logs import ERROR, EXIT, action, checkout, job, run, scan

KILLED = "##[error]Process completed with exit code 137."
LINT_WARNING = ["./src/page.tsx", "3:1  Warning: Prefer the Image component  next/no-img"]
FAILED_TEST = "FAILED tests/test_till.py::test_opens - assert 0"
STALE_CACHE = "##[error]/usr/bin/tar: mod/a.go: Cannot open: File exists"


def breakdown(*steps, name="build"):
    return scan(job(*steps, name=name)).breakdown


@pytest.mark.parametrize(
    ("script", "output", "cause"),
    [
        ("docker compose up", 'ERROR: failed to solve: "/till": not found', Cause.BUILD),
        ("pip install .", "  Building wheel for till did not run successfully.", Cause.BUILD),
        ("poetry install", "Because shop depends on till (^9), version solving failed.", Cause.BUILD),
        ("./configure", "configure: error: zlib is missing", Cause.BUILD),
        ("make check", "# FAIL:  2", Cause.TEST),
        ("./ci", "12 tests, 2 failures", Cause.TEST),
        ("./ci", "[ RUN      ] Till.Opens", Cause.TEST),
        ("./ci", "12 tests, 0 failures", Cause.OTHER),
        ("./ci", "Changes not staged for commit:", Cause.LINT),
        ("npm run ci", "> shop@1.0.0 lint", Cause.LINT),
        ("mvn package", "java.lang.OutOfMemoryError: Java heap space", Cause.INFRASTRUCTURE),
        (
            "go mod download",
            "go: dial tcp: lookup mods.test on 10.0.0.2:53: no such host",
            Cause.INFRASTRUCTURE,
        ),
        ("apt-get install jq", "E: Failed to fetch http://apt.test/jq.deb  404", Cause.INFRASTRUCTURE),
        ("gcc -fsanitize=undefined a.c && ./a.out", "a.c:3:5: runtime error: division by zero", Cause.TEST),
    ],
)
def test_closing_words_give_the_cause(script, output, cause):
    found = breakdown(checkout(), run(script, output, EXIT))
    assert (found.cause, found.excerpt) == (cause, output)


@pytest.mark.parametrize(
    ("script", "cause"), [("./soak", Cause.INFRASTRUCTURE), ("timeout -s KILL 60 ./soak", Cause.OTHER)]
)
def test_a_kill_is_the_machines_doing_unless_the_script_asked_for_it(script, cause):
    assert breakdown(run(script, "round 7", KILLED)).cause is cause


def test_network_trouble_is_quoted_with_what_it_broke():
    lines = ["read: connection reset by peer", "the model could not be loaded"]
    assert breakdown(run("./serve", *lines, EXIT)).excerpt.split("\n") == lines


def test_errors_that_the_step_outlived_are_quoted_with_its_last_failure():
    copying = [f"copying file {number}" for number in range(60)]
    found = breakdown(run("./ci", "a.py:1:1: F401 'os' is unused", *copying, "access denied", EXIT))
    assert "F401" in found.excerpt
    assert found.excerpt.endswith("access denied")


def test_a_hung_test_is_quoted_with_its_stack():
    stack = ["++++ Timeout ++++", "~~~~ Stack of MainThread (1) ~~~~", '  File "till.py", line 3, in opens']
    assert breakdown(run("pytest", *stack, EXIT)).excerpt.split("\n") == stack


def test_a_linters_warnings_are_not_blamed_for_what_failed_after_them():
    found = breakdown(run("npm run build", *LINT_WARNING, "Error: the shop's key is required", EXIT))
    assert found.cause is Cause.BUILD
    assert "key is required" in found.excerpt
    assert breakdown(run("npm run build", *LINT_WARNING, EXIT)).cause is Cause.LINT


@pytest.mark.parametrize(("script", "fault"), [("make", ERROR), ("pytest", FAILED_TEST)])
def test_a_vague_failure_gives_way_to_the_broken_step_just_before_it(script, fault):
    broken, vague = run(script, fault, EXIT), run("./publish", "nothing to send", EXIT)
    assert breakdown(broken, vague).excerpt == fault
    assert breakdown(broken, run("./package", "done"), vague).excerpt == "nothing to send"


@pytest.mark.parametrize(
    "steps",
    [
        [checkout("##[error]error: RPC failed", "Waiting", "Fetching", "Checking out"), run("make", "done")],
        [action("golangci/golangci-lint-action@v3", STALE_CACHE, "golangci-lint found no issues")],
        [action("nick-fields/retry@v3", f"##[error]{ERROR}", "Command completed after 2 attempt(s).")],
    ],
)
def test_an_action_that_got_over_an_error_has_not_failed(steps):
    assert breakdown(*steps) is None


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("Test summary", 'echo "Tests failed"\nexit 1'),
        ("Quality Gate", 'if [[ "true" == "true" ]]; then\necho "One or more checks failed"\nexit 1\nfi'),
    ],
)
def test_a_job_that_only_sums_up_others_is_downstream(name, script):
    assert breakdown(run(script, script.split('"')[-2], EXIT), name=name).cause is Cause.DOWNSTREAM
