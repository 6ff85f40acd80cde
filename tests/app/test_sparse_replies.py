"""GitHub's lists lag, and its replies can say less than they usually do."""

import json
from dataclasses import replace

import pytest

from bot.fake_github import Fault, artifact, job
from bot.fake_github.payloads import accounts, actions, code
from bot.fake_github.replies import invalid
from bot.fake_github.routes import checks
from tests.support.gates import require, required
from tests.support.server import counts, logscan, summary
from tests.support.stored_tasks import hurry_until
from tests.support.stories import (
    B,
    base_ci,
    compiled,
    merge_of,
    pull_ci,
    quiet,
    sarif,
    text,
    with_unused,
    writes,
)
from tests.support.suites import TIMEOUT, history_checks, suite

ONE_NEW = {"new": 1, "unchanged": 1}


async def test_runs_that_neither_a_webhook_nor_the_search_index_told_of_are_found(server, repo):
    base_ci(repo, hidden=True)
    pull = repo.pull_request(with_unused("fresh"))
    pull_ci(pull, hidden=True)
    await server.hear(pull.say("author", "/logscan rerun"))
    assert counts(pull) == ONE_NEW
    settings = {"LOGSCAN_GITHUB_API_URL": server.github.api_url, "GH_TOKEN": server.github.personal_token()}
    done = await logscan("pr", pull.url, "--format", "json", **settings)
    assert len(json.loads(done.stdout)["new"]) == 1


async def test_a_forks_run_that_lists_its_namesakes_pull_request_finds_its_own(server, repo, pull):
    forked = repo.pull_request(with_unused("other"), fork="contributor")
    event = pull_ci(forked).completed()
    event.payload["workflow_run"]["pull_requests"] = [
        {"number": pull.number, "base": {"repo": {"id": repo.id}}}
    ]
    await server.hear(event)
    assert (counts(forked), pull.app_comments) == (ONE_NEW, [])


async def test_a_listed_pull_request_that_names_no_repository_is_looked_up(server, pull):
    event = pull_ci(pull).completed()
    event.payload["workflow_run"]["pull_requests"] = [None, {"number": pull.number}]
    await server.hear(event)
    assert counts(pull) == ONE_NEW


async def test_the_commit_built_on_counts_when_its_branch_cannot_be_compared(server, repo, pull):
    nearest = base_ci(repo, repo.commit("main", {B: "int theirs;\n"}))
    repo.commit("main", {"README.md": "Demo\n"})
    server.github.fail(Fault.NOT_FOUND, "/compare/main...*", installation=repo.installation.id, rate=1)
    await server.hear(pull_ci(pull).completed())
    assert (counts(pull), summary(pull)["base"]) == ({"new": 1, "unchanged": 2}, nearest.trigger.head.sha)


async def test_lists_that_lack_the_comment_and_the_check_run_cause_no_write(server, repo, commented):
    before = writes(server, repo)
    server.github.fail(Fault.LAGGING_COMMENTS, installation=repo.installation.id, rate=1)
    server.github.fail(
        Fault.NOT_FOUND, "/check-runs", method="GET", installation=repo.installation.id, rate=1
    )
    await server.hear(commented.opened())
    assert writes(server, repo) == before
    await server.hear(commented.say("maintainer", "/logscan rerun"))
    assert writes(server, repo)[-1].path.endswith(f"/check-runs/{commented.check_runs[0].id}")


async def test_a_check_run_that_is_gone_is_made_again(server, repo, commented):
    server.github.fail(Fault.NOT_FOUND, "/check-runs/*", method="PATCH", installation=repo.installation.id)
    await server.hear(commented.say("maintainer", "/logscan rerun"))
    assert len(commented.check_runs) == 2


async def test_logs_that_lack_the_closing_lines_on_both_sides_are_whole(server, repo):
    def unclosed(files):
        opening = "Complete job name: build\n##[group]Run make\nmake\nshell: /usr/bin/bash\n##[endgroup]\n"
        return [job("build", log=opening + compiled(files))]

    repo.run(jobs=unclosed(repo.tip.files))
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run(unclosed(merge_of(pull))).completed())
    assert counts(pull) == ONE_NEW


async def test_a_failed_job_that_lists_steps_but_no_runner_is_infrastructure(server, pull, monkeypatch):
    whole = actions.job
    monkeypatch.setattr(actions, "job", lambda subject: whole(subject) | {"runner_name": None})
    lost = replace(quiet("build", ending="lost_runner"), annotations=())
    await server.hear(pull.run([lost]).completed())
    await hurry_until(server, pull.repo, lambda: pull.app_comments)
    assert "No runner took the job" in text(pull)


