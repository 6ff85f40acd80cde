"""Slash commands. One table gives their parsing, their permissions, `help` and the manual's list."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from bot.limits import MAX_COMMANDS_IN_COMMENT
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Note

PREFIX = "/logscan"


class Verb(StrEnum):
    RERUN = "rerun"
    RETRY = "retry"
    IGNORE = "ignore"
    UNIGNORE = "unignore"
    EXPLAIN = "explain"
    SUGGEST = "suggest"
    HELP = "help"


class Role(IntEnum):
    """Each may do all that the ones before it may."""

    STRANGER = 0
    AUTHOR = 1
    WRITER = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Spec:
    role: Role
    effect: str
    target: str = ""  # The name of the argument, if the command needs one.
    takes_more: str = ""  # The names of the arguments that may follow it.


COMMANDS: Mapping[Verb, Spec] = {
    Verb.RERUN: Spec(
        role=Role.AUTHOR, effect="Fetch the logs and artifacts afresh and judge again. No job is run."
    ),
    Verb.RETRY: Spec(role=Role.WRITER, effect="Have GitHub run the jobs that failed once more."),
    Verb.IGNORE: Spec(
        role=Role.WRITER,
        target="ID-or-CODE",
        takes_more="[ID…] [reason]",
        effect="Stop counting these diagnostics, or all with a code, as new in this pull request.",
    ),
    Verb.UNIGNORE: Spec(
        role=Role.WRITER, target="ID-or-CODE", takes_more="[ID…]", effect="Take acceptances back."
    ),
    Verb.EXPLAIN: Spec(
        role=Role.AUTHOR,
        target="ID",
        effect="Quote all that is known of a diagnostic or a failed job, with the reason for the verdict.",
    ),
    Verb.SUGGEST: Spec(
        role=Role.AUTHOR,
        effect="Post the tools' own fixes for new diagnostics as one review of suggested changes.",
    ),
    Verb.HELP: Spec(role=Role.STRANGER, effect="List the commands."),
}

_WHO = {Role.STRANGER: "anyone", Role.AUTHOR: "the author, or write access", Role.WRITER: "write access"}
_REFUSALS = {
    Role.AUTHOR: "Only the pull request's author, or someone with write access, may use it.",
    Role.WRITER: "Only someone with write access to the repository may use it.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class SlashCommand:
    verb: Verb
    target: str = ""
    reason: str = ""  # All that follows the target. Its leading words may be further ids.
    problem: Note | None = None  # Why it cannot be carried out as it was typed.


def usage(verb: Verb) -> str:
    spec = COMMANDS[verb]
    return " ".join(filter(None, (PREFIX, verb, spec.target, spec.takes_more)))


def help_table() -> str:
    """The commands, as a Markdown table."""
    rows = (f"| `{usage(verb)}` | {_WHO[spec.role]} | {spec.effect} |" for verb, spec in COMMANDS.items())
    return "\n".join(("| Command | Who | Effect |", "| :-- | :-- | :-- |", *rows))


def needs_role(command: SlashCommand, is_author: bool) -> bool:
    """Whether the answer depends on the commenter's access, which costs a request to learn."""
    return COMMANDS[command.verb].role > (Role.AUTHOR if is_author else Role.STRANGER)


def refusal(command: SlashCommand, role: Role) -> Note | None:
    """Why someone in this role may not give the command, or None if they may."""
    needed = COMMANDS[command.verb].role
    return None if role >= needed else Note(text=_REFUSALS[needed])


def parse_commands(body: str) -> tuple[SlashCommand, ...]:
    """The commands in a comment, in order."""
    lines = _command_lines(body)
    commands = [_parse(line) for line in lines[:MAX_COMMANDS_IN_COMMENT]]
    if len(lines) > len(commands):
        text = f"Only the first {len(commands)} commands of a comment are read, and this had {len(lines):,}."
        commands.append(SlashCommand(verb=Verb.HELP, problem=Note(text=text)))
    return tuple(commands)


