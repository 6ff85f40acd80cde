"""What the loopback GitHub holds: records that refer to one another, from repositories down to jobs.

Routes and payloads read these. `repository`, `pulls` and `runs` add what a scenario can do to them,
and every record is made as one of their subclasses.
"""

from __future__ import annotations

import hashlib
import itertools
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from bot.fake_github.archives import Content
from bot.fake_github.history import Commit, Edits, Files, edited
from bot.fake_github.installations import App, Installation, Quota
from bot.fake_github.job_logs import STEP_TIME, Section, log_of
from bot.fake_github.job_specs import Annotation, ArtifactPlan, JobPlan
from bot.fake_github.triggers import Fork, Trigger, Workflow
from bot.manifest import load_manifest

Json = dict[str, Any]


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True, slots=True)
class Event:
    """A webhook as it stood when it was raised. Delivering one twice repeats its GUID."""

    name: str
    payload: Json = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))


class World:
    def __init__(self) -> None:
        manifest = load_manifest()
        self.app = App(
            name=manifest["name"],
            permissions=manifest["default_permissions"],
            events=manifest["default_events"],
        )
        self.url = ""  # Known once the server listens.
        self.installations: dict[int, Installation] = {}
        self.repositories: dict[int, RepositoryRecord] = {}
        self.names: dict[str, RepositoryRecord] = {}  # By lower-case full name, former names included.
        self.echo_comments = False  # Whether the App's own comments come back to it as events.
        # Real ids have outgrown 32 bits.
        self._ids = itertools.count(5_000_000_001)
        # Commits and runs need distinct times in whole seconds, so they live on a clock that starts in the
        # past and jumps. Comments, deliveries and tokens use the real one.
        self._story_time = now() - timedelta(hours=12)

    def next_id(self) -> int:
        return next(self._ids)

    def tick(self, seconds: int = 1) -> datetime:
        self._story_time += timedelta(seconds=seconds)
        return self._story_time

    def installation_on(self, account: str) -> Installation:
        """The account's installation, made with all that the App asks for if there is none."""
        for installation in self.installations.values():
            if installation.account == account:
                return installation
        installation = Installation(
            id=self.next_id(),
            account=account,
            permissions=dict(self.app.permissions),
            events=list(self.app.events),
        )
        self.installations[installation.id] = installation
        return installation

    def repositories_of(self, installation: Installation | None) -> list[RepositoryRecord]:
        return [repo for repo in self.repositories.values() if repo.installation is installation]


class RepositoryRecord:
    def __init__(self, world: World, full_name: str, files: Edits, *, private: bool) -> None:
        self.world = world
        self.id = world.next_id()
        self.private = private
        self.archived = False
        self.default_branch = "main"
        self.installation: Installation | None = None
        self.collaborators = {"maintainer": "write"}
        self.patchless: set[str] = set()  # Files whose patch GitHub leaves out, as it does for large ones.
        self.tree_limit = 100_000
        self.largest_jobs_page = 100  # A page that would hold more jobs is a 502.
        self.foreign_pulls: list[int] = []  # Numbers of pull requests in forks whose head is our main.
        self.commits: dict[str, Commit] = {}
        self.pulls: dict[int, PullRecord] = {}
        self.runs: dict[int, RunRecord] = {}
        self.jobs: dict[int, Job] = {}
        self.comments: dict[int, CommentRecord] = {}
        self.check_runs: dict[int, CheckRunRecord] = {}
        self.workflows: dict[str, Workflow] = {}
        self.workflows_quota = Quota(limit=1000)
        self.locks_checks = False  # A workflow's token cannot change a check run, as has been reported.
        self._forks: dict[str, Fork] = {}
        self.branches = {self.default_branch: self.add_commit((), edited({}, files), "Start the project")}
        world.repositories[self.id] = self
        self.rename(full_name)

    @property
    def full_name(self) -> str:
        return f"{self.owner}/{self.name}"

    @property
    def tip(self) -> Commit:
        return self.branches[self.default_branch]

    def rename(self, full_name: str) -> None:
        """The former name goes on redirecting."""
        self.owner, self.name = full_name.split("/")
        self.world.names[full_name.lower()] = self

    def resolve(self, ref: str) -> Commit | None:
        named = self.tip if ref == "HEAD" else self.commits.get(ref) or self.branches.get(ref)
        abbreviated = (
            commit for sha, commit in self.commits.items() if len(ref) >= 7 and sha.startswith(ref)
        )
        return named or next(abbreviated, None)

    def add_commit(self, parents: tuple[Commit, ...], files: Files, message: str) -> Commit:
        order = len(self.commits)
        sha = hashlib.sha1(f"{self.id} {order}".encode()).hexdigest()
        self.commits[sha] = Commit(sha, order, message, self.world.tick(), parents, files)
        return self.commits[sha]

    def workflow(self, name: str) -> Workflow:
        if name not in self.workflows:
            stem = re.sub(r"\W+", "-", name.lower())
            self.workflows[name] = Workflow(self.world.next_id(), name, f".github/workflows/{stem}.yml")
        return self.workflows[name]


