"""What is gathered about a step while its output is read."""

from collections import defaultdict
from dataclasses import dataclass, field

from bot.model.scan import Cause, Outcome, Step
from bot.parsers import TOOLS
from bot.parsers.base import Sign, regex
from bot.scan.commands import tools_run_by
from bot.scan.findings import Firsts
from bot.scan.lines import Wrapping, clean

_TAIL_LINES = 200
_TAIL_LINE_CHARS = 500
_FRAME_LINES = ("##[group]", "##[endgroup]", "##[debug]", "##[start-action", "##[end-action")
_PROSE = regex(
    r"(?m)(?:^|(?<=[;&|] ))[ \t]*+(?:#.*|(?:echo|printf|Write-Host)\b[^;&|\n]*"
    r"|(?:sudo |python3? -m |uv )?(?:pip[3x]?|apt|apt-get|brew|choco|conda|gem|npm|go|cargo|tool)"
    r" (?:-\S+ )*(?:install|i|add) [^;&|\n]*)"
)


@dataclass(slots=True, kw_only=True)
class StepRecord:
    command: str = ""
    script: str = ""
    is_action: bool = False
    is_post: bool = False
    outcome: Outcome = Outcome.UNKNOWN
    ending: str = ""  # The runner's line that gave the outcome.
    complaint: str = ""  # The last `##[error]` line.
    stopped: bool = False
    facts: defaultdict[Sign, set[str]] = field(default_factory=lambda: defaultdict(set))
    failed_tests: Firsts = field(default_factory=dict)
    errors: Firsts = field(default_factory=dict)
    warnings: Firsts = field(default_factory=dict)
    explanations: list[tuple[Cause, str]] = field(default_factory=list)
    # Cleaned only when asked for, which is seldom.
    raw_tail: bytes = b""
    raw_closing: bytes = b""
    wrapping: Wrapping | None = None

    def tail(self) -> list[str]:
        return self._cleaned(self.raw_tail)

    def finished_tests(self) -> bool:
        finished = (TOOLS.get(name) for name in self.facts.get(Sign.FINISHED, ()))
        return any(tool and tool.cause is Cause.TEST for tool in finished)

    def _cleaned(self, output: bytes) -> list[str]:
        lines = [clean(raw, 0, len(raw))[1] for raw in output.split(b"\n")]
        if self.wrapping and self.wrapping.active:
            lines = [self.wrapping.split(line)[1] for line in lines]
        return [line[:_TAIL_LINE_CHARS] for line in lines if line and not line.startswith(_FRAME_LINES)]

    def values(self, sign: Sign) -> frozenset[str]:
        return frozenset(self.facts.get(sign, ()))

    def commands(self) -> str:
        """The step's own text, without the parts that name a tool and do not run it."""
        return self.command if self.is_action else _PROSE.sub("", self.script.replace("\\\n", " "))

    def commanded_tools(self) -> list[str]:
        """The tools that the step's own text runs, which may have printed nothing."""
        text = self.commands()
        return tools_run_by(text) if text else []

    def freeze(self, *, with_tail: bool, evidence: bool) -> Step:
        commanded = frozenset(self.commanded_tools() if evidence else ())
        return Step(
            command=self.command,
            script=self.script,
            outcome=self.outcome,
            tools=self.values(Sign.RAN) | self.values(Sign.FINISHED) | commanded,
            finished=self.values(Sign.FINISHED),
            stopped=self.stopped,
            built=self.values(Sign.BUILT),
            reused=self.values(Sign.REUSED),
            passed_tests=self.values(Sign.PASSED_TEST),
            skipped_tests=self.values(Sign.SKIPPED_TEST),
            tail=tuple(self.tail()[-_TAIL_LINES:]) if with_tail else (),
            closing=tuple(self._cleaned(self.raw_closing)),
        )
