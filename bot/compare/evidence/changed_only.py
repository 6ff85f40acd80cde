"""Whether a command chooses its work by what changed, by what failed, or by a shard's number."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, auto
from itertools import pairwise

from bot.compare.evidence.shell import Pipeline, Words, split_words
from bot.parsers import selection_words as known
from bot.parsers.launchers import INTERPRETER, LAUNCHER

_VARIABLE = re.compile(r"\$(?:\{(?P<braced>\w++)[^}$]{0,80}\}|(?:env:)?(?P<plain>[A-Za-z_]\w*+))")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|[_:.]")
_REVISION = re.compile(
    r"(?:^|[\[.])(?:(?=\d{0,39}[a-f])(?=[a-f]{0,39}\d)[0-9a-f]{7,40}|HEAD[~^]\d*+|origin/[\w/-]{1,80}+)(?:$|[\].])"
)
_PATH = re.compile(r"[/*]|\.[a-z]|^\.$")
_COUNTS = re.compile(r"[\d$]")
_OFF = ("", "false", "0", "no", "off", "none", "null")
FED_A_LIST = ("xargs", "parallel")
_DEEPEST = 3
_LAUNCHER_WORDS = 8
_MOST_WORDS = 2000


class Selection(IntEnum):
    """What a command may have left out. The later ones leave more in doubt."""

    NOTHING = auto()
    OTHER_SHARDS = auto()  # What its sibling jobs take.
    FILES = auto()  # Whole files or packages.
    LINES = auto()  # Also some lines or tests of the files that it took.


def spoken(name: str) -> str:
    """A flag's, a variable's or a task's name, in the form that `selection_words` expects."""
    return _WORD_START.sub("-", name.lstrip("-")).lower()


def strongest(selections: Iterable[Selection]) -> Selection:
    return max(selections, default=Selection.NOTHING)


def by_name(name: str, value: str = "1") -> Selection:
    """What a flag, an input or a variable says by its name."""
    name, value = spoken(name), value.lower()
    if known.FILTER_MODE.search(name):
        return Selection.NOTHING if value == known.UNFILTERED else Selection.LINES
    if value in _OFF and not known.SPEAKS_OF_SHARDS.search(name):
        return Selection.FILES if value and known.SPEAKS_OF_ALL.search(name) else Selection.NOTHING
    if known.IS_NO_CHOICE.search(name):
        return Selection.NOTHING
    if known.SPEAKS_OF_LINES_OR_TESTS.search(name):
        return Selection.LINES
    if known.SPEAKS_OF_CHANGES.search(name):
        return Selection.FILES
    is_shard = known.SPEAKS_OF_SHARDS.search(name) and _COUNTS.search(value)
    return Selection.OTHER_SHARDS if is_shard else Selection.NOTHING


def expand(words: Iterable[str], variables: Mapping[str, str], depth: int = 0) -> Words:
    """The words with each known variable's value in its place."""

    def value_of(found: re.Match[str]) -> str:
        return variables.get(found["braced"] or found["plain"], found[0])

    expanded: list[str] = []
    for word in words:
        filled = _VARIABLE.sub(value_of, word) if depth < _DEEPEST else word
        expanded += [word] if filled == word else expand(split_words(filled), variables, depth + 1)
        if len(expanded) > _MOST_WORDS:
            break
    return tuple(expanded)


def arguments(words: Words) -> Iterator[tuple[str, str]]:
    """Each value in a command, after the name of the flag that stands before it, or "" for none."""
    for before, word in pairwise(_without_launcher(words)):
        if not word.startswith("-"):
            yield spoken(before) if before.startswith("-") and "=" not in before else "", word
        elif "=" in word:
            flag, _, value = word.partition("=")
            yield spoken(flag), value


def _without_launcher(words: Words) -> Words:
    """A launcher's own flag, as in `-m MODULE`, is not the tool's."""
    found = re.search(LAUNCHER, " ".join(words[:_LAUNCHER_WORDS]))
    return words[found.string.count(" ", 0, found.end()) :] if found else words


