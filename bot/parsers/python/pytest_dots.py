"""pytest's line of dots for each file, which tells of tests that it does not name."""

from collections.abc import Sequence

from bot.model.scan import FilesRun
from bot.parsers.base import regex

_FILE = regex(r"(?P<path>\S+\.py) (?P<marks>[.FEsxX]+)(?: +\[[ \d]+%\])? *")
# Only a step's last lines are read, so a longer list may have lost an earlier run.
_SURELY_WHOLE = 150
_REORDERS = regex(r"(?i)random|--(?:ff|lf|nf|failed-first|new-first|last-failed)|run-last-failure|order")


def read_files_run(script: str, tail: Sequence[str]) -> FilesRun | None:
    marks = {found["path"]: found["marks"].strip(".") for found in map(_FILE.fullmatch, tail) if found}
    if not marks:
        return None
    lines = [script, *tail]
    # The header names the plugins that shuffle tests.
    start = next((at for at, line in enumerate(lines) if line.startswith("collect")), None)
    has_header = any("test session starts" in line for line in lines)
    # A test's own output may follow its file's name, in place of the dots.
    named = (line.partition(" ")[0].rpartition("/")[2] for line in lines)
    is_whole = has_header and len(lines) < _SURELY_WHOLE
    return FilesRun(
        tool="pytest",
        passed=frozenset(path for path, rest in marks.items() if not rest),
        failed_once=frozenset(path for path, rest in marks.items() if rest == "F"),
        all_names=frozenset(name for name in named if is_whole and "." in name),
        in_order=has_header and start is not None and not any(map(_REORDERS.search, lines[:start])),
    )
