"""What is known of a failed test before its id is."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.model.scan import Diagnostic
from bot.parsers.diagnostic_builders import failed_test


class Spot(NamedTuple):
    """Where a stack trace points, as far as it tells."""

    path: str | None = None
    line: int | None = None
    column: int | None = None


class FailureDetails(NamedTuple):
    """What a runner printed about a failed test, which may come long before the test's full id."""

    message: str = ""
    spot: Spot = Spot()
    lines: Sequence[str] = ()

    def of(self, tool: str, test: str) -> Diagnostic:
        return failed_test(
            tool, test, self.message, text="\n".join(self.lines).rstrip(), **self.spot._asdict()
        )