def queued_commands(body: str, comment_id: int, user: str, received_at: float) -> list[QueuedCommand]:
    """A comment's commands, each under a key that is the same whenever the comment is read."""
    return [
        QueuedCommand(
            key=f"comment/{comment_id}/{index}",
            comment_id=comment_id,
            user=user,
            verb=command.verb,
            target=command.target,
            reason=command.reason,
            problem=command.problem,
            received_at=received_at,
        )
        for index, command in enumerate(parse_commands(body) if PREFIX in body.lower() else ())
    ]


_ARGUMENTS = re.compile(
    r"""(?: (?P<mark>`{1,3}|["']) (?P<enclosed>[^`]+?) (?P=mark) | (?P<bare>[0-9a-f]{6,}(?=,)|\S+) )
        [\s:,.]* (?:[-–—]\s)? (?P<reason>.*)""",
    re.VERBOSE | re.DOTALL,
)


def _parse(line: str) -> SlashCommand:
    word, _, arguments = " ".join(line.split()).partition(" ")
    name = word.lower().replace("-", "").strip("`.,:!") if word else Verb.HELP
    if name not in COMMANDS:
        return SlashCommand(verb=Verb.HELP, problem=Note(text="There is no command {}.", quoted=(word,)))
    verb = Verb(name)
    if not COMMANDS[verb].target:
        return SlashCommand(verb=verb)
    target, rest = first_word(arguments)
    if not target:
        return SlashCommand(
            verb=verb, problem=Note(text="An id is missing. Write {}.", quoted=(usage(verb),))
        )
    return SlashCommand(verb=verb, target=target, reason=rest if COMMANDS[verb].takes_more else "")


def first_word(arguments: str) -> tuple[str, str]:
    """A target as people paste it, and what follows."""
    match = _ARGUMENTS.fullmatch(arguments)
    return (_bare_target(match["enclosed"] or match["bare"]), match["reason"]) if match else ("", "")


def _bare_target(typed: str) -> str:
    """Without the sentence's punctuation, or the brackets in which tools print a code."""
    target = typed.strip().rstrip(".,:;").strip("`")
    return target[1:-1] if target[:1] + target[-1:] in ("[]", "<>", "()") else target


_CANDIDATE = re.compile(rf"^(?P<indent>[^\S\n]*){PREFIX}(?=\s|$)(?=(?P<rest>.*))", re.I | re.M)
# Markdown pulls an unmarked line into the quote above it. Whoever typed that line meant it as their own.
_END_OF_QUOTE = re.compile(r"^ {0,3}>.*\n(?! {0,3}>)", re.M)
_TAG = "\ue000"
# These rules never make a quote or code, and are the slow ones on a comment full of brackets.
_MARKDOWN = MarkdownIt("commonmark").disable(["link", "image", "emphasis"])


def _command_lines(body: str) -> list[str]:
    """What follows the prefix, on each line that starts with it outside quotes and code.

    Each such line is numbered, and the comment is rendered to see which numbers end up in plain view.
    """
    lines: list[str] = []

    def number(match: re.Match[str]) -> str:
        lines.append(match["rest"])
        return f"{match['indent']}{_TAG}{len(lines) - 1}{_TAG}"

    text = re.sub(r"\r\n?", "\n", re.sub(f"[{_TAG}\u200b\ufeff]", "", body))
    numbered = _CANDIDATE.sub(number, text)
    if not lines:
        return []
    page = _PlainView()
    page.feed(_MARKDOWN.render(_END_OF_QUOTE.sub("\\g<0>\n", numbered)))
    in_view = set(re.findall(rf"{_TAG}(\d+){_TAG}", "".join(page.text)))
    return [line for index, line in enumerate(lines) if str(index) in in_view]


class _PlainView(HTMLParser):
    """Gathers a page's text, apart from quotes, code and comments."""

    _APART = ("blockquote", "code", "pre")

    def __init__(self) -> None:
        super().__init__(convert_charrefs=False)
        self.text: list[str] = []
        self._depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in self._APART:
            self._depth += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in self._APART and self._depth:
            self._depth -= 1

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self.text.append(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # The base class raises AssertionError for a "<![" that it does not know. Browsers see a comment.
        return self.parse_bogus_comment(i)
