"""Failures for which the runner prints no exit code, and logs with debugging on."""

import pytest

from bot.model.scan import Cause, Kind, Outcome
from tests.support.logs import ERROR, EXIT, STAMP, WARNING, action, checkout, job, run, scan
from tests.support.shared import ROOT

DOCKER_RUN = "##[command]/usr/bin/docker run --name a1 --label b2 --workdir /github/workspace --rm b2:c3"
NO_ACTION = "Can't find 'action.yml', 'action.yaml' or 'Dockerfile' under '/w/.github/actions/brew'."
BAD_EXPRESSION = "The template is not valid. .github/workflows/ci.yml (Line: 9, Col: 14): Unexpected value ''"
NO_FOLDER = (
    "An error occurred trying to start process '/usr/bin/bash' with working directory '/w/ui'. No such file"
)
FINISHED_BUILD = run("make", WARNING, "linked")
ALWAYS = run("./tidy-up", "removed 3 files")


def container(*output):
    return action("demo/brew-action@v1", DOCKER_RUN, *output)


def notices(scanned):
    return [each.message for each in scanned.diagnostics if each.kind is Kind.CI]


@pytest.mark.parametrize(
    ("steps", "first_line"),
    [
        ([container("brewing", "fatal: the kettle is empty")], "fatal: the kettle is empty"),
        ([container("the kettle could not be filled")], "the kettle could not be filled"),
        ([container("a.py:1:1: F401 'os' imported but unused", "1")], "F401"),
        ([container("no water", "2026/03/01 10:00:00 Process exited with status 1"), ALWAYS], "no water"),
        ([container("a.py:1:1: F401 'os' imported but unused"), ALWAYS], "F401"),
        ([container("tea.md is stale", "The check failed."), ALWAYS], "tea.md"),
        ([action("demo/brew@v1", "##[error]Unable to find a kettle", "Cleaning up"), ALWAYS], "a kettle"),
        ([container("Error: the kettle is empty"), ALWAYS], "kettle is empty"),
        (
            [container("no water", "##[debug]Docker Action run completed with exit code 3"), ALWAYS],
            "no water",
        ),
        ([action("demo/brew@v1", "brewing....::error::The kettle is empty"), ALWAYS], "kettle is empty"),
        ([action("demo/brew@v1", "3 cups::error::The kettle is empty")], "kettle is empty"),
        ([action("demo/brew@v1", "##[error]Two are empty:\nkettle\nurn"), ALWAYS], "Two are empty"),
    ],
)
def test_an_action_can_fail_without_an_exit_code(steps, first_line):
    found = scan(job(checkout(), *steps)).breakdown
    assert found.step == 2
    assert first_line in "\n".join(found.excerpt.split("\n")[:2])


@pytest.mark.parametrize(
    "steps",
    [
        [container()],
        [container("brewed 3 cups", "0 errors")],
        [container("3 passed, 0 failed"), ALWAYS],
        [action("demo/brew@v1", "##[error]cannot use the cache", "Successfully brewed"), ALWAYS],
        [container(WARNING, "done")],
        [container("error: the first kettle is empty", "trying the second", "boiling", "brewed")],
        [container("the cache could not be read"), ALWAYS],
        [action("demo/cargo@v1", "impl std::error::Error for Kettle {")],
        [action("demo/cargo@v1", "test kettle::error::is_shown ... ok")],
        [action("demo/brew@v1", "+ echo '::error::The kettle is empty'")],
    ],
)
def test_an_action_that_shows_no_failure_has_passed(steps):
    assert scan(job(checkout(), *steps)).outcome is Outcome.PASSED


def test_a_guess_about_a_container_never_outranks_an_exit_code():
    found = scan(job(run("./ship", "the key has expired", EXIT), container("Error: nothing to send")))
    assert found.breakdown.excerpt == "the key has expired"


def test_a_command_in_the_middle_of_a_line_keeps_its_place():
    found = scan(job(run("./ci", "..F::error file=tea.zig,line=4::too hot", EXIT)))
    assert [(each.path, each.line, each.message) for each in found.diagnostics] == [("tea.zig", 4, "too hot")]


