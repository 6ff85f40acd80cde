"""The process that scans for a worker. It ends when its input closes, so it never outlives the worker."""

import os
import struct
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

import msgspec

from bot.limits import MAX_RESULT_BYTES, MAX_SCANNER_BYTES, MB
from bot.model.jobs import ScannedFile
from bot.model.scan import ScanOptions
from bot.runs.memory_budget import Holding

# Each message is JSON behind its length. An empty one ends the replies to a request.
LENGTH = struct.Struct(">Q")
# In place of a length, this ends them early.
OUT_OF_MEMORY = 2**64 - 1


class Request(msgspec.Struct, frozen=True, kw_only=True):
    path: str
    name: str
    artifact: bool
    options: ScanOptions


def frame(data: bytes) -> tuple[bytes, bytes]:
    return LENGTH.pack(len(data)), data


def _listen(requests: SimpleQueue[bytes]) -> None:
    """In a thread of its own, so that a worker's death is seen in the middle of a scan too."""
    # Not sys.stdin, whose lock the interpreter needs in order to exit after a crash.
    with os.fdopen(os.dup(0), "rb") as worker:
        while header := worker.read(LENGTH.size):
            requests.put(worker.read(*LENGTH.unpack(header)))
    os._exit(0)


def _limit_memory() -> None:
    """Past the limit an allocation fails here, where otherwise the system might kill the worker."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is set already.
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_SCANNER_BYTES, MAX_SCANNER_BYTES))


def _reply(file: ScannedFile) -> bytes:
    """Of a scan that the worker would refuse, the first part."""
    # Measured piece by piece, because the JSON of the whole would take nearly as much again as the scan.
    pieces = (*file.scan.steps, *file.scan.diagnostics) if file.scan else ()
    if sum(len(msgspec.json.encode(piece)) + 1 for piece in pieces) > MAX_RESULT_BYTES - MB:
        file = Holding(3 * MAX_RESULT_BYTES, "one file").take(file)
    return msgspec.json.encode(file)


def _answer(request: Request, replies: BinaryIO) -> None:
    # Imported here because the worker, which shares this file's framing, needs no parsers.
    from bot.sources.files import scan_path

    files = scan_path(Path(request.path), request.options, name=request.name, artifact=request.artifact)
    for reply in map(_reply, files):
        replies.writelines(frame(reply))
        replies.flush()
        del reply
    replies.writelines(frame(b""))


def main() -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    _limit_memory()
    replies, out_of_memory = sys.stdout.buffer, LENGTH.pack(OUT_OF_MEMORY)
    while True:
        try:
            _answer(msgspec.json.decode(requests.get(), type=Request), replies)
        except MemoryError:
            replies.write(out_of_memory)
        replies.flush()


if __name__ == "__main__":
    main()
