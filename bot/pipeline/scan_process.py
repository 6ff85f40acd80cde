"""The process that scans for a worker. It ends when its input closes, so it never outlives the worker."""

import struct
import sys
from pathlib import Path

import msgspec

from bot.model.scan import ScanOptions

# Each message is JSON behind its length. An empty one ends the replies to a request.
LENGTH = struct.Struct(">Q")


class Request(msgspec.Struct, frozen=True, kw_only=True):
    path: str
    name: str
    artifact: bool
    options: ScanOptions


def frame(data: bytes) -> bytes:
    return LENGTH.pack(len(data)) + data


def main() -> None:
    # Imported here because the worker, which shares this file's framing, needs no parsers.
    from bot.sources.files import scan_path

    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    while header := requests.read(LENGTH.size):
        request = msgspec.json.decode(requests.read(*LENGTH.unpack(header)), type=Request)
        for file in scan_path(
            Path(request.path), request.options, name=request.name, artifact=request.artifact
        ):
            replies.write(frame(msgspec.json.encode(file)))
            replies.flush()
        replies.write(frame(b""))
        replies.flush()


if __name__ == "__main__":
    main()
