"""The lines to quote from a step's output, where no parser knew the tool."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from bot.model.scan import EXCERPT_LINES
from bot.parsers.base import regex
from bot.scan.boilerplate import is_boilerplate, is_noise
from bot.scan.coverage_thresholds import is_coverage_row
from bot.scan.symptoms import ERROR_LINE, FAILURE

GAP = "…"

_LAST_LINES = 6
_LINES_AFTER_A_FAILURE = 2
# An error this near the top needs no moving, and the lines above may say where it is.
_TOP_LINES = 3
_SURVEYED_LINES = 120
_MANY_ALIKE = 6
_NAME_OR_NUMBER = regex(r"(?<!\S)[^\s\d/._-]*+[\d/._-]\S*+")
# A runner's verdict on a test or a check, which comes after what that printed.
_ONLY_NAMES = regex(r"^FAIL(?:ED)?[: ]|FAILED$")
_IN_A_DIFF = regex(r"[-+@ \\]|(?:diff|index|new|deleted|old|similarity|rename|Binary) ")
_DIFF_DETAIL = regex(r"index |--- |\+\+\+ ")


def telling_lines(tail: Sequence[str], room: int = EXCERPT_LINES, marked: Collection[str] = ()) -> list[str]:
    """The error first, then the latest lines that speak of failure and the last lines, in their order.

    `marked` holds the lines that the step itself called errors.
    """
    said = [line for line in marked if not is_boilerplate(line)]
    if diff := _closing_diff(tail, room):
        return [*said[:_TOP_LINES], *(line for line in diff if line not in said)][:room]
    lines = list(dict.fromkeys(line for line in tail if not (is_noise(line) or is_coverage_row(line))))
    # A marked error may lie further back than the tail reaches.
    lines = [*(line for line in said[:_TOP_LINES] if line not in lines), *lines]
    errors = [line for line in ERROR_LINE.among(lines) if not is_boilerplate(line)]
    chosen = _chosen(lines, said, errors, room)
    first = next((line for line in said + errors if line in chosen), None)
    # A marked line that starts at the margin is a whole message, and needs nothing above it.
    if first is None or first in chosen[: 1 if first in said and first[0] != " " else _TOP_LINES]:
        return chosen
    at = chosen.index(first)
    return [*chosen[at:], GAP, *chosen[int(len(chosen) == room) : at]]


def _chosen(lines: list[str], marked: list[str], errors: list[str], room: int) -> list[str]:
    if len(lines) <= room // 2:
        return lines
    told, stated, likely = (
        [at for at, line in enumerate(lines) if line in found]
        for found in map(set, (marked, errors, FAILURE.among(lines)))
    )
    likely.reverse()
    backwards, routine = range(len(lines))[::-1], _routine(lines)

    def unusual(places: Iterable[int]) -> list[int]:
        return [at for at in places if at not in routine]

    def under(places: list[int], most: int) -> list[int]:
        """What follows a heading belongs to it, however routine."""
        pairs = ((at, at + step) for step in range(1, most + 1) for at in places)
        return [below for at, below in pairs if below not in routine or lines[at].endswith(":")]

    # Of many errors, the first is the likeliest cause and the last the likeliest summary.
    sure = [*told[: room // 3], *stated[:1], *(unusual(stated) or stated)[::-1][: room // 3]]
    wanted = [*sure[:1], *unusual(backwards[: min(_LAST_LINES, room // 2)]), *sure]
    wanted += [*under(sure[:1], _TOP_LINES), *unusual(likely), *under(sure + likely, _LINES_AFTER_A_FAILURE)]
    if sure and _ONLY_NAMES.search(lines[sure[0]]):
        wanted += unusual(range(sure[0])[-_TOP_LINES:])
    # Where no error stands out, the reason is among the lines that do.
    if (routine or not likely) and not unusual(sure):
        wanted += unusual(backwards[:_SURVEYED_LINES])[: room // 2 if sure or likely else room]
    alike = [at for at in likely if at in routine]
    wanted += alike[-_TOP_LINES:] if unusual(likely) else alike
    if not sure:
        wanted += sorted(routine)[-_TOP_LINES:]
    return [lines[at] for at in sorted([at for at in dict.fromkeys(wanted) if at < len(lines)][:room])]


def _routine(lines: list[str]) -> set[int]:
    """The places of the lines that many others repeat but for names and numbers, as progress does."""
    start = max(len(lines) - _SURVEYED_LINES, 0)
    shapes = _NAME_OR_NUMBER.sub("", "\n".join(lines[start:])).split("\n")
    counts = Counter(shapes)
    alike = {at for at, shape in enumerate(shapes, start) if counts[shape] >= _MANY_ALIKE}
    # A list that can be quoted whole crowds nothing out, and may be the complaint.
    return alike if len(alike) > EXCERPT_LINES - _LAST_LINES else set()


def _closing_diff(tail: Sequence[str], room: int) -> list[str]:
    """The step's last words and the diff above them, which reads only from its top."""
    starts = [at for at, line in enumerate(tail) if line.startswith("diff --git ")]
    if not starts:
        return []
    end = starts[-1] + len(list(takewhile(_IN_A_DIFF.match, tail[starts[-1] :])))
    words = [line for line in tail[end:] if not is_noise(line)]
    if len(words) > _LAST_LINES:
        return []
    before = [line for line in tail[: starts[0]] if not is_noise(line)][-_TOP_LINES:]
    said = words or [line for line in before if not line.startswith((" ", "\t"))][-1:]
    diff = [line for line in tail[starts[0] : end] if not _DIFF_DETAIL.match(line)]
    return [*said, *(line for line in diff if len(diff) < room or not line.startswith(" "))]
