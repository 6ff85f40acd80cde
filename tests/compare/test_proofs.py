"""Each proof that a silent side looked, and the same set-up without it."""

import pytest

from bot.model.verdict import Origin
from tests.support.comparisons import change, code, counts, judge, logged, patch, report, warning
from tests.support.logs import CANCELLED, EXIT, action, run

FIXED, UNVERIFIED = {"fixed": 1}, {"unverified": 1}
NEW, UNCOMPARED = {"new": 1}, {"uncompared": 1}
CHANGED = "flake8 $(git diff --name-only HEAD^)"


def unused(path="pkg/a.py", line=1, name="os"):
    return f"{path}:{line}:1: F401 '{name}' imported but unused"


def both_ways(reporter, silent, changes=None):
    """The counts, without the unchanged, when the head is silent and when the base is."""
    verdicts = judge(reporter, silent, changes or patch()), judge(silent, reporter, changes or patch())
    return [{name: count for name, count in counts(each).items() if name != "unchanged"} for each in verdicts]


@pytest.mark.parametrize(
    ("script", "echo", "is_proof"),
    [
        ("flake8 pkg", [], True),
        ("make lint", ["flake8 pkg"], True),
        ("tox -e lint", ["lint: commands[0]> flake8 pkg", "  lint: OK (1.2 seconds)"], True),
        ("flake8 --jobs $(nproc) $(git ls-files '*.py')", [], True),
        ("FILES=`git ls-files`\nflake8 $FILES", [], True),
        ("make lint", [], False),
        ("./lint.sh", [], False),
        (CHANGED, [], False),
        (f"cat <<EOF > note\nIt's quick.\nEOF\n{CHANGED}", [], False),
    ],
)
def test_the_whole_needs_the_tools_own_command_to_choose_nothing(script, echo, is_proof):
    reporter, silent = logged(run(script, *echo[:1], unused(), *echo[1:])), logged(run(script, *echo))
    assert both_ways(reporter, silent) == ([FIXED, NEW] if is_proof else [UNVERIFIED, UNCOMPARED])


@pytest.mark.parametrize(
    ("witness", "edited", "is_proof"),
    [
        ("pkg/b.py", "README.md", True),
        ("pkg/b.py", "pkg/b.py", False),
        ("libs/cart/b.py", "libs/cart/c.py", False),
    ],
    ids=["in an unchanged file", "in a changed file", "in a changed package"],
)
def test_a_script_that_hides_its_command_needs_a_witness(witness, edited, is_proof):
    reporter = logged(run("./lint.sh", unused("libs/money/a.py"), unused(witness)))
    silent = logged(run("./lint.sh", unused(witness)))
    edit = patch(change(code(2, 9), code(3, 9), edited))
    assert both_ways(reporter, silent, edit) == ([FIXED, NEW] if is_proof else [UNVERIFIED, UNCOMPARED])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([], ["import os"], NEW),
        (["import sys"], ["import sys, os"], NEW),
        (["import os"], ["import os, sys"], UNCOMPARED),
        (["import   os"], ["import os"], UNCOMPARED),
    ],
)
def test_the_patch_is_a_proof_unless_the_old_line_had_the_same_fault(old, new, expected):
    base, head = logged(run(CHANGED)), logged(run(CHANGED, unused()))
    assert counts(judge(base, head, patch(change(old, new, "pkg/a.py")))) == expected


def test_a_changed_file_that_the_tool_reports_on_was_checked():
    base, head = logged(run(CHANGED, unused())), logged(run(CHANGED, unused(line=5, name="re")))
    edit = patch(change(code(4), [*code(4), "import re"], "pkg/a.py"))
    assert counts(judge(base, head, edit)) == {"new": 1, "fixed": 1}


@pytest.mark.parametrize(
    ("script", "witnesses", "expected"),
    [
        ("./lint.sh", [], UNVERIFIED | UNCOMPARED),
        ("just lint", [], UNVERIFIED | UNCOMPARED),
        ("./lint.sh", [warning(path="src/old.c")], FIXED | NEW | {"unchanged": 1}),
        ("./deps.sh\ngcc -c src/*.c", [], FIXED | NEW),
    ],
)
def test_a_hidden_script_whose_report_has_only_changed_files_needs_a_witness(script, witnesses, expected):
    found = warning(path="src/b.c"), warning(name="other")
    base, head = (logged(run(script), artifacts=(report(each, *witnesses),)) for each in found)
    assert counts(judge(base, head, patch(change(code(20), code(21))))) == expected


def test_a_filter_on_changed_lines_hides_the_rest_of_the_file():
    script = "git diff -U0 main | flake8 --diff"
    base, head = logged(run(script, unused())), logged(run(script, unused(line=5, name="re")))
    edit = patch(change(code(4), [*code(4), "import re"], "pkg/a.py"))
    assert counts(judge(base, head, edit)) == {"new": 1, "unverified": 1}


def test_a_list_of_changed_files_names_those_that_were_checked():
    def linted(files, *output):
        header = run("flake8 $CHANGED", *output)
        return logged([*header[:3], "env:", f"  CHANGED: {files}", *header[3:]])

    assert counts(judge(linted("pkg/a.py", unused()), linted("pkg/a.py pkg/b.py"))) == FIXED
    assert counts(judge(linted("pkg/a.py", unused()), linted("pkg/b.py"))) == UNVERIFIED


