"""The two answers to "did the silent side look?". Without a proof, it did not."""

from enum import Enum, auto
from typing import NamedTuple


class Proof(Enum):
    PATCH = auto()  # The pull request adds, edits or deletes the very line.
    NAME = auto()  # That side names the file or package as checked by this tool, or the test as passed.
    WHOLE = auto()  # The same command ran to its end, and nothing in it chooses its work by what changed.
    WITNESS = auto()  # A script hides the command, but the tool still reports on files that did not change.


class Checked(NamedTuple):
    proof: Proof


class Unchecked(NamedTuple):
    reason: str  # A clause in logscan's own words, such as "the head's job was cancelled".
    # The log shows that this side chose other work, so that even its passing says nothing.
    left_out: bool = False


Answer = Checked | Unchecked
