"""Keeping the check run. Its state is read back from GitHub, so a lost reply doubles nothing."""

from collections import Counter
from collections.abc import Sequence

from bot.github.publisher import ANNOTATIONS_PER_REQUEST, Publisher
from bot.github.repository import Repository
from bot.model.check import CheckAnnotation, CheckOutput
from bot.model.github import Pull
from bot.model.jobs import Annotation


def still_to_add(
    present: Sequence[Annotation], wanted: Sequence[CheckAnnotation]
) -> list[CheckAnnotation] | None:
    """None where one is present that should not be: only a new check run can be rid of it."""
    left = Counter((each.path, each.line, each.level, each.message.strip()) for each in present)
    missing = []
    for each in wanted:
        key = (each.path, each.line, each.level, each.message.strip())
        if left[key]:
            left[key] -= 1
        else:
            missing.append(each)
    return None if left.total() else missing


async def write_check(
    github: Repository, app_id: str, pull: Pull, output: CheckOutput, *, force: bool
) -> None:
    """`force` writes even what is unchanged: the Re-run button awaits an update."""
    publisher = Publisher(github)
    # Two pull requests on one commit can have different verdicts.
    ours = [
        run for run in await publisher.check_runs(pull.head, app_id) if run.external_id == str(pull.number)
    ]
    existing = max(ours, key=lambda run: run.id, default=None)
    missing = None
    # A completed check run cannot be set going again.
    if existing and (output.conclusion or not existing.conclusion):
        present = await github.annotations(existing.id) if existing.has_annotations else ()
        missing = still_to_add(present, output.annotations)

    if existing is None or missing is None:
        first, *batches = _batches(output.annotations)
        check_id = await publisher.create_check(pull.head, pull.number, output, first)
    else:
        shown = (existing.conclusion, existing.title, existing.summary.strip())
        is_current = not missing and shown == (output.conclusion, output.title, output.summary.strip())
        check_id, batches = existing.id, [] if is_current and not force else _batches(missing)
    for batch in batches:
        await publisher.edit_check(check_id, output, batch)


def _batches(annotations: Sequence[CheckAnnotation]) -> list[Sequence[CheckAnnotation]]:
    """At least one, though it be empty."""
    starts = range(0, max(len(annotations), 1), ANNOTATIONS_PER_REQUEST)
    return [annotations[start : start + ANNOTATIONS_PER_REQUEST] for start in starts]
