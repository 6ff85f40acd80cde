"""Lists the files in a folder or an archive. Nothing is ever unpacked under its own name."""

import gzip
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import IO, cast

from bot.encoding import mend
from bot.model.scan import UnreadableError
from bot.sources.file_name_filter import is_other_folder
from bot.sources.run_logs import whole_jobs
from bot.sources.streams import Chunks, ForwardFile, chunks_of
from bot.sources.zips import check_entry_count, entry_name

_ENCRYPTED = 0x1


@dataclass(frozen=True, slots=True, kw_only=True)
class ContainedFile:
    name: str
    read: Callable[[], Chunks]
    size: int | None = None  # As declared.
    path: Path | None = None  # Set for a file on disk.
    is_job_log: bool = False  # Part of a run's log archive, so a log whatever its job is called.


@contextmanager
def readable() -> Iterator[None]:
    """Turn the many ways in which files and archives fail into one."""
    try:
        yield
    except EOFError:
        raise UnreadableError("it is truncated: the compressed data ends early") from None
    except (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error) as error:
        raise UnreadableError(f"it is truncated or corrupt: {error}") from None
    except OSError as error:
        raise UnreadableError((error.strerror or str(error)).lower()) from None


def file_entry(path: Path, name: str) -> ContainedFile:
    def read() -> Chunks:
        with readable(), path.open("rb", buffering=0) as file:
            yield from chunks_of(file.read)

    try:
        status = path.stat()
    except (OSError, ValueError):
        return ContainedFile(name=mend(name), read=read)  # Reading it will name the cause.
    if not stat.S_ISREG(status.st_mode):
        return ContainedFile(name=mend(name), read=read)
    return ContainedFile(name=mend(name), read=read, size=status.st_size, path=path)


def folder_entries(root: Path) -> list[ContainedFile]:
    """Links are followed, but no folder is entered twice. Pipes and devices could block, so they are left."""
    entries: list[ContainedFile] = []
    seen = {root.resolve()}

    def add(path: Path) -> None:
        entries.append(file_entry(path, path.relative_to(root).as_posix()))

    for folder, folders, files in os.walk(root, followlinks=True, onerror=lambda e: add(Path(e.filename))):
        here = Path(folder)
        candidates, folders[:] = sorted(folders), []
        for name in candidates:
            target = (here / name).resolve()
            is_inside = (here / name).is_symlink() and target.is_relative_to(root.resolve())
            if target not in seen and not is_inside and not is_other_folder(name):
                seen.add(target)
                folders.append(name)
        prefix = "" if here == root else f"{here.relative_to(root).as_posix()}/"
        for name in sorted(files):
            entry = file_entry(here / name, prefix + name)
            if entry.path or not os.path.exists(here / name):  # noqa: PTH110
                entries.append(entry)
    return _as_jobs(entries)


def zip_entries(archive: zipfile.ZipFile) -> list[ContainedFile]:
    files = (info for info in archive.infolist() if not info.filename.endswith(("/", "\\")))
    return _as_jobs(
        [
            ContainedFile(
                name=entry_name(info.filename), read=partial(_unzipped, archive, info), size=info.file_size
            )
            for info in files
        ]
    )


def _unzipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Chunks:
    if info.flag_bits & _ENCRYPTED:
        raise UnreadableError("it is encrypted")
    # For the other methods, zipfile inflates without bound in a single call.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("it is compressed by a method other than deflate")
    try:
        with readable(), archive.open(info) as file:
            yield from chunks_of(file.read)
    except (ValueError, OverflowError, NotImplementedError) as error:
        raise UnreadableError(f"its zip header is corrupt: {error}") from None


def tar_entries(chunks: Chunks) -> Iterator[ContainedFile]:
    """Each entry can be read only until the next is taken."""
    file = ForwardFile(chunks)
    try:
        with readable(), tarfile.TarFile(fileobj=cast(IO[bytes], file), errors="replace") as archive:
            for number in count(1):
                if (member := archive.next()) is None:
                    break
                check_entry_count(number)
                # TarFile keeps every header that it has read.
                vars(archive)["members"].clear()
                if member.isreg():
                    read = partial(_untarred, archive, member)
                    yield ContainedFile(name=entry_name(member.name), read=read, size=member.size)
    except (ValueError, IndexError, RecursionError):
        raise UnreadableError("it is corrupt: a tar header makes no sense") from None
    # tarfile takes a missing or damaged header for the end.
    if file.last_read != bytes(tarfile.BLOCKSIZE):
        raise UnreadableError("it is truncated or corrupt: the tar archive has no end mark")


def _untarred(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Chunks:
    with readable():
        if file := archive.extractfile(member):
            yield from chunks_of(file.read)


def gunzipped(chunks: Chunks) -> Chunks:
    with readable(), gzip.GzipFile(fileobj=ForwardFile(chunks), mode="rb") as file:
        yield from chunks_of(file.read)


def _as_jobs(entries: list[ContainedFile]) -> list[ContainedFile]:
    """One entry for each job if these are a run's logs, else the entries as they are."""
    by_name = {entry.name: entry for entry in entries if not entry.name.endswith(".DS_Store")}
    jobs = whole_jobs(list(by_name))
    if jobs is None:
        return entries
    return [_joined(name, [by_name[part] for part in parts]) for name, parts in jobs.items()]


def _joined(name: str, parts: Sequence[ContainedFile]) -> ContainedFile:
    return ContainedFile(
        name=name,
        read=lambda: chain.from_iterable(part.read() for part in parts),
        size=sum(part.size or 0 for part in parts),
        is_job_log=True,
    )
