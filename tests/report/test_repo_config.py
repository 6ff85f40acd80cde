import json
import random
import re
from dataclasses import fields

import jsonschema
import pytest
import yaml

from bot.limits import MAX_CONFIG_BYTES
from bot.model.scan import Severity
from bot.repo_config import CommentMode, Ignore, RepoConfig, RetryMode, parse_config
from bot.report.quoting import note_phrase, plain
from tests.support.shared import ROOT
from tests.support.verdicts import finding

PATH = ".github/logscan.yml"
CLEAN = "comment: on-change\nfail-on: error\nignore:\n  codes: [E501]\nmatchers: [ci/é.json]\n"
MEANT = RepoConfig(
    comment=CommentMode.ON_CHANGE,
    fail_on=Severity.ERROR,
    ignore=Ignore(codes=("E501",)),
    matchers=("ci/é.json",),
)
SCHEMA = json.loads((ROOT / "docs/logscan.schema.json").read_text(encoding="utf-8"))


def parse(text):
    config, notes = parse_config(text if isinstance(text, bytes) else text.encode(), PATH)
    return config, [plain(note_phrase(note)) for note in notes]


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN,
        *(
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("  ", "\t").replace(": ", ":\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("-", "_"),
        CLEAN.replace("fail-on: error", "failOn: Errors").replace("on-change", "On Change"),
        CLEAN.replace("ignore", "IGNORE").replace("codes", "code"),
        CLEAN.replace("[", "").replace("]", ""),
        CLEAN.replace("[E501]", "\n  - E501\n  -\n  - E501\n  paths:\n  jobs: []"),
        CLEAN.replace("ci/", ".\\ci\\"),
        f"---\n# Settings\n\n{CLEAN}---\n",
    ],
)
def test_the_file_means_the_same_however_it_is_saved_or_typed(typed):
    assert parse(typed) == (MEANT, [])


@pytest.mark.parametrize(
    "typed", ["", "\n# later\n", "---\n", "{}", "comment:\nfail-on: ~\nignore: null\nmatchers:", "ignore: []"]
)
def test_saying_nothing_gives_the_defaults(typed):
    assert parse(typed) == (RepoConfig(), [])


def test_words_that_yaml_reads_as_booleans_or_numbers_are_taken_as_typed():
    config, notes = parse("comment: off\nfail-on: no\nignore: {codes: [0401, 1.10], jobs: [on, 3.10]}")
    ignore = Ignore(codes=("0401", "1.10"), jobs=("on", "3.10"))
    assert (config, notes) == (RepoConfig(comment=CommentMode.NEVER, ignore=ignore), [])


def test_codes_may_be_one_line_with_commas():
    assert parse("ignore:\n  codes: E501, W291")[0].ignore.codes == ("E501", "W291")


@pytest.mark.parametrize(
    ("typed", "line", "cause"),
    [
        ("\ncoment: never", 2, "unknown key coment has no effect. Did you mean comment?"),
        ("colour: red", 1, "The choices are comment, fail-on, ignore, matchers, retry."),
        ("ignore:\npaths: [a]", 2, "Indent it under ignore:"),
        ("ignore:\n  fail-on: error", 2, "does not belong under ignore:"),
        ("fail-on: eror", 1, "fail-on cannot be eror, so never applies. Did you mean error?"),
        ("fail-on: true", 1, "The choices are never, error, warning."),
        ("fail-on: [error, warning]", 1, "fail-on takes one word"),
        ("fail-on:error", 1, "a space after the colon"),
        ("ignore: [E501]", 1, "expected keys, such as codes:"),
        ("comment: never\n\ncomment: always", 3, "comment is set twice"),
        ("ignore:\n  paths:\n    - *.c", 3, "must be in quotes"),
        ("ignore:\n  paths:\n    - **/gen", 3, "must be in quotes"),
        ("ignore:\n  messages:\n    - note: this", 3, "put quotes around one that holds a colon"),
        ("ignore:\n  jobs: [build (gcc, 13)]", 2, "a comma splits it"),
        ("ignore:\n  paths: ['!src']", 2, "exclamation mark"),
        ("\nmatchers: [a,\n\n\n", 2, "not valid YAML"),
        ('\ncomment: "never\n\n\n', 2, "not valid YAML"),
        ("comment: never\nfail-on\nmatchers: []", 2, "not valid YAML"),
        ("comment: never\n\x07", 2, "does not allow the character"),
        ('comment: "\\UFFFFFFFF"', 1, "out of range"),
        ("comment: never\n---\nfail-on: error", 3, "a second document"),
        ("matchers: !!python/object/apply:os.system [[x]]", 1, "it must be text"),
        pytest.param("- " * 2000, 1, "nested too deeply", id="deep"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), 1, "limit of 64 KB", id="large"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(typed, line, cause):
    config, (note, *_) = parse(typed)
    assert config == RepoConfig()
    assert note.startswith(f"{PATH}, line {line}: ")
    assert cause in note


def test_a_fault_costs_only_its_own_setting():
    config, notes = parse(CLEAN.replace("[E501]", "[E501, [x]]\n  pahts: [a]") + "extra: 1")
    assert (config, len(notes)) == (MEANT, 3)


def test_aliases_are_followed_and_never_expanded():
    levels = [f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 40)]
    config, notes = parse("\n".join(["k0: &a0 [x]", *levels, "ignore: {jobs: *a0, paths: *a39}"]))
    assert config.ignore == Ignore(jobs=("x",))
    assert len(notes) == 10


def test_no_damage_to_the_file_raises_and_every_note_is_whole():
    rng = random.Random(2)
    for _ in range(400):
        data = bytearray(CLEAN.encode())
        for _ in range(rng.randint(1, 4)):
            data.insert(rng.randrange(len(data)), rng.choice(b"\0\t\n !\"#%&'*,-:<>?@[\\]`{|}\xff"))
        config, notes = parse_config(bytes(data), PATH)
        assert not config.ignore.hides(finding(code="other").diagnostic)
        assert all(note.text.count("{}") == len(note.quoted) for note in notes)


@pytest.mark.parametrize(
    ("glob", "hidden", "shown"),
    [
        ("vendor", ["vendor/a.c", "lib/vendor/x/a.c"], ["vendors/a.c", "Vendor/a.c"]),
        ("vendor/", ["vendor/a.c", "lib/vendor/a.c"], ["vendor.c"]),
        ("/vendor", ["vendor/a.c"], ["lib/vendor/a.c"]),
        ("./lib/gen", ["lib/gen/a.c"], ["x/lib/gen/a.c"]),
        ("lib\\gen\\*", ["lib/gen/a/b.c"], ["lib/a.c"]),
        ("*.pb.go", ["a.pb.go", "x/y/a.pb.go"], ["a_pb.go"]),
        ("src/*.c", ["src/a.c"], ["src/x/a.c"]),
        ("src/**/*.{c,h}", ["src/a.c", "src/x/y/a.h"], ["src/a.cc"]),
        ("**/gen/**", ["gen/a", "x/gen/y/a"], ["regen/a"]),
        ("/usr/include/**", ["/usr/include/a.h"], ["include/a.h"]),
        ("v[0-9]/?.c", ["v1/é.c"], ["vx/a.c", "v1/ab.c"]),
        ("v[!0-9]", ["vx"], ["v1"]),
        ("app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/id/page.tsx"]),
        ("[z-a](+", ["[z-a](+"], ["b(+", "\ud800"]),
        ("*a" * 40 + "b", ["a" * 40 + "b"], ["a" * 5000]),
    ],
)
def test_path_globs(glob, hidden, shown):
    hides = Ignore(paths=(glob,)).hides
    assert [path for path in [*hidden, *shown, None] if hides(finding(path=path).diagnostic)] == hidden


