"""Each job's log, scanned once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bot.github.errors import RefusedError, TooLargeError, UnavailableError
from bot.limits import KB
from bot.model.github import Run
from bot.model.jobs import ScannedFile
from bot.model.scan import Outcome
from bot.runs.attempts import JobAttempt
from bot.runs.reader import Inquiry, Trouble, each
from bot.runs.scanner_pool import ScannerDiedError

# From this many logs on, the run's archive is fetched: one request for all.
_ARCHIVE_FROM = 3
# Past this many jobs, a request for each is worth a wait to avoid; past this many failures, it is futile.
_MANY = 20
# A cancelled job's log seldom matters, so those are given up sooner.
_FEW = 4
DOWNLOAD_ERRORS = (RefusedError, UnavailableError, TooLargeError, ScannerDiedError)


async def fetch_logs(
    inquiry: Inquiry, run: Run, seats: Sequence[JobAttempt], *, archive: bool = True, keep_tails: bool = False
) -> dict[str, ScannedFile]:
    """By each seat's key, its scan or the reason for none. Jobs that never ran are left out."""
    return await _LogFetch(inquiry, run, keep_tails).fetch([seat for seat in seats if seat.ran], archive)


def explain(error: Exception, inquiry: Inquiry) -> str:
    """Why a download gave nothing, to follow its subject. Notes whether another try might do better."""
    if isinstance(error, RefusedError):
        return {404: "is missing", 410: "has expired"}.get(error.status, f"was refused ({error.status})")
    if isinstance(error, TooLargeError):
        return f"was not read: {error}"
    if isinstance(error, ScannerDiedError):
        inquiry.met(Trouble.LATE)
        return "could not be scanned"
    inquiry.met(Trouble.FAULT)
    return "could not be downloaded"


def _is_blank(path: Path) -> bool:
    return path.stat().st_size < KB and not path.read_text("utf-8-sig", errors="replace").strip()


class _LogFetch:
    def __init__(self, inquiry: Inquiry, run: Run, keep_tails: bool) -> None:
        self._inquiry = inquiry
        self._run = run
        self._options = replace(inquiry.options, keep_tails=keep_tails)
        self._prefix = f"{'tails' if keep_tails else 'log'}/{inquiry.scan_version}/"
        self._read: dict[str, ScannedFile] = {}
        self._problems: dict[str, str | None] = {}
        self._unread = 0

    async def fetch(self, seats: Sequence[JobAttempt], archive: bool) -> dict[str, ScannedFile]:
        known = await self._inquiry.cache.recall([self._prefix + seat.key for seat in seats], ScannedFile)
        wanted = [seat for seat in seats if self._prefix + seat.key not in known.fresh]
        if wanted:
            self._inquiry.progress(f"Reading {len(wanted)} logs of {self._run.workflow}")
        try:
            if archive and len(wanted) >= _ARCHIVE_FROM:
                await self._from_archive(wanted)
            left = [seat for seat in wanted if seat.key not in self._read and seat.key not in self._problems]
            # The likeliest to matter go first, in case the rest are given up.
            left.sort(key=lambda seat: (seat.outcome is Outcome.CANCELLED, seat.outcome is Outcome.PASSED))
            await each(self._alone, left)
        finally:
            # Also after a rate limit, so that the next try goes on from here.
            await self._inquiry.cache.keep({self._prefix + key: file for key, file in self._read.items()})
        kept = {key.removeprefix(self._prefix): file for key, file in known.all.items()}
        unread = {key: ScannedFile(name="log", problem=text) for key, text in self._problems.items()}
        self._inquiry.not_renewed.update(
            seat.name for seat in seats if seat.key in unread and seat.key in kept
        )
        return unread | kept | self._read

    async def _from_archive(self, seats: Sequence[JobAttempt]) -> None:
        inquiry = self._inquiry
        try:
            async with inquiry.scanner.spool() as path:
                await inquiry.github.run_logs(self._run).save(path)
                files = await inquiry.scanner.scan(path, "logs.zip", self._options)
        except DOWNLOAD_ERRORS as error:
            if isinstance(error, RefusedError) and error.status == 410:
                self._problems |= {seat.key: f"its log {explain(error, inquiry)}" for seat in seats}
            elif inquiry.patient and len(seats) > _MANY and not isinstance(error, TooLargeError):
                raise UnavailableError("the run's logs are not to be had yet") from None
            return
        # An entry's file name is cut and rewritten, so only the name that a log gives itself counts.
        named = [(file.scan.job_name, file) for file in files if file.scan]
        times = Counter(name for name, _ in named)
        sure = {name: file for name, file in named if times[name] == 1}
        self._read |= {seat.key: sure[seat.name] for seat in seats if seat.name in sure and not seat.has_twin}

    async def _alone(self, seat: JobAttempt) -> None:
        inquiry = self._inquiry
        if self._unread >= (_FEW if seat.outcome is Outcome.CANCELLED else _MANY):
            skipped = "its log was not asked for, after so many others were missing"
            self._problems[seat.key] = skipped if seat.job.had_runner else None
            return
        try:
            async with inquiry.scanner.spool() as path:
                await inquiry.github.job_log(seat.job).save(path)
                files = [] if _is_blank(path) else await inquiry.scanner.scan(path, "job.log", self._options)
        except DOWNLOAD_ERRORS as error:
            self._unread += 1
            self._problems[seat.key] = self._why_unread(seat, error)
            return
        if not files:
            # A runner always writes something, so this is no clean log, and its text may yet arrive.
            self._unread += 1
            self._problems[seat.key] = self._why_absent(seat, "its log is empty")
            return
        file = files[0]
        if file.scan is None:
            file = replace(file, problem=f"its log was not read: {file.problem}")
        self._read[seat.key] = file

    def _why_unread(self, seat: JobAttempt, error: Exception) -> str | None:
        why = f"its log {explain(error, self._inquiry)}"
        return self._why_absent(seat, why) if isinstance(error, RefusedError) and error.status == 404 else why

    def _why_absent(self, seat: JobAttempt, why: str) -> str | None:
        """None for a job that no runner took, which has no log to miss."""
        job = seat.job
        if job.had_runner and seat.finished:
            self._inquiry.met(Trouble.LATE)
        if not job.had_runner or (seat.outcome is Outcome.FAILED and not job.names_runner):
            return None
        return why
