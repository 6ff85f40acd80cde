"""The counts in a test runner's total."""

import re
from collections import Counter
from itertools import takewhile

from bot.model.scan import Total
from bot.parsers.base import Cursor, Watcher, regex
from bot.parsers.shapes import NUMBER

_COUNTS = (
    regex(rf"\b(?P<word>[a-z]+) +\] (?P<count>{NUMBER}) tests?"),
    regex(rf"(?m)\b(?P<word>(?:expected )?[a-z]++)[:=]? *+(?P<count>{NUMBER})(?= *+(?:[,|)]|\.?$))"),
    regex(rf"\b(?P<count>{NUMBER}) (?:tests? (?=skipped|failed))?(?P<word>[a-z]+)"),
)
_WORDS = {
    "all": "total, tests, test, run, runs, examples, example, specs, spec, cases, of",
    "passed": "passed, passing, pass, ok, succeeded, success, xpassed, flaky",
    "failed": "failed, failing, fail, failures, failure, errors, error, timeout, timed, issues, issue",
    "left out": "skipped, skips, skip, pending, ignored, todo, incomplete, canceled, xfailed, "
    "expected fail, expected failures",
    "deselected": "deselected, filtered",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split(", ")}


def total_line(
    tool: str, triggers: tuple[str, ...], pattern: str, *, continues: str = "", each_program: bool = False
) -> Watcher:
    """Reads counts such as `3 passed` or `Failures: 1` from a line that begins as `pattern` does.

    The total goes on while the next lines begin as `continues` does. Where either pattern has groups,
    only they hold counts. `each_program` is for a runner that prints one for each test program.
    """
    opening, following = regex(pattern), regex(continues or "(?!)")

    def read(cursor: Cursor) -> list[Total]:
        first = opening.match(cursor.line)
        if not first or (continues and any(map(opening.match, takewhile(following.match, cursor.behind())))):
            return []
        rest = filter(None, takewhile(bool, map(following.match, cursor.ahead()))) if continues else ()
        counts = _counts("\n".join(map(_counted_text, (first, *rest))))
        return [_total(tool, counts)] if counts else []

    return Watcher(triggers=triggers, read=read, evidence_only=each_program, tells_of_tries=each_program)


def _counted_text(line: re.Match[str]) -> str:
    return "\n".join(filter(None, line.groups())) if line.re.groups else line.string


def _counts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    text = text.lower().replace("no tests", "0 tests")
    for form in _COUNTS:
        found = None
        for found in form.finditer(text):
            if meaning := _MEANINGS.get(found["word"]):
                counts[meaning] += int(found["count"])
        text = form.sub("", text) if found else text
    return counts


def _total(tool: str, counts: Counter[str]) -> Total:
    failed, left_out = counts["failed"], counts["left out"] + counts["deselected"]
    by_outcome = "passed" in counts or "all" not in counts
    run = counts["passed"] + failed if by_outcome else max(counts["all"] - left_out, 0)
    # Some runners count failed checks or subtests, of which one test may have several.
    return Total(
        tool=tool, run=run, failed=min(failed, run), left_out=left_out, deselected=counts["deselected"]
    )
