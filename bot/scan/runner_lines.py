"""The lines that the Actions runner and the checkout action put around the tools' output."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, takewhile

from bot.model.scan import Checkout, Outcome, Severity
from bot.parsers.base import regex
from bot.parsers.under_test import expect_tests
from bot.scan.builder import ScanBuilder
from bot.scan.checkout import CheckoutRecord
from bot.scan.cursor import JOB_END, POST_STEP, STEP_ENDING, STEP_HEADER, LineCursor
from bot.scan.paths import mounted_roots, repo_path, with_slashes, workspace_name
from bot.scan.runner_messages import command_trigger, unread_command
from bot.scan.step_inputs import inputs_of
from bot.scan.step_record import StepRecord

_SCRIPT_CHARS = 8_000
_NAME_CHARS = 500
_COMPARED_CHARS = 40
_MOST_ARTIFACTS = 1_000
_SHA = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_ENDINGS = ("shutdown signal", " time", "was cancel", "exit code")
_COMMIT = regex(rf"'?(?P<sha>{_SHA})'?")
_ACTION = regex(r"[\w.*-]+/\S[^\s@]*@\S+|\./\S*|docker://\S+")
# The runner's reasons for not doing a step, which have no exit code after them.
_REFUSES_AFTER_HEADER = regex(
    r"An error occurred trying to start process |[\w./-]+: command not found$|Invalid shell option"
    r"|Unable to process (?:file )?command '|Container action is only supported on Linux|File not found: '"
)
# These come before the step's header would, so they stand at the end of the step before.
_REFUSES_BEFORE_HEADER = regex(
    r"Can't find 'action\.yml'|Unable to resolve actions? |Missing download info for "
    r"|The template is not valid|(?:\S+ )?\(Line: \d+, Col: \d+\): "
    r"|Fail(?:ed)? to (?:load \S+action\.ya?ml|evaluate (?:job|environment))"
    r"|This request has been automatically failed|Unable to determine if the step should run"
)


@dataclass(frozen=True, slots=True)
class Landmark:
    """A line that tells about the job, not about its code."""

    trigger: str
    pattern: re.Pattern[str]  # Matched at the start of the clean line.
    # Returns the offset up to which the log is now read, or None to offer the line to the parsers.
    note: Callable[[re.Match[str], LineCursor, ScanBuilder], int | None]
    evidence_only: bool = False  # As in `Parser`.


def _step_header(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> int | None:
    command = match["command"]
    lines, end = cursor.group()
    first = next(lines, "with:")
    is_action = first in ("with:", "env:")
    # A script may open a group of its own, with a title such as "Run the tests".
    if not (_ACTION.fullmatch(command) if is_action else _is_echo_of(command, first)):
        return None
    lines = chain([first], lines)
    echoed = takewhile(lambda line: not line.startswith("shell: "), lines)
    script = "" if is_action else "\n".join(echoed)[:_SCRIPT_CHARS]
    builder.end_step(cursor, cursor.start)
    inputs = inputs_of(lines) if builder.wants_inputs_of(command) else ()
    step = StepRecord(command=command[:_NAME_CHARS], script=script, inputs=inputs, is_action=is_action)
    step.began = cursor.stamp()
    builder.begin_step(step)
    cursor.begin_step(script, end + 1)
    expect_tests(cursor)
    builder.expect_wrappers(cursor)
    for root in mounted_roots(script):
        builder.add_root(root)
    return end


def _is_echo_of(command: str, first_line: str) -> bool:
    """The header repeats the script's first line that is not empty."""
    return not first_line or first_line.lstrip().startswith(command.strip()[:_COMPARED_CHARS])


