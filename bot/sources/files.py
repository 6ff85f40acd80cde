"""Scans a file, a folder, an archive or a stream. Bad input is named with its cause, and never raises."""

import codecs
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from bot.limits import MAX_ARCHIVE_DEPTH, MAX_INFLATED_BYTES, MAX_LOG_BYTES
from bot.model.jobs import ScannedFile
from bot.model.scan import Scan, ScanOptions, UnreadableError
from bot.scan.detect_and_scan import scan_text
from bot.scan.dispatch import expect_logs
from bot.scan.log_chunks import peek
from bot.scan.reports.detect import HEAD_BYTES, Document
from bot.sources import containers
from bot.sources.containers import ContainedFile
from bot.sources.content import ARCHIVES, Content, identify, is_report, is_wanted
from bot.sources.file_name_filter import Promise, extension, is_archive_name, is_report_name, promise
from bot.sources.room import check_room
from bot.sources.streams import ArchiveLimitError, Chunks, InflationBudget, capped, chunks_of
from bot.sources.zips import LEFT_OUT, open_zip

# Called with a file's name, and how many more of its bytes were read.
Progress = Callable[[str, int], None]


def scan_path(
    path: Path,
    options: ScanOptions,
    *,
    name: str | None = None,
    artifact: bool = False,
    progress: Progress | None = None,
) -> Iterator[ScannedFile]:
    """Scan each log and report at `path`. Names are relative to it, and `name` stands in for its own.

    In an `artifact`, whatever is neither a report nor a log is passed over in silence.
    """
    reader = _Reader(options, artifact, progress)
    entry = containers.file_entry(path, name or path.name)
    if entry.path is None and os.path.isdir(path):  # noqa: PTH112
        entries = containers.folder_entries(path)
        expect_logs(_size_of_logs(entries), options)
        return reader.scan_all(entries, "")
    expect_logs(_size_of_logs([entry]), options)
    return reader.scan(entry, given=True)


def _size_of_logs(entries: Iterable[ContainedFile]) -> int:
    return sum(entry.size or 0 for entry in entries if entry.name.endswith((".log", ".txt")))


def scan_stream(
    stream: IO[bytes], options: ScanOptions, *, name: str, progress: Progress | None = None
) -> Iterator[ScannedFile]:
    entry = ContainedFile(name=name, read=lambda: chunks_of(stream.read))
    return _Reader(options, False, progress).scan(entry, given=True)