def of_pipeline(pipeline: Pipeline, variables: Mapping[str, str]) -> Selection:
    commands = [expand(words, variables) for words in pipeline.commands]
    text = Pipeline(tuple(commands)).text
    found = [Selection.LINES] if known.SHOWS_CHANGED_LINES.search(text) else []
    found += [Selection.FILES] if known.CHECKS_CHANGED_FILES.search(text) else []
    for at, (written, words) in enumerate(zip(pipeline.commands, commands, strict=True)):
        if words[:1] == ("tee",):
            continue
        found += _of_variables(written, variables)
        if at and words and known.LISTS_CHANGES.search(" ".join(commands[0])):
            found.append(Selection.FILES if "--name" in " ".join(commands[0]) else Selection.LINES)
        if at and words and words[0] in FED_A_LIST:
            found.append(_of_output(Pipeline(tuple(commands[:at])).text, is_work=True))
        found += _of_words(words)
    return strongest(found)


def _of_variables(words: Words, variables: Mapping[str, str]) -> Iterator[Selection]:
    """A list of changed files is one by its name, even when the log shows which they were."""
    for flag, word in arguments(words):
        for found in _VARIABLE.finditer(word) if not known.LABEL_FLAG.search(flag) else ():
            name = found["braced"] or found["plain"]
            yield by_name(name)
            if variables.get(name) == "" and _names_work(name):
                yield Selection.FILES


def _of_words(words: Words) -> Iterator[Selection]:
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if known.READS_A_LIST.match(word):
            yield Selection.FILES
        elif name.startswith("-") or (equals and name.isidentifier()):
            # The next word may be its value or a file, so it can switch nothing off.
            following = next((each for each in words[at + 1 : at + 2] if each.lower() not in _OFF), "1")
            yield by_name(name, value if equals else following)
        elif "$" not in word and " " not in word and (at == 0 or _is_task_or_script(words[at - 1], word)):
            yield by_name(word.rpartition("/")[2].partition("@")[0] or word)
    for flag, word in arguments(words):
        is_filter = known.FILTER_FLAG.match(flag) is not None
        is_label = known.LABEL_FLAG.search(flag) is not None
        if "$(" in word or "`" in word:
            inner = word.replace("`", "$(").partition("$(")[2]
            is_work = is_filter or not (is_label or "=" in word.partition("$")[0])
            yield _of_output(inner, is_work=is_work)
        elif variable := _VARIABLE.search(word):
            yield _of_unknown(variable["braced"] or variable["plain"], flag, is_label=is_label)
        elif _REVISION.search(word) and not is_label:
            yield Selection.FILES


def _is_task_or_script(before: str, word: str) -> bool:
    """A file that is to be checked may have any name, and so may the value of an option."""
    is_run = INTERPRETER.fullmatch(before.rpartition("/")[2]) is not None
    return is_run or not (_PATH.search(word) or before.startswith("-"))


def _of_output(command: str, *, is_work: bool) -> Selection:
    """Of a command whose output becomes arguments. `is_work` says that they stand where paths belong."""
    named = strongest(by_name(word) for word in re.findall(r"[\w-]+", command))
    if known.LISTS_CHANGES.search(command) or named >= Selection.FILES:
        return Selection.FILES
    if named is Selection.OTHER_SHARDS or known.DEALS_OUT.search(command):
        return Selection.OTHER_SHARDS
    return Selection.FILES if is_work and not known.LISTS_ALL.match(command.strip()) else Selection.NOTHING


def _of_unknown(variable: str, flag: str, *, is_label: bool) -> Selection:
    """A variable whose value the log does not show."""
    name = spoken(variable)
    if known.RUNNER_VARIABLE.match(name) or known.NAMES_OPTIONS.search(name):
        return Selection.NOTHING
    is_work = not flag or (not is_label and (known.FILTER_FLAG.match(flag) or _names_work(variable)))
    return Selection.FILES if is_work else Selection.NOTHING


def _names_work(variable: str) -> bool:
    name = spoken(variable)
    return bool(known.NAMES_WORK.search(name)) and not known.NAMES_OPTIONS.search(name)
