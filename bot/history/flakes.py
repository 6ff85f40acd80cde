"""Which errors are flaky: this test, with this error, failed and passed on the same code. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.diff.path_resolution import basename, is_prose
from bot.history.breakage import passes_where_it_failed
from bot.model.history import Error, Execution, FlakeRecord, JobRecord, Sighting
from bot.model.patch import Patch
from bot.model.scan import Outcome
from bot.model.verdict import Flake

# An error on so many attempts running is no flake.
TOO_STEADY = 3
_MOST_SIGHTINGS = 20
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_ABOUT_DOCS = re.compile(r"(?i)(?<![a-z])docs?(?![a-z])|doctest|document|readme|changelog|markdown|snapshot")


class Seen(NamedTuple):
    error: Error
    sighting: Sighting


def streak(key: str, executions: Iterable[Execution]) -> int:
    """On how many of the last `executions` running the error came. One that stopped short is skipped."""
    count = 0
    for execution in reversed(list(executions)):
        if key in execution.keys:
            count += 1
        elif execution.outcome is Outcome.PASSED or execution.complete:
            break
    return count


def in_reruns(job: str, executions: Sequence[Execution], commit: str) -> Iterator[Seen]:
    """What the attempts of one job on one commit show."""
    passes = [at for at, execution in enumerate(executions) if execution.outcome is Outcome.PASSED]
    steady = {
        key
        for at, execution in enumerate(executions)
        for key in execution.keys
        if streak(key, executions[: at + 1]) >= TOO_STEADY
    }
    for at, execution in enumerate(executions if passes else ()):
        # What comes after the last pass may have come to stay, as with a dependency's new release.
        suspect = commit if at > passes[-1] else None
        yield from (each for each in sightings(job, execution, suspect) if each.error.key not in steady)


def may_have_flaked(before: Execution, after: Execution) -> bool:
    """Whether a test failed in just one of two executions, and the other ran as much."""
    failure, other = (after, before) if before.outcome is Outcome.PASSED else (before, after)
    ran_as_much = other.ran_all and (other.tests or 0) >= (failure.tests or 0)
    has_tests = any(error.test and error.can_flake for error in failure.errors)
    return has_tests and ran_as_much and passes_where_it_failed(other, failure)


def unrelated(before: Execution, after: Execution, patch: Patch) -> list[Error]:
    """The errors that came or went with a patch on which their tests cannot depend."""
    errors = (after.errors or before.errors) if may_have_flaked(before, after) else ()
    return [each for each in errors if each.test and each.can_flake and not could_depend_on(each.test, patch)]


def across_push(job: str, before: Sequence[Execution], after: Execution, patch: Patch, by: str) -> list[Seen]:
    """What a push shows that changed only `patch`. `before` is oldest first, and `by` names the push."""
    errors = unrelated(before[-1], after, patch)
    seen = sightings(job, after, by) if after.errors else sightings(job, before[-1], None)
    return [each for each in seen if each.error in errors and streak(each.error.key, before) < TOO_STEADY]


def could_depend_on(test: str, patch: Patch) -> bool:
    """Only prose is taken to be harmless, and not even that for a test whose name speaks of it."""
    paths = patch.paths
    if not patch.complete or not all(map(is_prose, paths)):
        return True
    is_named = any(_words(basename(path).partition(".")[0]) in _words(test) for path in paths)
    return is_named or bool(paths and _ABOUT_DOCS.search(test))


def _words(name: str) -> str:
    """With a space on each side of each, so that one name is found in another only as whole words."""
    return f" {' '.join(_WORD.findall(name)).casefold()} "


def sightings(job: str, execution: Execution, suspect: str | None) -> list[Seen]:
    """Only tests are remembered: the last words of a script may be the same whatever went wrong."""
    sighting = Sighting(url=execution.url or "", job=job, suspect=suspect)
    return [
        Seen(error, sighting)
        for error in execution.errors
        if error.test and error.can_flake and execution.url
    ]


def renewed(known: Mapping[str, FlakeRecord], seen: Iterable[tuple[str, Seen]]) -> dict[str, FlakeRecord]:
    """The records to which `seen` adds something. Reading the same run again renews no date."""
    changed: dict[str, FlakeRecord] = {}
    for key, (error, sighting) in seen:
        record = changed.get(key) or known.get(key) or FlakeRecord()
        if not any(
            old.url == sighting.url and (sighting.suspect or not old.suspect) for old in record.sightings
        ):
            others = [old for old in record.sightings if old.url != sighting.url]
            changed[key] = replace(record, test=error.test, sightings=(*others, sighting)[-_MOST_SIGHTINGS:])
    return changed


def is_flaky(seen: Sequence[Sighting]) -> bool:
    """A failure that no pass has followed counts once something else has met it too."""
    suspects = {sighting.suspect for sighting in seen}
    return None in suspects or len(suspects) > 1


def tally(
    keys: frozenset[str], seen: Sequence[Sighting], on_branch: Iterable[JobRecord], job: str = ""
) -> Flake:
    """How often it failed: in its jobs' runs on the branch, and in each failure and pass seen elsewhere."""
    names = {job, *(sighting.job for sighting in seen)}
    runs = [
        execution
        for record in on_branch
        if record.name in names
        for execution in record.executions
        if execution.outcome is Outcome.PASSED or execution.errors
    ]
    urls = {execution.url for execution in runs}
    elsewhere = {sighting.url: sighting for sighting in seen if sighting.url not in urls}.values()
    failures = sum(bool(keys & execution.keys) for execution in runs) + len(elsewhere)
    # A suspect's pass came before it, and is most often the branch's.
    passes = sum(sighting.suspect is None for sighting in elsewhere)
    best = max(reversed(seen), key=lambda sighting: sighting.suspect is None)
    return Flake(
        failures=failures, runs=max(len(runs) + len(elsewhere) + passes, failures + 1), evidence_url=best.url
    )
