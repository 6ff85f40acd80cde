"""The parts of a step: their states, their own facts, and the diagnostics that belong to them."""

from pathlib import Path

import pytest

from bot.scan.log import scan_blocks
from bot.scan.log_chunks import blocks
from tests.support.logs import CANCELLED, EXIT, WARNING, WORKSPACE, action, job, run, scan

WRAPPED = Path(__file__).resolve().parents[1] / "fixtures" / "wrapped"
TS_ERROR = "src/a.ts(1,1): error TS2322: Wrong type."


def parts(scanned):
    return [part for step in scanned.steps for part in step.parts]


def states(scanned):
    return {part.name: part.state for part in parts(scanned)}


def owners(scanned):
    """Each diagnostic's path and package, and the name of its part."""
    return [
        (
            each.path,
            each.package,
            None if each.part is None else scanned.steps[each.step].parts[each.part].name,
        )
        for each in scanned.diagnostics
        if each.kind != "ci"
    ]


def captured(name):
    return scan((WRAPPED / f"{name}.log").read_bytes())


# The workspace of these logs has the packages cart, money and search, in each of which gcc warns.
# `build` fails in money after a second, while search is still at work.
@pytest.mark.parametrize(
    ("log", "name", "expected"),
    [
        ("turbo-prefixed", "@shop/{}:lint", "passed passed passed"),
        ("turbo-prefixed-fails", "@shop/{}:build", "cut failed cut"),
        ("turbo-grouped-fails", "@shop/{}:build", "passed failed cut"),
        ("turbo-replayed", "@shop/{}:lint", "passed passed passed"),
        ("turbo-hash-only", "@shop/{}:lint", "quiet quiet quiet"),
        ("turbo-errors-only", "@shop/{}:lint", "quiet quiet quiet"),
        ("turbo-errors-only-fails", "@shop/{}:build", "cached failed cached"),
        ("turbo-none", "@shop/{}:lint", "cached cached cached"),
        ("nx-static", "@shop/{}:build", "passed failed passed"),
        ("nx-stream", "@shop/{}:build", "passed failed passed"),
        ("nx-grouped", "@shop/{}:lint", "passed passed passed"),
        ("nx-cached", "@shop/{}:lint", "passed passed passed"),
        ("nx-one", "@shop/{}:lint", "passed"),
        ("nx-bail", "@shop/{}:build", "skipped failed skipped"),
        ("lerna", "@shop/{}:build", "skipped failed cut"),
        ("lerna-stream", "@shop/{}:build", "skipped failed cut"),
        ("pnpm-fails", "packages/{}:build", "passed failed cut"),
        ("pnpm-no-bail", "packages/{}:build", "passed failed passed"),
        ("pnpm-serial", "packages/{}:build", "passed failed cut"),
        ("pnpm-one", "packages/{}:lint", "passed"),
        ("npm-workspaces", "@shop/{}:build", "passed failed passed"),
        ("yarn1", "@shop/{}", "passed failed"),
        ("berry", "@shop/{}", "passed failed"),
        ("berry-v", "@shop/{}", "cut failed"),
        ("bun", "@shop/{}:build", "passed failed passed"),
    ],
)
def test_each_package_of_a_workspace_has_its_state_and_its_own_diagnostics(log, name, expected):
    scanned = captured(log)
    names = [name.format(package) for package in ("cart", "money", "search")]
    assert states(scanned) == dict(zip(names, expected.split(), strict=False))
    printed = (WRAPPED / f"{log}.log").read_text(encoding="utf-8").count("unused variable")
    found = owners(scanned)
    assert len({owner for _, _, owner in found}) == len(found) == printed
    by_name = {part.name: part for part in parts(scanned)}
    for path, package, owner in found:
        assert (path, package) == (f"{by_name[owner].folder}/src/a.c".lstrip("/"), by_name[owner].package)


@pytest.mark.parametrize("log", ["turbo-grouped-fails", "nx-stream", "npm-workspaces", "yarn1", "berry"])
def test_a_folder_that_is_named_only_afterwards_completes_the_paths(log):
    assert ("packages/money/src/a.c", "@shop/money") in [found[:2] for found in owners(captured(log))]


TOX = {"lint": "failed", "old": "failed", "new": "passed", "py27": "skipped"}
HOOKS = {"flake8": "failed", "flake8 (tests)": "quiet", "yamllint": "skipped", "Check types": "passed"}


