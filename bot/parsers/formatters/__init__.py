"""Formatters and their kin, which judge a file as a whole."""

from functools import partial

from bot.model.scan import Cause
from bot.parsers.formatters import diffs, hooks, lists
from bot.parsers.formatters.file_diagnostics import UNREADABLE
from bot.parsers.tool import CRATE_FOLDER, Remedy, Tool, files

PARSERS = (*lists.PARSERS, *diffs.PARSERS, *hooks.PARSERS)

_formatter = partial(Tool, cause=Cause.LINT, judges_files=True, fatal=UNREADABLE)
_LENGTH = r"(?:-l|--line-length)[ =]?\d+"

TOOLS = (
    _formatter(
        name="black",
        title="Black",
        reads="`--check` and `--diff`",
        command=r"\bblack(?:\s|$|@)",
        settings=files("pyproject.toml [tool.black]"),
        remedies=(
            Remedy(
                "black {files}",
                keeps=rf"{_LENGTH}|-[SC]|--skip-[a-z-]+|--preview|(?:-t|--target-version)[ =]py\d+",
                unless="--config",
            ),
        ),
    ),
    _formatter(
        name="isort",
        title="isort",
        reads="`--check` and `--diff`",
        command=r"\bisort\b",
        settings=files(".isort.cfg", "pyproject.toml [tool.isort]", "setup.cfg [isort]", "tox.ini [isort]"),
        remedies=(
            Remedy("isort {files}", keeps=rf"{_LENGTH}|--profile[ =][a-z_]+", unless="--s(?:ettings|p)"),
        ),
    ),
    _formatter(
        name="ruff-format",
        title="Ruff's formatter",
        reads="`--check` and `--diff`",
        command=r"\bruff format\b",
        settings=files("ruff.toml", ".ruff.toml", "pyproject.toml [tool.ruff]"),
        remedies=(
            Remedy("ruff format {files}", keeps=rf"{_LENGTH}|--preview|--isolated", unless="--config"),
        ),
    ),
    _formatter(
        name="prettier",
        title="Prettier",
        reads="`--check` and `--list-different`",
        command=r"\bprettier\b",
        settings=files(
            ".prettierrc*", "prettier.config.*", ".prettierignore", ".editorconfig", "package.json [prettier]"
        ),
        remedies=(
            Remedy(
                "npx prettier --write {files}",
                keeps=r"--(?:single-quote|no-semi|use-tabs|(?:tab|print)-width[ =]\d+|trailing-comma[ =]\w+)",
                unless="--config|--plugin",
            ),
        ),
    ),
    _formatter(
        name="rustfmt",
        title="rustfmt",
        reads="`--check`, with its diff or its list",
        command=r"\brustfmt\s|\bcargo (?:\+\S+ )?fmt\b",
        settings=files("rustfmt.toml", ".rustfmt.toml"),
        remedies=(
            Remedy(
                "rustfmt {files}",
                when=r"rustfmt\s",
                keeps=r"--edition[ =]\d+",
                unless="--config",
                for_many="git ls-files -z {globs} | xargs -0 rustfmt",
            ),
            Remedy("cargo +nightly fmt", when=r"cargo \+nightly ", unless="--config", runs_in=CRATE_FOLDER),
            Remedy("cargo fmt", unless="--config", runs_in=CRATE_FOLDER, for_many="cargo fmt --all"),
        ),
    ),
    _formatter(
        name="gofmt",
        title="gofmt",
        reads="`-l` and `-d`",
        command=r"\b(?:gofmt|gofumpt|goimports)\b",
        remedies=(
            Remedy("gofumpt -w {files}", when="gofumpt", keeps="-extra"),
            Remedy("goimports -w {files}", when="goimports", unless="-local"),
            Remedy("gofmt -w {files}", keeps="-s"),
        ),
    ),
    _formatter(
        name="clang-format",
        title="clang-format",
        reads="`--dry-run`, and the diffs of its scripts",
        command=r"\bclang-format\b",
        settings=files(".clang-format", "_clang-format", ".clang-format-ignore"),
        remedies=(
            Remedy(
                "clang-format -i {files}",
                keeps=r"--?style[ =][A-Za-z]+",
                unless=r"--?style[ =](?:file:|[\"'{])",
                for_many="git ls-files -z {globs} | xargs -0 clang-format -i",
            ),
        ),
    ),
    _formatter(
        name=hooks.TOOL,
        title="pre-commit and prek",
        reads="failed hooks, and the files that hooks change",
        command=r"\bpre[-_]commit run\b|\bpre-commit/action\b",
        settings=files(".pre-commit-config.yaml"),
        remedies=(
            Remedy(
                "pre-commit run --files {files}",
                keeps=r"--hook-stage[ =][a-z-]+",
                unless="--config|-c ",
                for_many="pre-commit run --all-files",
            ),
        ),
    ),
    _formatter(
        name="git-diff",
        title="git diff",
        reads="the files that a step changed, where its script fails on that",
        command=r"\bgit (?:--no-pager )?diff\b[^\n;&|]{0,80}--exit-code",
    ),
)
