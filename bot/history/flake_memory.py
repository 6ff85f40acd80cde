"""Storing and recalling flakes. What only a fork showed is filed under its pull request."""

from collections.abc import Iterable, Mapping

from bot.history.flakes import Seen, is_flaky, renewed
from bot.model.history import Sighting
from bot.runs.history_memory import HistoryMemory


def _filed(key: str, fork_pull: int | None) -> str:
    return f"{key}/{fork_pull}" if fork_pull else key


def is_of_fork(name: str) -> bool:
    return "/" in name


async def learn(memory: HistoryMemory, seen: Iterable[Seen], fork_pull: int | None = None) -> set[str]:
    """Returns the suspects that this clears: what they alone had met has now proved to be a flake."""
    if not (filed := [(_filed(each.error.key, fork_pull), each) for each in seen]):
        return set()
    known = await memory.flakes({key for key, _ in filed})
    await memory.note_flakes(changed := renewed(known, filed))
    doubted = (known[key].sightings for key in changed.keys() & known if is_flaky(changed[key].sightings))
    return {each.suspect for before in doubted if not is_flaky(before) for each in before if each.suspect}


async def recall(
    memory: HistoryMemory, keys: Mapping[str, str], fork_pull: int | None = None
) -> dict[str, list[Sighting]]:
    """The sightings of each error that is flaky. `keys` gives each its key in the first release."""
    names = {key: {key, old, _filed(key, fork_pull)} for key, old in keys.items()}
    records = await memory.flakes(set().union(*names.values())) if names else {}
    found = {
        key: [sighting for name in sorted(own & records.keys()) for sighting in records[name].sightings]
        for key, own in names.items()
    }
    return {key: seen for key, seen in found.items() if is_flaky(seen)}
