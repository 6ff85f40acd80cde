"""The reports and logs in a run's artifacts, scanned once."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bot.github.downloads import Download, NoRangesError
from bot.limits import MAX_ARTIFACTS_PER_RUN, MB
from bot.model.github import ListedArtifact
from bot.model.jobs import Artifact
from bot.runs.concurrency import each
from bot.runs.fetch_logs import DOWNLOAD_ERRORS, explain
from bot.runs.reader import RunReader
from bot.runs.setbacks import NO_SETBACKS, Setbacks
from bot.runs.stored_scans import artifact_scans
from bot.sources.remote_zip import NotAZipError, fetch_useful

# Below this, the whole costs less than the round trips to pick from it.
_LARGE_BYTES = 4 * MB


async def fetch_artifacts(
    reader: RunReader, listed: Sequence[ListedArtifact]
) -> tuple[dict[int, Artifact], Setbacks]:
    """By each artifact's id, its scans or the reason for none."""
    if reader.abstains:
        return {each.id: Artifact(name=each.name, problem=reader.abstains) for each in listed}, NO_SETBACKS
    stored, keys = artifact_scans(reader), {artifact.id: str(artifact.id) for artifact in listed}
    known = await stored.current(keys.values())
    read: dict[str, Artifact] = {}
    problems: dict[int, str] = {}
    setbacks = NO_SETBACKS

    async def fetch(artifact: ListedArtifact) -> None:
        nonlocal setbacks
        if reader.holding.is_full:
            problems[artifact.id] = reader.holding.limit
            return
        reader.progress(f"Reading the artifact {artifact.name}")
        try:
            async with reader.scanner.spool() as path:
                await _download(reader.github.artifact(artifact), artifact.size, path)
                files = await reader.scanner.scan(
                    path, artifact.name, reader.options, reader.holding, artifact=True
                )
            read[keys[artifact.id]] = Artifact(name=artifact.name, files=tuple(files))
        except DOWNLOAD_ERRORS as error:
            words, met = explain(error)
            problems[artifact.id] = f"it {words}"
            setbacks |= met

    for index, artifact in enumerate(listed):
        if artifact.expired:
            problems[artifact.id] = "it has expired"
        elif index >= MAX_ARTIFACTS_PER_RUN:
            problems[artifact.id] = f"the run has more than {MAX_ARTIFACTS_PER_RUN} artifacts"
    try:
        await each(fetch, [a for a in listed if keys[a.id] not in known and a.id not in problems])
    finally:
        await stored.keep(read)
    spare = await stored.spare([keys[each] for each in problems if keys[each] not in known])
    old = frozenset(a.name for a in listed if keys[a.id] in spare)
    found = spare | known | read
    artifacts = {a.id: found.get(keys[a.id]) or Artifact(name=a.name, problem=problems[a.id]) for a in listed}
    return artifacts, setbacks | Setbacks(not_renewed=old)


async def _download(download: Download, listed_size: int, path: Path) -> None:
    if listed_size >= _LARGE_BYTES:
        with suppress(NoRangesError, NotAZipError):
            return await fetch_useful(await download.size(), download.part, path)
    return await download.save(path)
