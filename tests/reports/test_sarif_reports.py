import json

import pytest

from bot.model.scan import UnreadableError
from tests.support.reports import read_report

RULES = [
    {
        "id": "A1",
        "defaultConfiguration": {"level": "error"},
        "messageStrings": {"m": {"text": "{{{1}}} {0}"}},
    },
    {"id": "A2", "defaultConfiguration": {"level": "note"}},
]


def sarif(results, **run):
    tool = {"driver": {"name": "Vet", "rules": RULES}, "extensions": [{"rules": [{"id": "X1"}]}]}
    return json.dumps({"runs": [{"results": results, "tool": tool, **run}], "version": "2.1.0"})


def result(artifact=None, **fields):
    place = {"artifactLocation": artifact or {"uri": "a.c"}, "region": {"startLine": 2}}
    return {"message": {"text": "bad"}, "locations": [{"physicalLocation": place}], **fields}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [("warning", None)]),
        ({"ruleId": "A1"}, [("error", "A1")]),
        ({"ruleId": "A1/sub"}, [("error", "A1/sub")]),
        ({"ruleIndex": 0}, [("error", "A1")]),
        ({"ruleIndex": -1}, [("warning", None)]),
        ({"rule": {"index": 0, "toolComponent": {"index": 0}}}, [("warning", "X1")]),
        ({"ruleId": "A1", "level": "warning", "suppressions": []}, [("warning", "A1")]),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, [("warning", None)]),
        ({"suppressions": [{"kind": "inSource"}]}, []),
        ({"ruleId": "A2"}, []),
        ({"level": "note"}, []),
        ({"ruleId": "A1", "kind": "pass"}, []),
        ({"ruleId": "A1", "kind": "review"}, []),
        ({"baselineState": "absent"}, []),
    ],
)
def test_a_results_level_and_rule(fields, expected):
    assert [(d.severity, d.code) for d in read_report(sarif([result(**fields)])).diagnostics] == expected


def test_an_invocation_may_change_a_rules_level():
    overrides = [{"descriptor": {"index": 1}, "configuration": {"level": "error"}}]
    text = sarif([result(ruleId="A2")], invocations=[{"ruleConfigurationOverrides": overrides}])
    assert [d.severity for d in read_report(text).diagnostics] == ["error"]


@pytest.mark.parametrize(
    ("artifact", "path"),
    [
        ({"uri": "src/a%20b%E2%82%AC.c"}, "src/a b€.c"),
        ({"uri": "file:///D:/a/demo/demo/src/100%2525.c"}, "src/100%25.c"),
        ({"uri": "a.c", "uriBaseId": "%UNKNOWN%"}, "a.c"),
        ({"uri": "a.c", "uriBaseId": "LIB"}, "lib/a.c"),
        ({"uri": "a.c", "uriBaseId": "SRCROOT"}, "server/a.c"),
        ({"uri": "stdio.h", "uriBaseId": "SYSTEM"}, "/usr/include/stdio.h"),
        ({"index": 0}, "lib/listed.c"),
    ],
)
def test_paths_are_resolved(artifact, path):
    bases = {
        "LIB": {"uri": "lib/", "uriBaseId": "REPO"},
        "REPO": {"uri": "file:///builds/demo/"},
        "SRCROOT": {"uri": "file:///home/runner/work/demo/demo/server/"},
        "SYSTEM": {"uri": "file:///usr/include/"},
    }
    artifacts = [{"location": {"uri": "listed.c", "uriBaseId": "LIB"}}]
    scan = read_report(sarif([result(artifact)], originalUriBaseIds=bases, artifacts=artifacts))
    assert [d.path for d in scan.diagnostics] == [path]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"id": "m", "arguments": ["first", "second"]}, "{second} first"),
        ({"text": "a {0} stays without arguments"}, "a {0} stays without arguments"),
        ({"text": "depends on [user input](1)\nMore."}, "depends on user input"),
    ],
)
def test_messages_are_filled_in(message, text):
    assert read_report(sarif([result(ruleId="A1", message=message)])).diagnostics[0].message == text


def test_the_source_is_the_results_whole_line():
    found = result()
    context = {"startLine": 1, "snippet": {"text": "int a;\nint b;\nint c;"}}
    found["locations"][0]["physicalLocation"]["contextRegion"] = context
    assert read_report(sarif([found])).diagnostics[0].source == "int b;"


@pytest.mark.parametrize(
    ("text", "finished"),
    [
        (sarif([]), {"vet"}),
        (sarif(None), set()),
        (sarif([], invocations=[{"executionSuccessful": False}]), set()),
    ],
)
def test_only_a_run_that_succeeded_is_evidence(text, finished):
    assert read_report(text).steps[0].finished == finished


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"$schema": "sarif-1.0.0", "version": "1.0.0", "runs": []}', "only version 2.1"),
        (sarif([result(locations="here")]), r"results\[0\].locations"),
        ('{"version": "2.1.0", "runs": null}', "no runs"),
    ],
)
def test_sarif_that_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_report(text)
