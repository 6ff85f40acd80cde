"""What we read from a repository."""

import base64
from urllib.parse import quote

from bot.github import payloads
from bot.github.calls import PAGE, Calls
from bot.github.downloads import Download
from bot.github.errors import RefusedError, TooLargeError, UnavailableError
from bot.github.single_flight import Once
from bot.github.transport import Transport
from bot.model.github import Commit, Compared, ListedArtifact, ListedJob, Pull, Run
from bot.model.jobs import Annotation
from bot.model.patch import Patch
from bot.settings import web_url

# Where GitHub cuts its lists of files.
_COMPARE_FILES = 300
_PULL_FILES = 3000
_SMALL_PAGE = 30
_LATEST_RUNS = 50
_RUNS_OF_COMMIT = 500
# The default branch, where GitHub does not name it.
USUAL_BRANCHES = ("main", "master")


class Repository:
    """One task's client. `once` remembers answers for as long, so that a question can be asked ahead."""

    def __init__(self, transport: Transport, name: str) -> None:
        self.calls = Calls(transport, f"/repos/{quote(name)}")
        self.once = Once()
        self.url = f"{web_url(transport.base_url)}/{quote(name)}"  # For where a reply gives no address.

    async def about(self) -> tuple[int, str, str]:
        """Its id, its page and its default branch."""
        data = await self.calls.get("")
        return data["id"], data.get("html_url") or self.url, data.get("default_branch") or USUAL_BRANCHES[0]

    async def pull(self, number: int) -> Pull:
        return payloads.pull(await self.calls.get(f"/pulls/{number}"), self.url)

    async def open_pulls(self, head: str | None = None, *, most: int = 1000) -> list[Pull]:
        """All open pull requests, the latest changed first, or those from `head`, as "owner:branch"."""
        query = {"head": head} if head else {"sort": "updated", "direction": "desc"}
        found = await self.calls.items("/pulls", None, most=most, state="open", **query)
        return [payloads.pull(item, self.url) for item in found]

    async def closed_pulls(self, head: str) -> list[Pull]:
        """The latest from "owner:branch"."""
        found = await self.calls.items("/pulls", None, most=PAGE, state="closed", head=head)
        return [payloads.pull(item, self.url) for item in found]

    async def pulls_that_brought(self, commit: str) -> list[Pull]:
        return [payloads.pull(item, self.url) for item in await self.calls.get(f"/commits/{commit}/pulls")]

    async def pull_patch(self, number: int) -> Patch:
        return payloads.patch(await self.calls.items(f"/pulls/{number}/files"), _PULL_FILES)

    async def compare(self, base: str, head: str) -> Compared:
        # The page size bounds the commits, which we do not need. The files all come on the first page.
        data = await self.calls.get(f"/compare/{quote(base)}...{quote(head)}", per_page=1)
        return Compared(
            merge_base=data["merge_base_commit"]["sha"],
            behind_by=data["behind_by"],
            patch=payloads.patch(data.get("files") or (), _COMPARE_FILES),
        )

    async def commit(self, sha: str) -> Commit:
        # The page size bounds the files, which we do not need.
        return payloads.commit(await self.calls.get(f"/commits/{sha}", per_page=1))

    async def ancestry(self, ref: str, most: int = PAGE) -> list[Commit]:
        """A commit or a branch's tip, and its latest ancestors."""
        found = await self.calls.items("/commits", most=most, per_page=most, sha=ref)
        return [payloads.commit(item) for item in found]

    async def tree(self, commit: str) -> frozenset[str] | None:
        """Every file's path, or None where GitHub cut the list: a match in part of it proves nothing."""
        data = await self.calls.get(f"/git/trees/{commit}", recursive=1)
        if data.get("truncated"):
            return None
        return frozenset(entry["path"] for entry in data["tree"] if entry["type"] == "blob")

    async def file(self, path: str, commit: str | None = None) -> bytes | None:
        """A file of the commit or else the default branch, or None where there is none."""
        if ".." in path.split("/"):
            return None  # A server would resolve it, to another endpoint or repository.
        try:
            data = await self.calls.get(f"/contents/{quote(path)}", **({"ref": commit} if commit else {}))
        except RefusedError as error:
            if error.status == 404:
                return None
            raise
        if not isinstance(data, dict) or "content" not in data:
            return None
        if data.get("size") and not data["content"]:
            raise TooLargeError("it is larger than 1 MB")
        return base64.b64decode(data["content"])

    async def can_write(self, user: str) -> bool:
        try:
            data = await self.calls.get(f"/collaborators/{quote(user, safe='')}/permission")
        except RefusedError:
            return False
        return data.get("permission") in ("admin", "maintain", "write")

    async def run(self, run_id: int, repo_id: int) -> Run:
        return payloads.run(await self.calls.get(f"/actions/runs/{run_id}"), repo_id)

    async def run_alone(self, run_id: int) -> tuple[Run, int]:
        """The run with its repository's id, for a caller that knows only the name."""
        data = await self.calls.get(f"/actions/runs/{run_id}")
        repo_id = (data.get("repository") or {}).get("id", 0)
        return payloads.run(data, repo_id), repo_id

    async def run_of_job(self, job_id: int) -> int:
        return int((await self.calls.get(f"/actions/jobs/{job_id}"))["run_id"])

    async def parent(self) -> str | None:
        """The full name of the repository that this is a fork of."""
        name: str | None = ((await self.calls.get("")).get("parent") or {}).get("full_name")
        return name

    async def runs_of_commit(self, commit: str, repo_id: int) -> list[Run]:
        return await self._runs_of(commit, repo_id, _RUNS_OF_COMMIT, {})

    async def newest_runs_of(self, commit: str, repo_id: int, **filters: str) -> list[Run]:
        """One page of them."""
        return await self._runs_of(commit, repo_id, PAGE, filters)

    async def _runs_of(self, commit: str, repo_id: int, most: int, filters: dict[str, str]) -> list[Run]:
        found = await self.calls.items(
            "/actions/runs", "workflow_runs", most=most, head_sha=commit, **filters
        )
        return [payloads.run(item, repo_id) for item in found if item["head_sha"] == commit]

    async def latest_runs(self, repo_id: int, **filters: str) -> list[Run]:
        """With no filter, they are not from the search index, which can lag by days."""
        found = await self.calls.items(
            "/actions/runs", "workflow_runs", most=_LATEST_RUNS, per_page=_LATEST_RUNS, **filters
        )
        return [payloads.run(item, repo_id) for item in found]

    async def workflow_runs(
        self, workflow_id: int, repo_id: int, most: int = PAGE, **filters: str
    ) -> list[Run]:
        """A workflow's latest."""
        path = f"/actions/workflows/{workflow_id}/runs"
        found = await self.calls.items(path, "workflow_runs", most=most, **filters)
        return [payloads.run(item, repo_id) for item in found]

    async def jobs(self, run: Run) -> list[ListedJob]:
        """The jobs of every attempt: `latest` has been seen to list only those that ran again."""
        path = f"/actions/runs/{run.id}/jobs"
        which = "all" if run.attempt > 1 or run.rerunning else "latest"
        try:
            found = await self.calls.items(path, "jobs", filter=which)
        except UnavailableError:
            # A large run's full pages can time out on GitHub's side every time.
            found = await self.calls.items(path, "jobs", filter=which, per_page=_SMALL_PAGE)
        return [payloads.job(item, run, self.url) for item in found]

    async def artifacts(self, run: Run) -> list[ListedArtifact]:
        found = await self.calls.items(f"/actions/runs/{run.id}/artifacts", "artifacts")
        return [payloads.artifact(item) for item in found]

    async def annotations(self, check_id: int) -> tuple[Annotation, ...]:
        """Those of a check run, or of a job, whose id is also its check run's."""
        try:
            found = await self.calls.items(f"/check-runs/{check_id}/annotations", most=500)
        except RefusedError:
            return ()
        return tuple(payloads.annotation(item) for item in found)

    def job_log(self, job: ListedJob) -> Download:
        return self._download(f"/actions/jobs/{job.id}/logs")

    def run_logs(self, run: Run) -> Download:
        attempt = f"/attempts/{run.attempt}" if run.attempt > 1 or run.rerunning else ""
        return self._download(f"/actions/runs/{run.id}{attempt}/logs")

    def artifact(self, artifact: ListedArtifact) -> Download:
        return self._download(f"/actions/artifacts/{artifact.id}/zip")

    def _download(self, path: str) -> Download:
        return Download(self.calls.transport, self.calls.prefix + path)
