import json
import re
import subprocess
import sys

import pytest

from bot.compare.inventory import take_inventory
from bot.model.jobs import Job
from bot.model.scan import Cause, Kind, Severity
from bot.model.verdict import Acceptance, Inventory, Note, Origin, RootCause
from bot.report.comment import render_comment
from bot.report.formats import render
from tests.support.logs import action, job, scan
from tests.support.shared import ROOT
from tests.support.verdicts import BASE, HEAD, Page, failure, finding, report, verdict

UNUSED = finding(code="-Wunused-variable", column=7)
TEST = finding(
    "1 != 2", id="b20e77", tool="pytest", kind=Kind.TEST, severity=Severity.ERROR, test="t", path=None
)
FAILURE = failure(origin=Origin.NEW)
INVENTORY = Inventory(
    findings=(UNUSED, TEST), failures=(FAILURE,), root_causes=(RootCause(failures=(FAILURE,)),)
)
BUCKETS = {
    "new": (UNUSED,),
    "fixed": (finding("mended"),),
    "unchanged": (finding("old"),),
    "unverified": (finding("unreached", why="job cancelled"),),
    "uncompared": (finding("unmatched", why="no base log"),),
    "accepted": (finding("allowed", acceptance=Acceptance(target="x", user="maintainer", reason="legacy")),),
}


def test_a_scan_as_json_has_exactly_the_documented_fields():
    output = json.loads(render(INVENTORY, "json"))
    assert list(output) == ["schema", "diagnostics", "failures"]
    assert output["schema"] == 1
    assert output["diagnostics"][0] == {
        "id": "3fa9c1",
        "tool": "gcc",
        "kind": "code",
        "severity": "warning",
        "code": "-Wunused-variable",
        "message": "unused variable 'n'",
        "path": "src/io.c",
        "line": 12,
        "column": 7,
        "test": None,
        "jobs": ["build"],
    }
    assert output["failures"] == [
        {"job": "build", "cause": "build", "excerpt": FAILURE.excerpt, "origin": "new"}
    ]


def test_a_comparison_as_json_has_each_diagnostic_in_its_list():
    output = json.loads(render(verdict(**BUCKETS), "json"))
    assert list(output) == ["schema", *BUCKETS, "failures"]
    assert all(output[name][0]["message"] == found[0].diagnostic.message for name, found in BUCKETS.items())
    assert output["unverified"][0]["why"] == "job cancelled"
    assert (output["accepted"][0]["accepted_by"], output["accepted"][0]["reason"]) == ("maintainer", "legacy")


def test_a_pull_request_as_json_names_its_commits():
    notes = (Note(text="{} has expired.", quoted=("lint",)),)
    output = json.loads(render(report(pending=("Docs",), notes=notes), "json"))
    assert [output[key] for key in ("head", "base", "pending_runs")] == [HEAD, BASE, 1]
    assert output["notes"] == ["lint has expired."]


def test_json_keeps_any_text_and_needs_no_particular_encoding():
    output = render(Inventory(findings=(finding("é\x1b\n\u202e"),)), "json")
    assert output.isascii()
    assert json.loads(output)["diagnostics"][0]["message"] == "é\x1b\n\u202e"


def test_a_scan_as_text():
    assert render(INVENTORY, "text").splitlines() == [
        "build failed to build. This is new: it does not happen on the base.",
        "  | a.c:1: error: no",
        f"  {FAILURE.job.url}",
        "",
        "failed: t: 1 != 2 (pytest, b20e77)",
        "src/io.c:12:7: warning: unused variable 'n' [-Wunused-variable] (gcc, 3fa9c1)",
        "",
        "1 job failed, 1 test failure, 1 warning",
    ]
    assert render(Inventory(), "text") == "no diagnostics\n"


def test_a_comparison_as_text_opens_with_what_is_new_and_ends_with_the_verdict():
    lines = render(verdict(**BUCKETS), "text").splitlines()
    assert [line for line in lines if line and not line.startswith(" ")] == [
        "New",
        "Fixed",
        "Accepted",
        "Not compared: no base log",
        "Not verified: job cancelled",
        "1 new warning, 1 fixed, 1 accepted, 1 not compared, 1 not verified (1 unchanged)",
    ]


