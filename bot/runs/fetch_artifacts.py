"""The reports and logs in a run's artifacts, scanned once."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bot.github.downloads import Download, NoRangesError
from bot.limits import MAX_ARTIFACTS_PER_RUN, MB
from bot.model.github import ListedArtifact
from bot.model.jobs import Artifact
from bot.runs.fetch_logs import DOWNLOAD_ERRORS, explain
from bot.runs.reader import Inquiry, each
from bot.sources.partial import NotAZipError, fetch_useful

# Below this, the whole costs less than the round trips to pick from it.
_LARGE_BYTES = 4 * MB


async def fetch_artifacts(inquiry: Inquiry, listed: Sequence[ListedArtifact]) -> dict[int, Artifact]:
    keys = {artifact.id: f"artifact/{inquiry.scan_version}/{artifact.id}" for artifact in listed}
    known = await inquiry.cache.recall(keys.values(), Artifact)
    read: dict[str, Artifact] = {}
    problems: dict[int, str] = {}

    async def fetch(artifact: ListedArtifact) -> None:
        inquiry.progress(f"Reading the artifact {artifact.name}")
        try:
            async with inquiry.scanner.spool() as path:
                await _download(inquiry.github.artifact(artifact), artifact.size, path)
                files = await inquiry.scanner.scan(path, artifact.name, inquiry.options, artifact=True)
            read[keys[artifact.id]] = Artifact(name=artifact.name, files=tuple(files))
        except DOWNLOAD_ERRORS as error:
            problems[artifact.id] = f"it {explain(error, inquiry)}"

    for index, artifact in enumerate(listed):
        if artifact.expired:
            problems[artifact.id] = "it has expired"
        elif index >= MAX_ARTIFACTS_PER_RUN:
            problems[artifact.id] = f"the run has more than {MAX_ARTIFACTS_PER_RUN} artifacts"
    try:
        await each(fetch, [a for a in listed if keys[a.id] not in known.fresh and a.id not in problems])
    finally:
        await inquiry.cache.keep(read)
    inquiry.not_renewed.update(a.name for a in listed if a.id in problems and keys[a.id] in known.stale)
    found = known.all | read
    return {a.id: found.get(keys[a.id]) or Artifact(name=a.name, problem=problems[a.id]) for a in listed}


async def _download(download: Download, listed_size: int, path: Path) -> None:
    if listed_size >= _LARGE_BYTES:
        with suppress(NoRangesError, NotAZipError):
            return await fetch_useful(await download.size(), download.part, path)
    return await download.save(path)
