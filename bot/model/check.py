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
    conclusion: str | None  # "success", "neutral" or "failure". None while the check is in progress.
    title: str
    summary: str
    annotations: tuple[CheckAnnotation, ...] = ()