@pytest.mark.parametrize(
    ("lines", "reason", "command"),
    [
        ([f"##[error]{NO_ACTION}"], NO_ACTION, ""),
        ([f"##[error]{BAD_EXPRESSION}"], BAD_EXPRESSION, ""),
        (run("npm test", f"##[error]{NO_FOLDER}"), NO_FOLDER, "npm test"),
        (run("npm test", "##[error]fish: command not found"), "fish: command not found", "npm test"),
        (
            ["##[group]Run lint", "lint", "##[error]pwsh: command not found"],
            "pwsh: command not found",
            "lint",
        ),
    ],
)
@pytest.mark.parametrize("later", [[], ALWAYS])
def test_a_step_that_could_not_start_is_blamed_and_not_the_one_before(lines, reason, command, later):
    found = scan(job(checkout(), FINISHED_BUILD, lines, later))
    assert (found.breakdown.cause, found.breakdown.excerpt) == (Cause.OTHER, reason)
    assert found.steps[found.breakdown.step].command == command
    assert found.steps[2].outcome is Outcome.PASSED


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["##[error]Unable to resolve action `demo/brew@v9`, unable to find version `v9`"], Cause.OTHER),
        (
            ["Error response from daemon: manifest unknown", "##[error]Docker pull failed with exit code 1"],
            Cause.OTHER,
        ),
        (["##[error]Failed to resolve action download info. Error: Bad Gateway"], Cause.INFRASTRUCTURE),
    ],
)
def test_a_job_can_fail_while_it_is_set_up(lines, cause):
    found = scan(job([f"Permission {number}: read" for number in range(30)], lines, ends=False)).breakdown
    assert (found.cause, found.excerpt.split("\n")[0]) == (cause, lines[0].removeprefix("##[error]"))


@pytest.mark.parametrize(
    "line",
    [
        "web#build: command (/w/apps/web) /usr/bin/pnpm run build exited (1)",
        "command finished with error: command (/w/apps/web) npm run build exited (2)",
        "The process '/usr/bin/cargo' failed with exit code 101",
        "make[1]: *** [Makefile:4: all] Error 2",
        "npm error Lifecycle script `build` failed with error:",
        " ELIFECYCLE  Command failed with exit code 1.",
        'ERROR: "css" exited with 2.',
        "Failed with exit code: 1",
        "issues found",
        "Brewlint found 3 errors.",
    ],
)
def test_a_line_that_only_repeats_a_failure_is_no_notice(line):
    assert notices(scan(job(action("demo/brew@v1", ERROR, f"##[error]{line}")))) == []


@pytest.mark.parametrize("line", ["issues found", "The key has expired, so login failed with exit code 1"])
def test_a_line_that_says_something_new_is_a_notice(line):
    assert notices(scan(job(action("demo/brew@v1", f"##[error]{line}")))) == [line]


DEBUG_LINES = [
    f"{STAMP}##[debug]{text}\n".encode()
    for text in (
        "Evaluating: success()",
        ERROR,
        "No space left on device",
        "::error::no",
        "",
        "FAILED a.py::b",
    )
]
FRAMED = [
    path
    for path in sorted([*ROOT.glob("tests/corpus/*/scan/*/log.txt"), *ROOT.glob("tests/fixtures/**/*.log")])
    if b"##[group]Run " in path.read_bytes()
]


def with_debugging(log):
    lines = []
    for at, line in enumerate(log.splitlines(keepends=True)):
        if line[:4].isdigit():
            lines.append(DEBUG_LINES[at % len(DEBUG_LINES)])
        lines.append(line)
    return b"".join(lines)


def test_debug_lines_change_no_result():
    assert len(FRAMED) > 30
    for path in FRAMED:
        plain, debugged = scan(path.read_bytes()), scan(with_debugging(path.read_bytes()))
        assert debugged == plain, path
        assert [each.text for each in debugged.diagnostics] == [each.text for each in plain.diagnostics], path
