"""The fixes that tools print. The logs are real, and a line that is not listed must have no fix."""

import json
from pathlib import Path

import pytest

from bot.compare.inventory import take_inventory
from bot.model.jobs import Job
from bot.report.json_format import render_json
from bot.report.sarif import render_sarif
from bot.scan.reports.sarif import read_sarif
from tests.support.logs import scan

LOGS = Path(__file__).resolve().parents[1] / "fixtures" / "fixes"
# Line 4 has a warning with two ways out, and line 5 has wide characters before its fault.
CLANG = {3: '\tprintf("%ld\\n", n);\n', 4: "    if (n = 2) return total;\n", 7: "    return 0;\n"}


def fixes(scanned):
    return {each.line: each.text for found in scanned.diagnostics for each in found.fix}


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("clang", CLANG),
        ("clang-parseable", CLANG),
        ("clang-no-gutter", CLANG),
        (
            "gcc",
            CLANG | {2: "#include <stdlib.h>\nint add(int total, long n) {\n", 3: CLANG[3].expandtabs()},
        ),
        (
            "clippy",
            {2: "\t1\n", 5: "    let v = [one()];\n", 6: '    if v.is_empty() { println!("none"); }\n'},
        ),
        # Line 4 has a placeholder. Line 6 has one too, and a choice of imports.
        ("rustc", {1: "use std::collections::HashMap;\n", 3: '    let s: String = "a".to_string();\n'}),
        ("gofmt", {2: "\nfunc main() {\n\tx := 1\n\t_ = x\n"}),
    ],
)
def test_a_fix_is_whole_lines(log, expected):
    assert fixes(scan((LOGS / f"{log}.log").read_bytes())) == expected


BLACK = "--- a.py\t2026-01-01 10:00:00.000001+00:00\n+++ a.py\t2026-01-01 10:00:01.000001+00:00\n"


@pytest.mark.parametrize(
    ("hunks", "expected"),
    [
        ("@@ -1,2 +1,2 @@\n-x='''a  \n+x = '''a  \n '''\n", {1: "x = '''a  \n"}),
        ("@@ -1 +1 @@\n-key='***'\n+key = '***'\n", {}),
        ("@@ -1 +1 @@\n-a=1\n+a = 1\n@@ -9 +9,2 @@\n-b=1\n+b = 1\nthe log ends\n", {}),
        ("@@ -1,300 +1,300 @@\n" + "-a=1\n" * 300 + "+a = 1\n" * 300, {}),
    ],
    ids=["trailing blanks", "masked", "cut", "too long"],
)
def test_a_diff_is_kept_exactly_or_not_at_all(hunks, expected):
    scanned = scan(BLACK + hunks)
    assert [each.path for each in scanned.diagnostics] == ["a.py"]
    assert fixes(scanned) == expected


def test_an_unsafe_fix_of_ruffs_is_none():
    finding = "F841 {}Never used\n --> a.py:2:1\n  |\n2 | b = 1\n  | ^\n  |\n"
    finding += "help: Remove\n  |\n1 | a\n  - b = 1\n  |\n"
    assert fixes(scan(finding.format("[*] "))) == {2: ""}
    assert fixes(scan(finding.format(""))) == {}


def inventory(log):
    return take_inventory([Job(name="job", scan=scan((LOGS / f"{log}.log").read_bytes()))])


def test_json_gives_one_range_as_fix_and_several_as_fixes():
    [one], [several] = (
        json.loads(render_json(inventory(log)))["diagnostics"] for log in ("gofmt", "rustfmt")
    )
    assert one["fix"] == {
        "path": "m.go",
        "line": 2,
        "end_line": 4,
        "text": "\nfunc main() {\n\tx := 1\n\t_ = x\n",
    }
    assert "fix" not in several
    assert [(each["line"], each["end_line"]) for each in several["fixes"]] == [(1, 2), (6, 12)]


@pytest.mark.parametrize("log", ["rustc", "rustfmt"])
def test_fixes_survive_sarif(log):
    found = inventory(log)
    written = {each.line: each.text for finding in found.findings for each in finding.diagnostic.fix}
    assert fixes(read_sarif([render_sarif(found)])) == written != {}


def test_a_sarif_fix_becomes_whole_lines_where_the_report_quotes_them():
    file, region = {"uri": "a.c"}, {"startLine": 2, "startColumn": 9, "endColumn": 15}
    context = {"startLine": 1, "snippet": {"text": "int length;\nint n = lenght;\n"}}
    change = {
        "artifactLocation": file,
        "replacements": [{"deletedRegion": region, "insertedContent": {"text": "length"}}],
    }
    place = {"artifactLocation": file, "region": region, "contextRegion": context}

    def read(count):
        result = {
            "locations": [{"physicalLocation": place}],
            "fixes": [{"artifactChanges": [change]}] * count,
        }
        return fixes(read_sarif([json.dumps({"version": "2.1.0", "runs": [{"results": [result]}]})]))

    assert read(1) == {2: "int n = length;\n"}
    assert read(2) == {}
