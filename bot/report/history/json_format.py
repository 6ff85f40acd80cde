"""A branch's history as JSON, for scripts."""

from bot.model.history import BrokenJob, CommitCounts, FlakyTest, Overview
from bot.report.history import wording
from bot.report.json_format import document


def render_json(overview: Overview) -> str:
    return document(
        {
            "branch": overview.branch,
            "stopped": overview.stopped,
            "commits": [_commit(each) for each in overview.commits],
            "broken": [_broken(each) for each in overview.broken],
            "flaky": [_flaky(each) for each in overview.flaky],
        }
    )


def _commit(counts: CommitCounts) -> dict[str, object]:
    return {
        "sha": counts.commit.sha,
        "pull": counts.commit.pull,
        "warnings": counts.warnings,
        "errors": counts.errors,
        "failed_tests": counts.failed_tests,
        "failed_jobs": counts.failed_jobs,
        "tools": dict(counts.by_tool),
        "added": wording.added(counts) if counts.changes else None,
        "fixed": wording.fixed(counts) if counts.changes else None,
        "after": wording.landing_of(counts).after,
    }


def _broken(broken: BrokenJob) -> dict[str, object]:
    since = broken.since
    return {
        "job": broken.job.name,
        "workflow": broken.job.workflow,
        "since": since.sha,
        "pull": since.pull,
        "after": since.after,
        "or_earlier": since.or_earlier,
    }


def _flaky(flaky: FlakyTest) -> dict[str, object]:
    flake = flaky.flake
    return {"test": flaky.test, "failures": flake.failures, "runs": flake.runs, "url": flake.evidence_url}
