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


@pytest.mark.parametrize(
    ("banner", "versions"),
    [
        ("gcc (Debian 12.2.0-14+deb12u1) 12.2.0", {"gcc": "12.2.0"}),
        ("x86_64-linux-gnu-g++-14 (GCC) 14.1.1 20240522", {"gcc": "14.1.1"}),
        ("Ubuntu clang version 18.1.3 (1ubuntu1)", {"clang": "18.1.3"}),
        ("go version go1.22.3 linux/amd64", {"go": "1.22.3"}),
        ("Get:5 gcc (4:13.2.0-7) 13.2.0", {}),
    ],
)
def test_a_compilers_banner_gives_its_version(banner, versions):
    assert scan_log([banner.encode()]).versions == versions
