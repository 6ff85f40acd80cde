"""Which commands choose their work by what changed, and which only look as if they did."""

import pytest

from bot.compare.evidence.changed_only import Selection
from bot.compare.evidence.command import ToolCommand
from bot.model.scan import Step

SHA = "6e2f1764ffaf2edc06a986888eba31c9ed3b9565"


def command(tool, script, *inputs, echoes=()):
    is_action = "@v" in script
    step = Step(
        command=script.partition("\n")[0], script="" if is_action else script, inputs=inputs, echoes=echoes
    )
    return ToolCommand(step, None, tool, was_seen=False)


@pytest.mark.parametrize(
    ("tool", "script", "inputs"),
    [
        ("ruff", "ruff check .", ()),
        ("ruff", "ruff check $(git ls-files '*.py')", ()),
        ("ruff", "git ls-files -z '*.py' | xargs -0 ruff check", ()),
        ("ruff", "ruff check .\ngit diff --exit-code", ()),
        ("ruff", "ruff check . # not only what changed", ()),
        ("ruff", "ruff check --diff src/changed tests/test_affected.py", ()),
        ("ruff", "ruff check .", (f"env BASE_SHA={SHA}", "env CHANGED_FILES=a.py")),
        ("ruff", 'ruff check "$GITHUB_WORKSPACE" 2>&1 | tee "$LOG"', ()),
        ("pylint", 'pylint --jobs "$(nproc)" $(find src -name "*.py")', ()),
        ("pylint", "FILES=$(git ls-files '*.py')\npylint $FILES", ()),
        ("pylint", "pylint `\n  --jobs 2 `\n  src", ()),
        ("shellcheck", 'for f in scripts/*.sh; do shellcheck "$f"; done', ()),
        ("shellcheck", "find . -name '*.sh' | while read -r f; do shellcheck \"$f\"; done", ()),
        ("pytest", "python -m pytest -n $WORKERS $PYTEST_ARGS --basetemp /tmp/t --new-first", ()),
        ("pytest", 'pytest -m "$MARK" --junitxml="out/$NAME.xml"', ("env MARK=unit",)),
        ("pytest", "pytest || pytest --last-failed", ()),
        ("pytest", "uv run --group dev pytest", ()),
        ("pytest", "uv sync --group test\npytest --base-url http://localhost", ()),
        ("go-test", "go test -race $(go list ./... | grep -v /vendor/)", ()),
        ("go-test", "gotestsum --rerun-fails --packages=./...", ()),
        ("go", 'go build -ldflags "-X main.commit=$(git rev-parse HEAD)" ./...', ()),
        ("gcc", 'make -j$(nproc) CFLAGS="$CFLAGS -Wall"', ()),
        ("gcc", "cmake --build build --parallel $(nproc)", ()),
        ("gcc", f"docker build -t app:{SHA} --build-arg COMMIT={SHA} .", ()),
        ("cargo-test", "cargo test --no-fail-fast --workspace", ()),
        ("dotnet-format", "dotnet format --verify-no-changes", ()),
        ("flake8", "pre-commit run --all-files --show-diff-on-failure", ()),
        ("flake8", "pre-commit/action@v3", ("with extra_args=--all-files",)),
        ("eslint", "turbo run lint --output-logs=new-only", ()),
        ("eslint", "reviewdog/action-eslint@v1", ("with filter_mode=nofilter", "with fail_on_error=true")),
        ("golangci-lint", "golangci/golangci-lint-action@v8", ("with only-new-issues=false",)),
        ("phpstan", "phpstan analyse --baseline-file known.neon", ()),
    ],
)
def test_these_choose_nothing(tool, script, inputs):
    assert command(tool, script, *inputs).selection is Selection.NOTHING


