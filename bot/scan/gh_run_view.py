"""Logs saved by `gh run view --log`, which puts `job<TAB>step<TAB>` before each line of every job."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from bot.encoding import decode
from bot.model.scan import Scan, ScanOptions
from bot.scan.log import scan_blocks

_BOM = rb"(?:\xef\xbb\xbf)?"
_STAMPED = re.compile(
    rb"(?m)^%b(?P<job>[^\t\n]{1,400}+)\t[^\t\n]{0,400}+\t%b\d{4}-\d\d-\d\dT\d\d:\d\d" % (_BOM, _BOM)
)
_TITLE_LINES = 5
_SNIFFED_BYTES = 4096


def looks_saved(head: bytes) -> bool:
    match = _STAMPED.search(head, 0, _SNIFFED_BYTES) if b"\t" in head[:_SNIFFED_BYTES] else None
    return match is not None and head[: match.start()].strip().count(b"\n") < _TITLE_LINES


def scan_saved(blocks: Iterable[bytes], options: ScanOptions) -> tuple[Scan, ...]:
    scans = []
    for job, pieces in groupby(_pieces(blocks), key=lambda piece: piece[0]):
        scan = scan_blocks((text for _, text in pieces), options)
        scans.append(replace(scan, job_name=decode(job)))
    return tuple(scans)


def _pieces(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Runs of one job's lines, without the job's and the step's names."""
    job: bytes | None = None
    for block in blocks:
        start = 0
        while start < len(block):
            if job is None:
                first = _STAMPED.search(block, start)
                if first is None:
                    break
                job, start = first["job"], first.start()
            own = rb"%b%b\t" % (_BOM, re.escape(job))
            other = re.compile(rb"(?m)^(?!%b)%b" % (own, _STAMPED.pattern[5:])).search(block, start)
            stop = other.start() if other else len(block)
            if stop > start:
                yield job, re.sub(rb"\n%b[^\t\n]*+\t" % own, b"\n", b"\n" + block[start:stop])[1:]
            job, start = other["job"] if other else job, stop
