"""Rust: the compiler and its lints, Cargo, and the test runners."""

from bot.parsers.rust import cargo, compiler, tests

PARSERS = (*compiler.PARSERS, *cargo.PARSERS, *tests.PARSERS)
TOOLS = (*compiler.TOOLS, *cargo.TOOLS, *tests.TOOLS)
