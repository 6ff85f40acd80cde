"""Each job's log, scanned once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bot.github.errors import RefusedError, TooLargeError, UnavailableError
from bot.limits import KB, MAX_DEATHS
from bot.model.github import Run
from bot.model.jobs import ScannedFile
from bot.model.scan import Outcome
from bot.runs.attempts import JobAttempt
from bot.runs.concurrency import each
from bot.runs.reader import RunReader
from bot.runs.scanner_pool import NoRoomError, ScannerDiedError
from bot.runs.setbacks import FAULT, LATE, NO_SETBACKS, Setbacks
from bot.runs.stored_scans import log_scans

# Past this many jobs, a request for each is worth a wait to avoid; past this many failures, it is futile.
_MANY = 20
# A cancelled job's log seldom matters, so those are given up sooner.
_FEW = 4
DOWNLOAD_ERRORS = (RefusedError, UnavailableError, TooLargeError, NoRoomError, ScannerDiedError)


async def fetch_logs(
    reader: RunReader,
    run: Run,
    attempts: Sequence[JobAttempt],
    *,
    archive: bool = True,
    keep_tails: bool = False,
) -> tuple[dict[str, ScannedFile], Setbacks]:
    """By each attempt's key, its scan or the reason for none. Jobs that never ran are left out."""
    ran = [attempt for attempt in attempts if attempt.ran]
    if reader.abstains:
        return {attempt.key: ScannedFile(name="log", problem=reader.abstains) for attempt in ran}, NO_SETBACKS
    return await _LogFetch(reader, run, keep_tails).fetch(ran, archive)


def explain(error: Exception) -> tuple[str, Setbacks]:
    """Why a download gave nothing, as in "has expired", and whether another try might do better."""
    if isinstance(error, RefusedError):
        known = {404: "is missing", 410: "has expired"}
        return known.get(error.status, f"was refused ({error.status})"), NO_SETBACKS
    if isinstance(error, TooLargeError):
        return f"was not read: {error}", NO_SETBACKS
    if isinstance(error, NoRoomError):
        return "was not read: logscan's server has too little free disk space for it", LATE
    if isinstance(error, ScannerDiedError):
        return f"could not be scanned: the scanning process died {MAX_DEATHS} times", NO_SETBACKS
    return "could not be downloaded", FAULT


def _is_blank(path: Path) -> bool:
    return path.stat().st_size < KB and not path.read_text("utf-8-sig", errors="replace").strip()


class _LogFetch:
    def __init__(self, reader: RunReader, run: Run, keep_tails: bool) -> None:
        self._reader = reader
        self._run = run
        self._options = replace(reader.options, keep_tails=keep_tails)
        self._stored = log_scans(reader, with_tails=keep_tails)
        self._setbacks = NO_SETBACKS
        self._read: dict[str, ScannedFile] = {}
        self._problems: dict[str, str | None] = {}
        self._unread = 0

    async def fetch(
        self, attempts: Sequence[JobAttempt], archive: bool
    ) -> tuple[dict[str, ScannedFile], Setbacks]:
        known = await self._stored.current([attempt.key for attempt in attempts])
        wanted = [attempt for attempt in attempts if attempt.key not in known]
        if wanted:
            self._reader.progress(f"Reading {len(wanted)} logs of {self._run.workflow}")
        try:
            if archive and self._run.finished and len(wanted) >= self._reader.archive_from:
                await self._from_archive(wanted)
            left = [
                attempt
                for attempt in wanted
                if attempt.key not in self._read and attempt.key not in self._problems
            ]
            # The likeliest to matter go first, in case the rest are given up.
            left.sort(
                key=lambda attempt: (attempt.outcome is Outcome.CANCELLED, attempt.outcome is Outcome.PASSED)
            )
            await each(self._alone, left)
        finally:
            # Also after a rate limit, so that the next try goes on from here.
            await self._stored.keep(self._read)
        unread = {key: ScannedFile(name="log", problem=text) for key, text in self._problems.items()}
        spare = await self._stored.spare(unread)
        old = frozenset(each.name for each in attempts if each.key in spare)
        return unread | spare | known | self._read, self._setbacks | Setbacks(not_renewed=old)

    async def _from_archive(self, attempts: Sequence[JobAttempt]) -> None:
        reader = self._reader
        try:
            async with reader.scanner.spool() as path:
                await reader.github.run_logs(self._run).save(path)
                files = await reader.scanner.scan(path, "logs.zip", self._options, reader.holding)
        except DOWNLOAD_ERRORS as error:
            if isinstance(error, RefusedError) and error.status == 410:
                self._problems |= {attempt.key: f"its log {explain(error)[0]}" for attempt in attempts}
            elif (
                reader.patient
                and len(attempts) > _MANY
                and isinstance(error, RefusedError | UnavailableError)
            ):
                raise UnavailableError("the run's logs are not to be had yet") from None
            return
        # An entry's file name is cut and rewritten, so only the name that a log gives itself counts.
        named = [(file.scan.job_name, file) for file in files if file.scan]
        times = Counter(name for name, _ in named)
        sure = {name: file for name, file in named if times[name] == 1}
        self._read |= {
            attempt.key: sure[attempt.name]
            for attempt in attempts
            if attempt.name in sure and not (attempt.has_twin or attempt.outlasted)
        }

    async def _alone(self, attempt: JobAttempt) -> None:
        reader = self._reader
        if self._unread >= (_FEW if attempt.outcome is Outcome.CANCELLED else _MANY):
            skipped = "its log was not asked for, after so many others were missing"
            self._problems[attempt.key] = skipped if attempt.job.had_runner else None
            return
        try:
            async with reader.scanner.spool() as path:
                await reader.github.job_log(attempt.job).save(path)
                is_blank = _is_blank(path)
                files = (
                    []
                    if is_blank
                    else await reader.scanner.scan(path, "job.log", self._options, reader.holding)
                )
        except DOWNLOAD_ERRORS as error:
            self._unread += 1
            self._problems[attempt.key] = self._why_unread(attempt, error)
            return
        if not files:
            # A runner always writes something, so this is no clean log, and its text may yet arrive.
            self._unread += 1
            self._problems[attempt.key] = self._why_absent(attempt, "its log is empty")
            return
        file = files[0]
        if file.scan is None:
            file = replace(file, problem=f"its log was not read: {file.problem}")
        self._read[attempt.key] = file

    def _why_unread(self, attempt: JobAttempt, error: Exception) -> str | None:
        words, setbacks = explain(error)
        self._setbacks |= setbacks
        why = f"its log {words}"
        return (
            self._why_absent(attempt, why) if isinstance(error, RefusedError) and error.status == 404 else why
        )

    def _why_absent(self, attempt: JobAttempt, why: str) -> str | None:
        """None for a job that no runner took, which has no log to miss."""
        job = attempt.job
        if job.had_runner and attempt.finished:
            self._setbacks |= LATE
        if not job.had_runner or (attempt.outcome is Outcome.FAILED and not job.names_runner):
            return None
        return why
