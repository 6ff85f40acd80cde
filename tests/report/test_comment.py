import re

import pytest

from bot.commands import Verb
from bot.model.scan import Cause, Kind, Severity
from bot.model.verdict import Acceptance, Answer, Baseline, Note, Origin, RootCause, VersionChange
from bot.report.comment import MARKER, described_head, has_news, render_comment
from bot.report.comment_preview import comment_for_terminal
from tests.support.verdicts import (
    BASE,
    HEAD,
    JOB_URL,
    REPO,
    Page,
    failure,
    finding,
    findings,
    report,
    summary_of,
)

ERROR = finding("no member", severity=Severity.ERROR)
TEST = finding("assert 1 == 2", kind=Kind.TEST, severity=Severity.ERROR, test="test_io.py::test_read")
NOTICE = finding("Node.js 20 is deprecated", kind=Kind.CI, path=None)
OUTSIDE = finding("in a system header", path="/usr/include/a.h", ambient=True)
CANCELLED = [failure(f"leg {n}", Cause.CANCELLED) for n in range(283)]
EVIDENCE = f"{REPO}/actions/runs/8/job/9"


def page(**fields):
    return Page(render_comment(report(**fields)))


def test_a_clean_pull_request_gets_one_line_and_the_footer():
    assert page(unchanged=(*findings(19), NOTICE)).lines == [
        "✅ logscan: nothing new",
        "6c7924d against main at 1a2b3c4 · 19 unchanged · /logscan help",
    ]


@pytest.mark.parametrize(
    ("fields", "icon", "verdict"),
    [
        ({"fixed": findings(2)}, "✅", "nothing new, 2 fixed"),
        ({"accepted": findings(1)}, "✅", "nothing new, 1 accepted"),
        ({"new": (NOTICE, OUTSIDE), "fixed": (OUTSIDE,), "unverified": (NOTICE,)}, "✅", "nothing new"),
        ({"new": findings(1)}, "🟡", "1 new warning"),
        ({"new": (TEST, ERROR, *findings(2))}, "🔴", "1 new error, 1 new test failure, 2 new warnings"),
        (
            {"failures": [failure(), *CANCELLED], "new": findings(2), "fixed": findings(1)},
            "🔴",
            "1 job failed, 2 new warnings, 1 fixed",
        ),
        ({"failures": [failure(cause=Cause.TIMEOUT)]}, "🔴", "1 job timed out"),
        ({"failures": [failure(cause=Cause.INFRASTRUCTURE)]}, "🔴", "1 job failed (infrastructure)"),
        ({"failures": [failure(origin=Origin.FLAKY)]}, "🔴", "1 job failed (flaky)"),
        ({"failures": [failure(origin=Origin.BASE)]}, "🔴", "1 job failed (as on the base)"),
        ({"failures": [failure(origin=Origin.BASE), failure("b")]}, "🔴", "2 jobs failed"),
        ({"failures": CANCELLED}, "⚪", "283 jobs cancelled"),
        ({"failures": [failure(cause=Cause.DOWNSTREAM)]}, "⚪", "1 job failed downstream"),
        ({"baseline": None}, "⚪", "no baseline to compare with"),
        ({"uncompared": findings(3)}, "⚪", "3 not compared"),
        ({"unverified": findings(7)}, "⚪", "7 not verified"),
        ({"complete": False}, "⚪", "some results are missing"),
        ({"pending": ("Docs",)}, "⏳", "nothing new so far, 1 workflow still running"),
        ({"has_results": False}, "⏳", "no results yet"),
        ({"newer_head": "f" * 40}, "⏳", "nothing new"),
    ],
)
def test_the_first_line_is_the_verdict_and_is_green_only_when_all_was_compared(fields, icon, verdict):
    assert page(**fields).lines[0] == f"{icon} logscan: {verdict}"


def test_the_hidden_lines_come_first_and_count_only_the_codes_own_diagnostics():
    body = render_comment(
        report(
            new=(TEST, ERROR, NOTICE, OUTSIDE),
            fixed=findings(1),
            unchanged=findings(19),
            unverified=findings(3),
            uncompared=findings(4),
            accepted=findings(5),
            failures=[failure(), failure("slow", Cause.TIMEOUT), failure("CI", Cause.DOWNSTREAM), *CANCELLED],
            pending=("Docs",),
        )
    )
    assert body.split("\n")[:2] == [
        MARKER,
        f'<!-- logscan:summary {{"head": "{HEAD}", "base": "{BASE}", "new": 2, "fixed": 1, "unchanged": 19, '
        '"unverified": 3, "uncompared": 4, "accepted": 5, "failed_jobs": 2, "cancelled_jobs": 283, '
        '"pending_runs": 1} -->',
    ]


def test_the_described_head_is_read_from_the_opening_lines_alone():
    body = render_comment(report(baseline=None))
    assert summary_of(body)["base"] is None
    assert described_head(body) == described_head(body.replace("\n", "\r\n")) == HEAD
    assert described_head(f"Quoting:\n{body}") is None