def test_a_workflow_that_fills_in_other_packages_has_not_checked_these():
    warning = "warning: unused variable: `n`", " --> cart/src/lib.rs:2:9", ""
    reporter, silent = logged(run("cargo clippy -p cart", *warning)), logged(run("cargo clippy -p money"))
    assert both_ways(reporter, silent) == [UNVERIFIED, UNCOMPARED]


def test_a_failure_in_one_folder_holds_back_the_next():
    script = "flake8 api\nflake8 web"
    base = logged(run(script, unused("web/a.py"), EXIT))
    head = logged(run(script, unused("api/a.py"), EXIT))
    assert counts(judge(base, head)) == {"new": 1, "unverified": 1}


@pytest.mark.parametrize(
    ("hook", "said", "expected"),
    [
        ("flake8", [unused()], FIXED),
        ("eslint", ["src/a.js", "  1:7  warning  'n' is never used  no-unused-vars", ""], UNVERIFIED),
    ],
)
def test_a_hook_that_passes_in_silence_had_nothing_that_fails_it(hook, said, expected):
    script, title = "pre-commit run --all-files", hook.ljust(60, ".")
    base = logged(run(script, f"{title}Failed", f"- hook id: {hook}", "- exit code: 1", "", *said, EXIT))
    assert counts(judge(base, logged(run(script, f"{title}Passed")))) == expected


@pytest.mark.parametrize(
    ("path", "section", "expected"),
    [
        ("setup.cfg", "[flake8]", UNVERIFIED),
        ("setup.cfg", "[mypy]", FIXED),
        ("pyproject.toml", "[tool.black]", FIXED),
        (".eslintignore", "# generated", FIXED),
    ],
)
def test_only_its_own_settings_cast_doubt_on_a_tool(path, section, expected):
    edit = patch(change([section], [section, "exclude = pkg/a.py"], path))
    assert counts(judge(logged(run("flake8", unused())), logged(run("flake8")), edit)) == expected


def mocha(script, passing, *failing, name="test"):
    lines = [f"  {passing} passing (8ms)", *([f"  {len(failing)} failing", ""] if failing else [])]
    for number, title in enumerate(failing, start=1):
        lines += [
            f"  {number}) {title}:",
            "     AssertionError: no",
            "      at Context.<anonymous> (test/a.js:3:9)",
            "",
        ]
    return logged(run(script, *lines, *([EXIT] if failing else [])), name=name)


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (mocha("mocha", 3), FIXED),
        (mocha("mocha", 2), UNVERIFIED),
        (mocha("mocha", 2, "adds"), {"new": 1, "fixed": 1}),
        (mocha("mocha", 1, "adds"), {"new": 1, "unverified": 1}),
    ],
)
def test_fewer_tests_than_before_is_a_veto(head, expected):
    assert counts(judge(mocha("mocha", 2, "rounds"), head)) == expected


def shard(number, *failing):
    return mocha(f"mocha --shard={number}/2", 3 - len(failing), *failing, name=f"test ({number})")


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (shard(2), FIXED),
        (logged(run("mocha --shard=2/2", CANCELLED), name="test (2)"), UNVERIFIED),
        (None, UNVERIFIED),
    ],
)
def test_shards_are_whole_only_together(second, expected):
    assert counts(judge([shard(1, "rounds"), shard(2)], [shard(1), second])) == expected


def test_a_failure_that_moves_to_another_shard_is_the_bases():
    verdict = judge([shard(1, "rounds"), shard(2)], [shard(1), shard(2, "rounds")])
    assert counts(verdict) == {"unchanged": 1}
    assert [failure.origin for failure in verdict.failures] == [Origin.BASE]


def test_a_job_that_passed_by_running_other_tests_does_not_make_a_failure_new():
    verdict = judge(
        mocha("mocha $(git diff --name-only x)", 3), mocha("mocha $(git diff --name-only x)", 2, "adds")
    )
    assert (counts(verdict), verdict.failures[0].origin) == (UNCOMPARED, None)


TYPE_ERROR = "src/index.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."
TREE = frozenset({"web/src/index.ts", "api/src/index.ts"})


@pytest.mark.parametrize("tree", [TREE, None])
@pytest.mark.parametrize(
    "checked",
    [
        lambda folder, *output: logged(run(f"cd {folder} && tsc", *output), name="types"),
        lambda folder, *output: logged(run("tsc", *output), name=f"types ({folder})"),
        lambda folder, *output: logged(action("x/tsc@v1", *output, inputs=[f"working-directory: {folder}"])),
    ],
    ids=["cd", "the job's name", "an input"],
)
def test_one_relative_path_in_two_folders_is_two_files(checked, tree):
    base = [checked("api", TYPE_ERROR, EXIT), checked("web")]
    head = [checked("api", TYPE_ERROR, EXIT), checked("web", TYPE_ERROR, EXIT)]
    edit = patch(change(["port = 80"], ['port = "80"'], "web/src/index.ts"))
    verdict = judge(base, head, edit, tree=tree)
    assert counts(verdict) == {"new": 1, "unchanged": 1}
    assert [failure.origin for failure in verdict.failures] == [Origin.BASE, Origin.NEW]


@pytest.mark.parametrize("name", ["web", "Web"])
def test_a_package_is_found_in_the_folder_of_its_name(name):
    heading = f"{name}:check: cache miss, executing 4081513f"
    base = logged(run("turbo run check", heading))
    head = logged(run("turbo run check", heading, f"{name}:check: {TYPE_ERROR}", EXIT))
    verdict = judge(base, head, tree=frozenset({f"{name}/src/index.ts", "api/src/index.ts"}))
    assert [finding.diagnostic.path for finding in verdict.new] == [f"{name}/src/index.ts"]
