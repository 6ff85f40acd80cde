"""Builds job logs as the Actions runner writes them."""

from bot.model.scan import ScanOptions
from bot.scan.log import scan_log

STAMP = "2026-03-01T10:25:46.0385473Z "
WORKSPACE = "/home/runner/work/demo/demo"
EXIT = "##[error]Process completed with exit code 1."
CANCELLED = "##[error]The operation was canceled."
WARNING = "src/io.c:12:7: warning: unused variable 'n' [-Wunused-variable]"
ERROR = "src/io.c:20:3: error: 'count' undeclared (first use in this function)"


def run(script, *output):
    lines = script.split("\n")
    echoed = [f"\x1b[36;1m{line}\x1b[0m" for line in lines]
    return [f"##[group]Run {lines[0]}", *echoed, "shell: /usr/bin/bash -e {0}", "##[endgroup]", *output]


def action(name, *output, inputs=("token: ***",)):
    return [f"##[group]Run {name}", "with:", *(f"  {each}" for each in inputs), "##[endgroup]", *output]


def checkout(*output, folder=WORKSPACE, repository="demo/demo"):
    start = f"Syncing repository: {repository}", f"Working directory is '{folder}'"
    return action("actions/checkout@v4", *start, *output)


def job(*steps, name="build", ends=True):
    lines = ["Current runner version: '2.331.0'", f"Complete job name: {name}"]
    lines += [line for step in steps for line in step]
    lines += ["Post job cleanup.", "Cleaning up orphan processes"] if ends else []
    return "".join(f"{STAMP}{line}\n" for line in lines)


def scan(text, **options):
    return scan_log([text.encode() if isinstance(text, str) else text], ScanOptions(**options))


def places(scanned):
    return [(diagnostic.path, diagnostic.line) for diagnostic in scanned.diagnostics]
