import gzip
import io
import json
import os
import pty
import re
import subprocess
import sys

import pytest

from bot.cli import main, progress
from tests.support.archives import REPORTS, job_log, junit, warning, write_files, zipped

BUCKETS = ("new", "fixed", "unchanged", "unverified", "uncompared")
LOGSCAN = [sys.executable, "-m", "bot"]


@pytest.fixture
def logscan(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, files):
        write_files(tmp_path, files)
        return main(command.split()), *capsys.readouterr()

    return run


def buckets(out):
    """Each bucket that is not empty, as its variables or tests."""
    result = json.loads(out)
    return {
        name: [d["test"] or d["message"].split("'")[1] for d in result[name]]
        for name in BUCKETS
        if result[name]
    }


def test_jobs_are_named_by_their_log_or_else_their_file(logscan):
    files = {
        "logs/1.txt": job_log("build (gcc)", "n"),
        "logs/sub/py-3.11.log": warning(),
        "old.log.gz": gzip.compress(warning()),
        "a/same.log": warning(),
        "b/same.log": warning(),
    }
    status, out, err = logscan("scan logs old.log.gz a/same.log b/same.log --format json", files)
    (diagnostic,) = json.loads(out)["diagnostics"]
    assert sorted(diagnostic["jobs"]) == ["a/same", "b/same", "build (gcc)", "old", "sub/py-3.11"]
    assert (status, err) == (0, "")


def test_a_dash_is_standard_input(logscan, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(junit())))
    assert json.loads(logscan("scan - --format json", {})[1])["diagnostics"][0]["test"] == "Shop.breaks"


def test_one_unreadable_file_is_named_and_the_rest_are_read(logscan):
    status, out, err = logscan(
        "scan logs --format json", {"logs/a.xml": junit()[:-5], "logs/b.log": warning()}
    )
    assert (status, len(json.loads(out)["diagnostics"])) == (0, 1)
    assert re.fullmatch(r"logscan: cannot read logs/a.xml: it is truncated.*\n", err)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "required: COMMAND"),
        ("scan", "required: PATH"),
        ("scan a.log --format yaml", "invalid choice"),
        ("serve --port 99999", "not a port"),
        ("scan gone.log lost.log", "gone.log: no such file"),
        ("scan site", "site: it holds no logs or reports"),
        ("scan a.log --matcher a.log", "matcher a.log: it is not valid JSON"),
        ("diff - -", "only once"),
        ("diff gone.log a.log", "gone.log: no such file"),
        ("diff a.log a.log --patch gone.diff", "gone.diff: no such file"),
        ("diff a.log a.log --patch a.log", "the patch a.log"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(logscan, command, cause):
    status, out, err = logscan(command, {"a.log": warning(), "site/index.html": b"<html></html>"})
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_matcher_file_teaches_it_a_tool(logscan):
    matcher = {"problemMatcher": [{"owner": "house", "pattern": [{"regexp": "^ouch (.+)", "message": 1}]}]}
    files = {"m.json": json.dumps(matcher).encode("utf-16"), "a.log": b"ouch it broke\n"}
    (found,) = json.loads(logscan("scan a.log --matcher m.json --format json", files)[1])["diagnostics"]
    assert (found["tool"], found["message"]) == ("house", "it broke")


@pytest.mark.parametrize(("gate", "expected"), [("", 0), ("--fail-on error", 0), ("--fail-on warning", 1)])
def test_two_single_files_pair_whatever_their_names(logscan, gate, expected):
    files = {"before.log": job_log("x", "a", "b"), "after.txt": job_log("y", "b", "c")}
    status, out, _ = logscan(f"diff before.log after.txt --format json {gate}", files)
    assert (status, buckets(out)) == (expected, {"new": ["c"], "fixed": ["a"], "unchanged": ["b"]})


def test_files_in_folders_pair_by_name_and_then_by_likeness(logscan):
    files = {
        "base/one.log": job_log("same", "a"),
        "base/two.log": job_log("same"),
        "base/111.log": job_log("lint (3.10, 23.1)", "b"),
        "head/one.txt": job_log("same", "a"),
        "head/two.txt": job_log("same", "c"),
        "head/999.log": job_log("lint (3.10, 24.4)", "b"),
    }
    assert buckets(logscan("diff base head --format json", files)[1]) == {
        "new": ["c"],
        "unchanged": ["a", "b"],
    }


def test_runs_archives_pair_by_job_name(logscan):
    base = zipped({"0_build.txt": job_log("build", "a"), "1_docs.txt": job_log("docs")})
    head = zipped({"0_docs.txt": job_log("docs", "b"), "1_build.txt": job_log("build")})
    _, out, _ = logscan("diff base.zip head.zip --format json", {"base.zip": base, "head.zip": head})
    assert buckets(out) == {"new": ["b"], "fixed": ["a"]}


def test_an_unreadable_side_is_never_fixed_or_new(logscan):
    files = {
        "base/a.xml": junit("a"),
        "head/a.xml": b"",
        "base/b.xml": junit()[:-5],
        "head/b.xml": junit("b"),
    }
    status, out, err = logscan("diff base head --format json --fail-on error", files)
    assert (status, buckets(out)) == (0, {"unverified": ["Shop.a"], "uncompared": ["Shop.b"]})
    assert err.count("cannot read") == 2


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("eslint.checkstyle.xml", b'<checkstyle><file name="src/cart.js"/></checkstyle>'),
        ("eslint.checkstyle.xml", b"<checkstyle/>"),
        ("eslint.sarif", b'{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"ESLint"}},"results":[]}]}'),
    ],
)
def test_a_clean_report_is_evidence_on_either_side(logscan, name, clean):
    files = {"faulty": (REPORTS / name).read_bytes(), "clean": clean}
    assert len(json.loads(logscan("diff faulty clean --format json", files)[1])["fixed"]) == 2
    assert len(json.loads(logscan("diff clean faulty --format json", files)[1])["new"]) == 2


