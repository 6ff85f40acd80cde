"""A later try of the same work replaces the earlier one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from bot.model.scan import Cause, Total
from bot.parsers import TOOLS
from bot.parsers.base import regex
from bot.parsers.launchers import RUNS_A_SCRIPT, RUNS_A_TASK
from bot.scan.commands import for_each_script
from bot.scan.scripts import ANY_TOOL, ShellCommand, commands_of

_MAY_RETRY = regex(r"\|\||\b(?:until|break|if !|exit 0)|retry")
_FAILED_ONLY = regex(r" --(?:lf|last-failed|only-?[fF]ailures|failed|next-failure|rerun-failed)\b")
_COUNTING_LOOP = regex(r"for \w+ in (?:\d+ \d|\{\d+\.\.|\$$|`seq )")
_RETRY_PROGRAM = regex(r"(?:(?:ba)?sh )?(?:\S*/)?[\w-]{0,40}retry[\w.-]*\s")
_HIDES_FAILURE = regex(r"\|\| *(?:true|:|sleep|$)|set \+e|\| *tee\b|\bdone[ \t]*+[\n;]\s*+\S|\bsleep\b")
_FAILS_AT_LAST = regex(r"\bexit +(?:[1-9]|\$)")
_CARRIES_ON = regex(r"(?i)with continue.on.error=true")


class RetryPlan(NamedTuple):
    """What a step's own text says about trying again."""

    tools: frozenset[str] = frozenset()
    # The step passes only if the last try does.
    is_strict: bool = False
    # It runs a script whose text the log does not show, and which may try again.
    is_hidden: bool = False

    def covers(self, tool: str) -> bool:
        return tool in self.tools or ANY_TOOL in self.tools


def is_retrying_action(name: str) -> bool:
    return "retry" in name.lower()


def plan_of_action(name: str, inputs: Sequence[str]) -> RetryPlan:
    if not is_retrying_action(name):
        return RetryPlan()
    return RetryPlan(frozenset((ANY_TOOL,)), is_strict=not any(map(_CARRIES_ON.match, inputs)))


@for_each_script
def plan_of_script(script: str) -> RetryPlan:
    if not _MAY_RETRY.search(script):
        return RetryPlan(is_hidden=bool(RUNS_A_SCRIPT.match(script) or RUNS_A_TASK.match(script)))
    commands = list(commands_of(script))
    repeated = {tool for command in _repeated(commands) for tool in command.tools()}
    # Two different runs of one tool may have tests of one name.
    runs = defaultdict(set)
    for command in commands:
        for tool in () if _FAILED_ONLY.search(command.text) else command.tools():
            runs[tool].add(_work(command))
    tools = frozenset(
        tool for tool in repeated if len(runs[tool]) <= 1 or (tool == ANY_TOOL and _is_lone(runs))
    )
    return RetryPlan(
        tools, is_strict=bool(_FAILS_AT_LAST.search(script)) or not _HIDES_FAILURE.search(script)
    )


def runs_only_failures(script: str) -> bool:
    return _FAILED_ONLY.search(script) is not None


def _work(command: ShellCommand) -> str:
    """A second try often differs in its switches, to be slower or to say more."""
    return " ".join(word for word in command.text.split() if "=" in word or not word.startswith("-"))


def _is_lone(runs: dict[str, set[str]]) -> bool:
    """Whether at most one of the commands that name no tool is named for tests."""
    return sum("test" in text for text in runs[ANY_TOOL]) <= 1


def _repeated(commands: Sequence[ShellCommand]) -> Iterator[ShellCommand]:
    in_loop: list[ShellCommand] | None = None
    for command in commands:
        if _COUNTING_LOOP.match(command.text) or {"while", "until"} & set(command.keywords.split()):
            in_loop = []
        if in_loop is not None and command.text.startswith("done"):
            is_until = any("until" in each.keywords or "while !" in each.keywords for each in in_loop)
            if is_until or any(each.text in ("break", "exit 0") for each in in_loop):
                yield from in_loop
            in_loop = None
        elif in_loop is not None:
            in_loop.append(command)
        if _RETRY_PROGRAM.match(command.text):
            yield command
    for before, after in pairwise(at for at, command in enumerate(commands) if command.tools()):
        first, second = commands[before], commands[after]
        is_alike = _work(first) == _work(second) or _FAILED_ONLY.search(second.text)
        if is_alike and _runs_only_on_failure(commands[before : after + 1]):
            yield first


