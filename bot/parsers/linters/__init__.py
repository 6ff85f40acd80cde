"""Linters for what every repository holds: scripts, Dockerfiles, YAML, Markdown and spelling."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration, Tool
from bot.parsers.linters import prose, shell, yaml

PARSERS: tuple[Declaration, ...] = (*shell.PARSERS, *yaml.PARSERS, *prose.PARSERS)

TOOLS = tuple(
    Tool(name=title.lower(), title=title, reads=reads, cause=Cause.LINT, command=rf"(?i:\b{title})")
    for title, reads in (
        ("ShellCheck", "the tty and gcc formats"),
        ("hadolint", "the tty and gnu formats"),
        ("yamllint", "the standard, colored, parsable and github formats"),
        ("actionlint", "the default and one-line formats"),
        ("markdownlint", "markdownlint-cli and markdownlint-cli2"),
        ("codespell", "misspellings in files"),
        ("typos", "the long and brief formats"),
    )
)
