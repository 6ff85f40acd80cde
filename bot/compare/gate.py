"""Whether a verdict meets `fail-on`."""

from bot.model.scan import Severity
from bot.model.verdict import Verdict


def fails(verdict: Verdict, level: Severity) -> bool:
    """Only what is new counts, and never what comes and goes by itself."""
    levels = {level, Severity.ERROR}
    return any(not finding.ambient and finding.diagnostic.severity in levels for finding in verdict.new)
