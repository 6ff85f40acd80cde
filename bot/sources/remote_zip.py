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
from bot.sources.content import Content, identify, is_report, is_wanted
from bot.sources.file_name_filter import Promise, is_archive_name, is_report_name
from bot.sources.ranges import Member, Span, affordable, candidates, coalesce
from bot.sources.room import check_room
from bot.sources.streams import CHUNK_BYTES
from bot.sources.zips import LEFT_OUT, TAIL_BYTES, directory_start, open_zip

# Streams the bytes from a start up to, but not including, a stop.
Fetch = Callable[[int, int], AsyncIterator[bytes]]

_PEEK_BYTES = 8 * KB
_WORTH_A_PEEK = 128 * KB
# Logs repeat themselves, and shrink far more than this. Prose and data do not.
_LOG_COMPRESSION = 4
_LOCAL_HEADER = struct.Struct("<26xHH")


class NotAZipError(Exception):
    """The body has no zip directory that can be used. Downloaded whole, `scan_path` can tell what it is."""


async def fetch_useful(size: int, fetch: Fetch, dest: Path) -> None:
    """Write to `dest` a zip of the files that may be logs or reports. It records how many were left out."""
    try:
        members = await _list(size, fetch)
    except UnreadableError as error:
        raise NotAZipError(str(error)) from None
    members = await _judge_large(members, fetch)
    chosen = await asyncio.to_thread(affordable, members, size)
    left_out = len({m.span for m in members if m.promise > Promise.LITTLE} - {m.span for m in chosen})
    spans = await asyncio.to_thread(coalesce, [member.span for member in chosen])
    with await asyncio.to_thread(dest.open, "wb") as file:
        offsets = []
        for span in spans:
            offsets.append(file.tell())
            check_room(dest.parent, file.tell(), span.stop - span.start)
            await _copy(fetch, span, file)
        await asyncio.to_thread(_write_directory, file, chosen, spans, offsets, left_out)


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


async def _judge_large(members: list[Member], fetch: Fetch) -> list[Member]:
    """Look at the first bytes of the largest files, which say more than their names."""
    large = sorted((m for m in members if m.size > _WORTH_A_PEEK), key=lambda member: -member.size)
    judged: dict[Span, Promise] = {}
    for member in large[:MAX_PEEKS]:
        start = member.span.start
        judged[member.span] = _judge(member, await _read(fetch, Span(start, start + _PEEK_BYTES)))
    members = [member._replace(promise=judged.get(member.span, member.promise)) for member in members]
    return [member for member in members if member.promise is not Promise.NONE]


def _judge(member: Member, raw: bytes) -> Promise:
    """A file that seems damaged keeps its promise, so that it is fetched and named with its cause."""
    if len(raw) < _LOCAL_HEADER.size:
        return member.promise
    head = raw[_LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(raw)) :]
    if member.info.compress_type != zipfile.ZIP_STORED:
        try:
            head = zlib.decompressobj(-zlib.MAX_WBITS).decompress(head, HEAD_BYTES)
        except zlib.error:
            return member.promise
    content = identify(head)
    if not is_wanted(member.name, head, content):
        is_damaged = content is Content.BINARY and (
            is_report_name(member.name) or is_archive_name(member.name)
        )
        return member.promise if is_damaged else Promise.NONE
    shrinks = member.info.file_size > _LOG_COMPRESSION * member.size
    return Promise.MUCH if is_report(content) or (content is Content.TEXT and shrinks) else member.promise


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
