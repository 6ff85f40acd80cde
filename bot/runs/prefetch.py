"""Reading a run before anyone waits for it."""

from collections.abc import Awaitable

from bot.model.github import Run
from bot.runs.fetch_config import configured
from bot.runs.find import recalled_runs, runs_of_commit
from bot.runs.listing import list_run
from bot.runs.reader import RunReader


def look_around(reader: RunReader, run: Run) -> list[Awaitable[object]]:
    """All that can be asked on a webhook's word of a run's end. The answers are remembered."""

    async def list_its_fellows() -> None:
        if all(each.finished for each in await recalled_runs(reader.memory, run.commit)):
            await runs_of_commit(reader, run.commit)

    return [configured(reader), list_its_fellows(), list_run(reader, run)]
