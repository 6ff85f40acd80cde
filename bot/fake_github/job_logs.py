"""What the Actions runner makes of a job's steps: its log, its list of steps and its annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from urllib.parse import unquote

from bot.fake_github.history import Commit
from bot.fake_github.job_specs import Annotation, CheckoutPlan, JobPlan, StepPlan, annotation

STEP_TIME = timedelta(seconds=2)
_BOM = "\ufeff".encode()
_BLOCK_SIZE = 2 * 1024 * 1024
_ANNOTATIONS_PER_LEVEL = 10
_LONGEST_MESSAGE = 4096
_COMMAND = re.compile(r"::(?P<verb>error|warning|notice|group|endgroup)(?: (?P<options>.*?))?::(?P<text>.*)")
_MARKED = re.compile(r"##\[(?P<verb>error|warning|notice)\](?P<text>.*)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkout:
    repository: str  # owner/name
    commit: Commit
    branch: str
    merge_of: int | None  # The pull request whose test merge `commit` is.


@dataclass(slots=True)
class Section:
    """One step as it was executed."""

    name: str
    messages: list[str]
    conclusion: str = "success"
    annotations: list[Annotation] = field(default_factory=list)


def execute(plan: JobPlan, checkout: Checkout, uploads: Sequence[tuple[str, int]]) -> list[Section]:
    """`uploads` holds the name and id of each artifact."""
    if not plan.gets_runner:
        return []
    if plan.log is not None and not plan.steps:
        return [Section(plan.name, [], plan.conclusion)]
    sections = [_set_up(plan), *(_check_out(plan, checkout, how) for how in plan.checkouts), *_steps(plan)]
    sections += [_upload(name, artifact_id) for name, artifact_id in uploads]
    if plan.checkouts:
        sections.append(Section("Post Run actions/checkout@v5", ["Post job cleanup."]))
    return [*sections, Section("Complete job", ["Cleaning up orphan processes"])]


def log_of(sections: Sequence[Section], started: datetime, *, windows: bool) -> bytes:
    newline = "\r\n" if windows else "\n"
    log = bytearray()
    block_end = 0
    for index, section in enumerate(sections):
        second = f"{started + index * STEP_TIME:%Y-%m-%dT%H:%M:%S}"
        for count, message in enumerate(section.messages):
            if len(log) >= block_end:
                log += _BOM
                block_end = len(log) + _BLOCK_SIZE
            # A message of several lines gets one stamp.
            log += f"{second}.{min(1_000_000 + count, 9_999_999)}Z {message}{newline}".encode()
    return bytes(log)


def _steps(plan: JobPlan) -> Iterator[Section]:
    failed = False
    for number, step in enumerate(plan.steps, start=1):
        if failed and not step.always:
            yield Section(step.name, [], "skipped")
            continue
        lines = re.split(r"\r\n|\r|\n", step.output.removesuffix("\n")) if step.output else []
        conclusion = "success"
        if plan.conclusion == "cancelled" and number == len(plan.steps):
            conclusion = "cancelled"
            lines.append("::error::The operation was canceled.")
        elif step.exit_code:
            conclusion, failed = "failure", True
            lines.append(f"::error::Process completed with exit code {step.exit_code}.")
        messages = [*_echo(step), *map(_logged, lines)]
        yield Section(step.name, messages, conclusion, list(_annotations(lines)))


def _echo(step: StepPlan) -> list[str]:
    script = step.script.split("\n")
    coloured = [f"\x1b[36;1m{line}\x1b[0m" for line in script]
    return [f"##[group]Run {script[0]}", *coloured, "shell: /usr/bin/bash -e {0}", "##[endgroup]"]


def _logged(line: str) -> str:
    command = _COMMAND.fullmatch(line)
    return f"##[{command['verb']}]{unquote(command['text'])[:_LONGEST_MESSAGE]}" if command else line


def _annotations(lines: Sequence[str]) -> Iterator[Annotation]:
    seen: Counter[str] = Counter()
    for line in lines:
        found = _COMMAND.fullmatch(line) or _MARKED.fullmatch(line)
        if not found or found["verb"].endswith("group"):
            continue
        seen[found["verb"]] += 1
        if seen[found["verb"]] <= _ANNOTATIONS_PER_LEVEL:
            options = dict(re.findall(r"(\w+)=([^,]*)", found.groupdict().get("options") or ""))
            yield annotation(
                unquote(found["text"])[:_LONGEST_MESSAGE],
                level="failure" if found["verb"] == "error" else found["verb"],
                path=unquote(options.get("file", ".github")),
                line=int(options.get("line", 1)),
                title=unquote(options.get("title", "")),
            )


def _set_up(plan: JobPlan) -> Section:
    image = {"ubuntu-latest": "ubuntu-24.04", "windows-latest": "windows-2025", "macos-latest": "macos-15"}
    messages = [
        "Current runner version: '2.330.0'",
        "##[group]Runner Image",
        f"Image: {image.get(plan.runs_on, plan.runs_on)}",
        f"Version: {plan.image_version}",
        "##[endgroup]",
        "Secret source: Actions",
        "Prepare workflow directory",
        "Prepare all required actions",
        f"Complete job name: {plan.name}",
    ]
    return Section("Set up job", messages)


def _check_out(plan: JobPlan, checkout: Checkout, how: CheckoutPlan) -> Section:
    name = checkout.repository.partition("/")[2]
    roots = {"windows": rf"D:\a\{name}\{name}", "macos": f"/Users/runner/work/{name}/{name}"}
    workspace = roots.get(plan.runs_on.partition("-")[0], f"/home/runner/work/{name}/{name}")
    if how.ref:
        checkout = replace(checkout, commit=how.ref, branch="other", merge_of=None)
    messages = [
        "##[group]Run actions/checkout@v5",
        "with:",
        f"  repository: {checkout.repository}",
        "  token: ***",
        "##[endgroup]",
        f"Syncing repository: {checkout.repository}",
        "##[group]Getting Git version info",
        f"Working directory is '{workspace}'",
        "##[endgroup]",
        *(_by_archive(checkout) if how.by_archive else _by_git(checkout, how.left_over)),
    ]
    return Section("Run actions/checkout@v5", messages)


def _by_archive(checkout: Checkout) -> Iterator[str]:
    yield "The repository will be downloaded using the GitHub REST API"
    yield f"Resolved version {checkout.repository.replace('/', '-')}-{checkout.commit.sha[:7]}"


def _by_git(checkout: Checkout, left_over: Commit | None) -> Iterator[str]:
    commit, git = checkout.commit, "[command]/usr/bin/git"
    if left_over:
        yield f"{git} reset --hard HEAD"
        yield f"HEAD is now at {left_over.sha[:7]} {left_over.message}"
    yield "##[group]Checking out the ref"
    if checkout.merge_of is None:
        yield f"{git} checkout --progress --force -B {checkout.branch} refs/remotes/origin/{checkout.branch}"
        yield f"Switched to a new branch '{checkout.branch}'"
    else:
        yield f"{git} checkout --progress --force refs/remotes/pull/{checkout.merge_of}/merge"
        yield f"HEAD is now at {commit.sha[:7]} {commit.message}"
    yield from ("##[endgroup]", f"{git} log -1 --format=%H", commit.sha)


def _upload(name: str, artifact_id: int) -> Section:
    title = "Run actions/upload-artifact@v4"
    done = f"Artifact {name}.zip successfully finalized. Artifact ID {artifact_id}"
    return Section(title, [f"##[group]{title}", "with:", f"  name: {name}", "##[endgroup]", done])
