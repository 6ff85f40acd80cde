from dataclasses import replace

import pytest

from bot.assess.report import needs_base_tail, needs_tree
from bot.compare.failures import signatures
from bot.compare.inventory import take_inventory
from bot.model.jobs import Annotation, Comparison, Job, Pair
from bot.model.scan import Cause, Outcome
from bot.model.verdict import Origin
from bot.runs.fetch_annotations import needs_annotations
from tests.support.comparisons import (
    change,
    code,
    failed_test,
    job,
    judge,
    logged,
    notice,
    patch,
    report,
    warning,
)
from tests.support.logs import CANCELLED, ERROR, EXIT, run

FAILED, STOPPED = Outcome.FAILED, Outcome.CANCELLED
OTHER_ERROR = "src/net.c:5:1: error: unknown type name 'sock'"
GREEN = logged(run("make"), url="green")
GATE = logged(run('test "failure" = "success"', EXIT), name="CI", workflow="CI")
TIME_LIMIT = "The job has exceeded the maximum execution time of 20m0s"


def broken(*errors, **fields):
    return logged(run("make", *(errors or [ERROR]), "make: *** [Makefile:6: all] Error 1", EXIT), **fields)


def obscure(*output, **fields):
    return logged(run("./tool", *output, EXIT), **fields)


def cancelled(*output, **fields):
    return logged(run("make", *output, CANCELLED), outcome=STOPPED, **fields)


def said(message):
    return (Annotation(level="failure", message=message),)


def causes(*jobs):
    return [failure.cause for failure in take_inventory(jobs).failures]


@pytest.mark.parametrize(
    ("subject", "cause", "excerpt"),
    [
        (broken(), Cause.BUILD, "'count' undeclared"),
        (cancelled(annotations=said("The run was canceled by @maintainer.")), Cause.CANCELLED, "canceled by"),
        (cancelled(annotations=said(TIME_LIMIT)), Cause.TIMEOUT, TIME_LIMIT),
        (cancelled(f"##[error]{TIME_LIMIT}"), Cause.TIMEOUT, "maximum execution time"),
        (broken(outcome=STOPPED), Cause.CANCELLED, ""),
        (Job(name="a", outcome=Outcome.TIMED_OUT), Cause.TIMEOUT, ""),
        (Job(name="a", outcome=STOPPED, had_runner=False), Cause.CANCELLED, ""),
        (Job(name="a", outcome=FAILED, had_runner=False), Cause.INFRASTRUCTURE, "No runner"),
        (Job(name="a", outcome=FAILED, problem="its log has expired"), Cause.OTHER, ""),
        (Job(name="a", outcome=FAILED, annotations=said("Secret X is not set")), Cause.OTHER, "Secret X"),
        (
            Job(
                name="a",
                outcome=FAILED,
                annotations=said("The hosted runner lost communication with the server."),
            ),
            Cause.INFRASTRUCTURE,
            "lost communication",
        ),
        (cancelled("##[error]This is a scheduled Ubuntu 20.04 brownout."), Cause.INFRASTRUCTURE, "brownout"),
        (cancelled("##[error]No space left on device", "Freed 2 GB"), Cause.CANCELLED, "Freed"),
        (obscure("done", artifacts=(report(failed_test()),)), Cause.TEST, "test_one\nassert 1 == 2"),
        (job(failed_test(), outcome=FAILED), Cause.TEST, "assert 1 == 2"),
    ],
)
def test_each_job_that_did_not_pass_gets_a_cause(subject, cause, excerpt):
    (failure,) = take_inventory([subject]).failures
    assert failure.cause is cause
    assert excerpt in failure.excerpt


def test_githubs_word_outranks_the_log():
    holder = Job(name="results", outcome=FAILED, artifact_only=True, artifacts=(report(failed_test()),))
    assert causes(broken(outcome=Outcome.PASSED), holder) == []


def test_an_excerpt_has_at_most_20_lines():
    tests = (failed_test(f"t.py::t{number}", text="one\ntwo\nthree") for number in range(30))
    (failure,) = take_inventory([obscure(artifacts=(report(*tests),))]).failures
    assert len(failure.excerpt.split("\n")) == 20


def test_an_unclaimed_report_explains_only_a_lone_suspect():
    holder = Job(name="results", artifact_only=True, artifacts=(report(failed_test()),))
    assert causes(obscure("done"), holder) == [Cause.TEST]
    assert causes(obscure("done"), obscure("done", name="b"), holder) == [Cause.OTHER, Cause.OTHER]


def test_one_failure_among_cancelled_jobs_and_a_gate_is_the_one_root_cause():
    victims = [Job(name=f"leg {leg}", workflow="CI", outcome=STOPPED) for leg in range(283)]
    inventory = take_inventory([broken(workflow="CI"), *victims, GATE])
    assert [each.cause for each in inventory.failures] == [
        Cause.BUILD,
        *[Cause.CANCELLED] * 283,
        Cause.DOWNSTREAM,
    ]
    assert [len(cause.failures) for cause in inventory.root_causes] == [1]


def test_a_gate_is_not_downstream_when_nothing_else_in_its_workflow_went_wrong():
    assert causes(GATE, job(workflow="CI"), broken(workflow="Docs")) == [Cause.OTHER, Cause.BUILD]
    assert causes(replace(GATE, workflow="")) == [Cause.DOWNSTREAM]


def test_githubs_name_for_a_job_that_only_exits_makes_it_a_gate_but_real_work_does_not():
    exits = replace(logged(run("echo no\nexit 1", "no", EXIT)), name="all-green")
    assert causes(exits, obscure("no", name="CI"), broken()) == [Cause.DOWNSTREAM, Cause.OTHER, Cause.BUILD]


