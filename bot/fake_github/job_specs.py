"""The words in which a scenario says what a run does: `job`, `step`, `artifact` and `annotation`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from bot.fake_github.archives import Content, as_zip64, zip_of
from bot.fake_github.history import Commit, as_bytes

Ending = Literal["cancelled", "never_started", "timed_out", "skipped", "lost_runner", "not_a_job"]

_CONCLUSIONS: Mapping[Ending, str] = {
    "cancelled": "cancelled",
    "never_started": "cancelled",
    # Only an annotation tells a job that ran out of time from one that was cancelled.
    "timed_out": "cancelled",
    "skipped": "skipped",
    "lost_runner": "failure",
    "not_a_job": "success",
}
_FAIL_FAST = 'The strategy configuration was canceled because "build" failed'
_REASONS: Mapping[Ending | None, str] = {
    "cancelled": _FAIL_FAST,
    "never_started": _FAIL_FAST,
    "timed_out": "The job has exceeded the maximum execution time of 20m0s",
    "lost_runner": "The hosted runner lost communication with the server.",
}
_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotation:
    message: str
    level: str
    path: str
    line: int
    title: str


@dataclass(frozen=True, slots=True, kw_only=True)
class StepPlan:
    script: str
    output: str = field(repr=False)
    exit_code: int
    name: str
    always: bool


@dataclass(frozen=True, kw_only=True)
class ArtifactPlan:
    name: str
    source: Mapping[str, str | Content] | Content = field(repr=False)
    expired: bool
    zip64: bool

    @cached_property
    def body(self) -> Content:
        if isinstance(self.source, bytes | Path):
            return self.source
        data = zip_of((name, _content(content)) for name, content in self.source.items())
        return as_zip64(data) if self.zip64 else data


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckoutPlan:
    ref: Commit | None = None  # In place of what the run's event calls for.
    # What a reused workspace is first reset to.
    left_over: Commit | None = None
    by_archive: bool = False  # As without git 2.18.


@dataclass(frozen=True, slots=True, kw_only=True)
class JobPlan:
    name: str
    steps: tuple[StepPlan, ...]
    log: Content | None = field(repr=False)
    ending: Ending | None
    conclusion: str
    annotations: tuple[Annotation, ...]
    artifacts: tuple[ArtifactPlan, ...]
    runs_on: str
    image_version: str
    checkouts: tuple[CheckoutPlan, ...]

    @property
    def gets_runner(self) -> bool:
        return self.ending not in ("never_started", "skipped", "not_a_job")

    @property
    def has_log(self) -> bool:
        return self.log is not None or (self.gets_runner and self.ending != "lost_runner")


def annotation(
    message: str, *, level: str = "warning", path: str = ".github", line: int = 1, title: str = ""
) -> Annotation:
    return Annotation(message=message, level=level, path=path, line=line, title=title)


def step(
    script: str, output: str = "", exit_code: int = 0, *, name: str | None = None, always: bool = False
) -> StepPlan:
    """A `run:` step. Workflow commands in `output`, such as `::warning file=a,line=1::text`, take effect.

    After a failed step, only those with `always` run.
    """
    name = name or "Run " + script.partition("\n")[0]
    return StepPlan(script=script, output=output, exit_code=exit_code, name=name, always=always)


def artifact(
    name: str, content: Mapping[str, str | Content] | Content, *, expired: bool = False, zip64: bool = False
) -> ArtifactPlan:
    """A mapping of files is zipped. Bytes, or a file on disk, are served as they are, zip or not."""
    return ArtifactPlan(name=name, source=content, expired=expired, zip64=zip64)


def job(
    name: str,
    *steps: StepPlan,
    log: str | Content | None = None,
    ending: Ending | None = None,
    reason: str | None = None,
    conclusion: str | None = None,
    annotations: Sequence[Annotation] = (),
    artifacts: Sequence[ArtifactPlan] = (),
    runs_on: str = "ubuntu-latest",
    image_version: str = "20260105.1.0",
    checkout: bool | Sequence[CheckoutPlan] = True,
) -> JobPlan:
    """A job whose log is framed from `steps`, or is `log` as it is.

    It fails if a step does. `ending` ends it in another way, during its last step, and `reason` replaces
    the annotation that GitHub leaves for that ending.
    """
    failed = any(each.exit_code for each in steps)
    reason = reason or _REASONS.get(ending)
    return JobPlan(
        name=" / ".join(map(_cut, name.split(" / "))),
        steps=steps,
        log=None if log is None else _content(log),
        ending=ending,
        conclusion=conclusion or (_CONCLUSIONS[ending] if ending else "failure" if failed else "success"),
        annotations=(*annotations, *([annotation(reason, level="failure")] if reason else [])),
        artifacts=tuple(artifacts),
        runs_on=runs_on,
        image_version=image_version,
        checkouts=(CheckoutPlan(),) * checkout if isinstance(checkout, bool) else tuple(checkout),
    )


def _cut(part: str) -> str:
    return part if len(part) <= _LONGEST_NAME else part[: _LONGEST_NAME - 3] + "..."


def _content(content: str | Content) -> Content:
    return content if isinstance(content, Path) else as_bytes(content)