def _runs_only_on_failure(commands: Sequence[ShellCommand]) -> bool:
    """Whether the last command runs only if the first fails. In `a || true; b`, it always does."""
    first, following = commands[:2]
    if first.then == "||":
        is_grouped = following.then == "(" or "{" in following.keywords
        return is_grouped or all(each.then == "&&" for each in commands[1:-1])
    return "if !" in first.keywords or (first.then, following.text) == ("&&", "exit 0")


class LastPrinted(NamedTuple):
    """When an error or a failed test was last printed."""

    tool: str
    test: str | None
    attempt: int  # How many attempts had been announced as failed.
    totals: int  # How many totals its tool had printed.


@dataclass(slots=True)
class Tries:
    """What one part, or a step outside its parts, shows of its tries."""

    errors: dict[Hashable, LastPrinted] = field(default_factory=dict)
    totals: defaultdict[str, list[Total]] = field(default_factory=lambda: defaultdict(list))
    # Tools that said that they were running their failed tests again.
    reruns: set[str] = field(default_factory=set)
    # Tests that their runner tried again, and that then passed.
    passed_again: set[str] = field(default_factory=set)
    # Tests that passed after they had failed, which proves a retry only where one is planned.
    passed_later: set[str] = field(default_factory=set)
    # Its wrapper said that it passed at another try.
    recovered: bool = False

    @property
    def show_a_retry(self) -> bool:
        return bool(self.reruns or self.passed_again or self.recovered)

    def last_series(self, tool: str, plan: RetryPlan, *, stopped: bool) -> list[Total]:
        """The tool's last total, with those before it that were tries of the same tests."""
        totals = self.totals.get(tool, [])
        start = len(totals) - 1
        if (plan.covers(tool) or tool in self.reruns) and tool in TOOLS and TOOLS[tool].closes_once:
            while start > 0 and _is_retry(totals[start - 1], totals[start], stopped=stopped):
                start -= 1
        return totals[max(start, 0) :]

    def is_outdone(self, seen: LastPrinted, plan: RetryPlan, *, passed: bool, stopped: bool) -> bool:
        """Whether a later try went without it. `passed` is the step's outcome."""
        is_planned = plan.covers(seen.tool)
        # A linter's errors may be printed by a try that passes.
        is_fatal = seen.test is not None or (seen.tool in TOOLS and TOOLS[seen.tool].cause is Cause.BUILD)
        if (
            self.recovered
            or seen.test in self.passed_again
            or (is_planned and passed and plan.is_strict and is_fatal)
        ):
            return True
        if seen.test is None:
            return False
        if is_planned and seen.test in self.passed_later:
            return True
        totals, series = self.totals.get(seen.tool, []), self.last_series(seen.tool, plan, stopped=stopped)
        if plan.is_hidden and passed and len(totals) > 1 and seen.totals >= len(totals) - 2:
            first, second = totals[-2:]
            if first.failed and not second.failed and second.run in (first.run, first.failed):
                return True
        if len(series) < 2:
            by_program = seen.tool in TOOLS and not TOOLS[seen.tool].closes_once
            return (
                is_planned
                and passed
                and by_program
                and len(totals) > seen.totals + 1
                and not totals[-1].failed
            )
        # A try that stops at a failure of its own says nothing of the others.
        is_before_last = seen.totals < len(totals) - 1 and not stopped
        return seen.totals >= len(totals) - len(series) and (is_before_last or not totals[-1].failed)


def _is_retry(first: Total, second: Total, *, stopped: bool) -> bool:
    return 0 < first.failed <= second.run and (second.run <= first.run or stopped)


def as_one(series: Sequence[Total]) -> Total:
    """The total of tests that were tried several times, each counted once."""
    widest = max(series, key=lambda total: total.run)
    return replace(widest, failed=series[-1].failed)
