"""Messages that a tool prints as it would a finding, but that are about the network or the machine."""

from bot.model.scan import Cause, Diagnostic, Severity
from bot.parsers.base import Fact, Sign, regex

# An answer of "not found" or "forbidden" is left out: a wrong version in the repository causes that.
_DOWNLOAD = (
    # Go repeats a module's failed download at each import of it.
    r"(?:could not import \S++ \((?:\S++ )?)?[^\s@]++@v[^\s:]++: (?:verifying [^:]++: \S++ )?"
    r'(?:(?:Get|read) "?http|reading http\S++ (?:5\d\d|429) |(?:read|dial) tcp|stream error|unexpected EOF)'
    # NuGet and MSBuild.
    r"|Unable to load the service index|Failed to (?:download (?:package|file)|retrieve information about) "
    r"|The feed '.{1,300}' lists package|The HTTP request to '"
    # CMake.
    r"|Each download failed|Failed to clone repository"
)
# The tool goes on by another way, or tries again.
_SURVIVED = (
    r"Error occurred while getting package vulnerability data|Could not copy .{1,1000}Beginning retry "
    r"|Daemon compilation failed|(?:Could not|Unable to|Failed to) (?:connect to|compile with) [Kk]otlin "
    r"|Could not perform incremental compilation|Compilation with Kotlin compile daemon was not successful"
    r"|spurious network error"
)
_HICCUP = regex(rf"(?P<download>{_DOWNLOAD})|{_SURVIVED}")


def facts_of_hiccup(found: Diagnostic) -> list[Fact] | None:
    """What the message says about the step, or None if it is a finding after all."""
    if found.test or not (hiccup := _HICCUP.match(found.message)):
        return None
    explains = Fact(Sign.EXPLAINS, Cause.INFRASTRUCTURE, found.text)
    if hiccup["download"]:
        return [explains, Fact(Sign.STOPPED)]
    return [explains] if found.severity is Severity.ERROR else []
