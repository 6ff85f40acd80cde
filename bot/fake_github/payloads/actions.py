"""Runs, jobs, artifacts and the annotations of jobs."""

from datetime import timedelta, timezone

from bot.fake_github.archives import size_of
from bot.fake_github.job_logs import STEP_TIME
from bot.fake_github.job_specs import Annotation
from bot.fake_github.payloads.accounts import api_url, html_url, minimal_repository, timestamp, user
from bot.fake_github.payloads.code import pull_links
from bot.fake_github.world import Artifact, Attempt, Job, Json, RunRecord

# Steps' times are not always in UTC.
_STEP_ZONE = timezone(timedelta(hours=-8))
_RETENTION = timedelta(days=90)


def run(subject: RunRecord, attempt: Attempt) -> Json:
    repo, trigger = subject.repo, subject.trigger
    url = f"{api_url(repo)}/actions/runs/{subject.id}"
    updated = max([attempt.started, *(each.completed for each in attempt.jobs if each.finished)])
    return {
        "id": subject.id,
        "name": subject.workflow.name,
        "display_title": trigger.head.message,
        "workflow_id": subject.workflow.id,
        "path": subject.workflow.path,
        "check_suite_id": subject.check_suite_id,
        "run_number": subject.number,
        "run_attempt": attempt.number,
        "event": trigger.event,
        "status": "completed" if attempt.conclusion else "in_progress",
        "conclusion": attempt.conclusion,
        "head_sha": trigger.head.sha,
        "head_branch": trigger.branch,
        "head_commit": {"id": trigger.head.sha, "message": trigger.head.message},
        "pull_requests": [] if trigger.fork else pull_links(repo, trigger.head.sha, trigger.branch),
        "actor": user(trigger.actor),
        "triggering_actor": user(trigger.actor),
        "created_at": timestamp(subject.created),
        "run_started_at": timestamp(attempt.started),
        "updated_at": timestamp(updated),
        "url": url,
        "jobs_url": f"{url}/jobs",
        "logs_url": f"{url}/logs",
        "artifacts_url": f"{url}/artifacts",
        "html_url": f"{html_url(repo)}/actions/runs/{subject.id}",
        "repository": minimal_repository(repo),
        "head_repository": minimal_repository(repo, trigger.fork),
    }


def job(subject: Job) -> Json:
    parent, plan = subject.run, subject.plan
    return {
        "id": subject.id,
        "run_id": parent.id,
        "run_attempt": subject.attempt,
        "workflow_name": parent.workflow.name,
        "head_sha": parent.trigger.head.sha,
        "head_branch": parent.trigger.branch,
        "name": plan.name,
        "status": "completed" if subject.finished else "in_progress",
        "conclusion": plan.conclusion if subject.finished else None,
        "created_at": timestamp(subject.started),
        "started_at": timestamp(subject.started),
        "completed_at": timestamp(subject.completed) if subject.finished else None,
        "steps": _steps(subject) if subject.finished else [],
        "labels": [] if plan.ending == "not_a_job" else [plan.runs_on],
        "runner_id": 1 if plan.gets_runner else None,
        "runner_name": "GitHub Actions 1" if plan.gets_runner else None,
        "url": f"{api_url(parent.repo)}/actions/jobs/{subject.id}",
        "check_run_url": f"{api_url(parent.repo)}/check-runs/{subject.id}",
        "html_url": f"{html_url(parent.repo)}/actions/runs/{parent.id}/job/{subject.id}",
    }


def _steps(subject: Job) -> list[Json]:
    start = subject.started.astimezone(_STEP_ZONE)
    count = len(subject.sections)
    return [
        {
            "name": section.name,
            # Numbers are set aside for post steps, which leaves a gap before them.
            "number": index + 1 + (count if section.name.startswith(("Post ", "Complete job")) else 0),
            "status": "completed",
            "conclusion": section.conclusion,
            "started_at": (start + index * STEP_TIME).isoformat(timespec="milliseconds"),
            "completed_at": (start + (index + 1) * STEP_TIME).isoformat(timespec="milliseconds"),
        }
        for index, section in enumerate(subject.sections)
    ]


def artifact(subject: Artifact) -> Json:
    repo, trigger = subject.run.repo, subject.run.trigger
    return {
        "id": subject.id,
        "name": subject.plan.name,
        "size_in_bytes": size_of(subject.plan.body),
        "expired": subject.expired,
        "digest": None,
        "created_at": timestamp(subject.created),
        "updated_at": timestamp(subject.created),
        "expires_at": timestamp(subject.created + (timedelta() if subject.expired else _RETENTION)),
        "archive_download_url": f"{api_url(repo)}/actions/artifacts/{subject.id}/zip",
        "workflow_run": {
            "id": subject.run.id,
            "repository_id": repo.id,
            "head_repository_id": (trigger.fork or repo).id,
            "head_branch": trigger.branch,
            "head_sha": trigger.head.sha,
        },
    }


def annotation(subject: Annotation) -> Json:
    return {
        "path": subject.path,
        "start_line": subject.line,
        "end_line": subject.line,
        "start_column": None,
        "end_column": None,
        "annotation_level": subject.level,
        "title": subject.title,
        "message": subject.message,
        "raw_details": None,
    }