@pytest.mark.parametrize(
    ("tool", "script", "inputs"),
    [
        ("ruff", "ruff check $(git diff --name-only origin/main... -- '*.py')", ()),
        ("ruff", "ruff check `git diff --name-only HEAD^`", ()),
        ("ruff", "git diff --name-only HEAD^ | grep '\\.py$' | xargs -r ruff check", ()),
        ("ruff", 'list=$(git diff --name-only "$A")\nruff check --quiet $list', ()),
        ("ruff", 'mapfile -t all < <(git diff --name-only x)\nruff check "${all[@]}"', ()),
        ("ruff", "ruff check $(cat files.txt)", ()),
        ("ruff", "list=`git diff --name-only x`\nruff check $list", ()),
        ("ruff", "cat <<'EOF' > note\nIt's quick.\nEOF\nruff check $(git diff --name-only x)", ()),
        ("ruff", "ruff check $FILES", ()),
        ("ruff", "ruff check $FILES", ("env FILES=",)),
        ("ruff", "ruff check $ALL_CHANGED", ("env ALL_CHANGED=a.py b.py",)),
        (
            "ruff",
            'if [ -n "$PR" ]; then\n  ruff check $(gh pr diff --name-only)\nelse\n  ruff check .\nfi',
            (),
        ),
        ("ruff", "git diff --quiet HEAD^ -- '*.py' && exit 0\nruff check .", ()),
        ("ruff", 'docker run img bash -c "ruff check $(git diff --name-only x)"', ()),
        ("shellcheck", 'for f in $(git diff --name-only x); do shellcheck "$f"; done', ()),
        ("shellcheck", 'git diff --name-only x | while read -r f; do shellcheck "$f"; done', ()),
        ("eslint", "npm run lint:changed", ()),
        ("eslint", "npx nx affected -t lint", ()),
        ("eslint", "npx lint-staged --diff=main", ()),
        ("eslint", "yarn workspaces foreach --since run lint", ()),
        ("eslint", f"pnpm --filter '...[{SHA}]' lint", ()),
        ("eslint", "./scripts/lint-changed.sh", ()),
        ("eslint", "./scripts/lint.sh", (f"env BASE_SHA={SHA}",)),
        ("eslint", "./scripts/lint.sh origin/main", ()),
        ("eslint", "super-linter/super-linter@v7", ("env VALIDATE_ALL_CODEBASE=false",)),
        ("clang-tidy", "cpp-linter/cpp-linter-action@v2", ("with files-changed-only=true",)),
        ("flake8", "pre-commit run --from-ref a --to-ref b", ()),
        ("flake8", "pre-commit run", ()),
        ("jest", "jest --changedSince=main", ()),
        ("jest", "jest --findRelatedTests src/a.js", ()),
        ("vitest", f"vitest run --changed {SHA}", ()),
        ("pytest", 'pytest -k "$WANTED"', ()),
        ("pytest", "pytest $(python tools/pick_tests.py)", ()),
        ("pytest", "pytest", ("env PYTEST_ADDOPTS=--picked",)),
        ("pytest", "nick-fields/retry@v3", ("with command=pytest $(git diff --name-only x)",)),
    ],
)
def test_these_choose_files(tool, script, inputs):
    assert command(tool, script, *inputs).selection is Selection.FILES


@pytest.mark.parametrize(
    ("tool", "script", "inputs"),
    [
        ("golangci-lint", "golangci-lint run --new-from-rev=HEAD~1", ()),
        ("golangci-lint", "golangci/golangci-lint-action@v8", ("with only-new-issues=true",)),
        ("eslint", "eslint . | reviewdog -f=eslint", ()),
        ("eslint", "eslint . | tail -n 20", ()),
        ("eslint", "reviewdog/action-eslint@v1", ("with filter_mode=added",)),
        ("clang-tidy", "git diff -U0 main | clang-tidy-diff.py -p1", ()),
        ("flake8", "git diff -U0 main | flake8 --diff", ()),
        ("pytest", "pytest --lf", ()),
        ("pytest", "pytest --testmon", ()),
        ("rspec", "rspec --only-failures", ()),
    ],
)
def test_these_choose_within_files(tool, script, inputs):
    assert command(tool, script, *inputs).selection is Selection.LINES


@pytest.mark.parametrize(
    ("tool", "script", "count"),
    [
        ("jest", "jest --shard=1/4", 4),
        ("pytest", "pytest --splits 3 --group 1", 3),
        ("pytest", "pytest --shard-id=0 --num-shards=2", 0),
        ("nextest", "cargo nextest run --partition count:1/2", 2),
        ("pytest", "pytest $(ls tests | awk 'NR % 2 == 0')", 0),
    ],
)
def test_these_are_shards(tool, script, count):
    shard = command(tool, script)
    assert (shard.selection, shard.shard_count) == (Selection.OTHER_SHARDS, count)


def test_an_echo_shows_what_a_task_chose():
    assert command("jest", "npm test", echoes=("jest --onlyChanged",)).selection is Selection.FILES


@pytest.mark.parametrize(
    ("tool", "script", "echoes", "is_shown"),
    [
        ("ruff", "pip install ruff\nuv run ruff check", (), True),
        ("ruff", "pip install ruff\n./lint.sh", (), False),
        ("ruff", "make lint", ("ruff check .",), True),
        ("mypy", "make lint", ("ruff check .",), False),
        ("eslint", "npm run lint", ("xo",), True),
        ("eslint", "npm run lint", ("node tools/lint.js",), False),
        ("eslint", "yarn lint", (), False),
        ("eslint", "npx xo", (), True),
        ("gcc", "make -s", (), True),
        ("gcc", "bash build.sh", (), False),
        ("checkstyle", "./gradlew check", (), True),
        ("catch2", "build/unit_tests", (), True),
        ("general", "protolint lint .", (), True),
        ("shellcheck", "ludeeus/action-shellcheck@v2", (), True),
        ("shellcheck", "someone/checks@v2", (), False),
    ],
)
def test_whether_the_log_shows_the_tools_own_command(tool, script, echoes, is_shown):
    assert command(tool, script, echoes=echoes).is_shown is is_shown
