"""A repository: its branches, and the pull requests, runs and check runs that hang on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from bot.fake_github.history import Commit, Edits, edited
from bot.fake_github.job_specs import JobPlan
from bot.fake_github.payloads import events
from bot.fake_github.pulls import Pull
from bot.fake_github.runs import Run, RunOptions
from bot.fake_github.triggers import Fork, direct_trigger
from bot.fake_github.world import CheckRunRecord, Event, RepositoryRecord


class CheckRun(CheckRunRecord):
    def rerequested(self, by: str = "maintainer") -> Event:
        """Someone pressed its Re-run button."""
        return events.check_run(self, "rerequested", by)

    def suite_rerequested(self, by: str = "maintainer") -> Event:
        """Someone pressed "Re-run all checks"."""
        return events.check_suite(self, "rerequested", by)


class Repository(RepositoryRecord):
    def commit(self, branch: str, files: Edits | None = None, message: str = "Change the project") -> Commit:
        """Commit to a branch, which starts from the default one if it is new. None deletes a file."""
        parent = self.branches.get(branch, self.tip)
        self.branches[branch] = self.add_commit((parent,), edited(parent.files, files or {}), message)
        return self.branches[branch]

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
        return Run(self, direct_trigger(self.full_name, commit, branch, event), jobs, **options)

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
