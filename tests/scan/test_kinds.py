"""The kind of a failure that no parser explains, and the lines that are quoted for it."""

import pytest

from bot.model.scan import EXCERPT_LINES, Cause
from tests.support.logs import EXIT, action, job, run, scan

CHATTER = [f"copying file {number}" for number in range(60)]
ASSERTION = "till: till.c:12: main: Assertion `total == 3' failed."
ISTANBUL = [
    "File      | % Stmts | % Branch | % Funcs | % Lines | Uncovered Line #s",
    "All files |   97.12 |    91.66 |     100 |   97.12 |",
    " cart.js  |   99.01 |      100 |     100 |   99.01 | 7",
    *(f" m{number}.js    |     100 |      100 |     100 |     100 |" for number in range(50)),
    " till.js  |   81.25 |       50 |     100 |   81.25 | 14-16",
]
COVERAGE_PY = [
    "Name      Stmts   Miss  Cover   Missing",
    "cart.py      10      0   100%",
    "till.py      16      3    81%   14-16",
    "TOTAL        26      3    88%",
]


def breakdown(script, *output):
    return scan(job(run(script, *output, EXIT))).breakdown


@pytest.mark.parametrize(
    ("script", "output", "cause"),
    [
        ("make check", [ASSERTION, "make: *** [Makefile:9: check] Aborted (core dumped)"], Cause.TEST),
        ("make check", [ASSERTION, "make: *** [Makefile:9: check] Error 134"], Cause.TEST),
        ("make", ["AssertionError: 2 is not 3", "make: *** [Makefile:9: all] Error 1"], Cause.TEST),
        ("ninja", [" 2 FAILED TESTS", "CMake Error at Run.cmake:9 (message):", "  status 1"], Cause.TEST),
        ("make deploy", ["the key has expired", "make: *** [Makefile:9: deploy] Error 1"], Cause.OTHER),
        ("make ci", ["tea.zig is untidy", "make[1]: *** [Makefile:9: lint] Error 1"], Cause.LINT),
        ("make test", ["make: *** No rule to make target 'till.o', needed by 'test'.  Stop."], Cause.BUILD),
        ("npm test", ["== Compilation error in file lib/till.ex =="], Cause.BUILD),
        ("npm run build", ["  3 passing", "  1 failing"], Cause.TEST),
        ("./ci", ["> shop@1.0.0 test", "> npm run lint && ./go", "> shop@1.0.0 lint", "no"], Cause.TEST),
        ("cd build && ./ship --to test --format zip", ["the key has expired"], Cause.OTHER),
        ("test -f out.bin", [], Cause.OTHER),
        ("npx knip", ["Unused files (1)"], Cause.LINT),
        ("yarn test:ui", ["the browser went away"], Cause.TEST),
        ("./build.sh\n./test.sh", ["the key has expired"], Cause.OTHER),
        ("docker build --push .", ["ERROR: failed to solve: failed to push shop:1: denied"], Cause.OTHER),
        ("docker build .", ["ERROR: failed to solve: failed to reserve cache"], Cause.INFRASTRUCTURE),
        (
            "npm ci",
            ["npm error No module named 'distutils'", "npm error gyp ERR! configure error"],
            Cause.BUILD,
        ),
        ("npm run coverage", ["Error: no module"], Cause.TEST),
        ("mkdocs build --strict", ["Aborted with 1 warnings in strict mode!"], Cause.BUILD),
        ("npm run docs", ["Options is not documented"], Cause.BUILD),
        ("npm run docs:lint", ["Options is not documented"], Cause.LINT),
        ("cargo machete", ["till is unused"], Cause.LINT),
        ("prettier -w .\ngit push", ["remote: Permission to shop/till.git denied to bot."], Cause.OTHER),
        ("./ci", ["Error: You have reached your pull rate limit."], Cause.INFRASTRUCTURE),
        ("./ci", ["HTTPError: 429 Client Error: Too Many Requests for url"], Cause.INFRASTRUCTURE),
    ],
)
def test_what_was_printed_gives_the_kind_and_the_programs_name_is_the_last_resort(script, output, cause):
    assert breakdown(script, *output).cause is cause


def test_an_action_is_not_known_by_a_part_of_a_word():
    found = scan(job(action("docker/setup-buildx-action@v3", "##[error]No such driver"))).breakdown
    assert found.cause is Cause.OTHER


@pytest.mark.parametrize(
    ("table", "verdict"),
    [
        (ISTANBUL, 'Jest: "global" coverage threshold for lines (100%) not met: 97.12%'),
        (ISTANBUL, "ERROR: Coverage for lines (97.12%) does not meet global threshold (100%)"),
        (COVERAGE_PY, "FAIL Required test coverage of 90% not reached. Total coverage: 88.46%"),
        (COVERAGE_PY, "Coverage failure: total of 88 is less than fail-under=90"),
    ],
)
def test_missed_coverage_is_no_failed_test_and_shows_the_uncovered_lines(table, verdict):
    found = breakdown("npm test", *table, verdict, *CHATTER)
    lines = found.excerpt.split("\n")
    assert (found.cause, lines[:2]) == (Cause.OTHER, [verdict, table[0]])
    assert lines[2].endswith("14-16")
    assert len(lines) <= 4


@pytest.mark.parametrize(
    ("output", "first_line"),
    [
        ([*CHATTER, "TypeError: till.open is not a function", *ISTANBUL], "TypeError: till.open is not"),
        (["cannot use the cache", *CHATTER, "##[error]The till is shut", *CHATTER], "The till is shut"),
        (["##[error]The till is shut", *(f"{line} {'.' * 2000}" for line in CHATTER)], "The till is shut"),
        ([*CHATTER[:6], "sh: 1: brew: not found"], "sh: 1: brew: not found"),
        (["diff --git a/a.md b/a.md", "@@ -1 +1,60 @@", *(f"+{line}" for line in CHATTER)], "diff --git"),
    ],
)
def test_the_error_comes_first(output, first_line):
    lines = breakdown("./ci", *output).excerpt.split("\n")
    assert lines[0].startswith(first_line)
    assert len(lines) <= EXCERPT_LINES


def test_a_long_traceback_keeps_its_error():
    frames = [f'      File "backend.py", line {number}, in build' for number in range(40)]
    output = ["  × Failed to build `till`", "      Traceback (most recent call last):", *frames]
    assert breakdown("uv sync", *output, "      OSError: no README").excerpt.endswith("OSError: no README")
