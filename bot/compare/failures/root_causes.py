"""Jobs that failed in one way, and what their names have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from bot.compare.failures import FailedJob
from bot.compare.message_identity import without_counts, wording
from bot.model.jobs import Job
from bot.model.scan import Cause
from bot.model.verdict import RootCause
from bot.scan.boilerplate import is_boilerplate

_WORD = re.compile(r"[^\s,()\[\]/|]+")
_PIECE = re.compile(r"[^\s,()\[\]/|_-]+")
_SEPARATOR = re.compile(r"[()\[\]/|]")
_MOST_WORDS = 3


def root_causes(failures: Sequence[FailedJob], jobs: Sequence[Job]) -> tuple[RootCause, ...]:
    """Those with the most jobs come first."""
    alike: dict[Hashable, list[FailedJob]] = defaultdict(list)
    for failed in failures:
        if failed.failure.cause not in (Cause.CANCELLED, Cause.DOWNSTREAM):
            alike[failed.failure.cause, _manner(failed)].append(failed)
    groups: dict[Hashable, list[FailedJob]] = defaultdict(list)
    for manner, group in alike.items():
        groups[_errors_in_tests(group[0]) or manner] += group
    # How many jobs have each phrase in their names.
    named = [job for job in jobs if not job.artifact_only] if len(groups) < len(failures) else []
    holders = Counter(phrase for job in named for phrase in set(_phrases(job.name)))
    return tuple(
        RootCause(
            failures=tuple(failed.failure for failed in group), shared=_shared(group, holders, len(named))
        )
        for group in sorted(groups.values(), key=len, reverse=True)
    )


def _manner(failed: FailedJob) -> Hashable:
    if failed.failure.cause is Cause.TIMEOUT:
        return None
    if failed.culprits and failed.failure.cause is not Cause.INFRASTRUCTURE:
        # Compilers word one fault differently and disagree on what follows from it, but not on where it is.
        first = failed.culprits[0]
        if failed.failure.cause is Cause.BUILD and first.line:
            return first.path, first.line
        return frozenset(
            each.test or (each.path, each.line, wording(each.message)) for each in failed.culprits
        )
    lines = [
        without_counts(wording(line))
        for line in failed.failure.excerpt.split("\n")
        if not is_boilerplate(line)
    ]
    return failed.signatures or tuple(lines) or id(failed.job)


def _errors_in_tests(failed: FailedJob) -> Hashable:
    """Shards run different tests into one error. None unless each failed test shows its error's place."""
    if failed.failure.cause is not Cause.TEST or not all(each.test and each.line for each in failed.culprits):
        return None
    return frozenset((each.package, each.path, each.line, wording(each.message)) for each in failed.culprits)


def _shared(group: Sequence[FailedJob], holders: Counter[str], job_count: int) -> str | None:
    if len(group) < 2:
        return None
    members = len({id(failed.job) for failed in group if not failed.job.artifact_only})
    first, *rest = (_phrases(failed.job.name) for failed in group)
    common = {phrase for phrase in set(first).intersection(*rest) if holders[phrase] <= members}
    # A bare version says little without the word before it.
    ranked = sorted(
        (phrase for phrase in first if phrase in common), key=lambda phrase: not phrase[0].isalpha()
    )
    return ranked[0] if ranked and job_count > members else None


def _phrases(name: str) -> list[str]:
    """Runs of a name's words, the shortest first, and then the pieces of its words."""
    words = list(_WORD.finditer(name))
    runs = [
        name[first.start() : last.end()]
        for length in range(_MOST_WORDS)
        for first, last in zip(words, words[length:], strict=False)
    ]
    whole = [run for run in runs if not _SEPARATOR.search(run)]
    return [*whole, *_PIECE.findall(name)]
