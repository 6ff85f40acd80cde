"""Why a job did not pass, as far as its own log tells."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse, islice

from bot.model.scan import EXCERPT_LINES, INTERRUPTED, Breakdown, Cause, Diagnostic, Outcome
from bot.parsers import TOOLS
from bot.parsers.general import GENERAL
from bot.scan import symptoms
from bot.scan.boilerplate import is_boilerplate, is_filler
from bot.scan.coverage_thresholds import is_coverage_row, missed_coverage
from bot.scan.failure_kinds import CLOSING_LINES, could_not_start, kind_of, kind_of_work, tests_failed
from bot.scan.findings import Findings
from bot.scan.gates import is_gate
from bot.scan.outcome import culprit, other_suspects
from bot.scan.paths import is_absolute
from bot.scan.step_record import StepRecord
from bot.scan.telling_lines import telling_lines

_LINE_CHARS = 500
_LINES_BEFORE_A_STOP = 10
_LEAST_LINES_EACH = 4
_MOST_TOOLS = 3
# They run test programs too, and report those failures as errors of their own.
_BUILD_DRIVERS = ("cmake", "make", "meson")
# What Autoconf compiles to see whether it fails. `config.log` is full of its errors.
_PROBES = ("conftest.c", "conftest.cpp")

_Reason = tuple[Cause, list[str]]


def explain(steps: Sequence[StepRecord], findings: Findings, job_name: str | None) -> Breakdown | None:
    index = culprit(steps)
    return None if index is None else _breakdown(steps, index, findings, job_name)


def explain_others(steps: Sequence[StepRecord], findings: Findings) -> tuple[Breakdown, ...]:
    """What each other step that may have failed would give as the reason."""
    return tuple(_breakdown(steps, index, findings, None) for index in other_suspects(steps))


def _breakdown(
    steps: Sequence[StepRecord], index: int, findings: Findings, job_name: str | None
) -> Breakdown:
    step = steps[index]
    reason = _stopped_from_outside(step) or _refused(step) or _recognised(step, findings)
    if reason is None and is_gate(steps, index, job_name):
        reason = Cause.DOWNSTREAM, telling_lines(step.tail.last()) or step.script.split("\n")
    cause, lines = reason or _guess(step, step.tail.last())
    return Breakdown(
        cause=cause, excerpt=_excerpt(lines), step=index, recognised=reason is not None, began=step.began
    )


def explain_bare(step: StepRecord, findings: Findings) -> Breakdown | None:
    """No exit status shows in a tool's bare output, so only a failed test or an abandoned build counts."""
    if not (step.failed_tests or (step.stopped and (step.errors or step.explanations))):
        return None
    reason = _recognised(step, findings)
    return Breakdown(cause=reason[0], excerpt=_excerpt(reason[1])) if reason else None


def _stopped_from_outside(step: StepRecord) -> _Reason | None:
    if step.outcome not in INTERRUPTED:
        lost = symptoms.machine_trouble([step.ending])
        return (Cause.INFRASTRUCTURE, lost) if lost else None
    # GitHub cancels a job on a retired image, and says why just before.
    if step.complaint in step.tail.last(1) and symptoms.machine_trouble([step.complaint]):
        return Cause.INFRASTRUCTURE, [step.complaint, step.ending]
    cause = Cause.TIMEOUT if step.outcome is Outcome.TIMED_OUT else Cause.CANCELLED
    return cause, [*step.tail.last(_LINES_BEFORE_A_STOP), step.ending]


def _refused(step: StepRecord) -> _Reason | None:
    """The runner could not do the step, so its own words are the whole reason."""
    if not step.refusal:
        return None
    tail = step.tail.last()
    lines = telling_lines(tail[tail.index(step.refusal) :] if step.refusal in tail else [step.refusal])
    is_trouble = symptoms.machine_trouble(lines) or symptoms.network_trouble(lines)
    return Cause.INFRASTRUCTURE if is_trouble else Cause.OTHER, lines