@pytest.mark.parametrize(
    ("log", "expected", "owner"),
    [
        ("tox3", TOX, "lint"),
        ("tox4", TOX, "lint"),
        ("tox4-parallel", TOX, "lint"),
        ("nox", {"lint": "failed", "tests": "passed", "docs": "skipped"}, "lint"),
        ("pre-commit", HOOKS, "flake8"),
        ("prek", HOOKS, "flake8"),
        ("lefthook", {"flake8": "failed", "tests": "passed", "none": "skipped"}, "flake8"),
    ],
)
def test_sessions_and_hooks_are_parts_of_no_package(log, expected, owner):
    scanned = captured(log)
    assert (states(scanned), owners(scanned)[0]) == (expected, ("lib/a.py", "", owner))


@pytest.mark.parametrize(
    ("log", "state"), [("pip-verbose", "passed"), ("uv-build", "quiet"), ("uv-fails", "failed")]
)
def test_a_python_build_is_quiet_unless_its_output_is_shown(log, state):
    assert states(captured(log)) == {"build demo": state}


def test_a_part_holds_only_its_own_facts():
    work = {part.name: part.work for part in parts(captured("tox4"))}
    assert (work["lint"].tools, work["lint"].echoes, work["lint"].totals) == ({"flake8"}, ("flake8 lib",), ())
    assert [(total.run, total.failed) for name in ("old", "new") for total in work[name].totals] == [
        (1, 1),
        (1, 0),
    ]
    assert [work[name].files_run[0].passed for name in ("old", "new")] == [set(), {"tests/test_a.py"}]


def test_a_hook_that_prints_nothing_did_run_its_tool():
    output = ["mypy.....Passed", "ruff.....Passed", "yamllint.....(no files to check)Skipped"]
    assert scan(job(run("pre-commit run -a", *output))).steps[1].tools == {"pre-commit", "mypy", "ruff"}


@pytest.mark.parametrize("log", sorted(WRAPPED.glob("*.log")), ids=lambda log: log.stem)
def test_neither_the_size_of_blocks_nor_leaving_out_evidence_changes_a_diagnostic(log):
    whole = scan(log.read_bytes())
    assert scan_blocks(b"".join(blocks([log.read_bytes()])).splitlines(keepends=True)) == whole
    assert scan(log.read_bytes(), evidence=False).diagnostics == whole.diagnostics


@pytest.mark.parametrize("ending", [[], [CANCELLED], ["##[error]Process completed with exit code 137."]])
@pytest.mark.parametrize(
    "output",
    [
        ["##[group]web:lint", "cache miss, executing 1f", "> web@1.0.0 lint", "> eslint ."],
        ["web lint$ eslint ."],
        ["> web@1.0.0 lint", "> eslint ."],
        ["lint: commands[0]> flake8"],
        ["#7 [2/2] RUN make"],
        ["> Task :web:compileJava"],
    ],
)
def test_a_part_is_cut_when_its_step_is(output, ending):
    log = job(run("npm run lint --workspaces", *output, *ending), ends=bool(ending))
    assert list(states(scan(log)).values()) == ["cut"]


def test_layers_that_run_side_by_side_keep_their_lines_and_states():
    output = [
        "#5 [a 2/3] RUN --mount=type=cache,target=/x   gcc   -c a.c",
        "#6 [b 2/3] RUN make docs",
        "#6 0.100 [output clipped, log limit 2MiB reached]",
        f"#5 0.200 {WARNING}",
        "#6 DONE 0.3s",
        "#7 [b 3/3] RUN make site",
        "#7 CACHED",
        "#8 [c 2/2] RUN make site",
        '#5 ERROR: process "/bin/sh -c gcc -c a.c" did not complete successfully: exit code: 1',
        "#8 CANCELED",
        *("------", " > [a 2/3] RUN gcc -c a.c:", f"0.200 {WARNING}", "------"),
    ]
    scanned = scan(job(action("docker/build-push-action@v6", *output, "##[error]buildx failed with: ERROR")))
    assert [(part.name, part.state) for part in parts(scanned)] == [
        ("RUN gcc -c a.c", "failed"),
        ("RUN make docs", "cut"),
        ("RUN make site [b]", "cached"),
        ("RUN make site [c]", "cut"),
    ]
    assert owners(scanned) == [("src/io.c", "", "RUN gcc -c a.c")]


def test_the_classic_builders_layers():
    output = ["Step 2/3 : RUN make a", " ---> Using cache", " ---> 0123456789ab", "Step 3/3 : RUN make b"]
    scanned = scan(
        job(run("docker build .", *output, " ---> Running in 0123456789ab", " ---> 0123456789ab", EXIT))
    )
    assert states(scanned) == {"RUN make a": "cached", "RUN make b": "passed"}


