"""What ordinary days cost in requests, and who is woken. A 304 does not count against the limit."""

import pytest

from bot.fake_github import Fault, artifact, job, step
from tests.support.gates import next_look
from tests.support.server import counts, summary
from tests.support.stories import (
    B,
    asked,
    base_ci,
    build,
    merge_of,
    pull_ci,
    quiet,
    sarif,
    warning,
    with_unused,
)

ONE_NEW = {"new": 1, "unchanged": 1}
SETTINGS = ".github/logscan.yml"


async def cost(server, repo, *events):
    """The counted requests, when each event is dealt with before the next comes."""
    start = len(server.github.requests)
    for event in events:
        await server.hear(event)
    since = server.github.requests[start:]
    return [each for each in since if each.installation == repo.installation.id and each.status != 304]


def five(files, **options):
    return [build(files, f"build ({number})", **options) for number in range(5)]


@pytest.mark.parametrize(
    ("workflows", "jobs", "fork", "is_scanned", "most"),
    [
        (6, 1, None, False, 50),
        (6, 2, "contributor", False, 50),
        (6, 5, "contributor", True, 35),
        (20, 5, "contributor", False, 150),
    ],
)
async def test_a_push_costs_a_few_requests_for_each_workflow(
    server, repo, workflows, jobs, fork, is_scanned, most
):
    names = [f"Part {number}" for number in range(workflows)]
    base = [repo.run(jobs=five(repo.tip.files)[:jobs], workflow=name) for name in names]
    if is_scanned:
        await server.hear(*(run.completed() for run in base))
        await server.until(lambda: len(asked(server, repo, "/logs")) == workflows)
    pull = repo.pull_request(with_unused("fresh"), fork=fork)
    spent = await cost(server, repo, pull.opened())
    runs = [pull.run(five(merge_of(pull))[:jobs], workflow=name, finished=False) for name in names]
    await server.hear(*(run.requested() for run in runs))
    for run in runs:
        spent += await cost(server, repo, run.finish())
        assert summary(pull)["pending_runs"] == len(runs[runs.index(run) + 1 :])
    assert counts(pull) == ONE_NEW
    assert [check.conclusion for check in pull.check_runs] == ["success"]
    assert len(spent) + 1 <= most, [each.path for each in spent]  # With the token.
    assert {len(asked(server, repo, f"/runs/{run.id}/jobs")) for run in (*base, *runs)} == {1}


CROWD = ("One", "Two", "Three")


async def test_what_a_crowded_commit_puts_off_is_done_at_the_second_look(server, repo, pull):
    others = [pull.run([quiet(name)], workflow=name, finished=False) for name in CROWD]
    await server.hear(*(run.requested() for run in others))
    others[0].finish()
    await server.hear(pull_ci(pull).completed())
    assert (counts(pull), pull.check_runs) == (ONE_NEW | {"pending_runs": 3}, [])
    assert next_look(server, repo) == 30
    await server.hear(pull.opened())
    assert counts(pull) == ONE_NEW | {"pending_runs": 2}
    assert [check.title for check in pull.check_runs] == ["1 new warning so far"]


@pytest.mark.parametrize("sign", ["id in the log", "older action", "head's artifact", "rerun"])
async def test_a_crowded_commits_baseline_has_its_artifacts_read_on_any_sign_of_them(server, repo, sign):
    report = [artifact("audit", {"audit.sarif": sarif("OLD")})]
    steps = [step("actions/upload-artifact@v3")] if sign == "older action" else []
    if sign == "id in the log":
        repo.run(jobs=[quiet("audit", artifacts=report)])
    else:
        repo.run(jobs=[job("audit", step("./check.sh"), *steps)], artifacts=report)
    pull = repo.pull_request(with_unused("fresh"))
    for name in CROWD:
        pull.run([quiet(name)], workflow=name)
    is_kept = sign == "head's artifact"
    await server.hear(pull.run([quiet("audit")], artifacts=report * is_kept).completed())
    if sign == "rerun":
        await server.hear(pull.say("author", "/logscan rerun"))
    assert counts(pull) == {"unchanged" if is_kept else "unverified": 1}