@pytest.mark.parametrize(
    ("glob", "name", "hidden"),
    [
        ("build [gcc]", "build [gcc]", True),
        ("build [gcc*]", "build [gcc-13]", True),
        ("build [gcc]", "build [clang]", False),
        ("nightly*", "Nightly / test (3.13)", True),
        ("test (3.1?)", "test (3.13)", True),
        ("lint", "lint-docs", False),
    ],
)
def test_name_globs(glob, name, hidden):
    assert Ignore(jobs=(glob,)).hides_job(name) is hidden
    assert Ignore(artifacts=(glob,)).hides_artifact(name) is hidden


def test_a_diagnostic_is_hidden_by_its_code_or_its_message():
    hides = Ignore(codes=("-Wdeprecated*",), messages=("*is old*",)).hides
    assert hides(finding(code="-Wdeprecated-copy").diagnostic)
    assert hides(finding("a/b\nis old now").diagnostic)
    assert not hides(finding("-Wdeprecated").diagnostic)


@pytest.mark.parametrize("glob", ["Nightly build", "nightly.yml", ".github/workflows/night*"])
def test_a_workflow_is_hidden_by_its_name_or_its_file(glob):
    hides = Ignore(workflows=(glob,)).hides_workflow
    assert hides("Nightly build", ".github/workflows/nightly.yml")
    assert not hides("CI", ".github/workflows/ci.yml")


def test_the_schema_has_the_parsers_keys_and_choices():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    keys = SCHEMA["properties"]
    assert list(keys) == [each.name.replace("_", "-") for each in fields(RepoConfig)]
    assert list(keys["ignore"]["properties"]) == [each.name for each in fields(Ignore)]
    assert [parse(f"comment: {word}")[0].comment for word in keys["comment"]["enum"]] == list(CommentMode)
    assert {parse(f"fail-on: {word}")[0].fail_on for word in keys["fail-on"]["enum"]} == {None, *Severity}
    assert [parse(f"retry: {word}")[0].retry for word in keys["retry"]["enum"]] == list(RetryMode)


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN,
        "",
        "ignore:\nmatchers: a.json",
        "ignore: {codes: [4996], paths: vendor, jobs: }",
        "coment: never",
        "comment: often",
        "ignore: [a]",
        "ignore: {files: [a]}",
        "ignore: {paths: ['!a']}",
        "matchers: [{a: b}]",
    ],
)
def test_the_schema_accepts_what_the_parser_does(typed):
    assert jsonschema.Draft7Validator(SCHEMA).is_valid(yaml.safe_load(typed)) == (not parse(typed)[1])


def test_the_manuals_example_is_valid():
    manual = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    example = re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]
    jsonschema.validate(yaml.safe_load(example), SCHEMA)
    config, notes = parse(example)
    assert (config.fail_on, notes) == (Severity.ERROR, [])
