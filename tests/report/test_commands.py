import random

import pytest

from bot.commands import COMMANDS, Role, SlashCommand, Verb, help_table, needs_role, parse_commands, refusal
from bot.limits import MAX_COMMANDS_IN_COMMENT
from tests.support.shared import ROOT

RERUN = SlashCommand(verb=Verb.RERUN)


@pytest.mark.parametrize(
    "body",
    [
        "/logscan rerun",
        "/LogScan RERUN",
        "  /logscan \t rerun  ",
        "/logscan\xa0rerun",
        "\ufeff/logscan rerun",
        "/logscan re-run",
        "/logscan rerun, please.",
        "Thanks!\r\n/logscan rerun\r\nThat should do it.",
        "Thanks!\r/logscan rerun",
        "> /logscan retry\n\n/logscan rerun",
        "> Is this stale?\n/logscan rerun",
        "```\n/logscan retry\n```\n/logscan rerun",
        "> ```\n> never closed\n\n/logscan rerun",
        "<!-- a note -->\n/logscan rerun",
        "`<!--` opens a comment\n/logscan rerun",
        "A stray ` mark\n\n/logscan rerun\n\nand ` another",
        "<details>\n<summary>Log</summary>\n<pre>x</pre>\n</details>\n/logscan rerun",
        "<div><![odd]>\n/logscan rerun",
        "- first\n- second\n/logscan rerun",
        "/logscan rerun\n---",
    ],
)
def test_a_command_is_read_however_it_is_typed(body):
    assert parse_commands(body) == (RERUN,)


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Try /logscan rerun",
        "/logscanner rerun",
        "/logscan.yml is the file",
        "> /logscan rerun",
        "> > /logscan rerun",
        "<blockquote>\n\n/logscan rerun\n\n</blockquote>",
        "`/logscan rerun`",
        "Type `this:\n/logscan rerun\n` to start",
        "```\n/logscan rerun\n```",
        "```sh\r\n/logscan rerun\r\n```",
        "~~~\n```\n/logscan rerun\n~~~",
        "````\n```\n/logscan rerun\n```\n````",
        "```\n/logscan rerun",
        "1. Type:\n   ```\n   /logscan rerun\n   ```",
        "    /logscan rerun",
        "Like so:\n\n\t/logscan rerun",
        "<pre>\n/logscan rerun\n</pre>",
        "<!--\n/logscan rerun\n-->",
        "Hidden <!--\n/logscan rerun\n-->",
        "<!--\n\n/logscan rerun",
    ],
)
def test_quotes_code_and_comments_hold_no_command(body):
    assert parse_commands(body) == ()


@pytest.mark.parametrize(
    ("arguments", "target", "reason"),
    [
        ("3fa9c1", "3fa9c1", ""),
        ("3fa9c1.", "3fa9c1", ""),
        ("`3fa9c1` Known,   see `docs`", "3fa9c1", "Known, see `docs`"),
        ("`3fa9c1`: known", "3fa9c1", "known"),
        ("3fa9c1 - known", "3fa9c1", "known"),
        ("-Wunused-variable -Wall is noisy", "-Wunused-variable", "-Wall is noisy"),
        ("[-Wformat=]", "-Wformat=", ""),
        ("clippy::needless_return", "clippy::needless_return", ""),
        ("Style/FrozenString", "Style/FrozenString", ""),
        ('"no unused" it\'s fine', "no unused", "it's fine"),
    ],
)
def test_ignore_takes_a_target_as_pasted_and_a_reason(arguments, target, reason):
    expected = SlashCommand(verb=Verb.IGNORE, target=target, reason=reason)
    assert parse_commands(f"/logscan IGNORE {arguments}") == (expected,)


@pytest.mark.parametrize("line", ["ignore", "unignore ``", "explain ."])
def test_a_missing_target_is_answered_with_the_usage(line):
    (command,) = parse_commands(f"/logscan {line}")
    assert command.verb == line.split()[0]
    assert command.problem.quoted[0].startswith(f"/logscan {command.verb} ID")


def test_an_unknown_command_asks_for_help_and_is_named():
    (command,) = parse_commands("/logscan Dance now")
    assert (command.verb, command.problem.quoted) == (Verb.HELP, ("Dance",))


def test_the_prefix_alone_asks_for_help():
    assert parse_commands("/logscan\nrerun") == (SlashCommand(verb=Verb.HELP),)


def test_several_commands_keep_their_order():
    commands = parse_commands("/logscan unignore E501\n/logscan explain abc123 please\n/logscan rerun")
    assert commands == (
        SlashCommand(verb=Verb.UNIGNORE, target="E501"),
        SlashCommand(verb=Verb.EXPLAIN, target="abc123"),
        RERUN,
    )


def test_commands_past_the_limit_are_refused_aloud():
    *read, last = parse_commands("/logscan rerun\n" * 500)
    assert read == [RERUN] * MAX_COMMANDS_IN_COMMENT
    assert "500" in last.problem.text


def test_a_quoted_comment_never_holds_a_command():
    rng = random.Random(1)
    pieces = [
        "\n/logscan ignore ",
        "\n",
        "`",
        "```",
        "<!--",
        "-->",
        "<pre>",
        "<![",
        "<",
        "&#",
        "> ",
        "x",
        " ",
    ]
    found = 0
    for _ in range(300):
        body = "".join(rng.choices(pieces, k=12))
        found += len(parse_commands(body))
        assert parse_commands("\n".join(f"> {line}" for line in body.split("\n"))) == ()
    assert found


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        (Role.STRANGER, {"help"}),
        (Role.AUTHOR, {"help", "rerun", "explain", "suggest"}),
        (Role.WRITER, {"help", "rerun", "explain", "suggest", "retry", "ignore", "unignore"}),
    ],
)
def test_each_role_may_give_its_commands_and_no_others(role, allowed):
    assert {verb for verb in Verb if refusal(SlashCommand(verb=verb), role) is None} == allowed


def test_a_refusal_says_who_may():
    assert "write access" in refusal(SlashCommand(verb=Verb.RETRY), Role.AUTHOR).text
    assert "author" in refusal(RERUN, Role.STRANGER).text


def test_access_is_only_asked_for_when_it_decides():
    assert not needs_role(SlashCommand(verb=Verb.HELP), is_author=False)
    assert not needs_role(RERUN, is_author=True)
    assert needs_role(RERUN, is_author=False)
    assert needs_role(SlashCommand(verb=Verb.RETRY), is_author=True)


def test_the_manual_holds_the_current_table_of_every_command():
    assert set(COMMANDS) == set(Verb)
    manual = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    assert help_table() in manual, f"docs/configuration.md should hold:\n{help_table()}"