def test_an_unknown_tools_failure_is_what_its_passing_run_did_not_print():
    noise = [f"warning: optional plugin {name} not found" for name in "abcdefghijklmnopqrstuvwxyz"]
    head = obscure("checked 41 pages", "schema drift in table users", *noise)
    base = logged(run("./tool", "checked 40 pages", *noise), keep_tails=True)
    assert judge(base, head).failures[0].excerpt == "schema drift in table users"
    assert not needs_base_tail(Pair(head=head, base=base))
    assert needs_base_tail(Pair(head=head, base=logged(run("./tool", *noise))))
    assert not needs_base_tail(Pair(head=broken(), base=GREEN))


def test_a_passing_run_never_displaces_the_error():
    def rows(percent):
        return [f"module {name * size} is {percent} covered" for name in "abcde" for size in range(1, 50)]

    error = "TypeError: till.open is not a function"
    head = obscure(error, *rows("hardly")[:2], *rows("well"))
    base = logged(run("./tool", *rows("well")), keep_tails=True)
    assert judge(base, head).failures[0].excerpt.split("\n")[0] == error


RED = broken(url="red")
DRIFT = "error: schema drift in table users"


@pytest.mark.parametrize(
    ("base", "head", "origin", "url"),
    [
        (GREEN, broken(), Origin.NEW, "green"),
        (RED, broken(), Origin.BASE, "red"),
        (RED, broken(ERROR, ERROR.replace(":20:", ":30:")), Origin.NEW, "red"),
        (RED, broken(OTHER_ERROR), None, None),
        (None, broken(), None, None),
        (Job(name="build", outcome=FAILED, problem="its log has expired"), broken(), None, None),
        (cancelled(), broken(), None, None),
        (obscure(DRIFT, url="red"), obscure(DRIFT), Origin.BASE, "red"),
        (obscure(DRIFT), obscure(DRIFT.replace("users", "orders")), None, None),
        (obscure("one", "Build failed"), obscure("two", "Build failed"), None, None),
        (obscure(), obscure(), None, None),
        (GREEN, obscure("No space left on device"), None, None),
        (replace(GREEN, earlier=(broken(OTHER_ERROR),)), broken(), Origin.NEW, "green"),
        (GREEN, broken(earlier=(RED,)), Origin.NEW, "green"),
    ],
)
def test_an_origin_is_given_only_with_evidence(base, head, origin, url):
    (failure,) = judge(base, head).failures
    assert (failure.origin, failure.evidence_url) == (origin, url)


def test_a_green_baseline_further_back_does_not_blame_the_pull_request():
    assert judge(GREEN, broken(), own=patch()).failures[0].origin is None


def test_a_test_that_fails_in_another_way_on_the_base_is_not_excused():
    def failing(message):
        return obscure(artifacts=(report(failed_test(message=message)),))

    assert judge(failing("assert 1 == 2"), failing("assert 3 == 2")).failures[0].origin is Origin.BASE
    assert judge(failing("assert 1 == 2"), failing("KeyError: 'x'")).failures[0].origin is None


@pytest.mark.parametrize("subject", [GREEN, cancelled(), obscure("Build failed"), GATE])
def test_nothing_specific_has_no_signature(subject):
    assert signatures(subject) == frozenset()


@pytest.mark.parametrize(
    ("failing", "passing", "shared"),
    [
        (["[C++14 MSVC14.16] Build", "[C++17 MSVC14.16] Build"], ["[C++14 MSVC14.29] Build"], "MSVC14.16"),
        (["b (msvc 14.16, 14)", "b (msvc 14.16, 17)"], ["b (msvc 14.29, 14)"], "msvc 14.16"),
        (["t (windows-2019)", "t (windows-2022)"], ["t (ubuntu-2022)"], "windows"),
        (["t (3.9, linux)", "t (3.9, mac)"], ["t (3.10, linux)"], "3.9"),
        (["b (msvc, 14)", "b (msvc, 17)"], ["b (msvc, 20)"], None),
        (["b (gcc)", "b (msvc)"], [], None),
    ],
)
def test_jobs_that_fail_alike_are_grouped_and_their_common_name_given(failing, passing, shared):
    jobs = [*(broken(name=name) for name in failing), *(job(name=name) for name in passing)]
    (cause,) = take_inventory(jobs).root_causes
    assert (len(cause.failures), cause.shared) == (2, shared)


def test_compilers_that_stop_at_one_line_have_one_cause_and_unexplained_jobs_have_their_own():
    clang = "src/io.c:20:3: error: use of undeclared identifier 'count'"
    unexplained = [Job(name=name, outcome=FAILED) for name in "xy"]
    jobs = [broken(OTHER_ERROR), broken(name="gcc"), broken(clang, name="clang"), *unexplained]
    assert [len(cause.failures) for cause in take_inventory(jobs).root_causes] == [2, 1, 1, 1]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (job(notice("Use the new API")), True),
        (Job(name="a", outcome=FAILED), True),
        (logged(run("make"), ends=False, outcome=FAILED), True),
        (job(notice("Node.js 16 actions are deprecated. Please update")), False),
        (broken(outcome=FAILED), False),
        (Job(name="a", outcome=STOPPED, had_runner=False), False),
    ],
)
def test_annotations_are_needed_only_where_the_log_cannot_answer(subject, expected):
    assert needs_annotations(subject) is expected


@pytest.mark.parametrize(
    ("path", "expected"), [("index.rst", True), ("src/a.c", False), ("/usr/include/a.h", False)]
)
def test_the_tree_is_needed_only_for_a_path_that_may_be_a_file_under_another_name(path, expected):
    pairs = (Pair(head=job(warning(path=path)), base=None),)
    assert needs_tree([Comparison(pairs=pairs, patch=patch(change(code(1), code(2))))]) is expected
