"""Pull requests and their comments. What a person does returns the event that GitHub would send."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Unpack

from bot.fake_github.history import Commit, Edits, commits_between, edited, merged_files
from bot.fake_github.job_logs import Checkout
from bot.fake_github.job_specs import JobPlan
from bot.fake_github.payloads import events
from bot.fake_github.runs import Run, RunOptions
from bot.fake_github.triggers import Trigger, direct_trigger
from bot.fake_github.world import CheckRunRecord, CommentRecord, Event, PullRecord, now


class Comment(CommentRecord):
    def edit(self, body: str) -> Event:
        self.earlier_bodies.append(self.body)
        self.body, self.updated = body, now()
        return events.issue_comment(self, "edited")

    def delete(self) -> Event:
        del self.pull.repo.comments[self.id]
        return events.issue_comment(self, "deleted")


@dataclass(frozen=True, slots=True)
class QueueGroup:
    """A pull request in the merge queue, squashed onto its parent."""

    pull: PullRecord
    commit: Commit
    branch: str

    @property
    def check_runs(self) -> list[CheckRunRecord]:
        return [check for check in self.pull.repo.check_runs.values() if check.head_sha == self.commit.sha]

    def checks_requested(self) -> Event:
        return events.merge_group(self.pull, self.commit, self.branch)

    def suite_requested(self) -> Event:
        return events.suite_requested(self.pull, self.commit, self.branch)

    def run(self, jobs: Sequence[JobPlan] = (), **options: Unpack[RunOptions]) -> Run:
        repo = self.pull.repo
        return Run(
            repo, direct_trigger(repo.full_name, self.commit, self.branch, "merge_group"), jobs, **options
        )


@dataclass(kw_only=True, eq=False)
class Pull(PullRecord):
    _test_merges: dict[tuple[Commit, Commit], Commit] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self._move_head(self.head)

    def run(
        self,
        jobs: Sequence[JobPlan] = (),
        *,
        event: str = "pull_request",
        onto: Commit | None = None,
        **options: Unpack[RunOptions],
    ) -> Run:
        """A run for the head. On `pull_request` it builds a test merge into `onto` (the base's tip)."""
        onto = onto or self.repo.branches[self.base_branch]
        built, branch, merge_of = self.head, self.branch, None
        if event == "pull_request":
            built, merge_of = self._test_merge(onto), self.number
        elif event == "pull_request_target":
            built, branch = onto, self.base_branch
        checkout = Checkout(repository=self.repo.full_name, commit=built, branch=branch, merge_of=merge_of)
        trigger = Trigger(
            event=event,
            head=self.head,
            branch=self.branch,
            fork=self.fork,
            actor=self.author,
            checkout=checkout,
        )
        return Run(self.repo, trigger, jobs, **options)

    def mirror_run(self, jobs: Sequence[JobPlan] = (), **options: Unpack[RunOptions]) -> Run:
        """A bot copies the head to `pull-request/N`, and CI runs on that push."""
        branch = f"pull-request/{self.number}"
        self.repo.branches[branch] = self.head
        return Run(self.repo, direct_trigger(self.repo.full_name, self.head, branch), jobs, **options)

    def enqueue(self, behind: QueueGroup | None = None) -> QueueGroup:
        parent = behind.commit if behind else self.repo.branches[self.base_branch]
        branch = f"gh-readonly-queue/{self.base_branch}/pr-{self.number}-{parent.sha}"
        commit = self.repo.add_commit((parent,), merged_files(parent, self.head), f"Merge #{self.number}")
        self.repo.branches[branch] = commit
        return QueueGroup(self, commit, branch)

    def add_comment(self, author: str, body: str, *, by_app: bool = False) -> Comment:
        comment = Comment(id=self.repo.world.next_id(), pull=self, author=author, body=body, by_app=by_app)
        self.repo.comments[comment.id] = comment
        self.updated = now()
        return comment

    def say(self, author: str, body: str) -> Event:
        """A login that ends in `[bot]` is a bot's."""
        return events.issue_comment(self.add_comment(author, body), "created")

    def opened(self) -> Event:
        return self._changed("opened")

    def push(self, files: Edits | None = None, *, onto: Commit | None = None) -> Event:
        """Add a commit; with `onto`, force-push one that has this parent."""
        before, parent = self.head, onto or self.head
        self._move_head(self.repo.add_commit((parent,), edited(parent.files, files or {}), "Revise it"))
        return self._changed("synchronize", before=before.sha, after=self.head.sha)

    def retarget(self, branch: str) -> Event:
        former = {"ref": {"from": self.base_branch}, "sha": {"from": self.listed_base.sha}}
        self.base_branch, self.listed_base = branch, self.repo.branches[branch]
        return self._changed("edited", changes={"base": former})

    def close(self) -> Event:
        self.state = "closed"
        return self._changed("closed")

    def reopen(self) -> Event:
        self.state = "open"
        return self._changed("reopened")

    def merge(self, *, squash: bool = False) -> Event:
        """The commit that this puts on the base branch is `merged_as`."""
        base = self.repo.branches[self.base_branch]
        parents = (base,) if squash else (base, self.head)
        message = f"Propose a change (#{self.number})" if squash else f"Merge pull request #{self.number}"
        self.merged_as = self.repo.add_commit(parents, merged_files(base, self.head), message)
        self.repo.branches[self.base_branch] = self.merged_as
        return self.close()

    def rebase_and_merge(self) -> Event:
        """Its commits are copied onto the base branch, under their own titles."""
        base = self.repo.branches[self.base_branch]
        tip = self.rebased_onto = base
        for commit in commits_between(base, self.head):
            tip = self.repo.add_commit((tip,), merged_files(base, commit), commit.message)
        self.repo.branches[self.base_branch] = self.merged_as = tip
        return self.close()

    def lock(self) -> Event:
        self.locked = True
        return self._changed("locked")

    def _changed(self, action: str, **details: object) -> Event:
        self.updated = now()
        return events.pull_request(self, action, details)

    def _move_head(self, commit: Commit) -> None:
        self.head = commit
        if self.fork is None:
            self.repo.branches[self.branch] = commit

    def _test_merge(self, base: Commit) -> Commit:
        parents = (base, self.head)
        if parents not in self._test_merges:
            message = f"Merge {self.head.sha} into {base.sha}"
            self._test_merges[parents] = self.repo.add_commit(parents, merged_files(*parents), message)
        return self._test_merges[parents]
