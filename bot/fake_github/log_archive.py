"""The zip of an attempt's logs, laid out as GitHub does it."""

import re
from collections.abc import Iterator

from bot.fake_github.archives import Content, zip_of
from bot.fake_github.job_logs import STEP_TIME, Section, log_of
from bot.fake_github.world import Attempt

_LONGEST_ENTRY_NAME = 90


def archive_of(attempt: Attempt) -> bytes:
    attempt.archive = attempt.archive or zip_of(_entries(attempt))
    return attempt.archive


def _entries(attempt: Attempt) -> Iterator[tuple[str, Content]]:
    folders: set[str] = set()
    for ordinal, job in enumerate(job for job in attempt.jobs if job.plan.has_log and job.in_archive):
        name = _entry_name(job.plan.name)
        name += f" ({ordinal})" if name in folders else ""
        folders.add(name)
        yield f"{ordinal}_{name}.txt", job.log
        if attempt.old_archive_layout:
            for number, section in enumerate(job.sections, start=1):
                text = log_of([section], job.started + (number - 1) * STEP_TIME, windows=False)
                yield f"{name}/{number}_{_entry_name(section.name)}.txt", text
        else:
            queueing = Section("system", [f"Requested labels: {job.plan.runs_on}"])
            yield f"{name}/system.txt", log_of([queueing], job.started, windows=False)


def _entry_name(name: str) -> str:
    return re.sub(r'[\\:<>|*?"]', "", name.replace("/", "_"))[:_LONGEST_ENTRY_NAME].strip()
