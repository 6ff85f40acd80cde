"""What the check run shows."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckAnnotation:
    path: str
    line: int
    column: int | None
    level: str  # "notice", "warning" or "failure"
    title: str
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckOutput:
    conclusion: str  # "success", "skipped" or "failure", or "cancelled" to take back a pass
    title: str
    summary: str
    annotations: tuple[CheckAnnotation, ...] = ()
    # A workflow is still running, so a change that leaves the title as it is can wait for the next write.
    provisional: bool = False