def test_a_large_matrix_reads_as_one_cause_and_one_sentence():
    broken = tuple(failure(f"msvc 14.16, C++{n}", excerpt="error C2039", origin=Origin.NEW) for n in (14, 17))
    shown = page(
        failures=[*broken, *CANCELLED, failure("CI", Cause.DOWNSTREAM)],
        root_causes=(RootCause(failures=broken, shared="msvc 14.16"),),
    )
    assert shown.lines[1:-1] == [
        "❌ 2 jobs failed to build: every msvc 14.16 job, and no other. "
        "This is new: it does not happen on main.",
        "error C2039",
        "The 2 jobs",
        "283 jobs were cancelled, and CI failed only because other jobs did not pass.",
    ]
    assert "msvc 14.16, C++17" in shown.text


@pytest.mark.parametrize(
    ("origin", "said"),
    [
        (Origin.NEW, "This is new: it does not happen on main."),
        (Origin.BASE, "This also fails on main."),
        (Origin.FLAKY, "This is flaky: it came and went on one commit."),
    ],
)
def test_an_origin_links_its_evidence(origin, said):
    shown = page(failures=[failure(origin=origin, evidence_url=EVIDENCE)])
    assert said in shown.lines[1]
    assert shown.links[:2] == [JOB_URL, EVIDENCE]


def test_an_unknown_origin_is_not_guessed_at():
    assert page(failures=[failure()]).lines[1] == "❌ build failed to build."


def test_an_origin_that_only_some_jobs_have_is_not_claimed_for_all():
    both = (failure("a", origin=Origin.BASE), failure("b"))
    shown = page(failures=both, root_causes=(RootCause(failures=both),))
    assert shown.lines[1] == "❌ a and b failed to build. In 1 of them, this also fails on main."


@pytest.mark.parametrize(
    ("bucket", "fields", "url"),
    [
        ("new", {}, f"{HEAD}/src/io.c#L12"),
        ("uncompared", {}, f"{HEAD}/src/io.c#L12"),
        ("fixed", {}, f"{BASE}/src/io.c#L12"),
        ("unverified", {}, f"{BASE}/src/io.c#L12"),
        ("new", {"line": None}, f"{HEAD}/src/io.c"),
        ("new", {"path": "a (é)#?.c"}, f"{HEAD}/a%20%28%C3%A9%29%23%3F.c#L12"),
        ("new", {"path": "README.md"}, f"{HEAD}/README.md?plain=1#L12"),
        *(
            ("new", {"path": path}, None)
            for path in (None, "/usr/a.h", "C:/sdk/a.h", "../a.c", "a/../../b", "<stdin>", "***/a.c")
        ),
    ],
)
def test_a_place_links_to_the_commit_whose_lines_it_counts(bucket, fields, url):
    links = [link for link in page(**{bucket: (finding(**fields),)}).links if "/blob/" in link]
    assert links == ([f"{REPO}/blob/{url}"] if url else [])


def test_a_long_place_goes_under_its_message_so_that_the_table_stays_narrow():
    path = "lib/include/detail/containers/span.hpp"
    assert page(new=(finding(),)).lines[1:5] == ["New", "Where", "Jobs", "Id"]
    shown = page(new=(finding(path=path),))
    assert shown.lines[1:4] == ["New", "Jobs", "Id"]
    assert f"{path}:12" in shown.unfolded


def test_failures_that_the_base_has_too_come_last():
    old = [failure(f"old {n}", origin=Origin.BASE) for n in range(5)]
    assert page(failures=[*old, failure("mine")]).lines[4] == "❌ mine"


def test_many_jobs_show_as_a_count():
    shown = page(new=(finding(jobs=[f"leg {n}" for n in range(285)]),))
    assert "285 jobs" in shown.lines
    assert "leg" not in shown.text


def test_only_what_needs_action_is_in_the_open():
    shown = page(
        new=(TEST, NOTICE),
        uncompared=(finding("touched", on_changed_line=True, why="no base log"), finding("elsewhere")),
        fixed=(finding("mended"),),
        unverified=(finding("unreached", why="job cancelled"),),
        accepted=(finding("allowed", acceptance=Acceptance(target="x", user="maintainer", reason="legacy")),),
    )
    for words in ("test_io.py::test_read", "touched", "no base log", "1 not verified: job cancelled"):
        assert words in shown.unfolded
    for words in ("Node.js", "elsewhere", "mended", "unreached", "allowed", "maintainer: legacy"):
        assert words in shown.text
        assert words not in shown.unfolded


def test_differing_reasons_are_given_for_each_diagnostic():
    reasons = ["job cancelled", "log expired", "not recompiled"]
    shown = page(unverified=tuple(finding(why=why) for why in reasons))
    assert set(reasons) <= set(shown.text.split("\n"))


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"version_changes": (VersionChange(tool="gcc", base="13", head="14"),)}, "gcc went from 13 to 14"),
        ({"baseline": Baseline(commit=BASE, branch="main", distance=3)}, "baseline is 3 commits behind"),
        ({"pending": ("Docs", "Lint")}, "Still running: Docs and Lint."),
        ({"newer_head": "f" * 40}, "describes an older commit, 6c7924d"),
        (
            {"notes": (Note(text="{} has expired, as has {}.", quoted=("{}", "b")),)},
            "{} has expired, as has b.",
        ),
    ],
)
def test_what_limits_the_verdict_is_said_in_the_open(fields, said):
    assert said in page(**fields).unfolded


