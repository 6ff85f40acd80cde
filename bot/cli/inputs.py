"""Turns the paths on a command line into jobs."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.cli.errors import UsageError, warn
from bot.cli.progress import reading
from bot.encoding import decode_file, mend
from bot.model.jobs import Job, ScannedFile
from bot.model.scan import ScanOptions, UnreadableError
from bot.sources.file_name_filter import is_archive_name, without_log_extension
from bot.sources.files import scan_path, scan_stream
from bot.sources.run_logs import job_in_name

STDIN = "-"
_PROBLEMS_IN_A_LINE = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Input:
    """A job from the command line."""

    job: Job
    key: str  # What it pairs by: its file's relative name, or its own name where files do not stand for jobs.
    origin: str  # Its file, as the user would look for it.
    alone: bool = False  # The path that was given is this one file.


def check_one_stdin(arguments: Sequence[str | None]) -> None:
    if arguments.count(STDIN) > 1:
        raise UsageError("standard input (-) can be read only once")


def read_text(argument: str) -> str:
    """A patch or a matcher, in whatever encoding a shell's redirection gave it."""
    try:
        data = sys.stdin.buffer.read() if argument == STDIN else Path(argument).read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {argument}: {(error.strerror or str(error)).lower()}") from None
    text = decode_file(data)
    return text if "\n" in text else text.replace("\r", "\n")


def read_matchers(arguments: Sequence[str]) -> tuple[str, ...]:
    texts = tuple(map(read_text, arguments))
    for argument, text in zip(arguments, texts, strict=True):
        from bot.scan.matchers import load_matchers  # RE2 is loaded only for those who need it.

        try:
            load_matchers(text)
        except UnreadableError as error:
            raise UsageError(f"cannot use the matcher {argument}: {error}") from None
    return texts


def read_inputs(arguments: Sequence[str], options: ScanOptions) -> list[Input]:
    """Every job at these paths, readable or not. It is an error if none is readable."""
    inputs = [found for argument in dict.fromkeys(arguments) for found in _read(argument, options)]
    if all(found.job.problem for found in inputs):
        problems = [_problem(found) for found in inputs[:_PROBLEMS_IN_A_LINE]]
        if len(inputs) > len(problems):
            problems.append(f"and {len(inputs) - len(problems)} more")
        raise UsageError("; ".join(problems))
    return _told_apart(inputs)


def warn_of_problems(inputs: Sequence[Input]) -> None:
    warnings = []
    for found in inputs:
        if found.job.problem:
            warnings.append(_problem(found))
        elif found.job.scan and found.job.scan.incomplete:
            warnings.append(f"{found.origin} was read only in part: {found.job.scan.incomplete}")
    # One file can hold hundreds of jobs.
    for warning in dict.fromkeys(warnings):
        warn(warning)


def _problem(found: Input) -> str:
    return f"cannot read {found.origin}: {found.job.problem}"


def _read(argument: str, options: ScanOptions) -> list[Input]:
    if not argument:
        raise UsageError("a path is empty")
    path = Path("stdin" if argument == STDIN else argument)
    is_plain = argument != STDIN and os.path.isfile(path) and not is_archive_name(argument)  # noqa: PTH113
    with reading(path.stat().st_size if is_plain else None) as progress:
        if argument == STDIN:
            files = list(scan_stream(sys.stdin.buffer, options, name=path.name, progress=progress))
        else:
            files = list(scan_path(path, options, progress=progress))
    files = files or [ScannedFile(name=mend(path.name), problem="it holds no logs or reports")]
    scans_in = Counter(file.name for file in files)
    own_names = (mend(path.name), mend(path.name).removesuffix(".gz"))
    inputs = []
    for file in files:
        is_itself = file.name in own_names
        job = job_in_name(file.name)
        stem = job or without_log_extension(file.name)
        name = (file.scan and file.scan.job_name) or stem
        # A run's archive numbers its files anew each time, and one saved log may hold many jobs.
        by_job = job or scans_in[file.name] > 1
        inputs.append(
            Input(
                job=Job(name=name, scan=file.scan, problem=file.problem),
                key=name if by_job else stem,
                origin=mend(str(path if is_itself else path / file.name)),
                alone=is_itself and len(files) == 1,
            )
        )
    return inputs


def _told_apart(inputs: list[Input]) -> list[Input]:
    """Jobs that share a name, and are in different files, go by their files' names."""
    for rename in (lambda found: found.key, lambda found: without_log_extension(found.origin)):
        origins = Counter(name for name, _ in {(found.job.name, found.origin) for found in inputs})
        inputs = [
            replace(found, job=replace(found.job, name=rename(found)))
            if origins[found.job.name] > 1
            else found
            for found in inputs
        ]
    return inputs
