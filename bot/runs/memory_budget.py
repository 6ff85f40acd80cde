"""What is held in memory of one run: once where its jobs repeat each other, and no more than a limit."""

import sys
import threading
from collections.abc import Iterator
from dataclasses import fields, replace
from hashlib import blake2b

from msgspec.json import encode

from bot.limits import KB, MAX_RUN_BYTES, in_words
from bot.model.jobs import ScannedFile
from bot.model.scan import Diagnostic, Part, Scan, Step

# A record is weighed by its JSON. It is held decoded, and twice more on its way to the store.
_COPIES = 3
# What a comparison adds for each file, each distinct diagnostic, and each further job that prints one.
_FILE_BYTES = 2 * KB
_DIAGNOSTIC_BYTES = 1536
_REPEAT_BYTES = 48


class Holding:
    """Threads may share one."""

    def __init__(self, room: int = MAX_RUN_BYTES, owner: str = "one run") -> None:
        self.limit = f"the results take more than {in_words(room)}, the limit for {owner}"
        self._left = room
        self._lock = threading.Lock()
        # By digest, because diagnostics compare equal though their texts or steps differ.
        self._diagnostics: dict[bytes, Diagnostic] = {}
        self._sets: dict[frozenset[str], frozenset[str]] = {}
        self._names: dict[str, str] = {}

    @property
    def is_full(self) -> bool:
        return self._left < 0

    def take(self, file: ScannedFile) -> ScannedFile:
        """The file to hold in its place. What does not fit is left out, and its scan then says so."""
        scan = file.scan
        with self._lock:
            outline = replace(file, scan=scan and replace(scan, diagnostics=(), steps=()))
            self._spend(_FILE_BYTES + _COPIES * len(encode(outline)))
            return replace(file, scan=self._scan(scan)) if scan else file

    def _spend(self, size: int) -> bool:
        self._left -= size
        return self._left >= 0

    def _scan(self, scan: Scan) -> Scan:
        # The steps go first: a diagnostic cannot be judged without the evidence of its own.
        steps = tuple(map(self._step, scan.steps))
        diagnostics = tuple(self._that_fit(scan.diagnostics))
        incomplete = self.limit if self.is_full else scan.incomplete
        return replace(scan, steps=steps, diagnostics=diagnostics, incomplete=incomplete)

    def _step(self, step: Step) -> Step:
        values = {field.name: getattr(step, field.name) for field in fields(step)}
        sets = {name: value for name, value in values.items() if isinstance(value, frozenset)}
        if self._spend(_COPIES * len(encode([values[name] for name in values.keys() - {"parts", *sets}]))):
            values |= {name: self._set(value) for name, value in sets.items()}
            values["parts"] = tuple(map(self._part, step.parts))
        return Step(outcome=step.outcome) if self.is_full else Step(**values)

    def _part(self, part: Part) -> Part:
        self._spend(_COPIES * len(encode(replace(part, work=Step()))))
        return replace(part, work=self._step(part.work))

    def _set(self, names: frozenset[str]) -> frozenset[str]:
        if (known := self._sets.get(names)) is not None:
            return known
        unknown = [name for name in names if name not in self._names]
        if not self._spend(sys.getsizeof(names) + _COPIES * sum(map(sys.getsizeof, unknown))):
            return frozenset()
        shared = frozenset(map(self._names.setdefault, names, names))
        return self._sets.setdefault(shared, shared)

    def _that_fit(self, diagnostics: tuple[Diagnostic, ...]) -> Iterator[Diagnostic]:
        for diagnostic in diagnostics:
            data = encode(diagnostic)
            key = blake2b(data, digest_size=16).digest()
            is_known = key in self._diagnostics
            if not self._spend(_REPEAT_BYTES if is_known else _DIAGNOSTIC_BYTES + _COPIES * len(data)):
                return
            yield self._diagnostics.setdefault(key, diagnostic)
