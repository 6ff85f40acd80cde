"""The kind of a failure that no parser explains: build, test or lint.

What the step printed decides. A script says what was meant to happen, and `make test` can fail to compile,
so the name of the program that it ran is the last resort. Files, flags and make's targets never count.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from bot.model.scan import Cause
from bot.parsers import TOOLS
from bot.parsers.base import regex
from bot.parsers.launchers import INTERPRETER, LAUNCHER
from bot.scan.commands import for_each_script, tools_run_by
from bot.scan.phrase_search import Phrases
from bot.scan.scripts import commands_of
from bot.scan.step_record import StepRecord

# What ends a step is printed near its end. Earlier trouble was probably survived.
CLOSING_LINES = 40
_LAST_LINES = 10

# The closing words of tools that have no parser. The first that applies counts.
_VERDICTS = (
    # The work was done, and handing it over was refused.
    (
        Cause.OTHER,
        Phrases(
            r"failed to push (?:\S+: |some refs)|denied: requested access|unauthorized: authentication"
            r"|^remote: Permission to \S+ denied|^fatal: (?:could not read Username|Authentication failed)"
        ),
    ),
    (
        Cause.BUILD,
        Phrases(
            r"did not run successfully\.|version solving failed|gyp ERR! \w+ error"
            r"|could not be resolved to an installable|could not find compatible versions|^configure: error: "
            r"|(?i:\b(?:compilation|bundling) (?:failed|error)|\bfailed to compile\b)"
            r"|Build failed (?:in|with) \d|No rule to make target"
        ),
    ),
    (
        Cause.TEST,
        Phrases(
            r"(?i)\b[1-9]\d* (?:tests?|specs?|scenarios?|examples?)(?: cases?| suites?)? (?:ha\w+ )?failed"
            r"|\b(?:some|following) tests (?:have )?failed|^\s*not ok \d|^\s*[1-9]\d* failing$"
            r"|^\W*[1-9]\d* failed tests?\b|\btests failed with"
            r"|\b(?:tests?|specs?|scenarios?|passed|runs)\b.{0,40}\b[1-9]\d* (?:failed|failures?)\b"
            r"|\b[1-9]\d* failed\b.{0,20}\b\d+ passed|^\W*(?:failed|failing) tests?\b[: (]*(?:$|[1-9a-z])"
            r"|^(?:# |\[ )FAIL:? +[1-9]|\*\* TEST FAILED|\([1-9]\d* FAILED\)|^\[ RUN {6}\] "
            r"|^\W*FAILED +\]? ?[1-9]\d* tests?\b|\btests?\b.{0,40}\bfail(?:ed|ures)[:=] *[1-9]"
        ),
    ),
    (
        Cause.LINT,
        Phrases(
            r"(?i)^Changes not staged for commit|\bnot (?:\w+ )?formatted\b|needs? (?:re)?formatting"
            r"|^svelte-check found [1-9]|\b(?:lint(?:ing|er)?|formatting|style) (?:check )?"
            r"(?:errors?|issues?|problems?|violations?|failed)\b|\b[1-9]\d* (?:\w+ severity )?vulnerabilit",
            unless=r"(?i)\b(?:no|0) (?:lint|format|style)|^\d+ (?:\w+ severity )?vulnerabilit\w+(?: \(|$)",
        ),
    ),
    (Cause.BUILD, Phrases(r"failed to solve: ")),
)
# Generators and checks assert too, so a task's name outranks these.
_SIGNS = (
    (
        Cause.TEST,
        Phrases(
            r"(?i)\bassertion ?(?:error|fail)|\bassertion .{1,300} failed|\bfailed assert"
            r"|^\W*tests? .{0,80}failed|(?-i:^\W*FAIL(?:ED)?\b.{0,200}(?i:test|spec))|\btests? failed\b"
            r"|(?-i:(?i:\btest).{0,200} FAIL(?:ED)?$)"
        ),
    ),
    (Cause.BUILD, Phrases(r"(?i)\bbuild (?:failed|error)\b|\bfailed to build\b|\berror building\b")),
    # A script that shows a diff and fails has found files that differ from what a tool would write.
    (Cause.LINT, Phrases(r"^diff --git |^\S+\.\w+:\d+(?::\d+)?:? ?\[?[A-Z]{1,4}\d{2,4}\b")),
)
_COULD_NOT_START = regex(
    r"(?i)command not found|: not found$|: (?:No such file or directory|Permission denied)$"
    r"|is not recognized as|Missing script:|can't open file|No module named|executable file not found"
)
# How task runners name the task that failed.
_FAILED_TASK = regex(
    r"""(?:\S*make(?:\.exe)?(?:\[\d+\])?: \*\*\* \[(?:[^\]:]*+:\d+: )?"""
    r"""|npm (?:ERR!|error) Lifecycle script `|ERROR: "|error: Recipe `"""
    r"""|error: script "|task: Failed to run task "|nox > Session (?=\S+ failed)|Failed: +[^\s#]*#)"""
    r"(?P<name>[\w:.-]++)(?!/)|\s*(?P<environment>[\w.-]+): FAIL code "
)
_STARTED_TASK = regex(r"> (?:\S[^\s@]*@\S* (?P<name>[\w:-]+)|(?P<alone>[\w:-]+)$)")
_NAMED_FOR = (
    (
        Cause.LINT,
        regex(
            r"(?i)lint|fmt|format|prettier|pre-commit|spell|typos|clippy|tidy|style|type-?check|audit"
            r"|(?:svelte|astro)-check|flake|analy[sz]e|vuln|semver-checks"
            r"|\b(?:black|isort|knip|deny|machete|udeps)\b"
        ),
    ),
    (Cause.TEST, regex(r"(?i)(?<!la)(?<!at)test|\b(?:e2e|r?spec|tox|nox|cypress|coverage|valgrind)\b")),
    (Cause.BUILD, regex(r"(?i)(?<![a-z])(?:build|compile|assemble|bake|docs?)(?![a-z])")),
)
_BEFORE_PROGRAM = regex(rf"^(?:{LAUNCHER}|xvfb-run (?:-\S+ )*|{INTERPRETER.pattern} (?:-[^m\s]\S* )*)*+")
# Tools whose next word names their work. Yarn prints no script's name, and npm's may be far above the end.
_WITH_SUBCOMMAND = regex(
    r"(?:(?:yarn|p?npm|bun)(?: run)?|deno|cargo|go(?: mod)?|docker(?: buildx| compose)?|bazel(?:isk)?"
    r"|dotnet|mix|zig|swift|dart|flutter|stack|cabal|dune|nix|terraform|helm|ng|next|vite|mkdocs|mdbook)"
    r" (?P<name>\w[\w:-]*)"
)
_COMPARES = regex(r"git diff(?:-index)? .{0,300}--(?:exit-code|quiet|check)")
# It runs whatever the repository tells it to.
_ANY_WORK = "make"


def kind_of(step: StepRecord, tail: Sequence[str], quoted: Sequence[str] = ()) -> Cause:
    """`quoted` holds the lines that tell of the failure, which may lie far above the end."""
    closing = tail[-CLOSING_LINES:]
    if stated := _first_among(_VERDICTS, closing):
        return stated
    if could_not_start(tail[-_LAST_LINES:]):
        return Cause.OTHER
    named = _of_the_task(tail) or _first_among(_SIGNS, closing) or _of_the_program(step)
    return named or _first_among((*_VERDICTS, *_SIGNS), quoted) or Cause.OTHER


def kind_of_work(step: StepRecord) -> Cause | None:
    """What was running, where its errors are in a format that compilers and linters share."""
    return _of_the_task(step.tail.last(CLOSING_LINES)) or _of_the_program(step)


def tests_failed(closing: Sequence[str]) -> bool:
    return _first_among(_VERDICTS, closing) is Cause.TEST


def could_not_start(lines: Iterable[str]) -> bool:
    return any(map(_COULD_NOT_START.search, lines))


def _first_among(signs: Iterable[tuple[Cause, Phrases]], lines: Sequence[str]) -> Cause | None:
    return next((cause for cause, phrases in signs if phrases.among(lines)), None)


def _named_for(name: str) -> Cause | None:
    return next((cause for cause, words in _NAMED_FOR if words.search(name)), None)


def _of_the_task(tail: Sequence[str]) -> Cause | None:
    """Tasks run others. The innermost is the first to be reported as failed, and the last to be started."""
    failed = filter(None, map(_FAILED_TASK.match, tail[-CLOSING_LINES:]))
    echoes = [line for line in tail if line.startswith("> ")][-CLOSING_LINES:]
    started = (found["name"] or found["alone"] for found in map(_STARTED_TASK.match, echoes[::-1]) if found)
    # A task that another runs before more work may have passed.
    last = (name for name in started if not any(f" {name} &&" in echo for echo in echoes))
    names = chain((found["name"] or found["environment"] for found in failed), last)
    return next(filter(None, map(_named_for, names)), None)


def _of_the_program(step: StepRecord) -> Cause | None:
    if step.is_action:
        return _named_for(step.command.partition("@")[0]) or _of_the_tools(step.command)
    return _of_the_script(step.commands())


@for_each_script
def _of_the_script(script: str) -> Cause | None:
    """Nothing shows which of its commands failed, so all that are known must agree."""
    causes = set(filter(None, _of_each_command(script)))
    return causes.pop() if len(causes) == 1 else None


def _of_each_command(script: str) -> Iterator[Cause | None]:
    for command in commands_of(script):
        text = _BEFORE_PROGRAM.sub("", command.text, count=1)
        program, subcommand = text.partition(" ")[0], _WITH_SUBCOMMAND.match(text)
        name = subcommand["name"] if subcommand else program.replace("\\", "/").rpartition("/")[2]
        if _COMPARES.match(text):
            yield Cause.LINT
        elif text == _ANY_WORK:
            yield Cause.BUILD
        elif program != "test":
            yield _named_for(name) or (_of_the_tools(command.text) if command.tools() else None)


def _of_the_tools(command: str) -> Cause | None:
    """`go test` runs the compiler too, whose errors would have been read."""
    causes = {TOOLS[name].cause for name in tools_run_by(command) if name != _ANY_WORK}
    return next((cause for cause in (Cause.LINT, Cause.TEST, Cause.BUILD) if cause in causes), None)
