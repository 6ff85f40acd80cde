"""pytest's header, and its line of dots for each file, which tells of tests that it does not name."""

from collections.abc import Iterator
from itertools import islice, takewhile

from bot.parsers.base import Cursor, Fact, FileResult, Sign, Watcher, regex

_MARKS = r"(?P<marks>[.FEsxXR]+)(?P<progress> +\[[ \d%/]+\])?"
_FILE = regex(r"(?P<path>[^\s:]+\.py)(?: (?P<rest>.*))?")
_DOTS = regex(_MARKS)
_ROOT = regex(r"rootdir: (?P<folder>[^,]+)")
_SETS_ROOT = regex(r"pytest\b.{0,500} (?:-c|--rootdir|--config-file)[ =]")
_REORDERS = regex(r"(?i)random|--(?:ff|lf|nf|failed-first|new-first|last-failed)|run-last-failure|order")
_IN_ORDER = "pytest.in_order"
_HEADER_LINES = 12


def _read_header(cursor: Cursor) -> Iterator[Fact]:
    if not cursor.line.startswith("="):
        return
    below = islice(cursor.ahead(), _HEADER_LINES)
    header = list(takewhile(lambda line: line and not _FILE.fullmatch(line), below))
    # The header names the plugins that shuffle tests.
    cursor.memory[_IN_ORDER] = not any(map(_REORDERS.search, (cursor.script, *header)))
    root = next((found["folder"] for found in map(_ROOT.match, header) if found), "")
    if root and not _is_led_to(root, cursor.script):
        yield Fact(Sign.RUNS_IN, "pytest", root)
    if any(line.startswith("run-last-failure: rerun previous") for line in header):
        yield Fact(Sign.RERUNS, "pytest")


def _is_led_to(root: str, script: str) -> bool:
    """Paths start from where pytest runs. That is its root, unless an argument led it to another."""
    arguments = script.partition("pytest")[2].partition("\n")[0].partition("&&")[0].replace("/", " ").split()
    return root.replace("\\", "/").rpartition("/")[2] in arguments or _SETS_ROOT.search(script) is not None


def _read_file(cursor: Cursor) -> list[FileResult]:
    if not (file := _FILE.fullmatch(cursor.line)):
        return []
    # A test's own output may follow its file's name, in place of the dots.
    first = _DOTS.fullmatch(file["rest"] or "")
    if not first:
        is_listing = _IN_ORDER in cursor.memory and file["rest"] and "pytest" in cursor.memory
        return [FileResult("pytest", file["path"], "?")] if is_listing else []
    rows = [first, *filter(None, takewhile(bool, map(_DOTS.fullmatch, cursor.ahead())))]
    marks = "".join(row["marks"] for row in rows).replace("R", "")
    # Without a percentage, the run may have been cut short before the file's other tests.
    is_partial = not rows[-1]["progress"] and "F" not in marks
    return [FileResult("pytest", file["path"], marks, cursor.memory.get(_IN_ORDER, False), is_partial)]


WATCHERS = (
    Watcher(triggers=("= test session starts =",), read=_read_header, evidence_only=False),
    Watcher(
        triggers=(
            r"\.py [.FEsxXR]",
            r"(?:test_[a-z0-9_]*|_test)\.py ",
        ),
        read=_read_file,
    ),
)
