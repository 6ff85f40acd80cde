"""Builders for the two sides of a comparison."""

import difflib

from bot.compare.verdict import compare
from bot.diff.unified import parse_hunks
from bot.model.jobs import Artifact, Comparison, Job, Pair, ScannedFile
from bot.model.patch import FileChange, Patch
from bot.model.scan import Diagnostic, Kind, Outcome, Scan, Severity, Step
from tests.support import logs

BUCKETS = ("new", "fixed", "unchanged", "unverified", "uncompared", "accepted")
NO_CHANGES = Patch()


def warning(line=3, name="spare", path="src/a.c", **fields):
    defaults = {
        "tool": "gcc",
        "severity": Severity.WARNING,
        "code": "-Wunused-variable",
        "message": f"unused variable '{name}'",
        "column": 9,
    }
    return Diagnostic(path=path, line=line, **defaults | fields)


def error(line=20, name="zoom", **fields):
    defaults = {"severity": Severity.ERROR, "code": None, "message": f"'{name}' undeclared"}
    return warning(line, **defaults | fields)


def failed_test(test="tests/test_a.py::test_one", message="assert 1 == 2", **fields):
    return Diagnostic(
        kind=Kind.TEST, severity=Severity.ERROR, message=message, test=test, **{"tool": "pytest"} | fields
    )


def notice(message):
    return Diagnostic(tool="actions", kind=Kind.CI, severity=Severity.WARNING, message=message)


def job(*diagnostics, name="build", **fields):
    """A job whose one step built, linted and tested everything, passed, and printed these."""
    step = Step(command="make", script="make", outcome=Outcome.PASSED, echoes=("ruff check", "pytest"))
    versions = fields.pop("versions", {})
    scan = Scan(diagnostics=diagnostics, steps=(step,), outcome=Outcome.PASSED, versions=versions)
    return Job(name=name, scan=scan, **fields)


def logged(*steps, name="build", ends=True, keep_tails=False, **fields):
    """A job read from a log of these steps."""
    text = logs.job(logs.checkout(), *steps, name=name, ends=ends)
    return Job(name=name, scan=logs.scan(text, keep_tails=keep_tails), **fields)


def report(*diagnostics, name="results", file="report.xml", **step):
    sets = {key: frozenset(value) for key, value in step.items()}
    scan = Scan(diagnostics=diagnostics, steps=(Step(**sets),), is_report=True)
    return Artifact(name=name, files=(ScannedFile(name=file, scan=scan),))


def change(old, new, path="src/a.c", to=None):
    """A file's change, from its lines before and after. None stands for no file."""
    diff = difflib.unified_diff(old or [], new or [], lineterm="")
    return FileChange(
        old_path=None if old is None else path,
        new_path=None if new is None else to or path,
        hunks=parse_hunks("\n".join(diff)),
    )


def patch(*changes):
    return Patch(files=changes)


def code(count, start=1):
    """Lines that all differ."""
    return [f"total += {number};" for number in range(start, start + count)]


def judge(base, head, changes=NO_CHANGES, *, tree=None, **fields):
    """The verdict on a job of each side, or on lists of them that pair in order."""
    bases, heads = (side if isinstance(side, list) else [side] for side in (base, head))
    pairs = tuple(Pair(base=old, head=new) for old, new in zip(bases, heads, strict=True))
    return compare([Comparison(pairs=pairs, patch=changes, **fields)], tree=tree)


def counts(verdict):
    return {bucket: len(found) for bucket in BUCKETS if (found := getattr(verdict, bucket))}


def places(findings):
    return sorted((finding.diagnostic.path, finding.diagnostic.line) for finding in findings)
