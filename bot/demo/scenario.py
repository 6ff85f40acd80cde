"""The pull request that `logscan demo` shows."""

import codecs
from pathlib import Path
from typing import NamedTuple

from bot.fake_github.job_specs import JobPlan, job, step
from bot.fake_github.pulls import Pull
from bot.fake_github.routes.code import PULL_FILES
from bot.fake_github.server import FakeGitHub
from bot.fake_github.world import Event
from bot.model.scan import INTERRUPTED, Outcome, ScanOptions
from bot.scan.detect_and_scan import scan_text

# The sources end in .txt so that this project's own linters and tests pass over their deliberate faults.
# `head` holds only the files that the pull request changes.
_PROJECT = Path(__file__).parent / "project"
# What each tool printed for those sources.
_LOGS = Path(__file__).parent / "logs"


class Stage(NamedTuple):
    pull: Pull
    events: list[Event]  # To deliver, in this order.


def stage(github: FakeGitHub, base_log: bytes | None = None, head_log: bytes | None = None) -> Stage:
    """Set up the bundled project's pull request, or one whose only job has the two given logs."""
    if base_log is None and head_log is None:
        return _bundled_project(github)
    if base_log is None or head_log is None:
        raise ValueError("give both logs, or neither")
    return _given_logs(github, base_log, head_log)


def _bundled_project(github: FakeGitHub) -> Stage:
    repo = github.repository("demo/demo", _sources("base"))
    base_run = repo.run(jobs=_jobs("base", exit_code=0))
    pull = repo.pull_request(_sources("head"), fork="contributor", branch="report-peak")
    head_run = pull.run(_jobs("head", exit_code=1))
    return Stage(pull, [base_run.completed(), head_run.completed()])


def _sources(side: str) -> dict[str, bytes]:
    root = _PROJECT / side
    return {
        path.relative_to(root).with_suffix("").as_posix(): path.read_bytes() for path in root.rglob("*.txt")
    }


def _jobs(side: str, *, exit_code: int) -> list[JobPlan]:
    output = {path.stem: path.read_text(encoding="utf-8") for path in (_LOGS / side).iterdir()}
    return [
        job("build", step("make CC=gcc", output["make"])),
        job("lint", step("ruff check tools", output["ruff"]), step("mypy tools", output["mypy"])),
        job("format", step("black --check tools", output["black"], exit_code)),
        job("test", step("python -m pytest", output["pytest"], exit_code)),
    ]


def _given_logs(github: FakeGitHub, base_log: bytes, head_log: bytes) -> Stage:
    repo = github.repository("demo/demo")
    base_run = repo.run(jobs=[_given_job(base_log)])
    # Nothing is known of the sources behind these logs. A cut tree, and more changed files than GitHub
    # will list, are how GitHub itself says that any file may exist and any may have changed.
    repo.tree_limit = 0
    pull = repo.pull_request({f"assets/{number}.bin": b"\0" for number in range(PULL_FILES + 1)})
    head_run = pull.run([_given_job(head_log)])
    return Stage(pull, [base_run.completed(), head_run.completed()])


def _given_job(log: bytes) -> JobPlan:
    # An empty file is a build that printed nothing. From GitHub it would be a log that is yet to arrive.
    is_silent = not log.removeprefix(codecs.BOM_UTF8).strip()
    return job("build", log=b"(no output)\n" if is_silent else log, conclusion=_conclusion(log))


def _conclusion(log: bytes) -> str:
    scans = scan_text([log], ScanOptions())
    stopped = [scan.outcome in INTERRUPTED for scan in scans]
    failed = [scan.outcome is Outcome.FAILED or scan.breakdown is not None for scan in scans]
    if any(fails and not stops for fails, stops in zip(failed, stopped, strict=True)):
        return "failure"
    return "cancelled" if any(stopped) else "success"
