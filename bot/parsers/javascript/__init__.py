"""JavaScript's and TypeScript's compilers, linters, test runners and package managers."""

from bot.parsers.javascript import (
    build,
    bun,
    jasmine,
    jest,
    lint,
    mocha,
    node,
    playwright,
    typescript,
    vitest,
    warnings,
)

_MODULES = (typescript, lint, jest, vitest, mocha, node, playwright, jasmine, bun, build, warnings)
PARSERS = tuple(parser for module in _MODULES for parser in module.PARSERS)
TOOLS = tuple(tool for module in _MODULES for tool in module.TOOLS)
