"""The registry of parsers. Each ecosystem's module lists its own `PARSERS` and `TOOLS`."""

from collections.abc import Mapping

from bot.parsers import (
    c,
    dart,
    formatters,
    general,
    go,
    javascript,
    jvm,
    linters,
    msbuild,
    php,
    python,
    ruby,
    rust,
    swift,
    tap,
)
from bot.parsers.base import Declaration
from bot.parsers.tool import Tool

# Among parsers of one rank, the earlier ecosystem is asked first.
_ECOSYSTEMS = (
    formatters,
    rust,
    python,
    javascript,
    go,
    jvm,
    swift,
    ruby,
    php,
    dart,
    linters,
    msbuild,
    c,
    tap,
    general,
)

PARSERS: tuple[Declaration, ...] = tuple(parser for module in _ECOSYSTEMS for parser in module.PARSERS)
TOOLS: Mapping[str, Tool] = {tool.name: tool for module in _ECOSYSTEMS for tool in module.TOOLS}
