import json
import random
import re

import pytest

from bot.model.scan import ScanOptions, UnreadableError
from bot.scan.log import scan_log
from bot.scan.matcher_patterns import MatcherPattern
from bot.scan.matchers import load_matchers
from tests.support.archives import stamped

ONE_LINE = {
    "regexp": r"^(\w+) (\S+)@(\d+) (\w+) (.*)$",
    "severity": 1,
    "file": 2,
    "line": 3,
    "code": 4,
    "message": 5,
}
HEADING = {"regexp": r"^== (.+)$", "file": 1}
ITEM = {"regexp": r"^\s+(\d+)\) (.+)$", "line": 1, "message": 2}


def matcher(*patterns, **fields):
    return json.dumps({"problemMatcher": [{"owner": "house", "pattern": patterns, **fields}]})


def found(text, *lines):
    scan = scan_log([stamped(*lines)], ScanOptions(matchers=(text,)))
    return [(d.severity, d.path, d.line, d.code, d.message) for d in scan.diagnostics if d.tool == "house"]


def test_an_anchored_pattern_sees_the_line_without_its_stamp_marker_or_colour():
    lines = [
        "##[warning]\x1b[33mWARNING\x1b[0m src\\a.q@3 Q1 café",
        "notice a.q@4 Q2 fine",
        "Error a.q@0 Q3 no",
    ]
    assert found(matcher(ONE_LINE), *lines) == [
        ("warning", "src/a.q", 3, "Q1", "café"),
        ("error", "a.q", None, "Q3", "no"),
    ]


def test_several_patterns_match_consecutive_lines_only():
    lines = ["== a.q", " 1) one", " 2) two", "== b.q", "noise", " 3) three"]
    assert found(matcher(HEADING, ITEM, severity="warning"), *lines) == [("warning", "a.q", 1, None, "one")]


def test_a_loop_runs_for_as_long_as_it_matches():
    items = [f" {n}) fault" for n in range(1, 1001)]
    places = found(matcher(HEADING, ITEM | {"loop": True}), "== a.q", *items, "== b.q", " 7) x", "", " 8) y")
    assert [place[1:3] for place in places] == [*(("a.q", n) for n in range(1, 1001)), ("b.q", 7)]


def test_a_file_is_relative_to_its_from_path():
    text = matcher({"regexp": r"^(\S+) (.+) \[(.+)\]$", "file": 1, "message": 2, "fromPath": 3})
    assert found(text, r"A.cs bad [D:\a\demo\demo\lib\lib.csproj]")[0][1] == "lib/A.cs"


@pytest.mark.parametrize(
    "line", ["a.c:3:1: warning: unused [-Wunused]", "FAILED tests/test_a.py::test_b - no"]
)
def test_a_matcher_comes_before_the_built_in_parsers(line):
    assert [d.tool for d in scan_log([stamped(line)]).diagnostics] not in ([], ["house"])
    options = ScanOptions(matchers=(matcher({"regexp": r"^(?:a\.c|FAILED)(.+)", "message": 1}),))
    assert [d.tool for d in scan_log([stamped(line)], options).diagnostics] == ["house"]


def test_a_catastrophic_pattern_ends():
    text = matcher({"regexp": r"^((a+)+)$", "message": 1})
    assert found(text, "a" * 3000 + "!", "aa") == [("error", None, None, None, "aa")]


def test_the_runners_lenient_json_is_read():
    entry = '{"owner": "house", "pattern": [{"regexp": "//(.+),]", "message": 1,},]}'
    text = '\ufeff{"ProblemMatcher": [ // ours\n' + entry + "]}"
    assert found(text, "//odd,]")[0][4] == "odd"


@pytest.mark.parametrize(
    ("source", "line", "groups"),
    [
        (r"(?<first>a)(b)", "ab", ["b", "a"]),
        (r"\u2716 ([^]+)\Z", "✖ bad", ["bad"]),
        (r"(?>a+)(?#why)\/([\w-.]+)", "aa/b-c.d", ["b-c.d"]),
        (r"\e?[(](x)\cI", "(x\t", ["x"]),
    ],
)
def test_the_runners_syntax_is_adapted(source, line, groups):
    assert MatcherPattern(source).search(line)[1:] == groups


def test_a_trigger_never_hides_a_line_that_its_pattern_matches():
    rng = random.Random(3)
    atoms = ["a", "b", "ab", r"\.", ".", "[ab]", r"\w", "(a|bb)", "(?:ab|)", "(b(a)?)", r"\x61", "(?i:A)"]
    repeats = ["", "", "", "?", "*", "+", "{2}", "{0,2}", "+?", "|"]
    matched = 0
    for _ in range(500):
        pattern = MatcherPattern("".join(rng.choice(atoms) + rng.choice(repeats) for _ in range(4)))
        for line in ("".join(rng.choices("ab.", k=rng.randint(1, 7))) for _ in range(12)):
            if pattern.search(line):
                matched += 1
                assert re.search(pattern.trigger, line)
    assert matched > 1000


def test_a_trigger_passes_over_lines_without_the_patterns_words():
    trigger = MatcherPattern(r"^(.+):(\d+): (error|warning) (.+)$").trigger
    assert [bool(re.search(trigger, line)) for line in ("a:1: error x", "a:1: fine x")] == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n\nnope", "not valid JSON.*line 3"),
        ("[]", "problemMatcher"),
        (matcher(ITEM, owner=""), "owner"),
        (matcher(HEADING), 'sets "message"'),
        (matcher(ITEM, severity="grave"), "severity"),
        (matcher(HEADING, ITEM | {"line": 3}), 'pattern 2 of "house": "line" must be .* 0 to 2'),
        (matcher(ITEM | {"loop": True}), "loop"),
        (matcher({"regexp": "(a", "message": 1}), "not valid: missing"),
        (matcher({"regexp": "(?!a)(b)", "message": 1}), "look-around"),
        (matcher({"regexp": r"(a)\1", "message": 1}), "back-reference"),
        (matcher({"regexp": "(.{1,900})", "message": 1}), "too large"),
        (matcher({"regexp": "[" * 1001, "message": 0}), "longer than 1,000"),
        (matcher(*[ITEM] * 101), "more than 100 patterns"),
    ],
    ids=range(13),
)
def test_a_broken_file_names_the_cause(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        load_matchers(text)
