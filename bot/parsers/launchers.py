"""Programs that start other tools: launchers, task runners and the drivers of incremental builds."""

from typing import NamedTuple

from bot.parsers.base import regex
from bot.parsers.tool import SettingsFile, files

# Words that may stand before a tool's command, and change nothing that it checks.
LAUNCHER = r"\b(?:python[\d.]* -m|(?:uv|poetry|pipenv|pdm) run|npx|uvx|bundle exec) "
LAUNCHER_PROGRAMS = ("python", "uv", "poetry", "pipenv", "pdm", "npx", "bundle")

# Commands that rebuild only what has changed, and may say nothing of the rest.
INCREMENTAL_BUILD = r"(?i)\b(?:g?make|ninja|cmake --build|meson compile|msbuild|xcodebuild|bazel|scons)\b"
# It has a cache of its own, and has been told not to say what it takes from there.
QUIET_CACHING_BUILD = regex(r"\bgradlew?\b[^\n]{0,500} (?:-q|--quiet|-w|--warn)\b")

_INTERPRETER = r"(?:(?:ba|z|pw)?sh|node|tsx|python[\d.]*|ruby|perl)"
INTERPRETER = regex(_INTERPRETER)
# Commands behind which a repository keeps its own, so that the log may not show what was checked.
RUNS_A_SCRIPT = regex(
    rf"(?:\S{{1,40}} run )?{_INTERPRETER} (?:-[^mc\s]\S{{0,40}} ){{0,4}}[^-\s]"
    r"|(?:\S{1,40} run )?\S{1,200}\.(?:sh|bash|ps1|bat|cmd|py|[cm]?js|ts|rb|pl)(?: |$)"
)
HOOK_RUNNERS = ("pre-commit", "pre_commit", "prek", "lefthook")
RUNS_HOOKS = regex(rf"\b(?:{'|'.join(HOOK_RUNNERS)})(?:$|[ /@-])")
# One command that works through a workspace's packages, and may stop at the first that fails.
TAKES_PACKAGES_IN_TURN = regex(
    r"(?:\blerna|\bforeach| -r| --recursive| --filter| -F) (?:\S{1,80} ){0,6}exec "
    r"|\bexec (?:\S{1,80} ){0,3}(?:--workspaces|-ws) |\btsc (?:\S{1,80} ){0,3}(?:-b|--build)\b"
)
RUNS_LOCAL_PROGRAM = regex(r"(?!\S{0,200}(?:gradlew|mvnw|/\.bin/|vendor/bin/))\S{0,200}/")
RUNS_A_TASK = regex(
    rf"(?:{LAUNCHER})?(?:g?make|just|task|rake|invoke|inv|poe|tox|nox|hatch|pixi|mise|mage|composer|turbo|nx"
    r"|lerna|rush|moon|run-[sp]|npm-run-all|concurrently|docker|podman|nix|npm|pnpm|yarn|bun|deno|pdm"
    r"|wireit|lage|gulp|grunt|pants|doit|melos|earthly|dagger|devbox|fastlane"
    r"|pre-commit|prek|lefthook|cargo (?:make|xtask))(?: |$)"
)


def starts_others(command: str) -> bool:
    return bool(RUNS_A_TASK.match(command) or RUNS_A_SCRIPT.match(command))


class TaskRunner(NamedTuple):
    """It runs the commands that its files hold, and stops when one of them fails."""

    name: str  # As in `Step.tools`, if it is a tool too.
    files: tuple[SettingsFile, ...]


TASK_RUNNERS = (
    TaskRunner("make", files("Makefile", "makefile", "GNUmakefile", "*.mk")),
    TaskRunner("npm", files("package.json [scripts]")),
    TaskRunner("tox", files("tox.ini [testenv]", "tox.toml", "pyproject.toml [tool.tox]")),
)
