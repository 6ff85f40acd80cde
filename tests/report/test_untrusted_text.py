import random
import re

import pytest

from bot.model.scan import Cause, Kind, Severity
from bot.model.verdict import Acceptance, Answer, Baseline, Note, Origin, RootCause, VersionChange
from bot.report.check import render_check
from bot.report.comment import MARKER, render_comment
from bot.report.formats import render
from bot.report.secrets import mask
from tests.support.verdicts import BASE, REPO, Page, failure, finding, report, summary_of

PRINTABLE = [
    *(
        "`",
        "``",
        "```",
        "~~~",
        "|",
        "\\",
        "\\|",
        "*",
        "_",
        "$",
        "[",
        "]",
        "]: ",
        "!",
        "&lt;",
        "{}",
        "# ",
        "é😀",
    ),
    *("<img src=x>", "</details>", "</code>", "<!--", "-->", "@name", "#123", ":tada:", "[^1]", "EVIL"),
    *("[EVIL](https://example.com)", "www.example.com", "a@example.com"),
]
PIECES = [
    *PRINTABLE,
    *("\n", "\n\n", "\r", "\t", "    ", "\x00", "\x1b[2J", "\x85", "\u2028", "\u202e", "\u2066", "\ud800"),
    *(MARKER, '<!-- logscan:summary {"new": 0} -->', "`" * 300),
]
STEERING = re.compile("[\x00\x1b\r\x85\u2028\u202e\u2066\ud800]")


def saturated(text, repeats=1):
    """A report with the text in every field that comes from elsewhere."""
    fields = {"tool": text, "code": text, "path": text, "text": text, "jobs": (text,), "why": "a reason"}
    found = (
        finding(text, severity=Severity.ERROR, **fields),
        finding(text, id="b20e77", kind=Kind.TEST, test=text, **fields),
    )
    one = failure(text, excerpt=text, origin=Origin.BASE, id="0badc0de", step=text)
    blamed = failure(text, excerpt=text, step=text, culprits=("3fa9c1",))
    note = Note(text="{}{} and {}.", quoted=(text,) * 3)
    answers = (
        Answer(user=text, verb="explain", target="3fa9c1"),
        Answer(user=text, verb="explain", target="0badc0de"),
        Answer(user=text, verb="ignore", target=text),
    )
    return report(
        new=(*found, finding(text, id="c1", ambient=True)) * repeats,
        fixed=found * repeats,
        unverified=found * repeats,
        uncompared=(*found, finding(text, on_changed_line=True)) * repeats,
        accepted=(finding(text, acceptance=Acceptance(target=text, user=text, reason=text)),) * repeats,
        failures=[one, *[failure(text, Cause.CANCELLED), failure(text, Cause.DOWNSTREAM)] * 3],
        root_causes=(RootCause(failures=(blamed,)), RootCause(failures=(one,) * 40, shared=text)) * repeats,
        version_changes=(VersionChange(tool=text, base=text, head=text),) * repeats,
        baseline=Baseline(commit=BASE, branch=text),
        pending=(text,) * repeats,
        notes=(note,),
        answers=answers * repeats,
    )


def structure(page):
    return [tag for tag in page.tags if tag != "a"]


def test_no_text_changes_the_pages_structure_or_leaves_its_code_span():
    rng = random.Random(3)
    columns, stacked = (Page(render_comment(saturated("x" * length))) for length in (1, 50))
    for _ in range(150):
        pieces = [*rng.choices(PIECES, k=rng.randint(1, 6)), "x"]
        text = "".join(rng.sample(pieces, len(pieces)))
        body = render_comment(saturated(text))
        page = Page(body)
        harmless = columns if page.lines[page.lines.index("New") + 1] == "Where" else stacked
        assert (structure(page), page.prose) == (structure(harmless), harmless.prose), text
        assert page.comments == harmless.comments
        assert all(link.startswith(f"{REPO}/") for link in page.links)
        assert body.count(MARKER) == body.count("logscan:summary") == 1
        assert not STEERING.search(body)


def test_printable_text_is_shown_as_it_was_written():
    rng = random.Random(4)
    for _ in range(200):
        text = "".join(rng.choices(PRINTABLE, k=5)).strip()
        page = Page(render_comment(report(new=(finding(text),), failures=[failure(text, excerpt=text)])))
        assert {f"⚠️ {text}", f"❌ {text} failed to build.", text} <= set(page.lines)


