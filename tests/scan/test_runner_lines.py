"""Steps, outcomes and what the runner says about the job."""

import pytest

from bot.model.scan import Checkout, Kind, Outcome, Severity
from tests.support.logs import CANCELLED, EXIT, WARNING, WORKSPACE, action, checkout, job, places, run, scan

HEAD, BASE, MERGE, OTHER = ("a" * 40, "b" * 40, "c" * 40, "d" * 40)
TIMED_OUT = "##[error]The action 'Test' has timed out after 5 minutes."


def test_a_step_has_its_command_script_and_diagnostics():
    scanned = scan(job(checkout(), run("cd lib\nmake", WARNING), name="build (gcc, 13)"))
    step = scanned.steps[scanned.diagnostics[0].step]
    assert (step.command, step.script, step.outcome) == ("cd lib", "cd lib\nmake", Outcome.PASSED)
    assert scanned.job_name == "build (gcc, 13)"


def test_echoed_scripts_and_inputs_are_not_output():
    script = run(f"cat <<EOF\n{WARNING}\nEOF")
    assert scan(job(script, action("demo/say@v1", inputs=[WARNING]))).diagnostics == ()


def test_a_group_titled_run_is_not_a_step():
    scanned = scan(job(run("make", "##[group]Run the compiler", WARNING, "##[endgroup]")))
    assert places(scanned) == [("src/io.c", 12)]
    assert scanned.steps[scanned.diagnostics[0].step].command == "make"


def test_a_composite_actions_inner_step_is_the_one_that_failed():
    outer = ["##[group]Run ./.github/actions/build", "##[endgroup]", "##[start-action display=Make;id=a]"]
    scanned = scan(job(outer, run("make", "no rule", EXIT, "##[end-action id=a;outcome=failure]")))
    assert scanned.steps[scanned.breakdown.step].command == "make"


@pytest.mark.parametrize(
    ("log", "outcome"),
    [
        (job(run("make", WARNING)), Outcome.PASSED),
        (job(run("make", "##[error]only an annotation")), Outcome.PASSED),
        (job(run("make", EXIT)), Outcome.FAILED),
        (job(run("make", EXIT), ends=False), Outcome.FAILED),
        (job(action("demo/labels@v1", "##[error]A label is needed")), Outcome.FAILED),
        (job(action("demo/setup@v1", "##[error]noise on stderr", "Ready"), run("make")), Outcome.PASSED),
        (job(run("make", CANCELLED)), Outcome.CANCELLED),
        (job(run("make", "##[error]Process completed with exit code 130.", CANCELLED)), Outcome.CANCELLED),
        (job(run("make", CANCELLED, TIMED_OUT)), Outcome.TIMED_OUT),
        (job(run("make", WARNING), ends=False), Outcome.CUT),
        ("no rule\nError: Process completed with exit code 2.\n", Outcome.FAILED),
        (WARNING, Outcome.UNKNOWN),
        ("", Outcome.UNKNOWN),
    ],
)
def test_the_outcome_is_what_the_log_shows(log, outcome):
    assert scan(log).outcome is outcome


def test_only_the_last_step_of_a_cut_log_is_cut():
    scanned = scan(job(run("make"), run("make check"), ends=False))
    assert [step.outcome for step in scanned.steps[1:]] == [Outcome.PASSED, Outcome.CUT]


def test_tails_are_kept_for_failed_steps_or_on_request():
    log = job(run("./first", "one"), run("./second", "two", EXIT))
    assert [step.tail for step in scan(log).steps[1:3]] == [(), ("two",)]
    assert [step.tail for step in scan(log, keep_tails=True).steps[1:3]] == [("one",), ("two",)]


def test_a_silent_tool_is_known_by_its_command_but_not_by_its_installation():
    scanned = scan(job(run("pip install mypy\necho 'mypy comes later'"), run("mypy src")))
    assert ["mypy" in step.tools for step in scanned.steps[1:3]] == [False, True]


def merge_lines(commit, head, base):
    log = "[command]/usr/bin/git log -1 --format=%H"
    return f"HEAD is now at {commit[:7]} Merge {head} into {base}", log, commit


