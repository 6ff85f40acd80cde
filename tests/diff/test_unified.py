import subprocess
from contextlib import suppress

import pytest

from bot.diff.changes import Changes
from bot.diff.unified import parse_diff, parse_hunks
from bot.model.patch import FileChange, Hunk, Patch
from bot.model.scan import UnreadableError

LINES = "".join(f"line {number}\n" for number in range(1, 21))
HUNK = "@@ -1,2 +1,3 @@\n one\n+two\n three\n"
SIMPLE = (
    f"diff --git a/src/a.c b/src/a.c\nindex 1111111..2222222 100644\n--- a/src/a.c\n+++ b/src/a.c\n{HUNK}"
)
HUNKS = (Hunk(old_start=1, new_start=1, lines=(" one", "+two", " three")),)
EXPECTED = Patch(files=(FileChange(old_path="src/a.c", new_path="src/a.c", hunks=HUNKS),))


def git(folder, *arguments):
    identity = ["-c", "user.name=author", "-c", "user.email=author@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True
    ).stdout.decode()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    before = {
        "edited file.c": LINES,
        "old name.c": LINES.replace("line", "row"),
        "gone.sql": "-- a comment\n",
        "run.sh": "true\n",
        "logo.png": "\0a",
        'naïve "x".c': "a\n",
    }
    git(folder, "init", "-q")
    for name, text in before.items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Begin")
    (folder / "edited file.c").write_text("line 0\n" + LINES.replace("line 10\n", "").rstrip())
    (folder / "old name.c").rename(folder / "new nàme.c")
    (folder / "gone.sql").unlink()
    (folder / "run.sh").chmod(0o755)
    (folder / "logo.png").write_text("\0b")
    (folder / 'naïve "x".c').write_text("b\n")
    (folder / "empty.py").touch()
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change\n\n--- not a file")
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "diff -M HEAD~",
        "diff -M --no-prefix HEAD~",
        "diff -M --src-prefix=before/ --dst-prefix=after/ HEAD~",
        "diff -M --color=always HEAD~",
        "diff -M -U0 HEAD~",
        "-c diff.mnemonicPrefix=true -c core.quotePath=false diff -M --binary HEAD~",
        "format-patch -M --stdout HEAD~",
    ],
)
def test_reads_each_form_that_git_prints(repository, command):
    patch = parse_diff(git(repository, *command.split()))
    assert {(file.old_path, file.new_path): file.hunks and True for file in patch.files} == {
        ("edited file.c", "edited file.c"): True,
        ("old name.c", "new nàme.c"): (),
        ("gone.sql", None): True,
        ("run.sh", "run.sh"): (),
        ("logo.png", "logo.png"): None,
        ('naïve "x".c', 'naïve "x".c'): True,
        (None, "empty.py"): (),
    }
    forward, backward = Changes(patch), Changes(patch, backwards=True)
    assert [forward.follow("edited file.c", line) for line in (1, 9, 11)] == [(2, 0), (10, 0), (11, 0)]
    assert [line for line in range(1, 21) if forward.touches("edited file.c", line)] == [10, 20]
    assert [line for line in range(1, 21) if backward.touches("edited file.c", line)] == [1, 20]


@pytest.mark.parametrize(
    "text",
    [
        SIMPLE.replace("\n", "\r\n"),
        "\ufeff" + SIMPLE,
        "My change\n\n" + SIMPLE + "\n\n",
        SIMPLE.rstrip(),
        SIMPLE.replace(" a/", " a/before/").replace(" b/", " b/after/"),
        f"--- a/src/a.c\n+++ b/src/a.c\n{HUNK}",
        f"diff -ru old/src/a.c new/src/a.c\n--- old/src/a.c\t2026-01-01\n+++ new/src/a.c\t2026-01-02\n{HUNK}",
        f"--- src/a.c.orig\t2026-01-01 10:00\n+++ src/a.c\t2026-01-02 10:00\n{HUNK}",
    ],
)
def test_a_diff_saved_another_way_reads_the_same(text):
    assert parse_diff(text) == EXPECTED


def test_an_empty_diff_changes_nothing():
    assert parse_diff("\n") == Patch()


def test_a_file_dated_at_the_epoch_was_added():
    text = "--- old/a.c\t1970-01-01 00:00:00 +0000\n+++ new/a.c\t2026-01-01\n@@ -0,0 +1 @@\n+one\n"
    assert [(file.old_path, file.new_path) for file in parse_diff(text).files] == [(None, "a.c")]


def test_files_that_are_only_named_leave_the_patch_incomplete():
    assert not parse_diff("Only in new: b.c\n" + SIMPLE).complete


def test_a_file_changed_by_two_mails_has_no_usable_hunks():
    rename = "diff --git a/src/a.c b/src/b.c\nrename from src/a.c\nrename to src/b.c\n"
    assert parse_diff(SIMPLE + rename).files == (
        FileChange(old_path="src/a.c", new_path="src/b.c", hunks=None),
    )


def test_a_copy_is_an_added_file():
    text = f"diff --git a/a.c b/b.c\ncopy from a.c\ncopy to b.c\n--- a/a.c\n+++ b/b.c\n{HUNK}"
    assert parse_diff(text).files == (FileChange(old_path=None, new_path="b.c", hunks=None),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("src/a.c | 2 +-\n", "not a unified diff"),
        (SIMPLE.partition("+two")[0], "does not have the lines"),
        (SIMPLE + "+four\n", "has more lines than it announces"),
        (SIMPLE.replace("+1,3", "+1;3"), "header is damaged"),
        (HUNK + SIMPLE, "lacks the name of its file"),
    ],
)
def test_refuses_what_is_no_whole_diff(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse_diff(text)


def test_reads_bare_hunks_whose_blank_context_lost_its_space():
    assert parse_hunks("@@ -4,2 +4,3 @@ def f():\n\n+two\n three")[0].lines == (" ", "+two", " three")


def test_spaces_at_the_ends_of_lines_change_no_name_or_place(repository):
    def outline(text):
        return [
            (
                file.old_path,
                file.new_path,
                file.hunks and [[line.rstrip() for line in h.lines] for h in file.hunks],
            )
            for file in parse_diff(text).files
        ]

    text = git(repository, "format-patch", "-M", "--stdout", "HEAD~")
    assert outline(text.replace("\n", "  \n")) == outline(text)


def test_a_diff_that_lost_any_line_of_a_hunk_or_is_cut_inside_one_never_passes_for_whole(repository):
    lines = git(repository, "diff", "HEAD~", "--", "edited file.c").splitlines(keepends=True)
    headers = [at for at, line in enumerate(lines) if line.startswith("@@")]
    while lines[-1].startswith("\\"):
        lines.pop()
    damaged = [lines[:at] + lines[at + 1 :] for at in range(headers[0], len(lines)) if lines[at][0] != "\\"]
    damaged += [lines[:at] for at in range(2, len(lines)) if at not in headers[1:]]
    for text in map("".join, damaged):
        with suppress(UnreadableError):
            assert not parse_diff(text).complete, text


def test_a_diff_that_lost_its_last_context_is_read_as_one_that_may_lack_files():
    patch = parse_diff(SIMPLE.removesuffix(" three\n"))
    assert (patch.files[0].hunks[0].lines, patch.complete) == ((" one", "+two"), False)
