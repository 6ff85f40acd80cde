"""What one run of the Action has learnt, for as long as it lasts."""

from collections.abc import Collection, Mapping

from bot.model.github import Awaited, Run
from bot.runs.memory import BriefMemory


class StepMemory(BriefMemory):
    def __init__(self) -> None:
        super().__init__()
        self._runs: dict[int, Run] = {}
        self.heads: dict[int, str] = {}  # By pull request, as is the next.
        self.awaited: dict[int, dict[str, Awaited]] = {}

    async def note_run(self, run: Run) -> None:
        self._runs[run.id] = max(run, self._runs.get(run.id, run), key=lambda each: each.progress)

    async def runs(self, commits: Collection[str]) -> list[Run]:
        return self.noted(commits)

    def noted(self, commits: Collection[str]) -> list[Run]:
        return [run for run in self._runs.values() if run.commit in commits]

    async def watch(self, pull: int, commits: Mapping[str, Awaited | None]) -> None:
        self.awaited[pull] = {commit: awaited for commit, awaited in commits.items() if awaited}
