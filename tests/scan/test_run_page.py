from bot.model.scan import Cause, Kind
from bot.scan.detect_and_scan import scan_text

PAGE = """\
Mend the parser #7
Triggered via pull request March 1, 2026 10:25
Status Failure
Total duration 9m 2s
Matrix: build
summary
2s
summary

Annotations

5 errors, 1 warning, and 1 notice
build (msvc)
Process completed with exit code 2.
build (gcc): src/io.c#L20
'count' undeclared
each undeclared identifier is reported only once
build (clang)
The strategy configuration was canceled because "build.msvc" failed
soak
The job has exceeded the maximum execution time of 20m0s
summary
Process completed with exit code 1.
docs
Node.js 16 actions are deprecated.
docs
The site was built.

Artifacts
site
1.2 MB
"""


def test_a_pasted_page_gives_each_job_its_cause():
    scans = scan_text([PAGE.replace("\n", "\r\n").encode()])
    assert {scan.job_name: scan.breakdown and scan.breakdown.cause for scan in scans} == {
        "build (msvc)": Cause.OTHER,
        "build (gcc)": Cause.OTHER,
        "build (clang)": Cause.CANCELLED,
        "soak": Cause.TIMEOUT,
        "summary": Cause.DOWNSTREAM,
        "docs": None,
    }
    assert [(found.kind, found.path, found.message) for scan in scans for found in scan.diagnostics] == [
        (Kind.CODE, "src/io.c", "'count' undeclared"),
        (Kind.CI, None, "Node.js 16 actions are deprecated."),
    ]