async def test_unclaimed_artifacts_pair_when_each_run_has_a_name_of_its_own(server, repo, monkeypatch):
    whole = actions.run
    monkeypatch.setattr(actions, "run", lambda run, attempt: whole(run, attempt) | {"name": f"CI {run.id}"})
    before, after = (artifact("audit", {"audit.sarif": sarif(rule)}) for rule in ("R1", "R2"))
    repo.run(jobs=[quiet("check"), quiet("lint")], artifacts=[before])
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run([quiet("check", artifacts=[after]), quiet("lint")]).completed())
    assert counts(pull) == {"new": 1, "fixed": 1}


@pytest.fixture
def bare(repo, monkeypatch):
    """Replies with none of what GitHub calls optional, and one time for all. Lists take no branch's name."""

    def strip(module, name, *absent, **changed):
        whole = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *args: {k: v for k, v in whole(*args).items() if k not in absent} | changed
        )

    long_ago = "2020-01-01T00:00:00Z"
    strip(accounts, "repository", "default_branch", "html_url")
    strip(actions, "job", "steps", "labels", html_url=None, started_at=long_ago, completed_at=long_ago)
    strip(actions, "run", "head_commit", "html_url", created_at=long_ago)
    strip(code, "commit", "commit")
    strip(code, "full_pull", "mergeable")
    monkeypatch.setattr(repo, "resolve", lambda ref: repo.tip if ref == "HEAD" else repo.commits.get(ref))


async def land(server, repo, *jobs):
    run = repo.run(repo.commit("main", {"n.py": f"N = {len(repo.commits)}\n"}), jobs)
    await server.hear(run.completed())
    await server.until(lambda: history_checks(repo, repo.tip))
    return run


async def test_bare_replies_still_date_a_broken_base_and_its_mend(server, repo, bare):
    failing = suite(test_total="assert 1 == 2")
    _, first, _ = [(await land(server, repo, each)).trigger.head.sha for each in (suite(), failing, failing)]
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run([failing]).completed())
    assert f"since [{first[:7]}]({server.github.world.url}/{repo.full_name}/commit/{first})" in text(pull)
    settings = {"LOGSCAN_GITHUB_API_URL": server.github.api_url, "GH_TOKEN": server.github.personal_token()}
    found = json.loads((await logscan("history", repo.full_name, "--format", "json", **settings)).stdout)
    assert [each["since"] for each in found["broken"]] == [first]

    mend = (await land(server, repo, suite())).trigger.head.sha
    await server.until(lambda: f"mended in [{mend[:7]}]" in text(pull))
    [failure] = json.loads((await logscan("pr", pull.url, "--format", "json", **settings)).stdout)["failures"]
    assert (failure["since"], failure["mended"]) == (first, mend)


async def test_bare_replies_still_teach_a_flake(server, repo, bare):
    run = await land(server, repo, suite(test_drain=TIMEOUT))
    evidence = run.job("test")
    await server.hear(run.rerun(suite()).completed())
    await land(server, repo, suite())
    pull = repo.pull_request(with_unused("fresh"), fork="stranger")
    await server.hear(pull.run([suite(test_drain=TIMEOUT)]).completed())
    assert "This is flaky" in text(pull)
    assert f"/actions/runs/{run.id}/job/{evidence.id})" in text(pull)


@pytest.mark.parametrize("is_refused", [False, True])
async def test_a_pass_that_cannot_be_renamed_is_still_taken_back(server, repo, monkeypatch, is_refused):
    def apply(check, body, whole=checks._apply):
        if is_refused and check.conclusion:
            raise invalid("CheckRun", "status", "it has concluded")
        whole(check, body | {"name": check.name})

    monkeypatch.setattr(checks, "_apply", apply)
    require(repo)
    pull = repo.pull_request({B: "\n"})
    run = pull_ci(pull)
    await server.hear(run.completed())
    assert required(pull) == "success"
    await server.hear(run.rerun(run.job("build").plan, finished=False).requested())
    assert required(pull) == "cancelled"
    await server.hear(run.finish())
    assert required(pull) == "success"


async def test_a_failure_that_cannot_be_renamed_never_becomes_a_pass(server, repo, monkeypatch):
    whole = checks._apply
    monkeypatch.setattr(checks, "_apply", lambda check, body: whole(check, body | {"name": check.name}))
    require(repo)
    pull = repo.pull_request(with_unused("fresh"))
    docs = pull.run([quiet("docs")], workflow="Docs", finished=False)
    await server.hear(pull_ci(pull).completed())
    await server.hear(pull.say("maintainer", "/logscan ignore -Wunused-variable"))
    assert required(pull) == "failure"
    await server.hear(docs.finish())
    assert required(pull) == "success"
