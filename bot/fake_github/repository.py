"""A repository: its branches, and the pull requests, runs and check runs that hang on them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Unpack

from bot.fake_github import events
from bot.fake_github.framing import Checkout
from bot.fake_github.history import Commit, Edits, Files, edited
from bot.fake_github.plans import JobPlan
from bot.fake_github.pulls import Comment, Pull
from bot.fake_github.runs import Job, Run, RunOptions, Trigger, Workflow
from bot.fake_github.world import Event, Installation, Json, World


@dataclass(frozen=True, slots=True)
class Fork:
    id: int
    owner: str
    name: str


@dataclass(kw_only=True, eq=False)
class CheckRun:
    id: int
    repo: Repository = field(repr=False)
    name: str
    head_sha: str
    status: str = "queued"
    conclusion: str | None = None
    external_id: str = ""
    details_url: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations: list[Json] = field(default_factory=list)
    actions: list[Json] = field(default_factory=list)

    def rerequested(self, by: str = "maintainer") -> Event:
        """Someone pressed its Re-run button."""
        return events.check_run(self, "rerequested", by)

    def suite_rerequested(self, by: str = "maintainer") -> Event:
        """Someone pressed "Re-run all checks"."""
        return events.check_suite(self, "rerequested", by)


class Repository:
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
        self.pulls: dict[int, Pull] = {}
        self.runs: dict[int, Run] = {}
        self.jobs: dict[int, Job] = {}
        self.comments: dict[int, Comment] = {}
        self.check_runs: dict[int, CheckRun] = {}
        self.workflows: dict[str, Workflow] = {}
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
        return self.tip if ref == "HEAD" else self.commits.get(ref) or self.branches.get(ref)

    def add_commit(self, parents: tuple[Commit, ...], files: Files, message: str) -> Commit:
        order = len(self.commits)
        sha = hashlib.sha1(f"{self.id} {order}".encode()).hexdigest()
        self.commits[sha] = Commit(sha, order, message, self.world.tick(), parents, files)
        return self.commits[sha]

    def commit(self, branch: str, files: Edits | None = None, message: str = "Change the project") -> Commit:
        """Commit to a branch, which starts from the default one if it is new. None deletes a file."""
        parent = self.branches.get(branch, self.tip)
        self.branches[branch] = self.add_commit((parent,), edited(parent.files, files or {}), message)
        return self.branches[branch]

    def workflow(self, name: str) -> Workflow:
        if name not in self.workflows:
            stem = re.sub(r"\W+", "-", name.lower())
            self.workflows[name] = Workflow(self.world.next_id(), name, f".github/workflows/{stem}.yml")
        return self.workflows[name]

    def run(
        self,
        commit: Commit | None = None,
        jobs: Sequence[JobPlan] = (),
        *,
        event: str = "push",
        branch: str | None = None,
        **options: Unpack[RunOptions],
    ) -> Run:
        """A run that builds `commit` itself; by default, a push of the default branch's tip."""
        branch = branch or self.default_branch
        commit = commit or self.branches[branch]
        checkout = Checkout(repository=self.full_name, commit=commit, branch=branch, merge_of=None)
        trigger = Trigger(
            event=event, head=commit, branch=branch, fork=None, actor="maintainer", checkout=checkout
        )
        return Run(self, trigger, jobs, **options)

    def pull_request(
        self,
        files: Edits | None = None,
        *,
        fork: str | None = None,
        author: str | None = None,
        branch: str | None = None,
        base: str | None = None,
        start: Commit | None = None,
        head: Commit | None = None,
        number: int | None = None,
    ) -> Pull:
        """Open a pull request that commits `files` on `start` (the base's tip), or proposes `head` as it is.

        `fork` is the login that owns the fork, and is the author unless one is named.
        """
        number = number or max(self.pulls, default=0) + 1
        base = base or self.default_branch
        start = start or self.branches[base]
        if fork and fork not in self._forks:
            self._forks[fork] = Fork(self.world.next_id(), fork, self.name)
        pull = self.pulls[number] = Pull(
            id=self.world.next_id(),
            repo=self,
            number=number,
            author=author or fork or "author",
            fork=self._forks[fork] if fork else None,
            branch=branch or f"topic-{number}",
            head=head or self.add_commit((start,), edited(start.files, files or {}), "Propose a change"),
            base_branch=base,
            listed_base=self.branches[base],
        )
        return pull

    def remove_from_installation(self) -> Event:
        event = events.repositories_removed(self)
        self.installation = None
        return event

    def uninstall(self) -> Event:
        """Uninstall the App from the owner's account, and so from all its repositories."""
        installation = events.installation_of(self)
        event = events.installation(self.world, installation, "deleted")
        for repo in self.world.repositories_of(installation):
            repo.installation = None
        del self.world.installations[installation.id]
        return event

    def suspend(self, suspended: bool = True) -> Event:
        installation = events.installation_of(self)
        installation.suspended = suspended
        return events.installation(self.world, installation, "suspend" if suspended else "unsuspend")
