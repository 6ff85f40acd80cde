"""Linters for what every repository holds: scripts, Dockerfiles, YAML, Markdown and spelling."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration
from bot.parsers.linters import prose, shell, vfile, yaml
from bot.parsers.tool import Flags, Tool, files

PARSERS: tuple[Declaration, ...] = (*shell.PARSERS, *yaml.PARSERS, *prose.PARSERS, *vfile.PARSERS)

TOOLS = (
    Tool(
        name="shellcheck",
        title="ShellCheck",
        reads="the tty and gcc formats. Info and style findings count as warnings",
        cause=Cause.LINT,
        command=r"(?i:\bshellcheck)",
        fails_on_warnings=True,
        fatal="sc107[23]",
        settings=files(".shellcheckrc", "shellcheckrc"),
    ),
    Tool(
        name="hadolint",
        title="hadolint",
        reads="the tty and gnu formats",
        cause=Cause.LINT,
        command=r"(?i:\bhadolint)",
        fails_on_warnings=True,
        fatal="sc107[23]",
        settings=files(".hadolint.yaml", ".hadolint.yml"),
    ),
    Tool(
        name="yamllint",
        title="yamllint",
        reads="the standard, colored, parsable and github formats",
        cause=Cause.LINT,
        command=r"(?i:\byamllint)",
        settings=files(".yamllint", ".yamllint.yaml", ".yamllint.yml"),
    ),
    Tool(
        name="actionlint",
        title="actionlint",
        reads="the default and one-line formats",
        cause=Cause.LINT,
        command=r"(?i:\bactionlint)",
        fails_on_warnings=True,
        settings=files("actionlint.yaml", "actionlint.yml"),
    ),
    Tool(
        name="markdownlint",
        title="markdownlint",
        reads="markdownlint-cli and markdownlint-cli2",
        cause=Cause.LINT,
        command=r"(?i:\bmarkdownlint)",
        settings=files(".markdownlint*"),
    ),
    Tool(
        name=vfile.TOOL,
        title="remark-lint, alex and other tools of unified",
        reads="vfile-reporter and vfile-reporter-pretty",
        cause=Cause.LINT,
        command=r"\b(?:remark|rehype|alex)(?:\s|$)",
        programs=("rehype", "alex"),
        settings=files(
            *(f".{name}{kind}" for name in ("remark", "rehype", "alex") for kind in ("rc*", "ignore")),
            "package.json [remarkConfig]",
            "package.json [alex]",
        ),
        flags=Flags(narrow="--silent$", harmless="--(?:frail|no-stdout|report)$"),
    ),
    Tool(
        name="codespell",
        title="codespell",
        reads="misspellings in files",
        cause=Cause.LINT,
        command=r"(?i:\bcodespell)",
        fails_on_warnings=True,
        settings=files(".codespellrc", "pyproject.toml [tool.codespell]", "setup.cfg [codespell]"),
    ),
    Tool(
        name="typos",
        title="typos",
        reads="the long and brief formats",
        cause=Cause.LINT,
        command=r"(?i:\btypos)",
        fails_on_warnings=True,
        settings=files("typos.toml", "_typos.toml", ".typos.toml", "pyproject.toml [tool.typos]"),
    ),
)
