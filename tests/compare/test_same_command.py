"""What makes two runs the same command: its folder, its conditions, its list of files, and who started it."""

import pytest

from tests.support.comparisons import change, code, counts, judge, logged, patch, report, warning
from tests.support.logs import EXIT, action, run

PROVEN = [{"fixed": 1}, {"new": 1}]
UNPROVEN = [{"unverified": 1}, {"uncompared": 1}]
UNUSED = "a.py:1:1: F401 'os' imported but unused"
FAILURE = "FAILED tests/test_a.py::test_one - assert 1 == 2"


def spare(path):
    return f"{path}:4:15: warning: unused variable 'n' [-Wunused-variable]"


def both_ways(reporter, silent):
    """The counts, without the unchanged, when the head is silent and when the base is."""
    verdicts = judge(reporter, silent), judge(silent, reporter)
    return [{name: count for name, count in counts(each).items() if name != "unchanged"} for each in verdicts]


def with_env(step, **values):
    end = step.index("##[endgroup]")
    return [*step[:end], "env:", *(f"  {name}: {value}" for name, value in values.items()), *step[end:]]


@pytest.mark.parametrize(
    ("script", "echoes", "expected"),
    [
        ("make lint", ["git ls-files '*.py' | xargs flake8"], PROVEN),
        ("make lint", ["find . -name '*.py' -exec flake8 {} +"], PROVEN),
        ("make lint", ["git diff --name-only main | xargs -r flake8"], UNPROVEN),
        ("find . -name '*.py' > all.txt\nxargs flake8 < all.txt", [], PROVEN),
        ("flake8 @files.txt", [], UNPROVEN),
        ("npm run lint", ["> lint", "> nx affected -t lint", "> lint", "> flake8"], UNPROVEN),
        ("flake8 || true", [], PROVEN),
        ("tox", ["py: commands[0]> python check_changes.py", "py: commands[1]> flake8"], PROVEN),
    ],
)
def test_the_list_of_files_must_be_whole(script, echoes, expected):
    assert both_ways(logged(run(script, *echoes, UNUSED)), logged(run(script, *echoes))) == expected


@pytest.mark.parametrize(
    "step",
    [
        lambda value, *said: run(f"cd {value}\nflake8 .", *said),
        lambda value, *said: run(f"for d in {value}; do (cd $d; flake8 .); done", *said),
        lambda value, *said: with_env(run("cd $DIR\nflake8 .", *said), DIR=value),
        lambda value, *said: run("ci/lint.sh", f"+ cd {value}", "+ flake8 .", *said),
        lambda value, *said: run("ci/lint.sh", f"> {value}@1.0.0 lint", "> flake8 .", *said),
        lambda value, *said: action("py-actions/flake8@v2", *said, inputs=[f"working-directory: {value}"]),
        lambda value, *said: with_env(run('if [ "$AREA" = api ]; then flake8; fi', *said), AREA=value),
    ],
    ids=["cd", "loop", "variable", "trace", "package", "input", "condition"],
)
@pytest.mark.parametrize(("other", "expected"), [("api", PROVEN), ("web", UNPROVEN)])
def test_a_workflow_may_steer_the_same_call_elsewhere(step, other, expected):
    assert both_ways(logged(step("api", UNUSED)), logged(step(other))) == expected


@pytest.mark.parametrize(("other", "expected"), [("libx_la-a.lo", PROVEN), ("libx_la-b.lo", UNPROVEN)])
def test_an_object_names_its_source(other, expected):
    reporter = logged(run("./build.sh", "  CC       libx_la-a.lo", spare("a.c")))
    assert both_ways(reporter, logged(run("./build.sh", f"  CC       {other}"))) == expected


@pytest.mark.parametrize(("cached", "verdict"), [("build", "unverified"), ("~/.conan", "fixed")])
def test_a_silent_build_after_a_cache_of_objects_may_compile_only_what_changed(cached, verdict):
    cache = action("actions/cache@v4", inputs=[f"path: {cached}"])
    base, head = (logged(cache, run("make -s", *map(spare, files))) for files in (["a.c", "b.c"], ["b.c"]))
    edit = patch(change(code(9), code(10), "b.c"))
    assert counts(judge(base, head, edit)) == {verdict: 1, "unchanged": 1}


@pytest.mark.parametrize(("other", "expected"), [("pkg/a.py", PROVEN), ("pkg/b.py", UNPROVEN)])
def test_a_report_holds_only_the_files_that_its_step_named(other, expected):
    found = warning(path="pkg/a.py", tool="ruff", code="F401")
    reporter = logged(run("ruff check -o out.sarif pkg/a.py"), artifacts=(report(found),))
    silent = logged(run(f"ruff check -o out.sarif {other}"), artifacts=(report(),))
    assert both_ways(reporter, silent) == expected


@pytest.mark.parametrize(
    ("echoes", "expected"),
    [(["prek run --all-files"], PROVEN), (["prek run --last-commit"], UNPROVEN), ([], UNPROVEN)],
)
def test_a_hook_is_as_whole_as_the_command_of_its_runner(echoes, expected):
    title = "flake8".ljust(60, ".")
    failed = f"{title}Failed", "- hook id: flake8", "- exit code: 1", "", UNUSED, EXIT
    reporter, silent = run("make lint", *echoes, *failed), run("make lint", *echoes, f"{title}Passed")
    assert both_ways(logged(reporter), logged(silent)) == expected


def test_a_pass_under_other_settings_does_not_speak_for_a_step_that_never_ran():
    debug = run("pytest -v", "tests/test_a.py::test_one PASSED [100%]", "=== 1 passed in 0.1s ===")
    release = run("python -O -m pytest", FAILURE, "=== 1 failed in 0.1s ===", EXIT)
    assert both_ways(logged(debug, release), logged(debug)) == UNPROVEN


@pytest.mark.parametrize(("database", "failures"), [("sqlite", 0), ("postgres", 1)])
def test_a_later_step_is_another_try_only_under_the_same_settings(database, failures):
    first = with_env(run("pytest -q", FAILURE, "1 failed, 8 passed in 0.1s", EXIT), DB="sqlite")
    second = with_env(run("pytest -q", "9 passed in 0.1s"), DB=database)
    assert len(logged(first, second).scan.diagnostics) == failures


def test_jobs_named_for_their_folders_keep_namesake_tests_apart():
    report_lines = (
        "=== FAILURES ===",
        "___ test_one ___",
        "E   assert 1 == 2",
        "tests/test_a.py:2: AssertionError",
    )
    failed = run(
        "pytest -q", *report_lines, "=== short test summary info ===", FAILURE, "1 failed in 0.1s", EXIT
    )
    passed = run("pytest -q", "1 passed in 0.1s")
    base = [logged(failed, name="api"), logged(passed, name="web")]
    head = [logged(passed, name="api"), logged(failed, name="web")]
    tree = frozenset({"api/tests/test_a.py", "web/tests/test_a.py"})
    assert counts(judge(base, head, tree=tree)) == {"new": 1, "fixed": 1}