def test_help_lists_every_command_once():
    unknown = Answer(user="stranger", verb="help", note=Note(text="No command {}.", quoted=("dance",)))
    shown = page(answers=(unknown, Answer(user="author", verb="help")))
    assert shown.tags.count("table") == 1
    assert all(f"/logscan {verb}" in shown.text for verb in Verb)
    assert "No command dance." in shown.text


def test_explain_gives_the_full_text_the_jobs_and_the_reason():
    explained = finding(text="io.c:12: warning\n note: declared here", jobs=("gcc", "clang"), why="it moved")
    shown = page(new=(explained,), answers=(Answer(user="author", verb="explain", target="3fa9c1"),))
    assert " note: declared here" in shown.lines
    assert "It counts as new: it moved. Seen in gcc and clang." in shown.lines


def test_explain_says_when_an_id_is_unknown():
    shown = page(answers=(Answer(user="author", verb="explain", target="000000"),))
    assert "No diagnostic or failed job of this commit has the id 000000." in shown.lines


def test_a_refused_help_lists_no_commands():
    shown = [page(answers=(Answer(user="author", verb="help", refused=each),)) for each in (False, True)]
    assert ["/logscan rerun" in each.text for each in shown] == [True, False]


def test_a_refusal_says_why_and_explains_nothing():
    refused = Answer(
        user="stranger", verb="explain", target="3fa9c1", refused=True, note=Note(text="No access.")
    )
    shown = page(new=(finding(text="the full text"),), answers=(refused,))
    assert "🚫 /logscan explain 3fa9c1 from stranger was refused. No access." in shown.lines
    assert "the full text" not in shown.text


def omissions(text):
    return [int(number.replace(",", "")) for number in re.findall(r"([\d,]+) more not shown", text)]


def test_thousands_of_long_warnings_fit_with_true_counts():
    body = render_comment(report(new=findings(5000, "未使用の変数😀" * 100), fixed=(finding("mended"),)))
    shown = Page(body)
    assert 55_000 < len(body.encode()) < 65_535
    assert summary_of(body)["new"] == 5000
    assert shown.lines[0] == "🟡 logscan: 5,000 new warnings, 1 fixed"
    assert shown.unfolded.count("…") == 1
    assert omissions(shown.text) == [5000 - (shown.text.count("…") - 1)]
    assert "mended" in shown.text


def test_nothing_is_cut_while_it_fits():
    shown = page(new=findings(200))
    assert "warning 199" in shown.text
    assert not omissions(shown.text)


def test_hundreds_of_failures_leave_room_for_the_rest():
    failures = [failure(f"job {n}", excerpt=f"{'é' * 500}\n" * 20) for n in range(300)]
    answers = (Answer(user="author", verb="help"),)
    body = render_comment(report(failures=failures, new=findings(3), answers=answers))
    shown = Page(body)
    assert len(body.encode()) < 65_535
    assert shown.unfolded.count("Failed to build") == 6
    assert omissions(shown.text) == [300 - shown.text.count("Failed to build"), 300 - shown.tags.count("pre")]
    assert "warning 0 and 2 like it" in shown.unfolded
    assert "/logscan retry" in shown.unfolded


@pytest.mark.parametrize(
    ("fields", "news"),
    [
        ({"unchanged": findings(2), "new": (NOTICE,), "pending": ("Docs",)}, False),
        ({"failures": CANCELLED, "unverified": findings(1)}, False),
        ({"uncompared": findings(1), "baseline": None, "notes": (Note(text="No base run."),)}, False),
        ({"uncompared": findings(1, on_changed_line=True)}, True),
        ({"new": findings(1)}, True),
        ({"fixed": findings(1)}, True),
        ({"failures": [failure()]}, True),
        ({"complete": False}, True),
        ({"answers": (Answer(user="author", verb="help"),)}, True),
        ({"notes": (Note(text="{} is broken.", quoted=(".github/logscan.yml",)),)}, True),
    ],
)
def test_what_is_worth_a_first_comment_in_the_quiet_mode(fields, news):
    assert has_news(report(**fields)) is news


@pytest.mark.parametrize("colour", [False, True])
def test_a_terminal_gets_the_words_without_the_markup(colour):
    body = render_comment(
        report(failures=[failure()], new=(finding("a | [red]b"),), fixed=(finding("mended " * 30),))
    )
    drawn = comment_for_terminal(body, colour=colour, width=70)
    text = re.sub(r"\x1b\[[\d;]*m", "", drawn)
    assert (drawn != text) is colour
    assert text.startswith("🔴 logscan: 1 job failed, 1 new warning, 1 fixed\n")
    assert all(words in text for words in ("a.c:1: error: no", "a | [red]b", "src/io.c:12", "▾ 1 fixed"))
    assert text.count("mended") == 30
    assert not re.search(r"[<`*]|https:", text)
    assert max(map(len, text.split("\n"))) <= 70
