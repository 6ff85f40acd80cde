"""The base branch's commits and runs, from which a baseline is chosen."""

from collections.abc import AsyncGenerator, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bot.assess.lookups import Lookups
from bot.assess.watches import Watches
from bot.github.calls import PAGE
from bot.github.single_flight import Once
from bot.model.github import BASE_EVENTS, Commit, Run
from bot.runs.concurrency import ahead, both, each
from bot.runs.find import is_crowded, reconcile
from bot.runs.listing import has_no_artifacts, list_run

MAX_DISTANCE = 100
# Looking in other workflows and in merged pull requests costs requests for each commit.
_FALLBACK_COMMITS = 3
_MOST_LISTED = 3 * PAGE
_MOST_RUNS_OF_COMMIT = 12
# Runs whose jobs are listed at once, when a search has to go back.
_STRIDE = 5


class Kinship(Enum):
    SAME_WORKFLOW = auto()
    OTHER_WORKFLOW = auto()  # Only a job of the very same name counts.
    # These two built a test merge, so nearly the same code.
    MERGED_PULL = auto()  # A run of the pull request that made the commit.
    LOWER_PULL = auto()  # A run of the pull request whose branch is our base.


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    run: Run
    commit: str
    distance: int
    kinship: Kinship = Kinship.SAME_WORKFLOW


def first_parents(commit: str, parents: Mapping[str, tuple[str, ...]]) -> list[str]:
    """The commit and what the branch pointed at before it. A merge's other parents never were the branch."""
    line = [commit]
    while len(line) <= MAX_DISTANCE and parents.get(line[-1]):
        line.append(parents[line[-1]][0])
    return line


