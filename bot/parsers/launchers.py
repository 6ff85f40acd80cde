"""Programs that start other tools: launchers, task runners and the drivers of incremental builds."""

from typing import NamedTuple

from bot.parsers.tool import SettingsFile, files

# Words that may stand before a tool's command, and change nothing that it checks.
LAUNCHER = r"\b(?:python[\d.]* -m|(?:uv|poetry|pipenv|pdm) run|npx|uvx|bundle exec) "
LAUNCHER_PROGRAMS = ("python", "uv", "poetry", "pipenv", "pdm", "npx", "bundle")

# Commands that rebuild only what has changed, and may say nothing of the rest.
INCREMENTAL_BUILD = r"(?i)\b(?:g?make|ninja|cmake --build|meson compile|msbuild|xcodebuild|bazel|scons)\b"


class TaskRunner(NamedTuple):
    """It runs the commands that its files hold, and stops when one of them fails."""

    name: str  # As in `Step.tools`, if it is a tool too.
    files: tuple[SettingsFile, ...]


TASK_RUNNERS = (
    TaskRunner("make", files("Makefile", "makefile", "GNUmakefile", "*.mk")),
    TaskRunner("npm", files("package.json [scripts]")),
    TaskRunner("tox", files("tox.ini [testenv]", "tox.toml", "pyproject.toml [tool.tox]")),
)
