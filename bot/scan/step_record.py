"""What is gathered about a step while its output is read."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, FilesRun, Kind, Outcome, Severity, Step, Total
from bot.parsers import TOOLS
from bot.parsers.base import Sign, regex
from bot.parsers.crashes import shows_a_crash
from bot.parsers.tool_traits import STOP_FLAG
from bot.scan.commands import for_each_script, tools_in_script
from bot.scan.findings import Firsts
from bot.scan.retries import Tries
from bot.scan.tail import NOT_KEPT, Tail

_TAIL_LINES = 200
_NAME_CHARS = 500
_NOTHING = frozenset[str]()
# Python 3.11 takes as long to look up a member of an enum as to call a function.
_TEST, _ERROR = Kind.TEST, Severity.ERROR
_OPTIONS = regex(r"(?i)\w+ [\w-]*(?:flags|opts|options|args)=(?P<value>.*)")
_PROSE = regex(
    r"(?m)(?:^|(?<=[;&|] ))[ \t]*+(?:#.*|(?:echo|printf|Write-Host)\b[^;&|\n]*"
    r"|(?:sudo |python3? -m |uv )?(?:pip[3x]?|apt|apt-get|brew|choco|conda|gem|npm|go|cargo|tool)"
    r" (?:-\S+ )*(?:install|i|add) [^;&|\n]*)"
)


@for_each_script
def _without_prose(script: str) -> str:
    return _PROSE.sub("", script.replace("\\\n", " "))


@dataclass(slots=True, kw_only=True)
class StepRecord:
    command: str = ""
    script: str = ""
    inputs: tuple[str, ...] = ()
    is_action: bool = False
    is_post: bool = False
    outcome: Outcome = Outcome.UNKNOWN
    ending: str = ""  # The runner's line that gave the outcome.
    complaint: str = ""  # The last `##[error]` line.
    complaints: list[str] = field(default_factory=list)  # The first few.
    refusal: str = ""  # The runner's line that says why it could not do the step.
    gave_up: bool = False  # It ended with an error that the runner did not mark.
    in_container: bool = False  # A Docker action, whose exit status the runner does not print.
    began: str = ""  # As in `Breakdown`.
    stopped: bool = False
    killed: bool = False
    crashed: bool = False
    selective: bool = False
    has_fixable: bool = False  # A remedy may be wanted, which is built from the evidence.
    attempt: int = 0  # How many were announced as failed.
    tries: Tries = field(default_factory=Tries)
    facts: defaultdict[Sign, set[str]] = field(default_factory=lambda: defaultdict(set))
    failed_tests: Firsts = field(default_factory=dict)
    errors: Firsts = field(default_factory=dict)
    warnings: Firsts = field(default_factory=dict)
    explanations: list[tuple[Cause, str]] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    echoes: list[str] = field(default_factory=list)
    tail: Tail = NOT_KEPT

    def values(self, sign: Sign) -> frozenset[str]:
        return frozenset(self.facts[sign]) if sign in self.facts else _NOTHING

    def commands(self) -> str:
        """The step's own text, without the parts that name a tool and do not run it."""
        return self.command if self.is_action else _without_prose(self.script)

    def commanded_tools(self) -> tuple[str, ...]:
        """The tools that the step's own text runs, which may have printed nothing."""
        text = self.commands()
        return tools_in_script(text) if text else ()

    def note(self, found: Diagnostic, key: Hashable) -> None:
        """Note that a tool complained here."""
        if found.kind is _TEST:
            firsts = self.failed_tests
        else:
            firsts = self.errors if found.severity is _ERROR else self.warnings
        keys = firsts.get(found.tool)
        if keys is None:
            keys = firsts[found.tool] = {}
            self.facts[Sign.RAN].add(found.tool[:_NAME_CHARS])
        if len(keys) < EXCERPT_LINES:
            keys[key] = None

    def complain(self, line: str) -> None:
        """Note a line that the step marked as an error."""
        if line := line[:_NAME_CHARS]:
            self.complaint = line
            if len(self.complaints) < EXCERPT_LINES and line not in self.complaints:
                self.complaints.append(line)

    def start_again(self) -> None:
        """Forget how far an attempt got, as the next begins."""
        self.attempt += 1
        self.stopped = self.killed = self.crashed = False
        self.facts.pop(Sign.FINISHED, None)
        self.totals.clear()
        self.tries.totals.clear()
        self.echoes.clear()
        self.complaints.clear()
        self.explanations.clear()

    def _failed_fast(self, tools: frozenset[str]) -> set[str]:
        """The runners that were told to stop at a failed test, if one did fail."""
        failing = {tool for tool, tests in self.failed_tests.items() if tests}
        failing.update(total.tool for total in self.totals if total.failed)
        if not failing:
            return set()
        options = (found["value"] for found in map(_OPTIONS.match, self.inputs) if found)
        script = "\n".join((self.script or self.command, *self.echoes, *options))
        stops = ((name, TOOLS[name].flags.stop) for name in tools if name in TOOLS)
        told = {name for name, flag in stops if flag and re.search(flag, script)}
        if STOP_FLAG.search(script):
            told |= failing | {name for name in tools if name in TOOLS and TOOLS[name].cause is Cause.TEST}
        return told

    def freeze(self, *, with_tail: bool, evidence: bool, files_run: tuple[FilesRun, ...]) -> Step:
        tail = tuple(self.tail.last(_TAIL_LINES)) if with_tail else ()
        if not (evidence or self.facts or self.echoes or self.failed_tests or self.totals):
            # No tool spoke, as in most steps.
            return Step(
                command=self.command,
                script=self.script,
                outcome=self.outcome,
                killed=self.killed,
                selective=self.selective,
                stopped=self.stopped,
                tail=tail,
            )
        commanded = frozenset(self.commanded_tools() if evidence else ())
        tools = self.values(Sign.RAN) | self.values(Sign.FINISHED) | commanded
        failed_fast = self._failed_fast(tools)
        return Step(
            command=self.command,
            script=self.script,
            inputs=self.inputs if evidence else (),
            outcome=self.outcome,
            killed=self.killed,
            selective=self.selective,
            tools=tools,
            finished=self.values(Sign.FINISHED) - failed_fast,
            stopped=self.stopped or bool(failed_fast),
            built=self.values(Sign.BUILT),
            reused=self.values(Sign.REUSED),
            passed_tests=self.values(Sign.PASSED_TEST) if evidence else frozenset(),
            skipped_tests=self.values(Sign.SKIPPED_TEST),
            totals=tuple(self.totals) if evidence else (),
            files_run=files_run,
            echoes=tuple(self.echoes),
            crashed=evidence and (shows_a_crash(tail) if self.outcome is Outcome.UNKNOWN else self.crashed),
            tail=tail,
        )