def test_brief_text_counts_the_rest_of_a_long_group():
    alike = Inventory(findings=tuple(finding(code="E501", line=line) for line in range(1, 41)))
    assert render(alike, "text").count("[E501]") == 40
    brief = render(alike, "text", brief=True)
    assert (brief.count("[E501]"), "and 35 more" in brief) == (5, True)


def test_a_notice_that_failed_the_job_is_told_once():
    log = job(action("demo/labels@v1", "##[error]Every pull request needs a label."))
    text = render(take_inventory([Job(name="labels", scan=scan(log))]), "text")
    assert text.count("needs a label") == 1


def test_a_pull_request_as_text_names_jobs_commits_and_what_still_runs():
    text = render(report(new=(UNUSED,), pending=("Docs",), failures=[failure("b", Cause.CANCELLED)]), "text")
    for words in ("in build)", "b was cancelled.", "Still running: Docs.", "6c7924d against main at 1a2b3c4"):
        assert words in text


@pytest.mark.parametrize("subject", [INVENTORY, report(failures=[FAILURE], **BUCKETS)])
def test_colour_changes_no_word(subject):
    coloured, text = render(subject, "text", colour=True), render(subject, "text")
    assert coloured != text
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == text


def test_markdown_for_a_pull_request_is_its_comment():
    assert render(report(**BUCKETS), "markdown") == render_comment(report(**BUCKETS)) + "\n"


@pytest.mark.parametrize("subject", [INVENTORY, verdict(failures=[FAILURE], **BUCKETS)])
def test_markdown_for_local_logs_has_no_marker_and_links_no_file(subject):
    page = Page(render(subject, "markdown"))
    assert "logscan: 1 job failed" in page.lines[0]
    assert {"src/io.c:12", FAILURE.excerpt} <= set(page.lines)
    assert (page.comments, set(page.links)) == ([], {FAILURE.job.url})


def sarif(subject):
    log = json.loads(render(subject, "sarif"))
    assert log["version"] == "2.1.0"
    return {run["tool"]["driver"]["name"]: run for run in log["runs"]}


def test_sarif_has_a_run_for_each_tool_and_one_for_failed_jobs():
    runs = sarif(INVENTORY)
    (warning,), (test,) = runs["gcc"]["results"], runs["pytest"]["results"]
    assert (
        runs["gcc"]["tool"]["driver"]["rules"] == [{"id": warning["ruleId"]}] == [{"id": "-Wunused-variable"}]
    )
    assert warning["locations"][0]["physicalLocation"]["region"] == {"startLine": 12, "startColumn": 7}
    assert (test["level"], test["message"], "locations" in test) == ("error", {"text": "t: 1 != 2"}, False)
    (notification,) = runs["logscan"]["invocations"][0]["toolExecutionNotifications"]
    assert notification["message"]["text"] == FAILURE.excerpt
    assert sarif(Inventory())["logscan"]["results"] == []


def test_sarif_gives_a_baseline_state_only_where_it_is_known():
    results = {result["message"]["text"]: result for result in sarif(verdict(**BUCKETS))["gcc"]["results"]}
    assert {text: result.get("baselineState") for text, result in results.items()} == {
        "unused variable 'n'": "new",
        "allowed": "new",
        "old": "unchanged",
        "unmatched": None,
        "mended": "absent",
    }
    assert [text for text, result in results.items() if "suppressions" in result] == ["allowed"]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        ("a b/é:#.c", "a%20b/%C3%A9%3A%23.c"),
        ("/usr/a.h", "file:///usr/a.h"),
        ("C:/a b.h", "file:///C:/a%20b.h"),
    ],
)
def test_sarif_writes_a_path_as_a_uri_and_no_line_zero(path, uri):
    (result,) = sarif(Inventory(findings=(finding(path=path, line=0),)))["gcc"]["results"]
    location = result["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], "region" in location) == (uri, False)


def test_text_and_json_import_no_library_that_a_scan_does_not_need():
    script = (
        "import sys, bot.compare.inventory; before = set(sys.modules);"
        "from bot.model.verdict import Inventory; from bot.report.formats import render;"
        "render(Inventory(), 'text'); render(Inventory(), 'json');"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["bot"]