@pytest.mark.parametrize(("line_end", "encoding"), [("\r\n", "utf-16"), ("\r", "utf-8-sig")])
def test_the_patch_is_followed_however_it_was_saved(logscan, line_end, encoding):
    patch = "diff --git a/src/io.c b/src/new.c\nrename from src/io.c\nrename to src/new.c\n"
    files = {
        "a": warning(),
        "b": warning().replace(b"io.c", b"new.c"),
        "p": patch.replace("\n", line_end).encode(encoding),
    }
    assert buckets(logscan("diff a b --patch p --format json", files)[1]) == {"unchanged": ["n"]}


def test_an_empty_patch_is_used_with_a_warning(logscan):
    status, out, err = logscan("diff a a --patch p --format json", {"a": warning(), "p": b""})
    assert (status, buckets(out)) == (0, {"unchanged": ["n"]})
    assert err == "logscan: the patch p is empty, so no file counts as changed\n"


def test_a_damaged_patch_is_refused_with_its_line(logscan):
    files = {"a": warning(), "p": b"--- a/src/io.c\n+++ b/src/io.c\n@@ -1,5 +1,5 @@\n one\n"}
    status, out, err = logscan("diff a a --patch p", files)
    assert (status, out) == (2, "")
    assert "at line 4, the hunk `@@ -1,5 +1,5 @@` does not have the lines" in err


@pytest.mark.parametrize(
    ("level", "severity"),
    [(" error ", "error"), ("Warning\t", "warning"), (" ", "warning"), ("Error.", "error")],
)
def test_a_sarif_level_is_read_however_it_was_typed(logscan, level, severity):
    results = [{"level": each, "kind": " fail", "message": {"text": each}} for each in (level, " note ")]
    report = json.dumps(
        {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": results}]}
    )
    found = json.loads(logscan("scan a.sarif --format json", {"a.sarif": report.encode()})[1])["diagnostics"]
    assert [each["severity"] for each in found] == [severity]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_utf_8_is_read(logscan):
    files = {"a\udcff.log": warning(), "b\udcfe.log": warning()}
    assert buckets(logscan("diff a\udcff.log b\udcfe.log --format json", files)[1]) == {"unchanged": ["n"]}
    assert json.loads(logscan("scan . --format json", {})[1])["diagnostics"][0]["jobs"] == [
        "a\ufffd",
        "b\ufffd",
    ]


def test_the_version_is_shown(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert re.fullmatch(r"logscan \d+\.\d+\S*\n", capsys.readouterr().out)


def test_scan_writes_plain_utf8_in_any_locale_and_imports_no_server():
    command = [sys.executable, "-X", "importtime", "-m", "bot", "scan", REPORTS / "ruff.log"]
    done = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "pricé".encode() in done.stdout
    assert b"\x1b" not in done.stdout
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "bot" in imported
    assert not imported & {"aiohttp", "asyncio", "sqlalchemy", "dbos", "gidgethub", "rich", "yaml"}


def test_a_closed_pipe_is_quiet():
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run(
        [*LOGSCAN, "scan", REPORTS / "ruff.sarif"], stdout=write_end, stderr=subprocess.PIPE
    )
    os.close(write_end)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_interrupt_is_quiet(logscan, monkeypatch):
    class Interrupted(io.BytesIO):
        def read(self, size=-1):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Interrupted()))
    assert logscan("scan -", {}) == (130, "", "")


@pytest.fixture
def on_terminal(monkeypatch):
    """Runs a command with one of its streams on a terminal, and returns what that shows."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def run(stream):
        screen, device = pty.openpty()
        with os.fdopen(device, "w") as terminal, os.fdopen(screen, "rb", 0) as shown:
            with monkeypatch.context() as patch:
                patch.setattr(sys, stream, terminal)
                main(["scan", str(REPORTS / "eslint.log")])
            print("<end>", file=terminal, flush=True)
            output = b""
            while b"<end>" not in output:
                output += shown.read(1 << 16)
            return output.partition(b"<end>")[0]

    return run


def test_a_terminal_gets_colour_unless_no_color_is_set(on_terminal, monkeypatch):
    assert b"\x1b[" in on_terminal("stdout")
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b[" not in on_terminal("stdout")


def test_only_long_work_shows_a_bar(on_terminal, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 3600)
    assert on_terminal("stderr") == b""
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    assert b"eslint.log" in on_terminal("stderr")


def test_a_file_of_many_jobs_that_is_read_in_part_is_named_once(logscan):
    jobs = "".join(f"leg {number}\nThe run was canceled by @maintainer.\n" for number in range(3))
    page = f"Triggered via push\nStatus Cancelled\nTotal duration 2m\n\nAnnotations\n\n3 errors\n{jobs}"
    status, _, err = logscan("scan page.txt", {"page.txt": page.encode()})
    assert (status, err.count("page.txt was read only in part")) == (0, 1)