@dataclass(frozen=True, slots=True)
class _Reader:
    options: ScanOptions
    artifact: bool
    progress: Progress | None
    depth: int = 0  # How many archives are open around the file.
    budget: InflationBudget | None = None

    def scan_all(self, entries: Iterable[ContainedFile], prefix: str) -> Iterator[ScannedFile]:
        for entry in entries:
            if entry.is_job_log or promise(entry.name) is not Promise.NONE:
                yield from self.scan(
                    replace(entry, name=prefix + entry.name) if prefix else entry, given=False
                )

    def scan(self, entry: ContainedFile, *, given: bool) -> Iterator[ScannedFile]:
        """`given` is for the file that was asked for, as against one that was come across."""
        try:
            with containers.readable():
                yield from self._scan(entry, given)
        except UnreadableError as error:
            if isinstance(error, ArchiveLimitError) and self.depth:
                raise
            yield ScannedFile(name=entry.name, problem=str(error))

    def _scan(self, entry: ContainedFile, given: bool) -> Iterator[ScannedFile]:
        chunks = self.budget.charge(entry.read()) if self.budget else entry.read()
        is_unlikely = not (given or entry.is_job_log) and promise(entry.name) <= Promise.LITTLE
        try:
            head, chunks = peek(chunks, HEAD_BYTES)
        except UnreadableError as error:
            if is_unlikely and not isinstance(error, ArchiveLimitError):
                return
            raise
        content = identify(head)
        if is_unlikely and not is_report(content):
            return
        if isinstance(content, Content) and content in ARCHIVES:
            yield from self._unpack(entry, content, chunks, given)
            return
        _check_against_name(entry.name, head, content)
        if entry.is_job_log or self._should_read(entry.name, head, content, given):
            for scan in self._read(entry, content, self._reported(entry.name, chunks)):
                yield ScannedFile(name=entry.name, scan=scan)

    def _should_read(self, name: str, head: bytes, content: Content | Document, given: bool) -> bool:
        if self.artifact:
            return is_wanted(name, head, content)
        return given or is_report(content) or content is Content.TEXT or extension(name) in ("log", "txt")

    def _read(self, entry: ContainedFile, content: Content | Document, chunks: Chunks) -> tuple[Scan, ...]:
        if content is Content.BINARY:
            raise UnreadableError("it is a binary file, not a log, a report or a .zip, .tar or .gz archive")
        if isinstance(content, Document) and (content.format or content.root):
            return (_read_report(content, chunks, entry.size),)
        return scan_text(capped(chunks, MAX_LOG_BYTES, "a log", entry.size), self.options)

    def _unpack(
        self, entry: ContainedFile, content: Content, chunks: Chunks, given: bool
    ) -> Iterator[ScannedFile]:
        if self.depth >= MAX_ARCHIVE_DEPTH:
            raise UnreadableError(f"it is an archive nested more than {MAX_ARCHIVE_DEPTH} deep")
        inner = replace(self, depth=self.depth + 1, budget=self.budget or InflationBudget())
        prefix = "" if given else f"{entry.name}/"
        if content is Content.GZIP:
            name = re.sub(r"(?i)\.gz$", "", re.sub(r"(?i)\.tgz$", ".tar", entry.name))
            yield from inner.scan(
                ContainedFile(name=name, read=lambda: containers.gunzipped(chunks)), given=given
            )
        elif content is Content.TAR:
            yield from inner.scan_all(containers.tar_entries(chunks), prefix)
        else:
            with _seekable(entry, chunks) as file, open_zip(file) as archive:
                yield from inner.scan_all(containers.zip_entries(archive), prefix)
                if given and archive.comment.startswith(LEFT_OUT):
                    count = archive.comment.removeprefix(LEFT_OUT)
                    if count.isdigit():
                        raise UnreadableError(_left_out(count.decode()))

    def _reported(self, name: str, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            if self.progress:
                self.progress(name, len(chunk))
            yield chunk


def _read_report(document: Document, chunks: Chunks, size: int | None) -> Scan:
    # Most inputs are logs, which should not wait for the reports' readers to load.
    from bot.scan.reports.read import scan_report, size_limit

    if document.format:
        chunks = capped(chunks, size_limit(document.format), document.format.value, size)
    return scan_report(document, chunks)


def _left_out(count: str) -> str:
    return (
        f"it is too large to fetch whole, and {count} of its files that may be logs or reports were not read"
    )


def _check_against_name(name: str, head: bytes, content: Content | Document) -> None:
    """A report or archive that was never written out must not pass for a log with nothing wrong in it."""
    if isinstance(content, Document):
        return
    if is_archive_name(name) and (content is Content.BINARY or not head):
        raise UnreadableError(
            "it is corrupt: it does not begin as an archive does" if head else "it is empty"
        )
    is_cut_xml = len(head) < HEAD_BYTES and head.lstrip(codecs.BOM_UTF8 + b"\r\n ").startswith(b"<?xml")
    if is_report_name(name) or is_cut_xml or (extension(name) == "xml" and not head.strip()):
        raise UnreadableError("it is truncated, or is not a report" if head.strip() else "it is empty")


@contextmanager
def _seekable(entry: ContainedFile, chunks: Chunks) -> Iterator[IO[bytes]]:
    """A zip is read from its end, so one that comes as a stream is spooled."""
    with entry.path.open("rb") if entry.path else tempfile.TemporaryFile() as file:
        if not entry.path:
            for chunk in capped(chunks, MAX_INFLATED_BYTES, "an archive", entry.size):
                check_room(Path(tempfile.gettempdir()), file.tell(), len(chunk))
                file.write(chunk)
        yield file
