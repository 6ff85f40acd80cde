import pytest

from bot.scan.log import scan_log


def diagnostics(text):
    return scan_log([text.encode()]).diagnostics


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("EXEC : warning NU1903: x", ("nuget", "warning", "NU1903", None, None)),
        ("error CS5001: x", ("msbuild", "error", "CS5001", None, None)),
        ("c1xx: fatal error C1083: x", ("msvc", "error", "C1083", None, None)),
        ("a.csproj : error : x", ("msbuild", "error", None, "a.csproj", None)),
        ("a.cs(3,1,4,9): warning CA1822: x", ("csc", "warning", "CA1822", "a.cs", 3)),
        ("a.vb (3-4) : warning BC42024: x", ("vbc", "warning", "BC42024", "a.vb", 3)),
        ("a.fs(3,1-9): typecheck error FS0039: x", ("fsc", "error", "FS0039", "a.fs", 3)),
        ("a.cpp(3): Warnung C4100: x", ("msvc", "warning", "C4100", "a.cpp", 3)),
        ("a.cs(3,1): error WHITESPACE: x", ("dotnet-format", "error", "WHITESPACE", "a.cs", 3)),
        (
            r"a.cs(3,1): warning CS0168: x [D:\a\demo\demo\lib\a.csproj::TargetFramework=net8.0]",
            ("csc", "warning", "CS0168", "lib/a.cs", 3),
        ),
    ],
)
def test_the_canonical_format_is_read_in_every_form(line, expected):
    [found] = diagnostics(line)
    assert (found.tool, found.severity, found.code, found.path, found.line) == expected
    assert found.message == "x"


@pytest.mark.parametrize(
    "line",
    [
        "a.cpp(3): note: see the earlier error C2664: x",
        "Retrying (3): error: timed out",
        "upstream: error 503: unavailable",
        "Last status : error : none",
    ],
)
def test_notes_and_prose_are_not_diagnostics(line):
    assert diagnostics(line) == ()
