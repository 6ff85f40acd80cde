"""Workflows, runs, jobs, logs and artifacts."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import cast

from aiohttp import web

from bot.fake_github.archives import Content
from bot.fake_github.log_archive import archive_of
from bot.fake_github.payloads import actions
from bot.fake_github.replies import ApiError, found, page_size, paged, reply
from bot.fake_github.routes.table import REPO, Call, Routes
from bot.fake_github.runs import Run
from bot.fake_github.triggers import Workflow
from bot.fake_github.world import Attempt, Json, RunRecord, now

routes = Routes()

_READ = "actions=read"
_RUN = f"{REPO}/actions/runs/{{id}}"
_ATTEMPT = f"{_RUN}/attempts/{{attempt}}"
_FILTERS = ("head_sha", "branch", "event", "status", "created", "actor", "check_suite_id")
_SEARCH_RESULTS = 1000
_RERUN_WITHIN = timedelta(days=30)
_MOST_RERUNS = 50
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "": operator.eq}


@routes.on("GET", f"{REPO}/actions/workflows", _READ)
def list_workflows(call: Call) -> web.Response:
    return paged(call.request, list(call.repo.workflows.values()), _workflow_payload, "workflows")


@routes.on("GET", f"{REPO}/actions/workflows/{{workflow}}", _READ)
def get_workflow(call: Call) -> web.Response:
    return reply(_workflow_payload(_workflow(call)))


@routes.on("GET", f"{REPO}/actions/runs", _READ)
def list_runs(call: Call) -> web.Response:
    return _search(call, call.repo.runs.values())


@routes.on("GET", f"{REPO}/actions/workflows/{{workflow}}/runs", _READ)
def list_workflow_runs(call: Call) -> web.Response:
    workflow = _workflow(call)
    return _search(call, (run for run in call.repo.runs.values() if run.workflow is workflow))


@routes.on("GET", _RUN, _READ)
@routes.on("GET", _ATTEMPT, _READ)
def get_run(call: Call) -> web.Response:
    return reply(actions.run(_run(call), _attempt(call)))


@routes.on("GET", f"{_RUN}/jobs", _READ)
@routes.on("GET", f"{_ATTEMPT}/jobs", _READ)
def list_jobs(call: Call) -> web.Response:
    jobs = _run(call).all_jobs if call.request.query.get("filter") == "all" else _attempt(call).jobs
    if min(len(jobs), page_size(call.request)) > call.repo.largest_jobs_page:
        raise ApiError(502, "Server Error")
    return paged(call.request, jobs, actions.job, "jobs")


@routes.on("GET", f"{REPO}/actions/jobs/{{id}}", _READ)
def get_job(call: Call) -> web.Response:
    return reply(actions.job(found(call.repo.jobs.get(call.number()))))


@routes.on("GET", f"{REPO}/actions/jobs/{{id}}/logs", _READ)
def download_job_log(call: Call) -> web.Response:
    job = found(call.repo.jobs.get(call.number()))
    if job.expired or job.run.expired:
        raise ApiError(410, "Server Error")
    if not job.plan.gets_runner:
        raise ApiError(404, "Not Found")
    load = (lambda: job.log) if job.finished and job.plan.has_log else None
    return _redirect(call, "job-logs.txt", load)


@routes.on("GET", f"{_RUN}/logs", _READ)
@routes.on("GET", f"{_ATTEMPT}/logs", _READ)
def download_run_logs(call: Call) -> web.Response:
    run, attempt = _run(call), _attempt(call)
    if run.expired:
        raise ApiError(410, "Server Error")
    if attempt.conclusion is None:
        raise ApiError(404, "Not Found")
    return _redirect(call, f"logs_{run.id}", lambda: archive_of(attempt))


@routes.on("GET", f"{_RUN}/artifacts", _READ)
def list_artifacts(call: Call) -> web.Response:
    name = call.request.query.get("name")
    artifacts = [each for each in _run(call).artifacts if name in (None, each.plan.name)]
    return paged(call.request, artifacts, actions.artifact, "artifacts")


@routes.on("GET", f"{REPO}/actions/artifacts/{{id}}/zip", _READ)
def download_artifact(call: Call) -> web.Response:
    artifacts = {each.id: each for run in call.repo.runs.values() for each in run.artifacts}
    artifact = found(artifacts.get(call.number()))
    if artifact.expired:
        raise ApiError(410, "Artifact has expired")
    return _redirect(call, artifact.plan.name, lambda: artifact.plan.body)


@routes.on("POST", f"{_RUN}/rerun-failed-jobs", "actions=write")
def rerun_failed_jobs(call: Call) -> web.Response:
    run = _run(call)
    if run.latest.conclusion is None:
        raise ApiError(403, "This workflow is already running")
    if now() - run.created > _RERUN_WITHIN:
        raise ApiError(403, "Unable to retry this workflow run because it was created over a month ago")
    failed = [job.plan for job in run.latest.jobs if job.plan.conclusion not in ("success", "skipped")]
    if not failed or len(run.attempts) > _MOST_RERUNS:
        raise ApiError(403, "This workflow run cannot be retried")
    cast(Run, run).rerun(*failed, finished=False)
    return reply({}, 201)


def _redirect(call: Call, name: str, load: Callable[[], Content] | None) -> web.Response:
    if "application/octet-stream" in call.request.headers.get("Accept", ""):
        raise ApiError(415, "Unsupported 'Accept' header. Must accept 'application/json'.")
    return call.services.blobs.redirect(call.target, name, load)


def _run(call: Call) -> RunRecord:
    return found(call.repo.runs.get(call.number()))


def _attempt(call: Call) -> Attempt:
    run = _run(call)
    number = call.number("attempt") if "attempt" in call.request.match_info else run.latest.number
    return found(next((attempt for attempt in run.attempts if attempt.number == number), None))


def _workflow(call: Call) -> Workflow:
    wanted = call.text("workflow")
    known = call.repo.workflows.values()
    return found(next((w for w in known if wanted in (str(w.id), w.path.rpartition("/")[2])), None))


def _workflow_payload(workflow: Workflow) -> Json:
    return asdict(workflow) | {"state": "active"}


def _search(call: Call, runs: Iterable[RunRecord]) -> web.Response:
    filters = {name: value for name in _FILTERS if (value := call.request.query.get(name))}
    newest_first = list(runs)[::-1]
    if filters:
        newest_first = [run for run in newest_first if _matches(run, filters)][:_SEARCH_RESULTS]
    extra: Json = {"pull_requests": []} if call.request.query.get("exclude_pull_requests") == "true" else {}
    return paged(
        call.request, newest_first, lambda run: actions.run(run, run.latest) | extra, "workflow_runs"
    )


def _matches(run: RunRecord, filters: Mapping[str, str]) -> bool:
    trigger, conclusion = run.trigger, run.latest.conclusion
    answers_to = {
        "head_sha": [trigger.head.sha],
        "branch": [trigger.branch],
        "event": [trigger.event],
        "actor": [trigger.actor],
        "check_suite_id": [str(run.check_suite_id)],
        "status": ["completed", conclusion] if conclusion else ["in_progress"],
    }
    return not run.hidden and all(
        _within(run.created, value) if name == "created" else value in answers_to[name]
        for name, value in filters.items()
    )


def _within(time: datetime, query: str) -> bool:
    """GitHub's search syntax for dates: `>=A`, `<A`, `A..B`, `A..*` or a plain `A`."""
    if ".." in query:
        bounds = zip((">=", "<="), query.split("..", 1), strict=True)
        return all(_within(time, sign + bound) for sign, bound in bounds if bound != "*")
    text = re.sub(r"^[<>]=?", "", query)
    try:
        bound = datetime.fromisoformat(text)
    except ValueError as error:
        raise ApiError(422, f"{text} is not a recognized date/time format") from error
    if "T" not in text:
        time = time.replace(hour=0, minute=0, second=0)
    return bool(_COMPARISONS[query.removesuffix(text)](time, bound.replace(tzinfo=bound.tzinfo or UTC)))