@dataclass(kw_only=True, eq=False)
class PullRecord:
    id: int
    repo: RepositoryRecord = field(repr=False)
    number: int
    author: str
    fork: Fork | None
    branch: str
    head: Commit
    base_branch: str
    listed_base: Commit  # The API's `base.sha`, which does not follow the branch.
    state: str = "open"
    locked: bool = False
    mergeable: bool | None = True  # False with conflicts, and None until GitHub has worked it out.
    fork_deleted: bool = False
    merged_as: Commit | None = None
    rebased_onto: Commit | None = None
    reviews: list[ReviewRecord] = field(default_factory=list, repr=False)
    created: datetime = field(default_factory=now)
    updated: datetime = field(default_factory=now)

    @property
    def url(self) -> str:
        return f"{self.repo.world.url}/{self.repo.full_name}/pull/{self.number}"

    @property
    def label(self) -> str:
        return f"{(self.fork or self.repo).owner}:{self.branch}"

    @property
    def comments(self) -> list[CommentRecord]:
        """Everyone's, oldest first."""
        return [comment for comment in self.repo.comments.values() if comment.pull is self]

    @property
    def review_comments(self) -> list[ReviewCommentRecord]:
        return [comment for review in self.reviews if not review.is_pending for comment in review.comments]

    @property
    def app_comments(self) -> list[CommentRecord]:
        return [comment for comment in self.comments if comment.by_app]

    @property
    def check_runs(self) -> list[CheckRunRecord]:
        """The App's, on the current head."""
        return [check for check in self.repo.check_runs.values() if check.head_sha == self.head.sha]


@dataclass(kw_only=True, eq=False)
class CommentRecord:
    id: int
    pull: PullRecord = field(repr=False)
    author: str
    body: str
    by_app: bool
    created: datetime = field(default_factory=now)
    updated: datetime = field(default_factory=now)
    earlier_bodies: list[str] = field(default_factory=list, repr=False)
    reactions: list[str] = field(default_factory=list)


@dataclass(kw_only=True, eq=False)
class ReviewCommentRecord:
    id: int
    author: str
    body: str
    commit: Commit
    path: str
    start_line: int
    line: int


@dataclass(kw_only=True, eq=False)
class ReviewRecord:
    id: int
    body: str
    comments: list[ReviewCommentRecord]
    is_pending: bool


@dataclass(kw_only=True, eq=False)
class CheckRunRecord:
    id: int
    repo: RepositoryRecord = field(repr=False)
    name: str
    head_sha: str
    status: str = "queued"
    conclusion: str | None = None
    external_id: str = ""
    by_workflow: bool = False
    details_url: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations: list[Json] = field(default_factory=list)
    actions: list[Json] = field(default_factory=list)


class RunRecord:
    def __init__(self, repo: RepositoryRecord, trigger: Trigger, workflow: str, *, hidden: bool) -> None:
        self.repo = repo
        self.trigger = trigger
        self.id = repo.world.next_id()
        self.check_suite_id = repo.world.next_id()
        self.workflow = repo.workflow(workflow)
        self.number = 1 + sum(run.workflow is self.workflow for run in repo.runs.values())
        self.hidden = hidden
        self.expired = False  # Its logs and artifacts are gone, though it is still listed.
        self.created = repo.world.tick()
        self.attempts = [Attempt(number=1, started=self.created, jobs=[])]
        self._loose_artifacts: list[Artifact] = []

    @property
    def latest(self) -> Attempt:
        return self.attempts[-1]

    @property
    def all_jobs(self) -> list[Job]:
        return [job for attempt in self.attempts for job in attempt.jobs]

    @property
    def artifacts(self) -> list[Artifact]:
        """Newest first. What an earlier attempt uploaded stays, under the same name."""
        uploaded = [artifact for job in self.all_jobs if job.finished for artifact in job.uploads]
        by_id = {artifact.id: artifact for artifact in (*uploaded, *self._loose_artifacts)}
        return [by_id[key] for key in sorted(by_id, reverse=True)]


@dataclass(frozen=True, slots=True)
class Artifact:
    id: int
    plan: ArtifactPlan
    run: RunRecord
    created: datetime

    @property
    def expired(self) -> bool:
        return self.plan.expired or self.run.expired


@dataclass(kw_only=True, eq=False)
class Job:
    id: int
    plan: JobPlan
    run: RunRecord
    attempt: int
    started: datetime
    sections: list[Section] = field(repr=False)
    uploads: list[Artifact] = field(repr=False)
    finished: bool = False
    expired: bool = False
    in_archive: bool = True  # The run's log archive can lack whole jobs.

    @property
    def completed(self) -> datetime:
        return self.started + len(self.sections) * STEP_TIME

    @property
    def annotations(self) -> list[Annotation]:
        return [*self.plan.annotations, *(each for section in self.sections for each in section.annotations)]

    @cached_property
    def log(self) -> Content:
        if self.plan.log is not None:
            return self.plan.log
        return log_of(self.sections, self.started, windows=self.plan.runs_on.startswith("windows"))


@dataclass(kw_only=True, eq=False)
class Attempt:
    number: int
    started: datetime
    jobs: list[Job]
    conclusion: str | None = None  # None while it runs.
    old_archive_layout: bool = False  # Repeats each job's text step by step.
    archive: bytes | None = field(default=None, repr=False)  # Made when it is first asked for.
