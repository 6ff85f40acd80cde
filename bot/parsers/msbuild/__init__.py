"""MSBuild, the compilers that it drives, and `dotnet test`."""

from bot.parsers.msbuild import messages, tests

PARSERS = (*messages.PARSERS, *tests.PARSERS)
TOOLS = (*messages.TOOLS, *tests.TOOLS)
