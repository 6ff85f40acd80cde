"""Giving a `##[warning]` back the place that only the job's annotations keep."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.compare.message_identity import wording
from bot.model.jobs import Annotation, Job
from bot.model.scan import Diagnostic, Kind

# GitHub's path for an annotation that names no file.
_NO_FILE = ".github"


def headline(message: str) -> str:
    """A log may keep only the first line of an annotation's message."""
    return wording(message.strip().partition("\n")[0])


def _lacks_place(diagnostic: Diagnostic) -> bool:
    return diagnostic.path is None and diagnostic.kind is not Kind.TEST


def unplaced_headlines(job: Job | None) -> set[str]:
    """The job's notices that may have had a place."""
    if job is None or job.scan is None:
        return set()
    restored = {headline(annotation.message) for annotation in job.annotations}
    return {headline(each.message) for each in job.scan.diagnostics if _lacks_place(each)} - restored


def with_places(
    diagnostics: Sequence[Diagnostic], annotations: Sequence[Annotation]
) -> Iterator[tuple[Diagnostic, bool]]:
    """Each diagnostic, and whether its place comes from an annotation."""
    placed: dict[str, list[Annotation]] = defaultdict(list)
    for annotation in annotations:
        if annotation.path not in (None, "", _NO_FILE) and annotation.level != "notice":
            placed[headline(annotation.message)].append(annotation)
    parsed: dict[tuple[str | None, int | None], list[Diagnostic]] = defaultdict(list)
    for diagnostic in diagnostics if placed else ():
        parsed[diagnostic.path, diagnostic.line].append(diagnostic)
    for diagnostic in diagnostics:
        found = placed.get(headline(diagnostic.message)) if placed and _lacks_place(diagnostic) else None
        if not found:
            yield diagnostic, False
        for annotation in found or ():
            if not any(_repeats(annotation, other) for other in parsed[annotation.path, annotation.line]):
                yield _at(diagnostic, annotation), True


def _repeats(annotation: Annotation, parsed: Diagnostic) -> bool:
    """Whether a tool printed one finding twice: in its own format, and as a workflow command."""
    said = wording(f"{annotation.title} {annotation.message}")
    return (
        parsed.kind is Kind.TEST
        or wording(parsed.message) in said
        or bool(parsed.code and parsed.code in said)
    )


def _at(notice: Diagnostic, annotation: Annotation) -> Diagnostic:
    path, line, column = annotation.path, annotation.line, annotation.column
    return replace(notice, kind=Kind.CODE, path=path, line=line, column=column, context=None)
