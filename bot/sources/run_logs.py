"""The layout of the log archive that GitHub offers for a run, zipped or unpacked."""

import re
from collections import defaultdict
from collections.abc import Sequence

# The older service numbers a job's file with a negative number.
_JOB = re.compile(r"(?P<number>-?\d+)_(?P<job>[^/]+)\.txt")
_STEP = re.compile(r"(?P<job>[^/]+)/(?:(?P<number>\d{1,9})_[^/]*|system)\.txt")


def job_in_name(name: str) -> str | None:
    """The job that a file of the archive is named for. Such a name is cut and has lost characters."""
    match = _JOB.fullmatch(name)
    return match["job"] if match else None


def whole_jobs(names: Sequence[str]) -> dict[str, list[str]] | None:
    """Each job's name for its log, and the files that make it up. None if this is another layout.

    A job's folder repeats its log step by step, so it is read only where the whole log is absent.
    """
    jobs = [match for name in names if (match := _JOB.fullmatch(name))]
    steps = [match for name in names if (match := _STEP.fullmatch(name))]
    if len(jobs) + len(steps) < len(names):
        return None
    current = {job["job"] for job in jobs if not job["number"].startswith("-")}
    logs = {job[0]: [job[0]] for job in jobs if not (job["number"].startswith("-") and job["job"] in current)}
    present = {_letters(job["job"]) for job in jobs}
    folders: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for step in steps:
        if step["number"] and _letters(step["job"]) not in present:
            folders[step["job"]].append((int(step["number"]), step[0]))
    for job, files in folders.items():
        # Numbered files in anyone else's folders are not steps.
        if not jobs and not any(name.endswith("/1_Set up job.txt") for _, name in files):
            return None
        logs[f"0_{job}.txt"] = [name for _, name in sorted(files)]
    return logs


def _letters(job: str) -> str:
    """A folder and a file do not always lose the same characters of their job's name."""
    return re.sub(r"[\s_]", "", job)