@pytest.mark.parametrize(("workflow", "event"), [("Stale", "schedule"), ("Docs", "push"), ("CI", "schedule")])
async def test_a_run_on_main_that_nobody_waits_for_refreshes_nobody(server, repo, workflow, event):
    base_ci(repo)
    pulls = [repo.pull_request(with_unused(f"fresh_{number}")) for number in range(4)]
    await server.hear(*(pull_ci(pull).completed() for pull in pulls))
    start = len(asked(server, repo))
    await server.hear(repo.run(jobs=five(repo.tip.files), workflow=workflow, event=event).completed())
    spent = [each.path for each in asked(server, repo)[start:]]
    assert len(spent) <= 8
    assert not [path for path in spent if "/pulls" in path]


def audit(*names):
    return [
        job("audit", step("make", "gcc -Wall -c src/b.c\n" + "".join(warning(name, 3, B) for name in names)))
    ]


async def test_only_those_who_wait_for_a_workflow_are_woken_by_it(server, repo):
    base_ci(repo)
    content, waiting = (repo.pull_request(with_unused(name)) for name in ("one", "two"))
    await server.hear(pull_ci(content).completed(), waiting.run(audit("x"), workflow="Audit").completed())
    assert counts(waiting) == {"uncompared": 1}
    before = len(asked(server, repo, f"/pulls/{content.number}"))
    await server.hear(repo.run(jobs=audit("x"), workflow="Audit", event="schedule").completed())
    assert counts(waiting) == {"unchanged": 1}
    assert len(asked(server, repo, f"/pulls/{content.number}")) == before


async def test_a_rerun_of_the_baseline_refreshes_those_who_use_it(server, repo):
    base, pull = repo.run(jobs=audit()), repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run(audit("x")).completed())
    assert counts(pull) == {"new": 1}
    await server.hear(base.rerun(*audit("x")).completed())
    assert counts(pull) == {"unchanged": 1}


@pytest.mark.parametrize(("event", "crowd"), [("push", "CI"), ("push", "Stale"), ("merge_group", "Stale")])
async def test_a_base_with_over_five_hundred_runs_gives_its_baseline(server, repo, event, crowd):
    base_ci(repo, event=event)
    for _ in range(520):
        repo.run(jobs=[quiet("triage")], workflow=crowd, event="schedule")
    pull = repo.pull_request(with_unused("fresh"))
    assert len(await cost(server, repo, pull_ci(pull).completed())) <= 25
    assert counts(pull) == ONE_NEW


async def test_a_run_on_main_is_scanned_when_it_ends(server, repo):
    base = repo.run(jobs=five(repo.tip.files, artifacts=[artifact("binary", b"\0")]))
    assert len(await cost(server, repo, base.completed())) <= 7  # The token is the eighth.
    base.expired = True
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run(five(merge_of(pull))).completed())
    assert counts(pull) == ONE_NEW


async def test_a_run_on_another_branch_is_not_scanned(server, repo):
    await server.hear(base_ci(repo, repo.commit("topic"), branch="topic").completed())
    assert asked(server, repo, "/logs") == []


async def test_a_run_on_main_is_not_scanned_on_less_than_half_the_budget(server, repo):
    quota = server.github.tokens.for_installation(repo.installation).quota
    await server.hear(base_ci(repo).completed())
    quota.used = quota.limit // 2 + 1
    await server.hear(base_ci(repo, repo.commit("main")).completed())
    assert len(asked(server, repo, "/logs")) == 1
    assert await cost(server, repo, base_ci(repo, repo.commit("main")).completed()) == []


async def test_a_run_on_main_is_scanned_after_the_pull_requests(server, repo, pull):
    server.github.fail(Fault.SLOW, "/comments", installation=repo.installation.id, seconds=1)
    await server.github.deliver(pull_ci(pull).completed())
    await server.until(lambda: asked(server, repo, "/comments"))
    later = base_ci(repo, repo.commit("main"))
    await server.hear(later.completed())
    [listing] = await server.until(lambda: asked(server, repo, f"/runs/{later.id}/jobs"))
    assert listing.time > asked(server, repo, "/comments")[-1].time
    assert counts(pull) == ONE_NEW


async def test_settings_are_read_again_only_after_a_commit_or_a_rerun(server, repo, commented):
    await server.hear(commented.opened())
    assert len(asked(server, repo, SETTINGS)) == 1
    assert [each.status for each in asked(server, repo, "/commits")] == [200, 304]
    await server.hear(commented.say("author", "/logscan rerun"))
    assert len(asked(server, repo, SETTINGS)) == 2
    repo.commit("main", {SETTINGS: "ignore: {messages: ['*fresh*']}\n"})
    await server.hear(commented.opened())
    assert counts(commented) == {"unchanged": 1}
