"""The base branch's commits and runs, from which a baseline is chosen."""

from collections.abc import AsyncGenerator, Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from bot.assess.lookups import Lookups
from bot.model.github import Run
from bot.runs.find import reconcile, runs_of_commit

MAX_DISTANCE = 50
# Events whose runs build the very commit that they name, the likeliest to match a pull request's first.
BASE_EVENTS = ("push", "merge_group", "schedule", "workflow_dispatch")
# Looking in other workflows and in merged pull requests costs requests for each commit.
_FALLBACK_COMMITS = 3
_LISTED_PUSHES = 300
# Runs that are tried for one workflow's baseline, of its own and of other workflows.
_MOST_RUNS = 12


class Kinship(Enum):
    SAME_WORKFLOW = auto()
    OTHER_WORKFLOW = auto()  # Only a job of the very same name counts.
    PULL_REQUEST = auto()  # A run of the pull request that made the commit, so of nearly the same code.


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
        self._runs: dict[str, list[Run]] = {}
        self._lines: dict[str, list[str]] = {}
        self._watched: set[str] = set()

    async def at(self, commit: str) -> list[Run]:
        await self._watch([commit])
        return self._fit(await self._all_at(commit))

    async def line(self, commit: str) -> list[str]:
        if commit not in self._lines:
            parents = await self._lookups.optional(self._lookups.github.parents(commit))
            self._lines[commit] = first_parents(commit, parents or {})
        return self._lines[commit]

    async def candidates(self, workflow_id: int, commit: str) -> AsyncGenerator[Candidate, None]:
        """Runs that could be the baseline for a build on `commit`, the best first."""
        here = [run for run in await self.at(commit) if run.workflow_id == workflow_id]
        here = here or await self._unindexed(workflow_id, [commit])
        for run in here[:_MOST_RUNS]:
            yield Candidate(run=run, commit=commit, distance=0)
        line = await self.line(commit)
        behind = await self._on_ancestors(workflow_id, line[1:])
        for run in behind[:_MOST_RUNS]:
            yield Candidate(run=run, commit=run.commit, distance=line.index(run.commit))
        runs_on_base = bool(here or behind)
        # A workflow that runs on the base branch may still keep some jobs for pull requests.
        for distance, each in enumerate(line[: 1 if runs_on_base else _FALLBACK_COMMITS]):
            for run in [] if runs_on_base else await self._of_other_workflows(each):
                yield Candidate(run=run, commit=each, distance=distance, kinship=Kinship.OTHER_WORKFLOW)
            for run in await self._of_pull_that_made(each, workflow_id):
                yield Candidate(run=run, commit=each, distance=distance, kinship=Kinship.PULL_REQUEST)

    async def _unindexed(self, workflow_id: int, commits: Collection[str]) -> list[Run]:
        """A run that no webhook told of can be missing from every filtered list."""
        latest = await self._lookups.latest_runs()
        return self._fit(run for run in latest if run.workflow_id == workflow_id and run.commit in commits)

    async def _of_other_workflows(self, commit: str) -> list[Run]:
        """A workflow that the head runs too has its own counterpart there, whatever its jobs are named."""
        runs = [run for run in await self.at(commit) if run.workflow_id not in self._head_workflows]
        return runs[:_MOST_RUNS]

    async def _on_ancestors(self, workflow_id: int, ancestors: list[str]) -> list[Run]:
        if not ancestors:
            return []
        lookups, pull = self._lookups, self._lookups.pull
        await self._watch(ancestors)
        listed: list[Run] = []
        # The first page is enough unless the pull request is far behind its base.
        for most in (100, _LISTED_PUSHES):
            asked = lookups.github.pushes(workflow_id, pull.base_branch, pull.repo_id, most=most)
            latest = await lookups.optional(asked) or []
            listed = [run for run in latest if run.commit in ancestors]
            if listed or len(latest) < most:
                break
        listed += await self._unindexed(workflow_id, ancestors)
        noted = [
            run
            for run in self._fit(await lookups.reader.memory.runs(ancestors))
            if run.workflow_id == workflow_id
        ]
        nearest = sorted(noted, key=lambda run: ancestors.index(run.commit))[:_FALLBACK_COMMITS]
        runs = await lookups.optional(reconcile(lookups.reader, listed, nearest)) or listed
        return sorted(self._fit(runs), key=lambda run: ancestors.index(run.commit))

    async def _of_pull_that_made(self, commit: str, workflow_id: int) -> list[Run]:
        lookups = self._lookups
        for pull in await lookups.optional(lookups.github.pulls_that_brought(commit)) or ():
            merged_here = pull.merged and pull.base_branch == lookups.pull.base_branch
            # The other kind is the pull request below ours in a stack.
            if pull.number != lookups.pull.number and (merged_here or pull.head == commit):
                runs = await self._all_at(pull.head)
                return [run for run in runs if run.workflow_id == workflow_id and run.event == "pull_request"]
        return []

    async def _all_at(self, commit: str) -> list[Run]:
        if commit not in self._runs:
            self._runs[commit] = (
                await self._lookups.optional(runs_of_commit(self._lookups.reader, commit)) or []
            )
        return self._runs[commit]

    def _fit(self, runs: Iterable[Run]) -> list[Run]:
        pull, ignore = self._lookups.pull, self._lookups.reader.config.ignore
        fit = [
            run
            for run in runs
            if run.event in BASE_EVENTS
            and run.head_repo_id in (None, pull.repo_id)  # A fork can have a branch of the same name.
            and not ignore.hides_workflow(run.workflow, run.path)
        ]
        return sorted(fit, key=lambda run: (BASE_EVENTS.index(run.event), run.branch != pull.base_branch))

    async def _watch(self, commits: Iterable[str]) -> None:
        """Done before runs are looked for, so that one that ends in between is either seen or wakes us."""
        # A queue's group has its own way of being woken, and must leave the pull request's watch alone.
        if not (self._lookups.pull.queued_on or self._watched.issuperset(commits)):
            self._watched.update(commits)
            await self._lookups.reader.memory.watch(self._lookups.pull.number, self._watched)
