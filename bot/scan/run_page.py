"""The text of a workflow run's page, as pasted from a browser. It has annotations, but no logs."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from bot.encoding import decode
from bot.model.scan import Breakdown, Cause, Diagnostic, Kind, Outcome, Scan, Severity, Step
from bot.parsers.base import regex
from bot.scan.gates import has_gate_name
from bot.scan.runner_messages import TOOL
from bot.scan.symptoms import machine_trouble, network_trouble
from bot.scan.time_limits import TIMED_OUT

_HEADING = re.compile(rb"\nAnnotations[ \t]*\n\s*\d+ (?:error|warning|notice)")
_PAGE = (b"Triggered via ", b"Total duration", b"Re-run triggered ")
_COUNT = regex(r"(?P<count>\d{1,9}) (?P<level>error|warning|notice)")
_PLACED_JOB = regex(r"(?P<job>.+): (?P<path>\S+)#L(?P<line>\d{1,9})")
_EXIT = regex(r"Process completed with exit code")
_CANCELLED = regex(
    r"The (?:run|job|operation|strategy configuration) was cancell?ed|Cancell?ing since a higher priority"
)
_TIMED_OUT = regex(TIMED_OUT)
_PROSE = regex(r"[^.][.:]$|^at |https?://")
_INSTANT = regex(r"[0-5]s")
_ENDS = ("Artifacts", "Produced during runtime")
_CONTROLS = ("Show more", "Show less")


def looks_like_run_page(head: bytes) -> bool:
    is_page = any(head.find(words, 0, 4096) >= 0 for words in _PAGE)
    return is_page and _HEADING.search(head, 0, 64 * 1024) is not None


def scan_run_page(data: bytes) -> tuple[Scan, ...]:
    """A scan for each job that has annotations. `data` has line feeds, as `blocks` gives it."""
    lines = [line for raw in data.split(b"\n") if (line := decode(raw).strip()) and line not in _CONTROLS]
    heading = lines.index("Annotations")
    graph, totals = lines[:heading], lines[heading + 1]
    listed = list(takewhile(lambda line: line not in _ENDS, lines[heading + 2 :]))
    notes: dict[str, list[Diagnostic]] = {}
    for job, note in _annotations(listed, totals):
        notes.setdefault(job, []).append(note)
    troubled = sum(any(note.severity is Severity.ERROR for note in each) for each in notes.values())
    instant = {name for name, time in pairwise(graph) if _INSTANT.fullmatch(time)}
    return tuple(
        _job(job, each, is_gate=troubled > 1 and (job in instant or has_gate_name(job)))
        for job, each in notes.items()
    )


def _annotations(lines: Sequence[str], totals: str) -> Iterator[tuple[str, Diagnostic]]:
    """Each is a title and a message. Only the order tells the level: errors, warnings, then notices."""
    counts = {match["level"]: int(match["count"]) for match in _COUNT.finditer(totals)}
    errors, warnings = counts.get("error", 0), counts.get("warning", 0)
    for index, (title, message) in enumerate(_titled(lines)):
        if index >= errors + warnings:
            return
        placed = _PLACED_JOB.fullmatch(title)
        in_file = placed if placed and placed["path"] != ".github" else None
        yield (
            placed["job"] if placed else title,
            Diagnostic(
                tool=TOOL,
                kind=Kind.CODE if in_file else Kind.CI,
                severity=Severity.ERROR if index < errors else Severity.WARNING,
                message=message,
                path=in_file["path"] if in_file else None,
                line=int(in_file["line"]) if in_file else None,
                text=message,
            ),
        )


def _titled(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each title with its message's first line. Nothing but its wording shows a message's later lines."""
    at = 0
    while at + 1 < len(lines):
        title, message, *following = lines[at : at + 3]
        is_title = not _PROSE.search(title) and (_is_ending(message) or not any(map(_is_ending, following)))
        if is_title:
            yield title, message
        at += 2 if is_title else 1


def _is_ending(message: str) -> bool:
    return any(ending.match(message) for ending in (_EXIT, _CANCELLED, _TIMED_OUT))


def _job(name: str, notes: Sequence[Diagnostic], *, is_gate: bool) -> Scan:
    errors = [note.message for note in notes if note.severity is Severity.ERROR]
    outcome, breakdown = _ending(errors, is_gate=is_gate)
    kept = (note for note in notes if not _is_ending(note.message))
    return Scan(
        diagnostics=tuple(dict.fromkeys(kept)),
        steps=(Step(outcome=outcome),),
        outcome=outcome,
        breakdown=breakdown,
        job_name=name,
        incomplete="a run's page shows only its annotations",
    )


def _ending(errors: Sequence[str], *, is_gate: bool) -> tuple[Outcome, Breakdown | None]:
    if not errors:
        return Outcome.UNKNOWN, None
    if line := next(filter(_TIMED_OUT.match, errors), None):
        return Outcome.TIMED_OUT, Breakdown(cause=Cause.TIMEOUT, excerpt=line)
    if lines := machine_trouble(errors) or network_trouble(errors):
        return Outcome.FAILED, Breakdown(cause=Cause.INFRASTRUCTURE, excerpt=lines[0])
    if line := next(filter(_CANCELLED.match, errors), None):
        return Outcome.CANCELLED, Breakdown(cause=Cause.CANCELLED, excerpt=line)
    telling = next((line for line in errors if not _EXIT.match(line)), None)
    if is_gate and telling is None:
        return Outcome.FAILED, Breakdown(cause=Cause.DOWNSTREAM, excerpt=errors[0])
    return Outcome.FAILED, Breakdown(cause=Cause.OTHER, excerpt=telling or errors[0], recognised=False)