def _recognised(step: StepRecord, findings: Findings) -> _Reason | None:
    if tests := findings.lookup(step.failed_tests):
        return Cause.TEST, _quoted(tests)
    closing = list(islice(symptoms.without_frames(step.tail.backwards()), CLOSING_LINES))[::-1]
    # A full disk or a killed compiler makes errors that look like the code's.
    if trouble := symptoms.machine_trouble(closing):
        return Cause.INFRASTRUCTURE, _and_the_end(trouble, closing)
    errors = findings.lookup(step.errors)
    if any(error.path in _PROBES for error in errors):
        return None
    if errors and all(error.tool in _BUILD_DRIVERS for error in errors) and tests_failed(closing):
        return Cause.TEST, telling_lines(step.tail.last(), marked=step.complaints)
    placed = [error for error in errors if _is_in_the_code(error)]
    if placed:
        return _cause_of(placed, step), _with_the_end(_quoted(placed), step)
    if trouble := symptoms.network_trouble(closing):
        return Cause.INFRASTRUCTURE, _and_the_end(trouble, closing)
    if symptoms.was_killed(step):
        return Cause.INFRASTRUCTURE, [*closing[-_LINES_BEFORE_A_STOP:], step.ending]
    if symptoms.timed_out(closing, step):
        return Cause.TIMEOUT, [*closing[-_LINES_BEFORE_A_STOP:], step.ending]
    warnings = [each for each in findings.lookup(step.warnings) if each.path]
    return (
        _fatal_warnings(step, warnings, closing)
        or _told_by_tools(step, errors)
        or _short_of_coverage(step)
        or _strict_linter(step, warnings, closing)
    )


def _short_of_coverage(step: StepRecord) -> _Reason | None:
    lines = missed_coverage(step.tail)
    return (Cause.OTHER, lines) if lines else None


def _with_the_end(quoted: list[str], step: StepRecord) -> list[str]:
    """Add the step's last words where it went on long after the errors, which it may have survived."""
    if step.stopped or len(step.tail.last(CLOSING_LINES + 1)) <= CLOSING_LINES:
        return quoted
    closing, said = step.tail.last(CLOSING_LINES), set(quoted)
    went_on = said.isdisjoint(closing) and (
        symptoms.other_failures(closing) or said.isdisjoint(step.tail.backwards())
    )
    return _and_the_end(quoted, step.tail.last()) if went_on else quoted


def _and_the_end(quoted: list[str], tail: list[str], room: int = _LEAST_LINES_EACH) -> list[str]:
    end = [line for line in telling_lines(tail, room) if line not in quoted]
    return [*quoted[: EXCERPT_LINES - len(end)], *end]


def _fatal_warnings(step: StepRecord, warnings: Sequence[Diagnostic], closing: list[str]) -> _Reason | None:
    verdicts = symptoms.warnings_were_fatal([*closing, *(text for _, text in step.explanations)])
    if not (warnings and verdicts):
        return None
    return _cause_of(warnings, step), [*_quoted(warnings)[: EXCERPT_LINES - 1], verdicts[0]]


def _is_in_the_code(error: Diagnostic) -> bool:
    """Whether it is a checker's complaint about a source line, and not a program's account of its death."""
    tool = TOOLS.get(error.tool)
    is_checker = tool is None or tool.cause in (Cause.BUILD, Cause.LINT)
    return bool(error.path and error.line) and is_checker and not symptoms.network_trouble([error.message])


