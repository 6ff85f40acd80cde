"""The one way in for any text: a job's log, a saved run, or a run's page."""

from collections.abc import Iterable
from itertools import chain

from bot.model.scan import Scan, ScanOptions
from bot.scan.gh_run_view import looks_saved, scan_saved
from bot.scan.log import DEFAULT_OPTIONS, scan_blocks
from bot.scan.log_chunks import blocks
from bot.scan.run_page import looks_like_run_page, scan_run_page


def scan_text(chunks: Iterable[bytes], options: ScanOptions = DEFAULT_OPTIONS) -> tuple[Scan, ...]:
    """One scan for each job that the text holds. Where it can hold several, each has its `job_name`."""
    rest = blocks(chunks)
    head = next(rest, b"")
    lines = chain([head], rest)
    if looks_saved(head):
        return scan_saved(lines, options)
    if looks_like_run_page(head) and (jobs := scan_run_page(head)):
        return jobs
    return (scan_blocks(lines, options),)
