"""Linters that name a file once, above more findings than a parser can look over."""

import pytest

from bot.parsers.base import LINES_AHEAD
from bot.scan.log import scan_log

ROWS = LINES_AHEAD + 50


def scan(heading, row, end=""):
    rows = (row.format(line) for line in range(1, ROWS + 1))
    return scan_log(["\n".join([heading, *rows, end, ""]).encode()])


@pytest.mark.parametrize(
    ("heading", "row", "path"),
    [
        ("a.yml", "  {}:1       error    trailing spaces  (trailing-spaces)", "a.yml"),
        ("##[group]a.yml", "##[error]{}:1 [trailing-spaces] trailing spaces", "a.yml"),
        ("== a.rb ==", "C:{:3}:  1: Layout/TrailingWhitespace: Trailing whitespace detected.", "a.rb"),
        ("FILE: ...ong/src/a.php", " {} | ERROR | Whitespace found at end of line", "src/a.php"),
    ],
)
def test_every_row_gets_the_file_of_its_heading(heading, row, path):
    places = [(each.path, each.line) for each in scan(heading, row).diagnostics]
    assert places == [(path, line) for line in range(1, ROWS + 1)]


def test_a_phpstan_table_is_read_to_its_end():
    border = " ------ -----------"
    found = scan(f"{border}\n  Line   a.php\n{border}", "  {:<6} Undefined variable: $a", border)
    assert [each.line for each in found.diagnostics] == list(range(1, ROWS + 1))
