"""C, C++ and CUDA."""

from bot.parsers.c import builds, checkers, cmake, compilers, linkers, sanitizers, tests

_PARTS = (compilers, linkers, checkers, cmake, builds, tests, sanitizers)
PARSERS = tuple(parser for part in _PARTS for parser in part.PARSERS)
TOOLS = tuple(tool for part in _PARTS for tool in part.TOOLS)