class BaseRuns:
    """Asks GitHub each question once, and only when it is needed."""

    def __init__(self, lookups: Lookups, head_workflows: Collection[int]) -> None:
        self._lookups = lookups
        self._head_workflows = head_workflows
        self._once = Once()
        pull = lookups.pull
        self._lower_branches = {pull.base_branch} - {pull.default_branch}
        self.watches = Watches(lookups.reader.memory, lookups.pull)
        self.commits: dict[str, Commit] = {}  # Those of each line that was asked for.

    async def at(self, commit: str) -> list[Run]:
        await self.watches.look_at([commit])
        return self._fit(await self._once(self._all_at, commit))

    async def may_have_artifacts(self, head: Run) -> bool:
        """Whether to list those of this run's baseline before any of its logs has shown an upload.

        Where the head passed and has none, the base's could only be unverified, and an upload that no log
        shows is too rare to be worth a request for each of many workflows.
        """
        reader = self._lookups.reader
        may_spare = is_crowded(self._head_workflows) and not reader.fresh_since
        return not (may_spare and head.conclusion == "success" and await has_no_artifacts(reader, head))

    async def of_lower_pull(self, commit: str) -> list[Run]:
        return [run for run in await self.at(commit) if run.event == "pull_request"]

    async def admit_merged_pull(self, commit: str) -> bool:
        """Whether the commit is a lower pull request's that has been merged. Its runs then count again.

        GitHub gives the upper one the lower's base, and starts no new run.
        """
        pull = self._lookups.pull
        for run in await self._once(self._all_at, commit):
            owner, branch = run.head_owner, run.branch
            is_lower = (
                run.event == "pull_request" and run.is_from(pull.repo_id) and branch != pull.head_branch
            )
            if is_lower and owner and branch and await self._once(self._was_merged, commit, owner, branch):
                self._lower_branches.add(branch)
                return True
        return False

    async def line(self, commit: str) -> list[str]:
        return await self._once(self._line, commit)

    async def on_line(self, workflow_id: int, commit: str) -> list[Run]:
        """The workflow's runs on the commit and its ancestors, the nearest first."""
        here = await self._once(self._here, workflow_id, commit)
        return [*here, *await self._once(self._behind, workflow_id, commit)]

    async def candidates(
        self, workflow_id: int, commit: str, lower_merge: Commit | None = None
    ) -> AsyncGenerator[Candidate, None]:
        """Runs that could be the baseline for a build on `commit`, the best first."""
        for run in await self.of_lower_pull(lower_merge.parents[1]) if lower_merge else ():
            if run.workflow_id == workflow_id:
                yield _candidate(run, commit, 0)
        here = await self._once(self._here, workflow_id, commit)
        for run in here:
            yield _candidate(run, commit, 0)
        behind = await self._once(self._behind, workflow_id, commit)
        line = await self.line(commit)
        for index, run in enumerate(behind):
            if index % _STRIDE == 1:
                await each(self._list_jobs, behind[index : index + _STRIDE])
            yield _candidate(run, run.commit, line.index(run.commit))

    async def stand_ins(self, workflow_id: int, commit: str) -> AsyncGenerator[Candidate, None]:
        """For jobs that the workflow's own runs on the base branch do not have."""
        runs_on_base, line = bool(await self.on_line(workflow_id, commit)), await self.line(commit)
        # A workflow that runs on the base branch may still keep some jobs for pull requests.
        for distance, one in enumerate(line[: 1 if runs_on_base else _FALLBACK_COMMITS]):
            for run in [] if runs_on_base else await self._of_other_workflows(one):
                yield Candidate(run=run, commit=one, distance=distance, kinship=Kinship.OTHER_WORKFLOW)
            for run in await self._once(self._of_pull_that_made, one):
                if run.workflow_id == workflow_id:
                    yield Candidate(run=run, commit=one, distance=distance, kinship=Kinship.MERGED_PULL)

    async def _list_jobs(self, run: Run) -> None:
        if run.finished:
            await list_run(self._lookups.reader, run, with_artifacts=False)

    async def _line(self, commit: str) -> list[str]:
        lookups, line = self._lookups, [commit]
        # Where branches are merged whole, their own commits fill most of a page.
        for _ in range(_MOST_LISTED // PAGE):
            page = await lookups.optional(lookups.github.ancestry(line[-1])) or []
            self.commits |= {one.sha: one for one in page}
            line = first_parents(commit, {sha: one.parents for sha, one in self.commits.items()})
            if len(page) < PAGE or len(line) > MAX_DISTANCE // 2:
                break
        return line

    async def _here(self, workflow_id: int, commit: str) -> list[Run]:
        lookups = self._lookups
        runs = [run for run in await self.at(commit) if run.workflow_id == workflow_id]
        if not runs and len(await self._once(self._all_at, commit)) >= PAGE:
            asked = lookups.github.workflow_runs(workflow_id, lookups.pull.repo_id, head_sha=commit)
            runs = self._fit(run for run in await lookups.optional(asked) or () if run.commit == commit)
        if not runs:
            async with ahead(self.line(commit), self._once(self._pushes, workflow_id, PAGE)):
                runs = await self._unindexed(workflow_id, [commit])
        return runs[:_MOST_RUNS_OF_COMMIT]

    async def _unindexed(self, workflow_id: int, commits: Collection[str]) -> list[Run]:
        """A run that no webhook told of can be missing from every filtered list."""
        latest = await self._lookups.latest_runs()
        return self._fit(run for run in latest if run.workflow_id == workflow_id and run.commit in commits)

    async def _of_other_workflows(self, commit: str) -> list[Run]:
        """A workflow that the head runs too has its own counterpart there, whatever its jobs are named."""
        runs = [run for run in await self.at(commit) if run.workflow_id not in self._head_workflows]
        return [run for run in runs if run.event in BASE_EVENTS][:_MOST_RUNS_OF_COMMIT]

    async def _behind(self, workflow_id: int, commit: str) -> list[Run]:
        lookups = self._lookups
        async with ahead(lookups.latest_runs()):
            line, pushes = await both(self.line(commit), self._once(self._pushes, workflow_id, PAGE))
        if not (ancestors := line[1:]):
            return []
        await self.watches.look_at(ancestors)
        # The first page is enough unless the pull request is far behind its base.
        if len(pushes) >= PAGE and not any(run.commit in ancestors for run in pushes):
            pushes = await self._once(self._pushes, workflow_id, _MOST_LISTED)
        listed = [run for run in pushes if run.commit in ancestors]
        listed += await self._unindexed(workflow_id, ancestors)
        noted = [run for run in await lookups.reader.memory.runs(ancestors) if run.workflow_id == workflow_id]
        runs = await lookups.optional(reconcile(lookups.reader, listed, self._fit(noted))) or listed
        by_commit: dict[str, list[Run]] = {ancestor: [] for ancestor in ancestors}
        for run in self._fit(runs):
            by_commit[run.commit].append(run)
        return [run for own in by_commit.values() for run in own[:_MOST_RUNS_OF_COMMIT]]

    async def _pushes(self, workflow_id: int, most: int) -> list[Run]:
        lookups, pull = self._lookups, self._lookups.pull
        asked = lookups.github.workflow_runs(
            workflow_id, pull.repo_id, most, branch=pull.base_branch, event="push"
        )
        return await lookups.optional(asked) or []

    async def _was_merged(self, commit: str, owner: str, branch: str) -> bool:
        lookups = self._lookups
        for pull in await lookups.optional(lookups.github.closed_pulls(f"{owner}:{branch}")) or ():
            if pull.merged and (pull.head_branch, pull.base_branch) == (branch, lookups.pull.base_branch):
                # A branch can go on after its merge.
                since = await lookups.compare(commit, pull.head) if pull.head != commit else None
                return pull.head == commit or (since is not None and since.merge_base == commit)
        return False

    async def _of_pull_that_made(self, commit: str) -> list[Run]:
        lookups = self._lookups
        for pull in await lookups.optional(lookups.github.pulls_that_brought(commit)) or ():
            merged_here = pull.merged and pull.base_branch == lookups.pull.base_branch
            if pull.number != lookups.pull.number and (merged_here or pull.head == commit):
                runs = await self._once(self._all_at, pull.head)
                return [
                    run for run in runs if run.event == "pull_request" and not self._is_of_lower_pull(run)
                ]
        return []

    async def _all_at(self, commit: str) -> list[Run]:
        """A quiet branch's tip gathers runs by the hundred, from schedules and comments, over its push's."""
        lookups, reader = self._lookups, self._lookups.reader
        listed = await lookups.optional(lookups.github.newest_runs_of(commit, reader.repo_id)) or []
        if len(listed) >= PAGE:
            pushes = lookups.github.newest_runs_of(commit, reader.repo_id, event="push")
            listed += await lookups.optional(pushes) or []
        noted = [run for run in await reader.memory.runs([commit]) if run.finished or self._is_fit(run)]
        return await lookups.optional(reconcile(reader, listed, noted)) or listed

    def _fit(self, runs: Iterable[Run]) -> list[Run]:
        order: Sequence[str] = (*BASE_EVENTS, "pull_request")
        branch = self._lookups.pull.base_branch
        return sorted(
            filter(self._is_fit, runs), key=lambda run: (order.index(run.event), run.branch != branch)
        )

    def _is_fit(self, run: Run) -> bool:
        pull, ignore = self._lookups.pull, self._lookups.reader.config.ignore
        return (
            (run.event in BASE_EVENTS or self._is_of_lower_pull(run))
            and run.is_from(pull.repo_id)  # A fork can have a branch of the same name.
            and not ignore.hides_workflow(run.workflow, run.path)
        )

    def _is_of_lower_pull(self, run: Run) -> bool:
        is_ours = run.is_from(self._lookups.pull.repo_id)
        return run.event == "pull_request" and is_ours and run.branch in self._lower_branches


def _candidate(run: Run, commit: str, distance: int) -> Candidate:
    kinship = Kinship.LOWER_PULL if run.event == "pull_request" else Kinship.SAME_WORKFLOW
    return Candidate(run=run, commit=commit, distance=distance, kinship=kinship)
