"""A failed download or a daemon's trouble is no finding about the code."""

import pytest

from tests.support.logs import EXIT, job, run, scan

MODULE = "store/b.go:7:2: packages.example/sdk@v1.4.0:"
ZIP = "https://packages.example/sdk/@v/v1.4.0.zip"
KOTLIN = [
    "> Task :a:compileKotlin",
    "e: Daemon compilation failed: Could not connect to Kotlin compile daemon",
]


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("go build ./...", [f'{MODULE} Get "{ZIP}?sig={"a" * 900}": read: connection reset by peer']),
        ("go vet ./...", [f"{MODULE} reading {ZIP}: 502 Bad Gateway"]),
        ("go test ./...", ["# demo/store", f'{MODULE} read "{ZIP}": unexpected EOF']),
        ("go test ./...", [f'##[error]{MODULE} verifying module: sdk@v1.4.0: Get "{ZIP}": EOF']),
        ("golangci-lint run", [f'a.go:7:2: could not import sdk ({MODULE} Get "{ZIP}": EOF) (typecheck)']),
        ("dotnet build", ["a/a.csproj : error NU1301: Unable to load the service index for source x."]),
        (
            "dotnet build",
            ["NuGet.targets(169,5): error : Failed to download package 'A.1.0.0' from 'x'. [a.sln]"],
        ),
        ("cmake -B b", ["CMake Error at b/download-x.cmake:170 (message):", "  Each download failed!"]),
        ("./gradlew build", KOTLIN),
    ],
)
def test_it_explains_the_failure_and_is_no_diagnostic(script, output):
    scanned = scan(job(run(script, *output, EXIT)))
    assert (scanned.diagnostics, scanned.breakdown.cause) == ((), "infrastructure")


def test_a_build_that_gets_over_it_has_not_stopped():
    scanned = scan(job(run("./gradlew build", *KOTLIN, "BUILD SUCCESSFUL in 9s")))
    assert (scanned.diagnostics, scanned.steps[1].stopped) == ((), False)


def test_a_version_that_does_not_exist_is_the_codes_fault():
    assert (
        len(scan(job(run("go build ./...", f"{MODULE} reading {ZIP}: 404 Not Found", EXIT))).diagnostics) == 1
    )
