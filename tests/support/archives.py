"""Builds small archives, logs and reports for tests."""

import io
import tarfile
import zipfile

from tests.support.shared import ROOT

REPORTS = ROOT / "tests" / "fixtures" / "reports"
STAMP = "2026-01-05T10:00:00.0000000Z "


def warning(name="n", line=3):
    return f"src/io.c:{line}:7: warning: unused variable '{name}' [-Wunused-variable]\n".encode()


def junit(test="breaks"):
    case = f'<testcase classname="Shop" name="{test}"><failure message="no stock"/></testcase>'
    return f"<testsuite>{case}</testsuite>".encode()


def stamped(*lines):
    return "".join(f"{STAMP}{line}\n" for line in lines).encode()


def job_log(job, *variables):
    warnings = [warning(name).decode().rstrip() for name in variables]
    step = ["##[group]Run make", "make", "##[endgroup]", *warnings]
    return stamped(f"Complete job name: {job}", *step, "Cleaning up orphan processes")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
