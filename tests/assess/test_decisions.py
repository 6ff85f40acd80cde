import pytest

from bot.assess.base_runs import first_parents
from bot.cli.errors import UsageError
from bot.cli.pr import Target, parse_target
from bot.model.check import CheckAnnotation
from bot.model.jobs import Annotation
from bot.model.scan import Diagnostic, Severity
from bot.model.tasks import QueuedCommand
from bot.model.verdict import Acceptance, Finding, Note, Verdict
from bot.publish.check import still_to_add
from bot.publish.command_outcomes import Reply, refuse, together, unignore


def test_a_merges_other_parents_are_not_on_the_branchs_line():
    parents = {"merge": ("before", "topic"), "topic": ("root",), "before": ("root",), "root": ()}
    assert first_parents("merge", parents) == ["merge", "before", "root"]


@pytest.mark.parametrize(
    ("present", "wanted", "missing"),
    [
        ([], [1, 2], [1, 2]),
        ([1], [1, 1, 2], [1, 2]),
        ([1, 2], [2, 1], []),
        ([1, 2], [1], None),
        ([1, 1], [1], None),
    ],
)
def test_annotations_can_be_added_and_never_removed(present, wanted, missing):
    shown = [Annotation(level="warning", message="m", path="a.c", line=line) for line in present]
    made = [
        CheckAnnotation(path="a.c", line=n, column=None, level="warning", title="", message="m")
        for n in wanted
    ]
    added = still_to_add(shown, made)
    assert (added and [each.line for each in added]) == missing


@pytest.mark.parametrize(
    ("accepted", "typed", "words"),
    [
        ("abc123", "ABC123", "is no longer accepted"),
        ("abc123", "abc123def", "is no longer accepted"),
        ("E501", "e501", "is no longer accepted"),
        ("E501", "abc123def", "Unignore that instead"),
        ("abc123", "E501", "Unignore that instead"),
        ("F401", "abc123def", "was not accepted"),
    ],
)
def test_an_acceptance_is_taken_back_by_the_name_that_it_was_given(accepted, typed, words):
    diagnostic = Diagnostic(tool="ruff", severity=Severity.WARNING, code="E501", message="too long")
    verdict = Verdict(new=(Finding(id="abc123def", diagnostic=diagnostic, jobs=()),))
    order = QueuedCommand(
        key="k", comment_id=1, user="maintainer", verb="unignore", target=typed, received_at=0
    )
    reply = unignore(order, verdict, [Acceptance(target=accepted, user="maintainer")])
    assert words in reply.note.text
    assert bool(reply.withdrawn) is (not reply.refused) is ("no longer" in words)


def test_replies_for_several_runs_are_a_refusal_only_together():
    asked, refused = Reply(note=Note(text="Asked {}.", quoted=("CI",))), refuse("Not {}.", "Docs")
    assert together([asked, refused]) == Reply(note=Note(text="Asked {}. Not {}.", quoted=("CI", "Docs")))
    assert together([refused, refused]) == refused


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        ("demo/my.repo#12", None),
        ("demo/my.repo/pull/12", None),
        ("github.com/demo/my.repo/pull/12", "github.com"),
        (" https://github.com/demo/my.repo/pull/12/files?w=1#diff-1\n", "github.com"),
        ("https://git.example:8443/demo/my.repo/pull/12#issuecomment-3", "git.example:8443"),
    ],
)
def test_a_pull_request_is_named_as_people_paste_it(typed, host):
    assert parse_target(typed) == Target(host=host, repo="demo/my.repo", number=12)


@pytest.mark.parametrize(
    "typed", ["12x", "../..#1", "demo/demo", "demo/demo#x", "https://github.com/demo/demo/issues/12"]
)
def test_anything_else_is_bad_usage(typed):
    with pytest.raises(UsageError, match="OWNER/REPO#N"):
        parse_target(typed)
