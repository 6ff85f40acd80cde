"""Python's linters, type checkers, test runners and installers, and the interpreter itself."""

from bot.parsers.python import (
    bandit,
    cython,
    doctest,
    faulthandler_dumps,
    installers_and_thresholds,
    interpreter,
    lint,
    pyflakes,
    pyrefly,
    pytest,
    sphinx,
    typecheck,
    unittest,
    warnings,
)

_MODULES = (
    lint,
    typecheck,
    pyrefly,
    cython,
    pytest,
    unittest,
    doctest,
    interpreter,
    sphinx,
    bandit,
    pyflakes,
)
PARSERS = tuple(
    parser
    for module in (warnings, *_MODULES, installers_and_thresholds, faulthandler_dumps)
    for parser in module.PARSERS
)
TOOLS = tuple(tool for module in _MODULES for tool in module.TOOLS)