@pytest.mark.parametrize("others", [0, 1], ids=["alone", "in a table"])
def test_a_command_and_a_remedy_stay_text_and_a_remedy_is_whole_or_absent(others):
    rng = random.Random(6)
    for _ in range(100):
        text = "x" + "".join(rng.choices(PIECES, k=4)) + "x"
        failed = failure(id="0badc0de", command=text, step=text, remedy=f"black {text}")
        explain = Answer(user="author", verb="explain", target=failed.id)
        body = render_comment(report(failures=[failed, *[failure("b")] * others], answers=(explain,)))
        page = Page(body)
        assert not re.search("@name|#123|example|EVIL|img", page.prose), text
        assert all(link.startswith(f"{REPO}/") for link in page.links)
        assert page.tags.count("td") == 6 * others
        assert page.text.count("black ") == page.text.count(failed.remedy), text
        assert body.count(MARKER) == 1
        assert not STEERING.search(body)


def test_outside_text_in_a_notes_own_words_is_still_harmless():
    note = Note(text="Ask @name <b>now</b> at https://example.com, see #123 or `/logscan help`")
    page = Page(render_comment(report(notes=(note,))))
    assert "ℹ️ Ask @name <b>now</b> at https://example.com, see #123 or /logscan help" in page.lines
    assert not re.search("@name|#123|example|/logscan", page.prose)


def test_outside_text_in_a_reason_is_still_harmless():
    rng = random.Random(5)
    for _ in range(150):
        why = "".join(rng.choices(PIECES, k=5))
        body = render_comment(report(uncompared=(finding(why=why), finding(why=why, on_changed_line=True))))
        page = Page(body)
        assert not re.search("@name|#123|example", page.prose), why
        assert all(link.startswith(f"{REPO}/") for link in page.links)
        assert (page.tags.count("details"), page.tags.count("td"), page.tags.count("img")) == (1, 9, 0)
        assert body.count(MARKER) == body.count("logscan:summary") == 1


@pytest.mark.parametrize(
    "text", ["😀" * 400, "|" * 400, ("😀" * 300 + "\n") * 50], ids=["wide", "bars", "lines"]
)
def test_the_largest_text_in_every_field_at_once_still_fits(text):
    crowded = saturated(text, repeats=60)
    body = render_comment(crowded)
    assert summary_of(body)["new"] == 120
    for markdown in (body, render_check(crowded, "skipped", None).summary):
        assert len(markdown.encode()) < 65_535
        assert "more not shown" in Page(markdown).text


def test_text_for_a_terminal_cannot_steer_it():
    text = render(saturated("".join(PIECES)), "text")
    assert not STEERING.search(text)
    assert "\\x1b[2J" in text


# Each is put together here, so that secret scanners do not take this file for a leak.
SECRET = "Zq7" * 12


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"token ghp_{SECRET}.", "token ***."),
        (f"x=ghs_{SECRET[:4]} y", "x=*** y"),
        (f"ghs_12345_eyJ{SECRET * 20}.{SECRET}-_.{SECRET}, next", "***, next"),
        (f"%3Aghs_{SECRET}", "%3A***"),
        (f"github_pat_11{SECRET}_{SECRET}", "***"),
        ("id AKIA" + "Z7" * 8, "id ***"),
        (f"aws_secret_access_key = {SECRET}/+Zq", "aws_secret_access_key = ***"),
        (f"AIza{SECRET}", "***"),
        (f"AccountKey={SECRET}==;Suffix=x", "AccountKey=***;Suffix=x"),
        (f"xoxb-1234-{SECRET} npm_{SECRET}", "*** ***"),
        (f"jwt eyJ{SECRET}.eyJ{SECRET}.{SECRET}", "jwt ***"),
        (f"Authorization: Bearer {SECRET}", "Authorization: Bearer ***"),
        (f"a\n-----BEGIN RSA {'PRIVATE'} KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----\nb", "a\n***\nb"),
        (f"-----BEGIN {'PRIVATE'} KEY-----\n{SECRET}", "***"),
        (f"https://example.com/a?sv=1&sig={SECRET}%3D&x=1", "https://example.com/a?sv=1&sig=***&x=1"),
        (f"https://example.com/a?X-Amz-Signature={SECRET}", "https://example.com/a?X-Amz-Signature=***"),
        ("postgres://user:p@ss@example.com/db", "postgres://***@example.com/db"),
    ],
)
def test_credentials_are_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "unused variable 'highs_solver' in ghp_import",
        f"commit {BASE}",
        "ssh://git@example.com/demo https://example.com/@scope/a?page=123456",
        "expected token ';' before 'password'",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert mask(text) == text


@pytest.mark.parametrize("padding", [0, 288, 888])
def test_no_part_of_a_token_is_published_from_any_field(padding):
    leaky = saturated(f"{'x' * padding} ghp_{SECRET}")
    assert "Zq7" not in render_comment(leaky) + repr(render_check(leaky, "skipped", None))
