"""`logscan run`: why one run or job failed, and what it printed."""

import argparse
import re
from dataclasses import dataclass, replace
from functools import partial

from bot.assess.unread import gaps_of
from bot.cli.errors import UsageError, warn
from bot.cli.live import HOST, REPO, Session, read_live
from bot.cli.output import print_report
from bot.compare.inventory import take_inventory
from bot.model.jobs import Job
from bot.model.scan import Outcome
from bot.repo_config import RepoConfig
from bot.report.quoting import note_phrase, plain
from bot.runs.fetch_config import configured
from bot.runs.listing import ListedRun, list_run
from bot.runs.read import read_run
from bot.runs.reader import RunReader

_ID = "[0-9]{1,19}"
_PAGE = re.compile(
    rf"""{HOST}??(?:(?:api/v3/)?repos/)?{REPO}/
    (?: actions/runs/(?P<run>{_ID}) (?:/attempts/(?P<attempt>{_ID}))? (?:/jobs?/(?P<job>{_ID}))?
      | (?: runs/ | actions/jobs/ | commit/\w+/checks/
          | (?:pull|commit)/\w+/checks/?\?(?:[^#]{{0,500}}&)?check_run_id= ) (?P<check>{_ID})
    ) (?:[/?#&].*)?""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """A run's or a job's. A job's need not name its run."""

    host: str | None
    repo: str
    run: int | None = None
    attempt: int | None = None
    job: int | None = None


def parse_page(text: str) -> Page:
    if not (match := _PAGE.fullmatch(text.strip().strip("<>"))):
        raise UsageError(f"{text!r} is not the URL of a run or a job, such as …/OWNER/REPO/actions/runs/123")
    run, attempt, job = (
        int(each) if each else None
        for each in (match["run"], match["attempt"], match["job"] or match["check"])
    )
    return Page(host=match["host"], repo=match["repo"], run=run, attempt=attempt, job=job)


def run(args: argparse.Namespace) -> int:
    page = parse_page(args.url)
    name = f"job {page.job} of {page.repo}" if page.job else f"run {page.run} of {page.repo}"
    jobs, remarks = read_live(name, page.host, partial(_read, page))
    gaps = [plain(note_phrase(note)) for note in gaps_of(jobs)]
    if not any(map(_tells_something, jobs)):
        raise UsageError(
            gaps[0] if gaps else f"{name} has no log: it was skipped, or cancelled before it started"
        )
    for remark in (*remarks, *gaps):
        warn(remark)
    print_report(take_inventory(jobs), args.format, brief=True)
    return 0


def _tells_something(job: Job) -> bool:
    """A job whose runner was lost has only its annotations. One that gives an exit code explains nothing."""
    return bool(job.scans) or any("exit code" not in each.message for each in job.annotations)


async def _read(page: Page, session: Session) -> tuple[list[Job], list[str]]:
    """The jobs that have ended, and what there is to say of the others."""
    github = session.repository(page.repo)
    run, repo_id = await github.run_alone(page.run or await github.run_of_job(page.job or 0))
    attempt = page.attempt or run.attempt
    if page.job and run.attempt > 1:
        attempt = next((job.attempt for job in await github.jobs(run) if job.id == page.job), attempt)
    if attempt > run.attempt:
        raise UsageError(f"run {run.id} has no attempt {attempt}: its latest is {run.attempt}")
    if attempt < run.attempt:
        run = replace(run, attempt=attempt, finished=True, conclusion=None, rerunning=True)
    # The repository's matchers apply, but nothing is ignored in a run that was asked for by name.
    reader = replace((await configured(session.reader(github, repo_id)))[0], config=RepoConfig())
    listed, _ = await list_run(reader, run)
    if listed is None:
        raise UsageError(f"GitHub would not list the jobs of run {run.id}")
    return await _read_jobs(reader, listed, page.job)


async def _read_jobs(reader: RunReader, listed: ListedRun, job_id: int | None) -> tuple[list[Job], list[str]]:
    asked = [each for each in listed.attempts if job_id in (None, each.job.id)]
    ended = [each for each in asked if each.outcome is not Outcome.UNKNOWN]
    going = len(asked) - len(ended)
    if not ended:
        raise UsageError(_why_empty(listed, job_id, going))
    whole = job_id is None and not going
    results, _ = await read_run(reader, listed, None if whole else ended, is_head=True)
    remarks = [f"{going} of the run's {len(asked)} jobs have not ended, and are left out"] if going else []
    return [result.job for result in results], remarks


def _why_empty(listed: ListedRun, job_id: int | None, going: int) -> str:
    if job_id:
        return f"job {job_id} has not ended yet" if going else f"run {listed.run.id} has no job {job_id}"
    if not listed.run.finished:
        return "no job of the run has ended yet"
    if listed.run.conclusion == "action_required":
        return "the run has not started: it awaits a maintainer's approval"
    return "the run ended before any job started" + (
        ": its workflow file may be invalid" if listed.run.is_red else ""
    )