def test_one_wrapper_may_run_another():
    output = [
        "#7 [2/2] RUN pnpm -r build",
        "#7 0.1 apps/web build$ tsc",
        f"#7 0.2 apps/web build: {TS_ERROR}",
    ]
    scanned = scan(job(run("docker build .", *output, "#7 0.3 apps/web build: Done", "#7 DONE 1s")))
    assert owners(scanned) == [("apps/web/src/a.ts", "apps/web", "RUN pnpm -r build > apps/web:build")]
    assert [(part.state, "tsc" in part.work.tools) for part in parts(scanned)] == [("passed", True)] * 2


def test_a_lone_projects_script_is_no_part_and_two_projects_are():
    web, api = ([f"> {name}@1.0.0 types", "> tsc", TS_ERROR] for name in ("web", "api"))
    assert owners(scan(job(run("npm run types", *web)))) == [("src/a.ts", "", None)]
    assert owners(scan(job(run("npm run types", *web), run("npm run types", *api)))) == [
        ("src/a.ts", "web", "web:types"),
        ("src/a.ts", "api", "api:types"),
    ]


def test_the_script_that_starts_a_workspace_runner_is_no_part():
    output = ["> shop@1.0.0 types", "> npm run types --workspaces", "> web@1.0.0 types", "> tsc", TS_ERROR]
    assert states(scan(job(run("npm run types", *output)))) == {"web:types": "passed"}


@pytest.mark.parametrize(
    ("script", "output"),
    [
        (
            "turbo run lint",
            [
                "web:lint: cache miss, executing 1f",
                "web:lint:  ELIFECYCLE  Command failed.",
                " Tasks:  0 successful, 2 total",
            ],
        ),
        (
            "concurrently -k 'npm run lint -w web'",
            [
                "[0] > web@1.0.0 lint",
                "[0] > tsc",
                "[0]  ELIFECYCLE  Command failed.",
                "[0] a exited with code SIGTERM",
            ],
        ),
    ],
)
def test_a_script_that_is_cancelled_did_not_fail_though_its_package_manager_says_so(script, output):
    assert set(states(scan(job(run(script, *output, EXIT)))).values()) == {"cut"}


def test_a_dependencys_build_has_foreign_paths():
    output = [
        "  Downloading fast_db-2.0.tar.gz (10 kB)",
        "  Building wheel for fast-db (pyproject.toml): started",
        "  Running command Building wheel for fast-db (pyproject.toml)",
        f"  {WARNING}",
        "  Building wheel for fast-db (pyproject.toml): finished with status 'done'",
    ]
    assert owners(scan(job(run("pip install -v .", *output))))[0][0] == "site-packages/fast-db/src/io.c"


def test_bazels_actions_and_tests():
    output = [
        "INFO: From Compiling src/io.c [for tool]:",
        WARNING,
        "INFO: From Compiling src/big.c:",
        "stderr (/x/stderr-2) 99 exceeds maximum size of --experimental_ui_max_stdouterr_bytes=9 bytes",
        "INFO: Elapsed time: 3.1s, Critical Path: 2s",
        "INFO: 9 processes: 5 disk cache hit, 4 linux-sandbox.",
        "//src:io_test      NO STATUS",
    ]
    scanned = scan(job(run("bazel test //...", *output, EXIT)))
    assert owners(scanned) == [("src/io.c", "", "Compiling src/io.c")]
    assert states(scanned) == {
        "Compiling src/io.c": "passed",
        "Compiling src/big.c": "cut",
        "clipped output": "cut",
        "cached actions": "cached",
        "//src:io_test": "skipped",
    }


def test_rushs_projects():
    output = ["==[ web ]=====[ 1 of 2 ]==", TS_ERROR, '"web" failed to build.', '"docs" is blocked by "web".']
    scanned = scan(job(run("rush build", *output, EXIT)))
    assert (states(scanned), owners(scanned)) == (
        {"web": "failed", "docs": "skipped"},
        [("src/a.ts", "web", "web")],
    )


def test_mavens_goals_and_skipped_modules():
    output = [
        "Reactor Build Order:",
        "-----< shop:core >-----",
        "Building Core 1.0   [1/2]",
        "  from libs/core/pom.xml",
        "--- maven-compiler-plugin:3.1:compile (default-compile) @ core ---",
        "Nothing to compile - all classes are up to date",
        "--- surefire:3.2.5:test (default-test) @ core ---",
        "Shop Web 1.0 ........ SKIPPED",
        "BUILD FAILURE",
    ]
    failure = "[ERROR] Failed to execute goal org.x:maven-surefire-plugin:3.2.5:test on project core: x"
    scanned = scan(job(run("mvn test", *(f"[INFO] {line}" for line in output), failure, EXIT)))
    assert [(part.name, part.folder, part.state) for part in parts(scanned)] == [
        ("core:compiler:compile", "libs/core", "cached"),
        ("core:surefire:test", "libs/core", "failed"),
        ("Shop Web", "", "skipped"),
    ]


