"""`logscan diff`: what one set of logs adds to and removes from another."""

import argparse
from collections import defaultdict, deque
from collections.abc import Sequence

from bot.cli.errors import GATE_MET, UsageError, warn
from bot.cli.inputs import Input, check_one_stdin, read_inputs, read_matchers, read_text, warn_of_problems
from bot.cli.output import print_report
from bot.compare.pairing import pair_names
from bot.compare.policy import fails
from bot.compare.verdict import compare
from bot.diff.unified import parse_diff
from bot.model.jobs import Comparison, Job, Pair
from bot.model.patch import UNKNOWN_PATCH, Patch
from bot.model.scan import ScanOptions, Severity, UnreadableError


def run(args: argparse.Namespace) -> int:
    check_one_stdin([args.base, args.head, args.patch, *args.matcher])
    matchers = read_matchers(args.matcher)
    patch = UNKNOWN_PATCH if args.patch is None else _read_patch(args.patch)
    # A passing step's last lines explain an unknown failure on the other side, and show how far it got.
    options = ScanOptions(matchers=matchers, keep_tails=True)
    base, head = read_inputs([args.base], options), read_inputs([args.head], options)
    warn_of_problems([*base, *head])
    verdict = compare([Comparison(pairs=_pair(head=head, base=base), patch=patch)])
    print_report(verdict, args.format)
    return GATE_MET if args.fail_on and fails(verdict, Severity(args.fail_on)) else 0


def _read_patch(argument: str) -> Patch:
    try:
        patch = parse_diff(read_text(argument))
    except UnreadableError as error:
        raise UsageError(f"cannot read the patch {argument}: {error}") from None
    if patch == Patch():
        warn(f"the patch {argument} is empty, so no file counts as changed")
    elif not patch.complete:
        warn(f'the patch {argument} ends early or has "Only in" lines, so other files may have changed too')
    return patch


def _pair(*, head: Sequence[Input], base: Sequence[Input]) -> tuple[Pair, ...]:
    """By file name, then the rest by their jobs' names. Two single files pair whatever their names."""
    if head[0].alone and base[0].alone:
        return (Pair(head=head[0].job, base=base[0].job),)
    waiting: dict[str, deque[Job]] = defaultdict(deque)
    for found in base:
        waiting[found.key].append(found.job)
    pairs: list[Pair] = []
    heads: list[Job] = []
    for found in head:
        if waiting[found.key]:
            pairs.append(Pair(head=found.job, base=waiting[found.key].popleft()))
        else:
            heads.append(found.job)
    bases = [job for jobs in waiting.values() for job in jobs]
    for h, b in pair_names([job.name for job in heads], [job.name for job in bases]):
        pairs.append(Pair(head=None if h is None else heads[h], base=None if b is None else bases[b]))
    return tuple(pairs)
