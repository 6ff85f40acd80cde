"""Python's linters, type checkers, test runners and installers, and the interpreter itself."""

from bot.parsers.python import bandit, chores, interpreter, lint, pytest, sphinx, typecheck, unittest

_MODULES = (lint, typecheck, pytest, unittest, interpreter, sphinx, bandit, chores)
PARSERS = tuple(parser for module in _MODULES for parser in module.PARSERS)
TOOLS = tuple(tool for module in _MODULES for tool in module.TOOLS)