@pytest.mark.parametrize(
    ("folder", "task"),
    [
        ("tools/src/main", ":tools:compileJava"),
        ("tools/src/test", ":tools:compileTestJava"),
        ("shop-cart-store/src/main", ":cart-store:compileJava"),
        ("src/main", ":compileJava"),
        ("elsewhere/src/main", ":core:compileJava"),
        ("elsewhere/src/test", ":tools:compileTestJava"),
    ],
)
def test_a_gradle_warning_goes_by_its_kind_and_path_and_then_by_its_position(folder, task):
    warning = f"{WORKSPACE}/{folder}/java/A.java:3: warning: [removal] stop() has been deprecated"
    later = (":tools:compileJava", ":tools:compileTestJava", ":cart-store:compileJava", ":compileJava")
    output = [
        "> Task :core:compileJava",
        warning,
        *(f"> Task {name}" for name in later),
        "BUILD SUCCESSFUL in 1s",
    ]
    assert owners(scan(job(run("./gradlew build", *output)))) == [(f"{folder}/java/A.java", "", task)]


def test_namesake_tests_of_two_gradle_projects_stay_two():
    output = [line for name in "ab" for line in (f"> Task :{name}:test", "AppTest > starts FAILED")]
    assert [each.package for each in scan(job(run("./gradlew test", *output, EXIT))).diagnostics] == [
        ":a",
        ":b",
    ]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (1, 0, 3, 2), (1, 3, 0, 2)])
def test_cargos_test_programs_are_paired_with_their_tests_in_any_order(order):
    def named(name):
        return [f"     Running unittests src/lib.rs (target/debug/deps/{name}-0123456789abcdef)"]

    def tested(name):
        return ["running 2 tests", "test works ... FAILED", f"test only_{name} ... FAILED"]

    pieces = [named("a"), tested("a"), named("b"), tested("b")]
    scanned = scan(
        job(run("cargo test --no-fail-fast", *(line for at in order for line in pieces[at]), EXIT))
    )
    found = [(each.package, each.test) for each in scanned.diagnostics]
    assert found == [("a", "works"), ("a", "only_a"), ("b", "works"), ("b", "only_b")]


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        ("cd web && npx tsc", "web"),
        ("npm ci\ncd apps\ncd ./web/\nnpm run types", "apps/web"),
        ('cd "$GITHUB_WORKSPACE/web"; tsc', "web"),
        ("(cd api && pytest)\n(cd web && tsc)", "web"),
        ("pushd web\ntsc\npopd\nruff check", "web"),
        ("pushd api > /dev/null\npytest\npopd\ntsc", ""),
        ("npm --prefix web run types", "web"),
        ("yarn --cwd=web types", "web"),
        ("(cd api && tsc)\n(cd web && tsc)", ""),
        ("make lint\ncd web && tsc", ""),
        ("cd $APP && tsc", ""),
        ("git -C web pull && tsc", ""),
        ("cd docker && docker build ..", ""),
    ],
)
def test_a_scripts_folder_is_followed_where_it_leaves_no_doubt(script, folder):
    assert owners(scan(job(run(script, TS_ERROR)))) == [(f"{folder}/src/a.ts".lstrip("/"), folder, None)]


def test_a_path_that_is_already_from_the_root_is_left_alone():
    output = ["warning: unused variable: `n`", " --> crates/b/src/lib.rs:2:9"]
    assert owners(scan(job(run("cd crates/a && cargo check", *output)))) == [
        ("crates/b/src/lib.rs", "", None)
    ]


def test_a_place_that_is_no_file_gets_no_folder():
    assert (
        owners(scan(job(run("cd web && tsc", "<stdin>(3,1): error TS2322: Wrong type."))))[0][0] == "<stdin>"
    )


def test_pytests_root_keeps_two_folders_tests_apart():
    def session(folder):
        header = ["=== test session starts ===", f"rootdir: {WORKSPACE}/{folder}", ""]
        return [
            *header,
            "a_test.py .  [ 50%]",
            "FAILED b_test.py::test_b - assert 0",
            "=== 1 failed in 0.1s ===",
        ]

    scanned = scan(job(run("./test-all", *session("api"), *session("cli"), EXIT)))
    assert [(each.package, each.test) for each in scanned.diagnostics] == [
        ("api", "b_test.py::test_b"),
        ("cli", "b_test.py::test_b"),
    ]
    assert scanned.steps[1].files_run[0].passed == {"api/a_test.py", "cli/a_test.py"}
