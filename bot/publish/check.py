"""Keeping the check run. Its state is read back from GitHub, so a lost reply doubles nothing."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from bot.github.errors import RefusedError
from bot.github.publisher import ANNOTATIONS_PER_REQUEST
from bot.model.check import CheckAnnotation, CheckOutput
from bot.model.github import CheckRun, Pull
from bot.model.jobs import Annotation
from bot.publish.destination import Destination
from bot.runs.memory import Cache

_Written = tuple[CheckAnnotation, ...]


def still_to_add(
    present: Sequence[Annotation | CheckAnnotation], wanted: Sequence[CheckAnnotation]
) -> list[CheckAnnotation] | None:
    """None where one is present that should not be: only a new check run can be rid of it."""
    left = Counter(map(_identity, present))
    missing = []
    for each in wanted:
        if left[_identity(each)]:
            left[_identity(each)] -= 1
        else:
            missing.append(each)
    return None if left.total() else missing


async def write_check(to: Destination, output: CheckOutput, *, even_if_same: bool = False) -> None:
    """The Re-run button awaits an update, and so needs `even_if_same`."""
    existing = await _find(to)
    try:
        await _write(to, existing, output, even_if_same)
    except RefusedError as error:
        if existing is None or error.status != 404:
            raise
        # GitHub deletes check runs when it does their logs, which can be before we forget them.
        await _write(to, None, output, even_if_same)


async def _write(to: Destination, existing: CheckRun | None, output: CheckOutput, even_if_same: bool) -> None:
    pull, publisher = to.pull, to.publisher
    missing = await _missing_from(to, existing, output) if existing else None
    if existing is None or missing is None:
        first, *batches = _batches(output.annotations)
        check_id = await publisher.create_check(pull.head, pull.number, output, first)
    elif missing or even_if_same or not _shows(existing, output):
        check_id, batches = existing.id, _batches(missing)
    else:
        return
    for batch in batches:
        await publisher.edit_check(check_id, output, batch)
    written = CheckRun(
        id=check_id,
        external_id=str(pull.number),
        conclusion=output.conclusion,
        title=output.title,
        summary=output.summary,
        has_annotations=bool(output.annotations),
    )
    await Cache(to.memory).keep({_key(check_id): output.annotations, _latest_key(pull): written})


async def _find(to: Destination) -> CheckRun | None:
    """What was last written stands in where GitHub's list is refused or lags."""
    pull, listed = to.pull, []
    with suppress(RefusedError):
        listed = await to.publisher.check_runs(pull.head, to.author.id)
    # Two pull requests on one commit can have different verdicts.
    ours = [run for run in listed if run.external_id == str(pull.number)]
    remembered = (await Cache(to.memory).recall([_latest_key(pull)], CheckRun)).all.values()
    return max([*ours, *remembered], key=lambda run: run.id, default=None)


async def _missing_from(
    to: Destination, check: CheckRun, output: CheckOutput
) -> list[CheckAnnotation] | None:
    """None where only a new check run will do. A completed one cannot be set going again."""
    if check.conclusion and not output.conclusion:
        return None
    if not check.has_annotations:
        return list(output.annotations)
    # A refusal to list annotations looks like having none, so what was last written stands in.
    written = (await Cache(to.memory).recall([_key(check.id)], _Written)).all.get(_key(check.id), ())
    return still_to_add(await to.github.annotations(check.id) or written, output.annotations)


def _key(check_id: int) -> str:
    return f"check/{check_id}"


def _latest_key(pull: Pull) -> str:
    return f"check/{pull.number}/{pull.head}"


def _identity(annotation: Annotation | CheckAnnotation) -> tuple[object, ...]:
    return annotation.path, annotation.line, annotation.level, annotation.message.strip()


def _shows(check: CheckRun, output: CheckOutput) -> bool:
    shown = (check.conclusion, check.title, check.summary.strip())
    return shown == (output.conclusion, output.title, output.summary.strip())


def _batches(annotations: Sequence[CheckAnnotation]) -> list[Sequence[CheckAnnotation]]:
    """At least one, though it be empty."""
    starts = range(0, max(len(annotations), 1), ANNOTATIONS_PER_REQUEST)
    return [annotations[start : start + ANNOTATIONS_PER_REQUEST] for start in starts]
