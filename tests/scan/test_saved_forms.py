"""A log gives one result, however it was saved, coloured or wrapped."""

import codecs
from dataclasses import replace

import pytest

from bot.model.scan import Outcome
from bot.scan.detect_and_scan import scan_text
from tests.support.logs import ERROR, EXIT, STAMP, WARNING, checkout, job, places, run, scan

OUTPUT = [
    "src/io.c:12:7: warning: unused variable ‘né’ [-Wunused-variable]",
    "   12 |   int né;",
    "      |       ^~",
    ERROR,
]
RUST = ["warning: unused variable: `n`", " --> src/main.rs:2:9", "  |", "2 |     let n = 1;", ""]
LOG = job(checkout(), run("make", *OUTPUT, EXIT))


def coloured(text, escape):
    text = text.replace("warning", f"{escape}[01;35m{escape}[Kwarning{escape}(B{escape}[m")
    return text.replace(":12:", f"{escape}[0m:{escape}[38;5;12m12{escape}[0m:")


FORMS = {
    "crlf": LOG.replace("\n", "\r\n").encode(),
    "crlf twice": LOG.replace("\n", "\r\r\n").encode(),
    "cr": LOG.replace("\n", "\r").encode(),
    "no last line end": LOG.rstrip().encode(),
    "bom": LOG.encode("utf-8-sig"),
    "bom on every line": LOG.replace("\n", "\n\ufeff").encode(),
    "utf-16": LOG.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + LOG.encode("utf-16-be"),
    "utf-16 without bom": LOG.encode("utf-16-le"),
    "utf-16 big-endian without bom": LOG.encode("utf-16-be"),
    "utf-32": LOG.encode("utf-32"),
    "windows-1252": LOG.encode("cp1252"),
    "title line": f"Log of the nightly build\n\n{LOG}".encode(),
    "blank lines around": f"\n\n{LOG}\n\n".encode(),
    "double spaced": LOG.replace("\n", "\n\n").encode(),
    "trailing spaces": LOG.replace("\n", "  \n").encode(),
    "no-break spaces": LOG.replace(" ", "\N{NO-BREAK SPACE}").encode(),
    "no stamps": LOG.replace(STAMP, "").encode(),
    "colour": coloured(LOG, "\x1b").encode(),
    "colour spelt out": coloured(LOG, "\x1b").replace("\x1b", "^[").encode(),
    "links": LOG.replace(
        "-Wunused-variable", "\x1b]8;;https://a.test/\a-Wunused-variable\x1b]8;;\a"
    ).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_another_way_of_saving_gives_the_same_scan(form):
    clean = scan(LOG)
    assert places(clean) == [("src/io.c", 12), ("src/io.c", 20)]
    assert scan_text([FORMS[form]]) == (clean,)


@pytest.mark.parametrize(
    ("announcement", "prefix"),
    [
        ("", "[10:25:46] "),
        ("", "2026-03-01 10:25:46,038 "),
        ("", "[2026-03-01T10:25:46.038Z] "),
        ("", "#12 3.456 "),
        (" > [build 4/5] RUN make:", "3.456 "),
        ("", "builder-1  | "),
        ("Attaching to database, builder", "builder   | "),
        ("", "  12>"),
        ("", "[INFO] [stderr] "),
        ("", "2026-03-01T10:25:46.038+0000 [ERROR] [system.err] "),
        ("", "C/C++: "),
        ("", "     [exec] "),
        ("7: Test command: /usr/bin/make", "7: "),
        ("@demo/core:build: cache miss, executing 3fa9c1", "@demo/core:build: "),
        ("@demo/core: $ make", "@demo/core: "),
        ("  Running command Building wheel for demo (pyproject.toml)", "  "),
        ("  ╰─> [9 lines of output]", "      "),
        ("      [stderr]", "      "),
        ("  --- stderr", "  "),
        ("#9 1.204   ╰─> [9 lines of output]", "#9 1.205       "),
    ],
)
def test_a_wrappers_prefix_is_taken_off(announcement, prefix):
    wrapped = scan(job(run("./build", announcement, *(prefix + line for line in RUST + OUTPUT))))
    plain = scan(job(run("./build", *RUST, *OUTPUT)))
    assert places(wrapped) == [("src/main.rs", 2), ("src/io.c", 12), ("src/io.c", 20)]
    unwrapped = [(replace(each, package=""), each.text) for each in wrapped.diagnostics]
    assert unwrapped == [(each, each.text) for each in plain.diagnostics]


def test_pnpms_prefix_names_the_folder():
    log = job(run("pnpm -r build", "packages/core build$ make", f"packages/core build: {WARNING}"))
    assert places(scan(log)) == [("packages/core/src/io.c", 12)]


def test_rustwides_log_is_read_without_its_line_breaks():
    lines = [f"[INFO] [stderr] {line}" for line in ["Checking demo v0.1.0", *RUST]]
    joined = " ".join(" ".join(lines).split())
    assert scan(joined).diagnostics == scan("\n".join(lines)).diagnostics
    assert places(scan(joined)) == [("src/main.rs", 2)]


def test_a_run_saved_by_gh_gives_a_scan_for_each_job():
    logs = {"build (gcc)": LOG, "docs / html": job(run("make html", WARNING))}
    lines = (
        f"{name}\tUNKNOWN STEP\t{line}\n" for name in logs for line in f"\ufeff{logs[name]}".splitlines()
    )
    scans = scan_text(["".join(lines).encode()])
    assert [(each.job_name, each.outcome) for each in scans] == [
        ("build (gcc)", Outcome.FAILED),
        ("docs / html", Outcome.PASSED),
    ]
    assert [each.diagnostics for each in scans] == [scan(log).diagnostics for log in logs.values()]
