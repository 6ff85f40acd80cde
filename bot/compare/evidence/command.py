"""How a step started a tool, from all that its log shows: the script, `with:`, `env:` and what was echoed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from bot.compare.evidence import changed_only
from bot.compare.evidence.changed_only import Selection, by_name, expand, spoken, strongest
from bot.compare.evidence.shell import Pipeline, Words, parse_script, split_words
from bot.compare.steps import called_in
from bot.compare.tools import declared
from bot.model.scan import Part, Step
from bot.parsers import TOOLS
from bot.parsers import selection_words as known
from bot.parsers.launchers import (
    INCREMENTAL_BUILD,
    LAUNCHER,
    RUNS_A_SCRIPT,
    RUNS_A_TASK,
    RUNS_HOOKS,
    RUNS_LOCAL_PROGRAM,
    TAKES_PACKAGES_IN_TURN,
    starts_others,
)

_SHARDS = re.compile(
    r"(?i)(?:shard|partition|slice)[ =][a-z:]{0,9}\d{1,4}/(?P<of>\d{1,4})|splits[ =](?P<in>\d{1,4})"
)
_HIDES_FAILURE = re.compile(r"\||set \+e")
_NOTES_FAILURE = re.compile(r"\|\| *\w+=")
_TIMEOUT = re.compile(r"(?<![\w.-])timeout (?:-\S+ ){0,4}\d")
_CLIPS = ("head", "tail")
_PLAIN_NAME = re.compile(r"[\w@./*-]+")


class ToolCommand:
    """One tool's command in one step, or in one part of it."""

    def __init__(self, step: Step, part: Part | None, tool: str, *, was_seen: bool) -> None:
        """`was_seen` says that the tool printed something."""
        self._tool, self._was_seen = tool, was_seen
        self._part, self._work = part, part.work if part else step
        self._env, self._with = _settings(step, "env"), _settings(step, "with")
        self._is_action = bool(step.command) and not step.script
        self.is_unknown = not (step.command or step.script)
        script = parse_script(self._script_of_action(step) if self._is_action else step.script)
        self._variables = self._env | script.variables
        # A workspace's runner has made its choice, and this package is one that it chose.
        self._is_package = bool(part and part.package)
        self._outer = script.pipelines
        inner = (self._work.script, *self._work.echoes) if part else step.echoes
        self._inner, self._echoes = _pipelines(inner), step.echoes

    def _script_of_action(self, step: Step) -> str:
        """An action is a program, whose inputs may hold its arguments or a script to run."""
        named = [(spoken(name), value) for name, value in self._with.items()]
        options = " ".join(value for name, value in named if known.NAMES_OPTIONS.search(name))
        scripts = [value for name, value in named if known.NAMES_A_SCRIPT.match(name)]
        if scripts and called_in(step.command, self._tool) is None:
            return "\n".join(scripts)
        return " ".join((step.command.partition("@")[0], *scripts, options))

    def _calls_tool(self, pipeline: Pipeline) -> bool:
        return called_in(f"{pipeline.text} ", self._tool) is not None

    def _leading_to_tool(self, pipelines: Sequence[Pipeline]) -> list[Pipeline]:
        """Those that call the tool, or where none does, those that may have started it."""
        at_work = [
            each for each in pipelines if not _checks_nothing(each) or called_in(each.text, self._tool) == 0
        ]
        if own := [each for each in at_work if self._calls_tool(each)]:
            # A second try of what failed takes nothing from the first.
            return [each for at, each in enumerate(own) if not (at and each.is_fallback)]
        tool = declared(self._tool)
        if tool.runs_the_code or tool.compiles or not tool.command:
            return at_work
        return [
            each
            for each in at_work
            if starts_others(each.text) or RUNS_HOOKS.match(each.text) or not _calls_some_tool(each)
        ]

    @cached_property
    def _written(self) -> list[Pipeline]:
        """In the step's script."""
        if not self._is_package:
            return self._leading_to_tool(self._outer)
        commands = (words for each in self._outer for words in each.commands if "--" in words)
        return [Pipeline((words[words.index("--") :],)) for words in commands]

    @cached_property
    def _echoed(self) -> list[Pipeline]:
        return self._leading_to_tool(self._inner)

    @cached_property
    def _runners(self) -> list[Pipeline]:
        """The echoed task runners. One of them may have chosen the tool's work."""
        echoed = () if self._is_package else _pipelines(self._echoes)
        return [each for each in echoed if RUNS_A_TASK.match(each.text)]

    @cached_property
    def _own(self) -> list[Pipeline]:
        """The calls that name the tool. An echo has the values that the script has only names for."""
        echoed, written = (list(filter(self._calls_tool, each)) for each in (self._echoed, self._written))
        return echoed or written

    @cached_property
    def is_shown(self) -> bool:
        """Whether the log shows the tool's own command, and not only a script or a task that runs it."""
        if self._part and self._part.is_hook:
            return any(RUNS_HOOKS.search(each.text) for each in (*self._outer, *self._runners))
        if self._own or (self._part and called_in(f"{self._part.name} ", self._tool) is not None):
            return True
        calls = [each.text for each in self._echoed or ([] if self._part else self._written)]
        # A build's driver is its compilers' command: from a fresh checkout it builds everything.
        if declared(self._tool).compiles and any(re.search(INCREMENTAL_BUILD, call) for call in calls):
            return True
        if not calls:
            return self._part is not None
        # A test program has whatever name its project gave it.
        is_own_program = declared(self._tool).runs_the_code and not declared(self._tool).command
        if any(
            RUNS_A_SCRIPT.match(call) or (RUNS_LOCAL_PROGRAM.match(call) and not is_own_program)
            for call in calls
        ):
            return False
        if self._echoed:
            return not RUNS_A_TASK.match(calls[-1])
        return not self._is_action and not any(map(RUNS_A_TASK.match, calls))

    @property
    def is_direct(self) -> bool:
        """Whether the script itself calls the tool, with no task runner that might call it again."""
        return any(map(self._calls_tool, self._written))

    @cached_property
    def selection(self) -> Selection:
        pipelines = (*self._written, *self._runners, *self._echoed)
        found = [changed_only.of_pipeline(each, self._variables) for each in pipelines]
        if any(each.commands[-1][0] in _CLIPS and not each.is_conditional for each in self._replays):
            found.append(Selection.LINES)
        return strongest((*found, *self._of_settings(), self._of_conditions(), self._of_input()))

    @cached_property
    def _replays(self) -> list[Pipeline]:
        """The commands that print a file into which the script sent the tool's output."""
        files = {each.output for each in self._written} - {""}
        return [
            each
            for each in (self._outer if files else ())
            if each.commands[0][0] in ("cat", *_CLIPS) and not each.output and files & set(each.commands[0])
        ]

    @property
    def shows_only_failure(self) -> bool:
        """Whether the script holds the tool's output back, and prints it only on some condition."""
        return bool(self._replays) and all(each.is_conditional for each in self._replays)

    @property
    def may_time_out_unseen(self) -> bool:
        return self.hides_failure and _TIMEOUT.search(self._work.script) is not None

    @cached_property
    def echoed_calls(self) -> int:
        return sum(map(self._calls_tool, self._echoed))

    def _of_input(self) -> Selection:
        """A list may reach `xargs` through a file, or through a pipe that a trace does not show."""
        if not any(each.commands[0][0] in changed_only.FED_A_LIST for each in self._own):
            return Selection.NOTHING
        texts = [each.text for each in (*self._outer, *self._inner)]
        is_whole = any(map(known.LISTS_FILES.match, texts)) and not any(
            map(known.LISTS_CHANGES.search, texts)
        )
        return Selection.NOTHING if is_whole else Selection.FILES

    def _of_settings(self) -> Iterator[Selection]:
        has_mode = any(known.FILTER_MODE.search(spoken(name)) for name in self._with)
        if self._work.selective or (known.FILTERS_BY_DEFAULT.match(self._work.command) and not has_mode):
            yield Selection.LINES
        if not self._is_package:
            yield from (by_name(name, value) for name, value in self._with.items())
        for name, value in self._env.items():
            # Each step is given its job's whole environment, and a tool reads only what is named for it.
            is_the_tools = spoken(name).partition("-")[0] == self._tool.partition("-")[0]
            if is_the_tools and known.NAMES_OPTIONS.search(spoken(name)):
                yield changed_only.of_pipeline(Pipeline((("", *split_words(value)),)), self._variables)
            elif is_the_tools or not (self.is_shown and not self._is_action):
                yield by_name(name, value)

    def _of_conditions(self) -> Selection:
        """A script that asks what changed may not have run the tool at all, or not on everything."""
        texts = [*(each.text for each in (*self._outer, *self._inner)), *self._variables.values()]
        asks = any(known.LISTS_CHANGES.search(text) and "--exit-code" not in text for text in texts)
        may_be_passed_by = not self._was_seen and any(each.is_conditional for each in self._written)
        is_doubtful = asks and not self._is_package and (may_be_passed_by or not self.is_shown)
        return Selection.FILES if is_doubtful else Selection.NOTHING

    @cached_property
    def repeats(self) -> bool:
        """Whether the tool may be started more than once, so that a failure can hold back a later run."""
        written = [each for each in self._written if self._calls_tool(each)]
        if len(self._own) > 1 or len(written) > 1 or any(each.in_loop for each in self._written):
            return True
        return any(TAKES_PACKAGES_IN_TURN.search(each.text) for each in self._own)

    @cached_property
    def goes_on(self) -> bool:
        """Whether the script only notes each call's failure, as in `|| status=1`."""
        calls = [
            line for line in self._work.script.splitlines() if called_in(f"{line} ", self._tool) is not None
        ]
        return self.is_direct and bool(calls) and all(map(_NOTES_FAILURE.search, calls))

    @cached_property
    def hides_failure(self) -> bool:
        """Whether the step may pass though the tool did not."""
        return any(map(_HIDES_FAILURE.search, (self._work.script, *self._work.echoes)))

    def _expand(self, pipelines: Iterable[Pipeline]) -> list[Words]:
        return [expand(words, self._variables) for each in pipelines for words in each.commands]

    @cached_property
    def _expanded(self) -> list[Words]:
        # Of a build's echoes only the first is kept, and it says nothing of the other files.
        echoed = [] if declared(self._tool).compiles else self._echoed
        return self._expand([*filter(self._calls_tool, echoed), *self._written])

    @cached_property
    def text(self) -> str:
        """The calls that lead to the tool, with the values of their variables."""
        return "\n".join(map(" ".join, self._expanded))

    @property
    def written_text(self) -> str:
        """The same without the echoes."""
        return "\n".join(map(" ".join, self._expand(self._written)))

    @cached_property
    def filters(self) -> frozenset[tuple[str, str]]:
        """The tests, packages or files that its flags and inputs pick, each after the flag's name."""
        given = [each for words in self._expanded for each in changed_only.arguments(words)]
        given += [(spoken(name), value) for name, value in self._with.items() if value]
        return frozenset(each for each in given if known.FILTER_FLAG.match(each[0]))

    @cached_property
    def folders(self) -> frozenset[str]:
        """Those that its script enters, or that an action is pointed at. A workflow may fill them in."""
        commands = self._expand(self._inner if self._is_package else (*self._outer, *self._inner))
        named = [word for words in commands if words[:1] in (("cd",), ("pushd",)) for word in words[1:]]
        inputs = (value for name, value in self._with.items() if known.NAMES_A_FOLDER.match(spoken(name)))
        named += [word for value in inputs for word in value.split()]
        return frozenset(
            word for word in named if _PLAIN_NAME.fullmatch(word) and not word.startswith("/tmp")
        )

    @cached_property
    def conditions(self) -> frozenset[Words]:
        """What its script tests, with the variables' values, if that may have passed the tool by."""
        is_conditional = any(each.is_conditional for each in self._written)
        commands = self._expand(self._outer) if is_conditional else ()
        return frozenset(words for words in commands if words[:1] in (("[",), ("[[",), ("test",)))

    @cached_property
    def paths(self) -> list[frozenset[str]]:
        """For each of the tool's own calls, the arguments that may name a file or a folder."""
        return [
            frozenset(
                word
                for words in self._expand([call])
                for flag, word in changed_only.arguments(words)
                if _PLAIN_NAME.fullmatch(word) and not re.search("exclude|ignore|skip|config", flag)
            )
            for call in self._own
        ]

    @cached_property
    def shard_count(self) -> int:
        """0 where the command does not say."""
        found = _SHARDS.search(self.text)
        return int(found["of"] or found["in"]) if found else 0


def _settings(step: Step, section: str) -> dict[str, str]:
    lines = (line.removeprefix(f"{section} ") for line in step.inputs if line.startswith(f"{section} "))
    return {name: value for name, _, value in (line.partition("=") for line in lines)}


def _pipelines(lines: Iterable[str]) -> list[Pipeline]:
    return [each for line in lines for each in parse_script(line).pipelines]


def _checks_nothing(pipeline: Pipeline) -> bool:
    commands = [" ".join(words) for words in pipeline.commands]
    # Installing can build, and "ci" or "install" can be a task's name.
    return all(
        known.CHECKS_NOTHING.match(each) and not re.search(INCREMENTAL_BUILD, each) for each in commands
    )


def _calls_some_tool(pipeline: Pipeline) -> bool:
    """Whether it runs a linter or a test runner. A build may run any tool as one of its tasks."""
    text = re.sub(LAUNCHER, "", f"{pipeline.text} ")
    return any(not tool.compiles and called_in(text, name) == 0 for name, tool in TOOLS.items())
