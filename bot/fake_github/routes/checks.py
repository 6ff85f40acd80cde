"""Check runs and annotations."""

from aiohttp import web

from bot.fake_github.installations import ACTIONS
from bot.fake_github.payloads import actions, feedback
from bot.fake_github.replies import ApiError, found, invalid, paged, reply
from bot.fake_github.repository import CheckRun
from bot.fake_github.routes.code import named_commit
from bot.fake_github.routes.table import REPO, Call, Routes
from bot.fake_github.world import CheckRunRecord, Json

routes = Routes()

_CHECK = f"{REPO}/check-runs/{{id}}"
_LONGEST_TEXT = 65_535  # In UTF-8 bytes.
_ANNOTATIONS_PER_REQUEST = 50
_STATUSES = ("queued", "in_progress", "completed")
_CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out")
_ACTION_LIMITS = {"label": 20, "identifier": 20, "description": 40}


@routes.on("GET", f"{REPO}/commits/{{ref}}/check-runs", "checks=read")
def list_check_runs(call: Call) -> web.Response:
    query, sha = call.request.query, named_commit(call, call.text("ref")).sha
    checks = [
        check
        for check in call.repo.check_runs.values()
        if check.head_sha == sha
        and query.get("check_name") in (None, check.name)
        and query.get("status") in (None, check.status)
        and query.get("app_id") in (None, str((ACTIONS if check.by_workflow else call.world.app).id))
    ]
    if query.get("filter") != "all":
        checks = list({check.name: check for check in checks}.values())
    return paged(call.request, checks[::-1], feedback.check_run, "check_runs")


@routes.on("GET", _CHECK, "checks=read")
def get_check_run(call: Call) -> web.Response:
    return reply(feedback.check_run(found(call.repo.check_runs.get(call.number()))))


@routes.on("GET", f"{_CHECK}/annotations", "checks=read")
def list_annotations(call: Call) -> web.Response:
    if job := call.repo.jobs.get(call.number()):
        return paged(call.request, job.annotations if job.finished else [], actions.annotation)
    return paged(call.request, found(call.repo.check_runs.get(call.number())).annotations, dict)


@routes.on("POST", f"{REPO}/check-runs", "checks=write")
def create_check_run(call: Call) -> web.Response:
    body, repo = call.body, call.repo
    _require(bool(body.get("name")), "name", "is missing")
    _require(body.get("head_sha") in repo.commits, "head_sha", "names no commit")
    check = CheckRun(id=call.world.next_id(), repo=repo, name=body["name"], head_sha=body["head_sha"])
    check.by_workflow = call.is_workflows
    _require(not (check.by_workflow and "details_url" in body), "details_url", "cannot be set by a workflow")
    _apply(check, body)
    repo.check_runs[check.id] = check
    return reply(feedback.check_run(check), 201)


@routes.on("PATCH", _CHECK, "checks=write")
def update_check_run(call: Call) -> web.Response:
    check = found(call.repo.check_runs.get(call.number()))
    if check.by_workflow != call.is_workflows:
        raise ApiError(403, "Invalid app_id: a check run can only be modified by the App that created it.")
    if check.by_workflow and call.repo.locks_checks:
        raise ApiError(
            403, "Check run status and conclusions can only be updated internally by GitHub Actions"
        )
    _apply(check, call.body)
    return reply(feedback.check_run(check))


def _apply(check: CheckRunRecord, body: Json) -> None:
    _validate(body)
    for name in ("name", "external_id", "details_url", "actions"):
        setattr(check, name, body.get(name, getattr(check, name)))
    if "conclusion" in body:
        check.status, check.conclusion = "completed", body["conclusion"]
    elif "status" in body:
        check.status, check.conclusion = body["status"], None
    if output := body.get("output"):
        check.title, check.summary = output["title"], output["summary"]
        check.text = output.get("text", "").encode()[:_LONGEST_TEXT].decode(errors="ignore") or None
        check.annotations += output.get("annotations", [])


def _validate(body: Json) -> None:
    _require_no_nulls(body)
    _require(body.get("status", "queued") in _STATUSES, "status", "is not allowed")
    _require(body.get("conclusion", "success") in _CONCLUSIONS, "conclusion", "is not allowed")
    _require(body.get("status") != "completed" or "conclusion" in body, "conclusion", "is missing")
    _require(isinstance(body.get("external_id", ""), str), "external_id", "is not a string")
    buttons = body.get("actions", [])
    fit = all(0 < len(each.get(key, "")) <= most for each in buttons for key, most in _ACTION_LIMITS.items())
    _require(len(buttons) <= 3 and fit, "actions", "are too many or too long")
    if "output" not in body:
        return
    output = body["output"]
    _require_no_nulls(output)
    _require("title" in output and "summary" in output, "output", "needs a title and a summary")
    _require(len(output["summary"].encode()) <= _LONGEST_TEXT, "summary", "exceeds 65535 bytes")
    _require(len(output.get("text", "")) <= _LONGEST_TEXT, "text", "exceeds 65535 characters")
    annotations = output.get("annotations", [])
    _require(len(annotations) <= _ANNOTATIONS_PER_REQUEST, "annotations", "are more than 50")
    for annotation in annotations:
        _validate_annotation(annotation)


def _validate_annotation(annotation: Json) -> None:
    _require_no_nulls(annotation)
    for name in ("path", "start_line", "end_line", "annotation_level", "message"):
        _require(bool(annotation.get(name)), name, "is missing")
    first, last = annotation["start_line"], annotation["end_line"]
    _require(1 <= first <= last, "start_line", "is out of range")
    _require(
        annotation["annotation_level"] in ("notice", "warning", "failure"), "annotation_level", "is unknown"
    )
    _require(len(annotation["message"].encode()) <= 64 * 1024, "message", "exceeds 64 KB")
    _require(len(annotation.get("title", "")) <= 255, "title", "exceeds 255 characters")
    has_columns = "start_column" in annotation or "end_column" in annotation
    _require(first == last or not has_columns, "start_column", "is allowed only within one line")


def _require_no_nulls(fields: Json) -> None:
    for name, value in fields.items():
        _require(value is not None, name, "must not be null")


def _require(condition: bool, field: str, problem: str) -> None:
    if not condition:
        raise invalid("CheckRun", field, f"{field} {problem}")
