"""Why a job failed, as far as its log tells."""

import pytest

from bot.model.scan import EXCERPT_LINES, Cause
from tests.support.logs import CANCELLED, ERROR, EXIT, WARNING, action, checkout, job, run, scan

NOISE = [f"copying file {number}" for number in range(80)]
FAILED_TEST = ["--- FAIL: TestSum (0.00s)", "    sum_test.go:9: got 3, want 4", "FAIL", "FAIL\tdemo\t0.1s"]
DISK_FULL = "src/io.c:90:1: fatal error: error writing to /tmp/cc1.s: No space left on device"
NO_HOST = "fatal: unable to access 'https://git.test/demo/': Could not resolve host: git.test"
SHUTDOWN = "##[error]The runner has received a shutdown signal. This can happen when it is stopped."


def breakdown(*steps, name="build"):
    return scan(job(*steps, name=name)).breakdown


@pytest.mark.parametrize(
    ("script", "output", "cause", "quoted"),
    [
        ("make test", [WARNING, ERROR, *NOISE], Cause.BUILD, ERROR),
        ("make", [*FAILED_TEST, *NOISE], Cause.TEST, "got 3, want 4"),
        ("flake8", ["app.py:1:1: F401 'os' imported but unused"], Cause.LINT, "F401"),
        ("make", [DISK_FULL], Cause.INFRASTRUCTURE, "No space left"),
        (
            "make",
            ["c++: fatal error: Killed signal terminated program cc1plus"],
            Cause.INFRASTRUCTURE,
            "Killed",
        ),
        ("./fetch", [*NOISE, NO_HOST], Cause.INFRASTRUCTURE, "Could not resolve host"),
        ("docker pull demo", ["toomanyrequests: You have reached your limit"], Cause.INFRASTRUCTURE, "limit"),
        ("./fetch", ["curl: (22) The requested URL returned error: 503"], Cause.INFRASTRUCTURE, "503"),
        ("make", [CANCELLED, SHUTDOWN], Cause.INFRASTRUCTURE, "shutdown signal"),
        ("make", ["linking", "##[error]The action has timed out."], Cause.TIMEOUT, "linking"),
        ("timeout 60 ./soak", ["##[error]Process completed with exit code 124."], Cause.TIMEOUT, "124"),
        ("make", [WARNING, CANCELLED], Cause.CANCELLED, "was canceled"),
        ("./check-format", ["needs formatting: a.zig"], Cause.LINT, "a.zig"),
        ("./ship", [*NOISE[:40], "FATAL the key has expired", *NOISE[40:]], Cause.OTHER, "key has expired"),
        ("run-tests", ["bash: run-tests: command not found"], Cause.OTHER, "command not found"),
    ],
)
def test_a_failure_gets_its_cause_and_the_lines_that_show_it(script, output, cause, quoted):
    found = breakdown(checkout(), run(script, *output, EXIT))
    assert found.cause is cause
    assert quoted in found.excerpt
    assert "exit code 1." not in found.excerpt
    assert len(found.excerpt.split("\n")) <= EXCERPT_LINES


@pytest.mark.parametrize(
    "output",
    [
        [NO_HOST, ERROR],
        [NO_HOST, *NOISE, "the manifest is invalid"],
        ["curl: (7) Failed to connect to localhost port 8080"],
        ["curl: (22) The requested URL returned error: 404"],
        ["Connection reset by peer, retrying", "the manifest is invalid"],
        [*FAILED_TEST[:1], "    sum_test.go:9: 503 Service Unavailable", *FAILED_TEST[2:]],
    ],
)
def test_infrastructure_is_not_blamed_for_what_may_be_the_codes_fault(output):
    assert breakdown(run("./ci", *output, EXIT)).cause is not Cause.INFRASTRUCTURE


def test_each_tool_that_complained_is_quoted():
    many = [ERROR.replace(":20:", f":{line}:") for line in range(1, 40)]
    found = breakdown(run("./ci", *many, 'app.py:3: error: Name "n" is not defined  [name-defined]', EXIT))
    assert "undeclared" in found.excerpt
    assert "name-defined" in found.excerpt


def test_warnings_are_quoted_when_they_were_fatal():
    output = [
        "src/App.java:3: warning: [rawtypes] found raw type: List",
        "error: warnings found and -Werror specified",
    ]
    found = breakdown(run("javac -Werror src/App.java", *output, EXIT))
    assert (found.cause, found.excerpt.split("\n")) == (Cause.BUILD, output)


def test_a_guess_says_that_it_is_one():
    assert not breakdown(run("./ship", "the key has expired", EXIT)).recognised
    assert breakdown(run("make", ERROR, EXIT)).recognised


def test_the_exit_code_is_quoted_when_nothing_else_was_printed():
    assert breakdown(run("test -f out.bin", EXIT)).excerpt == "Process completed with exit code 1."


def test_a_step_that_was_allowed_to_fail_is_not_the_cause():
    assert breakdown(run("make extras", ERROR, EXIT), run("go test", *FAILED_TEST, EXIT)).cause is Cause.TEST


@pytest.mark.parametrize(
    "later",
    [
        action("demo/test-reporter@v1", "##[error]No test report files were found"),
        run("cat out.log", "cat: out.log: No such file or directory", EXIT),
        run('echo "The build failed"\nexit 1', "The build failed", EXIT),
    ],
)
def test_a_step_that_failed_in_consequence_is_not_the_cause(later):
    assert breakdown(run("make", ERROR, EXIT), later).excerpt == ERROR


@pytest.mark.parametrize(
    ("name", "step", "is_gate"),
    [
        ("verify", run('test "failure" = "success"', EXIT), True),
        ("verify", run("""jq -e 'all(.result == "success")' <<< "$NEEDS" """, "false", EXIT), True),
        ("verify", run("exit 1", EXIT), True),
        ("verify", run("echo 'Some jobs failed' && exit 1", "Some jobs failed", EXIT), True),
        ("All checks passed", run("echo No\nexit 1", "No", EXIT), True),
        ("verify", [*action("re-actors/alls-green@release/v1"), *run("python -m verdict", EXIT)], True),
        ("block-drafts", run("exit 1", EXIT), False),
        ("verify", run("echo 'Add a changelog entry'\nexit 1", "Add a changelog entry", EXIT), False),
        ("CI", run("./ci", "the manifest is invalid", EXIT), False),
    ],
)
def test_a_gate_job_is_downstream(name, step, is_gate):
    assert (breakdown(step, name=name).cause is Cause.DOWNSTREAM) is is_gate


def test_bare_output_has_failed_only_if_it_plainly_says_so():
    assert scan(f"{WARNING}\n{ERROR}\n").breakdown is None
    assert scan(f"{ERROR}\nmake: *** [Makefile:2: all] Error 1\n").breakdown.cause is Cause.BUILD
    assert scan("\n".join(FAILED_TEST)).breakdown.cause is Cause.TEST
