"""Go's compiler, linters and test runners."""

from bot.parsers.go import code, events, ginkgo, testing

PARSERS = (*code.PARSERS, *testing.PARSERS, *events.PARSERS, *ginkgo.PARSERS)
TOOLS = (*code.TOOLS, *testing.TOOLS)