def _after_the_work(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> int:
    builder.ended = True
    builder.end_step(cursor, cursor.start)
    if not builder.step.is_post or builder.step.complaint:
        builder.begin_step(StepRecord(command=POST_STEP, is_post=True, began=cursor.stamp()))
    cursor.begin_step("", cursor.end + 1)
    return cursor.end


def _marked_error(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> int | None:
    if cursor.marker is not Severity.ERROR:
        return None
    if ending := STEP_ENDING.match(cursor.line):
        return _end_step(Outcome(ending.lastgroup or ""), cursor, builder)
    if not builder.step.refusal:
        _note_refusal(cursor, builder)
    builder.step.complain(cursor.line)
    return None


def _note_refusal(cursor: LineCursor, builder: ScanBuilder) -> None:
    step = builder.step
    if not _REFUSES_BEFORE_HEADER.match(cursor.line):
        if not _REFUSES_AFTER_HEADER.match(cursor.line):
            return
    elif step.command and not step.is_post:
        builder.end_step(cursor, cursor.start)
        builder.begin_step(StepRecord(began=cursor.stamp()))
        cursor.begin_step("", cursor.start)
    builder.step.refusal = cursor.line[:_NAME_CHARS]


def _unread_error(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    """An action's last words, which the runner missed because other output had not ended its line."""
    if builder.step.is_action and not any(cursor.ahead()) and (at := unread_command(cursor.line)):
        builder.step.complain(cursor.line[at:].partition("::error")[2].partition("::")[2])
        builder.step.gave_up = True


def _container(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    builder.step.in_container = builder.step.is_action


def _copied_exit(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> int | None:
    """The browser shows `##[error]` as "Error: ". In the runner's own log, that is only some output."""
    return None if builder.framed else _end_step(Outcome.FAILED, cursor, builder)


def _end_step(outcome: Outcome, cursor: LineCursor, builder: ScanBuilder) -> int:
    step = builder.step
    builder.framed = True
    # A step that is stopped from outside also reports an exit code or a cancellation, which say less.
    if _weight(cursor.line) > _weight(step.ending):
        step.outcome, step.ending = outcome, cursor.line[:_NAME_CHARS]
    builder.end_step(cursor, cursor.start)
    return cursor.end


def _weight(ending: str) -> int:
    return next((len(_ENDINGS) - at for at, words in enumerate(_ENDINGS) if words in ending), 0)


def _runner(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    builder.framed = True


def _job_name(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    builder.job_name = builder.job_name or match["name"][:_NAME_CHARS]


def _repository(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    builder.repository = match["name"]


def _working_directory(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    folder = with_slashes(match["folder"]).rstrip("/")
    is_own = repo_path(folder) == "." or workspace_name(folder) in (None, builder.repository)
    # A second checkout into the same folder replaces the first. A script can only imitate one.
    is_again = folder == builder.checkout.folder and builder.step.is_action
    if is_again or (is_own and builder.checkout.step is None):
        builder.checkout = CheckoutRecord(step=builder.step, folder=folder)
        builder.add_root(folder)


def _head(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if builder.checkout.is_open_to(builder.step):
        head = Checkout(commit=match["sha"], merged_head=match["head"], merged_into=match["base"])
        builder.checkout.note_head(head)


def _pull(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if builder.checkout.is_open_to(builder.step):
        builder.checkout.pull = int(match["number"])


def _commit(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if builder.checkout.is_open_to(builder.step) and (commit := _COMMIT.fullmatch(next(cursor.ahead(), ""))):
        builder.checkout.commit = commit["sha"]


def _archive(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if builder.checkout.step is builder.step:
        builder.checkout.commit = match["sha"]


def _artifact(match: re.Match[str], cursor: LineCursor, builder: ScanBuilder) -> None:
    if len(builder.artifact_ids) < _MOST_ARTIFACTS:
        builder.artifact_ids.add(int(match["id"]))


LANDMARKS = (
    Landmark(r"##\[group\]Run ", regex(rf"{re.escape(STEP_HEADER)}(?P<command>.*)"), _step_header),
    Landmark(r"Post job cleanup\.", regex(rf"{POST_STEP}$"), _after_the_work),
    Landmark(JOB_END, regex(rf"{JOB_END}$"), _after_the_work),
    Landmark(r"##\[error\]", regex(""), _marked_error),
    Landmark(command_trigger("error"), regex(""), _unread_error),
    Landmark(
        "docker run --name ", regex(r"##\[command\]\S*docker run --name .* --workdir /github/"), _container
    ),
    Landmark("Error: Process completed", regex("Error: Process completed with exit code"), _copied_exit),
    Landmark("Current runner version: ", regex("Current runner version: '"), _runner),
    Landmark("Complete job name: ", regex("Complete job name: (?P<name>.+)"), _job_name),
    Landmark("Syncing repository: ", regex("Syncing repository: [^/]+/(?P<name>.+)"), _repository),
    Landmark("Working directory is '", regex("Working directory is '(?P<folder>.+)'$"), _working_directory),
    Landmark(
        "HEAD is now at ",
        regex(rf"HEAD is now at (?P<sha>[0-9a-f]+) (?:Merge (?P<head>{_SHA}) into (?P<base>{_SHA})$)?"),
        _head,
        evidence_only=True,
    ),
    Landmark(
        " refs/remotes/pull/",
        regex(r"\[command\](?>.*? checkout ).* refs/remotes/pull/(?P<number>\d{1,10})/merge$"),
        _pull,
        evidence_only=True,
    ),
    Landmark(
        " log -1 --format=", regex(r"\[command\].* log -1 --format=['\"]{0,2}%H"), _commit, evidence_only=True
    ),
    Landmark(
        "Resolved version ",
        regex(r"Resolved version \S{1,200}-(?P<sha>[0-9a-f]{7,64})$"),
        _archive,
        evidence_only=True,
    ),
    Landmark(
        "Artifact ID ",
        regex(r"Artifact .{1,500}(?:finalized\.| bytes\.) Artifact ID (?:is )?(?P<id>\d{1,18})$"),
        _artifact,
        evidence_only=True,
    ),
)