def _told_by_tools(step: StepRecord, errors: Sequence[Diagnostic]) -> _Reason | None:
    """Errors without a place and explanations, of which a long step may print many and carry on."""
    told = [(_cause_of([error], step), error.text) for error in errors] + step.explanations
    if not told:
        return None
    closing = list(islice(filterfalse(is_coverage_row, step.tail.backwards()), CLOSING_LINES))[::-1]
    last_lines = set(map(str.strip, closing))
    late = [each for each in told if any(line.strip() in last_lines for line in each[1].split("\n"))]
    cause = next((cause for cause, _ in late + told if cause is not Cause.OTHER), None)
    lines = _shared_out([text for _, text in told], EXCERPT_LINES if late else EXCERPT_LINES // 2)
    if not late:
        lines += [line for line in telling_lines(step.tail.last(), EXCERPT_LINES // 2) if line not in lines]
    elif len(lines) < _LEAST_LINES_EACH:
        lines += _unquoted_errors(closing, lines)
    return cause or kind_of(step, step.tail.last()), lines


def _unquoted_errors(closing: list[str], quoted: list[str]) -> list[str]:
    """A tool's short last word may be only a heading, or a summary of the errors above it."""
    said = "\n".join(quoted)
    errors = filterfalse(is_boilerplate, dict.fromkeys(symptoms.ERROR_LINE.among(closing)))
    return [line for line in errors if line.strip() not in said][-_LEAST_LINES_EACH:]


def _strict_linter(step: StepRecord, warnings: Sequence[Diagnostic], closing: list[str]) -> _Reason | None:
    """Many linters fail on what they call warnings."""
    linted = [each for each in warnings if _cause_of([each], step) is Cause.LINT]
    if not linted or could_not_start(closing[-1:]):
        return None
    if kind_of_work(step) is Cause.LINT or not symptoms.other_failures(closing):
        return Cause.LINT, _quoted(linted)
    # Something else may have failed after a linter that only warned, so both are quoted.
    cause = kind_of(step, closing)
    lines = _and_the_end(_quoted(linted), closing, EXCERPT_LINES - _LEAST_LINES_EACH)
    return Cause.LINT if cause is Cause.OTHER else cause, lines


def _guess(step: StepRecord, tail: list[str]) -> _Reason:
    lines = telling_lines(tail, marked=step.complaints)
    return kind_of(step, tail, lines), lines or tail[-_LINES_BEFORE_A_STOP:] or [step.ending]


def _cause_of(diagnostics: Sequence[Diagnostic], step: StepRecord) -> Cause:
    tool = TOOLS.get(diagnostics[0].tool)
    if tool and tool.name != GENERAL:
        return tool.cause
    # A format that many tools share does not say which of them printed it.
    return kind_of_work(step) or (tool.cause if tool else Cause.LINT)


def _quoted(diagnostics: Sequence[Diagnostic]) -> list[str]:
    # An error in a system header is usually the echo of one in the repository.
    ordered = sorted(diagnostics, key=lambda each: bool(each.path and is_absolute(each.path)))
    tools = list(dict.fromkeys(each.tool for each in ordered))[:_MOST_TOOLS]
    lines: list[str] = []
    for done, tool in enumerate(tools):
        room = (EXCERPT_LINES - len(lines)) // (len(tools) - done)
        lines += _shared_out([_headed(each) for each in ordered if each.tool == tool], room)
    return lines


def _headed(diagnostic: Diagnostic) -> str:
    """Its text, under its test's id or its file's name where the tool printed that elsewhere."""
    text = diagnostic.text or diagnostic.message
    head = "\n".join(text.split("\n")[:_LEAST_LINES_EACH])
    if diagnostic.test:
        return text if diagnostic.test in head else f"{diagnostic.test}\n{text}"
    path = diagnostic.path
    return f"{path}\n{text}" if path and path.rpartition("/")[2] not in text else text


def _shared_out(texts: Iterable[str], room: int) -> list[str]:
    """The first text in full as far as it fits, then the others for as long as each can say something."""
    lines: list[str] = []
    for text in dict.fromkeys(texts):
        own = list(filterfalse(is_filler, filter(str.strip, text.split("\n"))))
        if lines and own and own[0] in lines:
            own = own[1:]
        if lines and room - len(lines) < min(len(own), _LEAST_LINES_EACH):
            break
        lines += own[: room - len(lines)]
    return lines


def _excerpt(lines: Sequence[str]) -> str:
    return "\n".join(line[:_LINE_CHARS] for line in list(filter(None, lines))[:EXCERPT_LINES])
