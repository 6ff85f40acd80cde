"""The process that scans for a worker. It ends when its input closes, so it never outlives the worker."""

import os
import struct
import sys
import threading
from pathlib import Path
from queue import SimpleQueue

import msgspec

from bot.model.scan import ScanOptions

# Each message is JSON behind its length. An empty one ends the replies to a request.
LENGTH = struct.Struct(">Q")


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


def main() -> None:
    # Imported here because the worker, which shares this file's framing, needs no parsers.
    from bot.sources.files import scan_path

    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    replies = sys.stdout.buffer
    while True:
        request = msgspec.json.decode(requests.get(), type=Request)
        for file in scan_path(
            Path(request.path), request.options, name=request.name, artifact=request.artifact
        ):
            replies.writelines(frame(msgspec.json.encode(file)))
            replies.flush()
        replies.writelines(frame(b""))
        replies.flush()


if __name__ == "__main__":
    main()
