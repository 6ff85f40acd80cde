"""C, C++, CUDA and Fortran."""

from bot.parsers.c import (
    builds,
    checkers,
    cmake,
    compilers,
    fortran,
    linkers,
    nvcc,
    sanitizers,
    tests,
    translated,
)

_PARTS = (compilers, nvcc, fortran, linkers, checkers, cmake, builds, tests, sanitizers, translated)
PARSERS = tuple(parser for part in _PARTS for parser in part.PARSERS)
TOOLS = tuple(tool for part in _PARTS for tool in part.TOOLS)
