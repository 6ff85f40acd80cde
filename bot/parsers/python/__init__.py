"""Python's linters, type checkers, test runners and installers, and the interpreter itself."""

from bot.parsers.python import (
    bandit,
    chores,
    crash,
    doctest,
    interpreter,
    lint,
    pyflakes,
    pytest,
    sphinx,
    typecheck,
    unittest,
)

_MODULES = (lint, typecheck, pytest, unittest, doctest, interpreter, sphinx, bandit, pyflakes, chores)
PARSERS = tuple(parser for module in (*_MODULES, crash) for parser in module.PARSERS)
TOOLS = tuple(tool for module in _MODULES for tool in module.TOOLS)
