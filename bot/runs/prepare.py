"""Reading a run before anyone waits for it."""

from collections.abc import Awaitable
from dataclasses import replace

from bot.model.github import Run
from bot.runs.fetch_config import configured
from bot.runs.fetch_logs import fetch_logs
from bot.runs.find import runs_of_commit
from bot.runs.holding import Holding
from bot.runs.listing import list_run
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks


def look_around(reader: RunReader, run: Run) -> list[Awaitable[object]]:
    """All that can be asked on a webhook's word of a run's end. The answers are remembered."""
    return [configured(reader), runs_of_commit(reader, run.commit), list_run(reader, run)]


async def scan_logs(reader: RunReader, run: Run) -> Setbacks:
    """Artifacts and annotations cost a request each, and so wait for a pull request that needs them."""
    if reader.config.ignore.hides_workflow(run.workflow, run.path):
        return NO_SETBACKS
    listed, setbacks = await list_run(reader, run)
    attempts = listed.attempts if listed else ()
    _, met = await fetch_logs(replace(reader, holding=Holding()), run, attempts)
    return setbacks | met