def test_the_checkout_is_the_jobs_own_repository_at_its_last_head():
    foreign = checkout(
        *merge_lines(OTHER, OTHER, OTHER), folder=f"{WORKSPACE}/tools", repository="demo/tools"
    )
    own = checkout(merge_lines(OTHER, OTHER, OTHER)[0], *merge_lines(MERGE, HEAD, BASE))
    imitation = run("./build", *merge_lines(OTHER, OTHER, OTHER))
    expected = Checkout(commit=MERGE, merged_head=HEAD, merged_into=BASE)
    assert scan(job(foreign, own, imitation)).checkout == expected


@pytest.mark.parametrize("frame", [lambda line: [line], lambda line: run("git checkout FETCH_HEAD", line)])
def test_a_merge_counts_where_no_action_checks_it_out(frame):
    scanned = scan(job(frame(merge_lines(MERGE, HEAD, BASE)[0]), run("make")))
    assert scanned.checkout == Checkout(merged_head=HEAD, merged_into=BASE)


def test_the_checked_out_ref_names_the_pull_request():
    command = "[command]/usr/bin/git checkout --progress --force refs/remotes/pull/{}/merge"
    assert scan(job(checkout(command.format(12)), run("./build", command.format(7)))).checkout.pull == 12


def test_a_merge_left_by_an_earlier_job_is_forgotten():
    step = checkout(merge_lines(OTHER, HEAD, BASE)[0], "HEAD is now at ccccccc Mend the build")
    assert scan(job(step)).checkout.merged_into is None


def test_versions_and_artifacts_are_noted():
    image = ["##[group]Runner Image", "Image: ubuntu-24.04", "Version: 20260112.1", "##[endgroup]"]
    scanned = scan(
        job(
            image,
            action("actions/setup-python@v5", "Successfully set up CPython (3.12.4)"),
            action("actions/setup-node@v4", "Found in cache @ /opt/hostedtoolcache/node/20.11.1/x64"),
            action("actions/setup-go@v5", "Successfully set up Go version 1.22"),
            action("actions/upload-artifact@v4", "Artifact logs.zip successfully finalized. Artifact ID 77"),
        )
    )
    versions = {
        "runner image": "ubuntu-24.04 20260112.1",
        "python": "3.12.4",
        "node": "20.11.1",
        "go": "1.22",
    }
    assert (scanned.versions, scanned.artifact_ids) == (versions, {77})


def test_a_marked_line_that_no_parser_knows_is_a_notice_and_an_ending_is_none():
    scanned = scan(job(run("./check", "##[warning]Node.js 16 actions are deprecated.", EXIT, CANCELLED)))
    assert [(each.kind, each.severity, each.message, each.path) for each in scanned.diagnostics] == [
        (Kind.CI, Severity.WARNING, "Node.js 16 actions are deprecated.", None)
    ]


def test_a_workflow_command_in_bare_output_keeps_its_place():
    (found,) = scan(
        "::warning file=docs/a%2Cb.md,line=3,col=2,title=Style::Too wordy%0AShorten it"
    ).diagnostics
    assert (found.kind, found.path, found.line, found.column) == (Kind.CODE, "docs/a,b.md", 3, 2)
    assert (found.message, found.text) == ("Too wordy", "Too wordy\nShorten it")


def test_a_matchers_marker_inside_a_diagnostic_changes_nothing():
    lines = ["warning: unused variable: `n`", " --> src/main.rs:2:9", "  |", "2 |     let n = 1;"]
    marked = [lines[0], f"##[warning]{lines[1]}", *lines[2:]]
    scanned = scan(job(run("cargo build", *marked)))
    assert scanned == scan(job(run("cargo build", *lines)))
    assert places(scanned) == [("src/main.rs", 2)]


@pytest.mark.parametrize(
    "line",
    [
        "Makefile:4: Foo.mk: No such file or directory",
        "   Compiling thiserror v1.0.69",
        "2 warnings generated.",
        "-rw-r--r-- 1 runner docker 120 Mar  1 10:25:46 error.log",
    ],
)
def test_harmless_lines_in_a_green_job_are_nothing(line):
    scanned = scan(job(run("make", line)))
    assert (scanned.diagnostics, scanned.breakdown) == ((), None)
