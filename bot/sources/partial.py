"""Fetches only the logs and reports of a remote zip, by range requests."""

import asyncio
import io
import struct
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import IO

from bot.limits import KB, MAX_PEEKS
from bot.model.scan import UnreadableError
from bot.scan.reports.detect import HEAD_BYTES
from bot.sources.content import identify, is_wanted
from bot.sources.names import is_archive_name, is_report_name
from bot.sources.ranges import Member, Span, affordable, candidates, coalesce
from bot.sources.streams import CHUNK_BYTES
from bot.sources.zips import LEFT_OUT, TAIL_BYTES, directory_start, open_zip

# Streams the bytes from a start up to, but not including, a stop.
Fetch = Callable[[int, int], AsyncIterator[bytes]]

_PEEK_BYTES = 8 * KB
_WORTH_A_PEEK = 128 * KB
_LOCAL_HEADER = struct.Struct("<26xHH")


class NotAZipError(Exception):
    """The body has no zip directory that can be used. Downloaded whole, `scan_path` can tell what it is."""


async def fetch_useful(size: int, fetch: Fetch, dest: Path) -> None:
    """Write to `dest` a zip of the files that may be logs or reports. It records how many were left out."""
    try:
        members = await _list(size, fetch)
    except UnreadableError as error:
        raise NotAZipError(str(error)) from None
    members = await _without_large_others(members, fetch)
    chosen = await asyncio.to_thread(affordable, members, size)
    spans = await asyncio.to_thread(coalesce, [member.span for member in chosen])
    with await asyncio.to_thread(dest.open, "wb") as file:
        offsets = []
        for span in spans:
            offsets.append(file.tell())
            await _copy(fetch, span, file)
        await asyncio.to_thread(_write_directory, file, chosen, spans, offsets, len(members) - len(chosen))


async def _list(size: int, fetch: Fetch) -> list[Member]:
    # Azure's blob host has no suffix ranges, so the tail is asked for by its offsets.
    offset = max(0, size - TAIL_BYTES)
    tail = await _read(fetch, Span(offset, size)) if size else b""
    start = directory_start(tail, size)
    if start is None:
        raise UnreadableError("it does not end as a zip does")
    if start < offset:
        tail = await _read(fetch, Span(start, offset)) + tail
        offset = start
    return await asyncio.to_thread(_candidates, tail, offset, start)


def _candidates(tail: bytes, offset: int, start: int) -> list[Member]:
    # To zipfile, a tail is a zip that has lost its front, and it shifts each offset by that much.
    with open_zip(io.BytesIO(tail)) as archive:
        infos = archive.infolist()
    for info in infos:
        info.header_offset += offset
    # A tar can end in a zip that it holds, and then that zip's first entry is not at the start.
    if infos and min(info.header_offset for info in infos) != 0:
        raise UnreadableError("it does not begin as a zip does")
    return candidates(infos, start)


async def _without_large_others(members: list[Member], fetch: Fetch) -> list[Member]:
    """Drop the large files whose first bytes show that they are neither logs nor reports."""
    large = sorted((m for m in members if m.size > _WORTH_A_PEEK), key=lambda member: -member.size)
    others = set()
    for member in large[:MAX_PEEKS]:
        start = member.span.start
        if _is_other(member, await _read(fetch, Span(start, start + _PEEK_BYTES))):
            others.add(member.span)
    return [member for member in members if member.span not in others]


def _is_other(member: Member, raw: bytes) -> bool:
    """False also for a file that seems damaged, so that it is fetched and named with its cause."""
    if len(raw) < _LOCAL_HEADER.size or is_report_name(member.name) or is_archive_name(member.name):
        return False
    head = raw[_LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(raw)) :]
    if member.info.compress_type != zipfile.ZIP_STORED:
        try:
            head = zlib.decompressobj(-zlib.MAX_WBITS).decompress(head, HEAD_BYTES)
        except zlib.error:
            return False
    return not is_wanted(member.name, head, identify(head))


async def _read(fetch: Fetch, span: Span) -> bytes:
    return b"".join([chunk async for chunk in fetch(*span)])


async def _copy(fetch: Fetch, span: Span, file: IO[bytes]) -> None:
    held = bytearray()
    async for chunk in fetch(*span):
        held += chunk
        if len(held) >= CHUNK_BYTES:
            await asyncio.to_thread(file.write, held)
            held = bytearray()
    await asyncio.to_thread(file.write, held)


def _write_directory(
    file: IO[bytes], chosen: Sequence[Member], spans: Sequence[Span], offsets: Sequence[int], left_out: int
) -> None:
    """Make a zip of the copied ranges. The entries stay compressed, as they came."""
    with zipfile.ZipFile(file, "w") as archive:
        for member in sorted(chosen, key=lambda member: member.span):
            index = bisect_right(spans, member.span.start, key=lambda span: span.start) - 1
            member.info.header_offset = offsets[index] + member.span.start - spans[index].start
            archive.filelist.append(member.info)
        if left_out:
            archive.comment = LEFT_OUT + str(left_out).encode()
