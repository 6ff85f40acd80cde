"""Tasks that run at once, each with a label before its lines."""

import pytest

from bot.scan.log import scan_blocks
from bot.scan.log_chunks import blocks
from tests.support.logs import EXIT, WORKSPACE, job, places, run, scan

MIXED = [
    "> concurrently npm:lint npm:types",
    f"[lint] {WORKSPACE}/src/a.js",
    "[types] src/b.ts(3,7): error TS2322: Wrong type.",
    "[lint]   4:1  error  Missing semicolon  semi",
    "[types]   src/c.c:9:1: error: part of the message above",
    "[types] src/b.ts(5,7): error TS2322: Wrong type.",
]


def test_a_message_runs_on_past_another_tasks_lines_and_leaves_them_to_be_read():
    assert places(scan(job(run("npm run check", *MIXED, EXIT)))) == [
        ("src/b.ts", 3),
        ("src/a.js", 4),
        ("src/b.ts", 5),
    ]


def test_a_tasks_claim_outlasts_the_end_of_a_block():
    filler = ["[docs] " + "x" * 2000] * 60
    log = job(run("npm run check", MIXED[0], *filler, *MIXED[1:4], *filler[:5], *MIXED[4:], *filler, EXIT))
    lines = b"".join(blocks([log.encode()])).splitlines(keepends=True)
    assert scan_blocks(lines) == scan(log)


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("src/b.ts(3,7): error TS2322: Wrong type.", "apps/web/src/b.ts"),
        ("src/c.c:3:1: error: expected ';'", "src/c.c"),
    ],
)
def test_a_packages_folder_holds_only_for_javascripts_tools(line, path):
    header = f"> web@1.0.0 build {WORKSPACE}/apps/web"
    assert places(scan(job(run("pnpm -F web build; make", header, line)))) == [(path, 3)]
