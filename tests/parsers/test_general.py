import pytest

from bot.scan.log import scan_log


@pytest.mark.parametrize(
    "line",
    [
        "Makefile:4: Foo.mk: No such file or directory",
        "12:30:45: error: lost the connection",
        "2026-01-02 12:30:45: warning: slow",
        "https://example.com/a.txt:443: error: refused",
        "example.com:443: error: refused",
        "10.0.0.1:5432: error: refused",
        "localhost:5432: error: refused",
        "could not read notes.txt:3: error: denied",
        "    at load (lib/a.rules:3:5: error: x)",
        "    pump.rules:3: error: logged by a passing test",
        'notes.txt:3:    print("a: error: b")',
        "notes.txt:3:error: a line that grep found",
        "+a.rules:3: error: a line of a diff",
    ],
)
def test_a_line_that_only_looks_like_a_diagnostic_is_none(line):
    assert scan_log([line.encode()]).diagnostics == ()
