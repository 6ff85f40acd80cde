"""What the App remembers of the default branch, and whom it tells."""

import pytest

from bot.fake_github import Fault, artifact, job, step
from bot.fake_github.payloads import events
from tests.support.server import counts
from tests.support.stored_tasks import hurry_until
from tests.support.stories import (
    A,
    B,
    asked,
    base_ci,
    broken,
    build,
    junit,
    pull_ci,
    sarif,
    source,
    text,
    with_unused,
)
from tests.support.suites import TIMEOUT, history_checks, suite

SETTINGS = ".github/logscan.yml"


@pytest.fixture
def land(server, repo):
    """Commit to main, run these jobs there, and tell the App."""

    async def land(*jobs, files=None, message="Change the project"):
        commit = repo.commit("main", files or {"n.py": f"N = {len(repo.commits)}\n"}, message)
        run = repo.run(commit, jobs or [build(commit.files)])
        await hear(server, run.completed())
        return run

    return land


async def hear(server, *heard):
    """History gives way to refreshes, and so may be booked for a moment later."""
    await server.hear(*heard)
    for event in heard:
        run = event.payload.get("workflow_run") or {}
        if run.get("event") == "push" and run["head_branch"] == "main":
            repo = server.github.world.repositories[run["repository"]["id"]]
            await server.until(lambda: history_checks(repo, repo.commits[run["head_sha"]]))  # noqa: B023
    await server.idle()


def short(run):
    return run.trigger.head.sha[:7]


async def failing_pull(server, repo, *jobs, **options):
    pull = repo.pull_request({B: source(13, f"// {len(repo.pulls)}")}, **options)
    await server.hear(pull.run(jobs).completed())
    return pull


async def test_a_broken_base_is_dated_and_its_mend_refreshes_only_those_who_share_it(server, repo, land):
    await land()
    first = await land(broken(), message="Use the new name (#412)")
    await land(broken())
    sharing = await failing_pull(server, repo, broken())
    other = await failing_pull(server, repo, broken(error="src/b.c:1:1: error: unknown type name 'sock'\n"))
    assert f"since [{short(first)}]" in text(sharing)
    assert "#412" in text(sharing)

    looks = [len(asked(server, repo, f"/pulls/{pull.number}")) for pull in (sharing, other)]
    assert short(first) in history_checks(repo, (await land(broken())).trigger.head)[0].summary
    assert [len(asked(server, repo, f"/pulls/{pull.number}")) for pull in (sharing, other)] == looks
    mend = await land()
    assert f"mended in [{short(mend)}]" in text(sharing)
    assert "update" in text(sharing).lower()
    await land()
    assert len(asked(server, repo, f"/pulls/{sharing.number}")) == looks[0] + 1
    assert len(asked(server, repo, f"/pulls/{other.number}")) == looks[1]


async def test_a_base_that_mends_by_a_rerun_is_not_blamed_on_the_pull_request(server, repo, land):
    await land()
    run = await land(broken())
    pull = await failing_pull(server, repo, broken())
    await server.hear(run.rerun(build(repo.tip.files)).completed())
    await server.until(lambda: f"mended in [{short(run)}]" in text(pull))
    assert "new" not in counts(pull)
    assert "flaky" not in text(pull)


async def test_a_flake_on_main_is_learnt_counted_and_does_not_fail_the_check(server, repo, land):
    await land(suite(), files={SETTINGS: "fail-on: error\n"})
    run = await land(suite(test_drain=TIMEOUT))
    evidence = run.job("test")
    await hear(server, run.rerun(suite()).completed())
    await land(suite())
    flaky = await failing_pull(server, repo, suite(test_drain=TIMEOUT))
    assert "1 of 4 recorded runs" in text(flaky)
    assert f"/job/{evidence.id})" in text(flaky)
    assert counts(flaky) == {"new": 1, "failed_jobs": 1}
    assert [check.conclusion for check in flaky.check_runs] == ["skipped"]
    assert "test_drain" in history_checks(repo, repo.tip)[0].summary

    other_error = await failing_pull(server, repo, suite(test_drain="NameError: name 'q' is not defined"))
    assert "flak" not in text(other_error)
    assert [check.conclusion for check in other_error.check_runs] == ["failure"]
    [run] = [each for each in repo.runs.values() if each.trigger.head is flaky.head]
    await server.hear(run.rerun(suite(test_drain=TIMEOUT)).rerun(suite(test_drain=TIMEOUT)).completed())
    assert "flak" not in text(flaky)
    assert flaky.check_runs[-1].conclusion == "failure"


async def test_a_compile_error_that_went_away_on_a_rerun_is_no_flake(server, repo, land):
    await land()
    await server.hear(repo.pull_request().run([broken()]).rerun(build(repo.tip.files)).completed())
    assert "flak" not in text(await failing_pull(server, repo, broken()))


async def test_what_only_a_fork_showed_counts_for_its_pull_request_alone(server, repo, land):
    await land(suite())
    fork = repo.pull_request({B: source(14)}, fork="stranger")
    await server.hear(fork.run([suite(test_drain=TIMEOUT)]).rerun(suite()).completed())
    assert "flak" not in text(await failing_pull(server, repo, suite(test_drain=TIMEOUT)))
    fork.push({B: source(15)})
    await server.hear(fork.run([suite(test_drain=TIMEOUT)]).completed())
    assert "flak" in text(fork)


@pytest.mark.parametrize(("path", "is_flaky"), [("docs/use.md", True), ("queue.py", False)])
@pytest.mark.parametrize("where", ["main", "pull request", "force push"])
async def test_a_push_that_changes_only_prose_shows_a_flake(server, repo, land, where, path, is_flaky):
    await land(suite())
    if where == "main":
        await land(suite(test_drain=TIMEOUT))
        await land(suite(), files={path: "Words\n"})
    else:
        pull = await failing_pull(server, repo, suite(test_drain=TIMEOUT))
        amended = {B: pull.head.files[B], path: "Words\n"}
        pull.push(amended, onto=repo.tip if where == "force push" else None)
        await server.hear(pull.run([suite()]).completed())
    assert ("flak" in text(await failing_pull(server, repo, suite(test_drain=TIMEOUT)))) is is_flaky


async def test_a_failure_that_two_pull_requests_of_prose_met_is_a_flake(server, repo, land):
    await land(suite())
    # The test's name holds "a" and "rain", but only "drain" as a word.
    first, second, named = (
        repo.pull_request({f"docs/{each}.md": "Words\n"}) for each in ("a", "rain", "drain")
    )
    for pull in (named, first):
        await server.hear(pull.run([suite(test_drain=TIMEOUT)]).completed())
        assert "flak" not in text(pull)
    await server.hear(second.run([suite(test_drain=TIMEOUT)]).completed())
    assert ["flak" in text(pull) for pull in (first, second)] == [True, True]


async def test_a_broken_base_whose_runs_were_never_delivered_is_dated(server, repo):
    _, first, _ = (
        repo.run(repo.commit("main"), [each]) for each in (build(repo.tip.files), broken(), broken())
    )
    pull = await failing_pull(server, repo, broken(), fork="stranger")
    await server.until(lambda: f"since [{short(first)}]" in text(pull))
    assert history_checks(repo, repo.tip) == []


async def test_a_mend_that_was_never_delivered_is_found(server, repo, land):
    await land()
    await land(broken())
    pull = await failing_pull(server, repo, broken())
    mend = base_ci(repo, repo.commit("main"))
    await server.hear(pull.say("author", "/logscan rerun"))
    await server.until(lambda: f"mended in [{short(mend)}]" in text(pull))


async def test_a_scheduled_run_reads_nothing_back(server, repo):
    earlier = base_ci(repo)
    await server.hear(
        repo.run(repo.commit("main"), [suite()], workflow="Nightly", event="schedule").completed()
    )
    assert (len(history_checks(repo, repo.tip)), asked(server, repo, f"/runs/{earlier.id}/jobs")) == (1, [])


async def test_a_rerun_on_a_branch_with_no_pull_request_is_learnt(server, repo, land):
    await land(suite())
    run = repo.run(repo.commit("nightly"), [suite(test_drain=TIMEOUT)], branch="nightly")
    await server.hear(run.rerun(suite()).completed())
    assert "flak" in text(await failing_pull(server, repo, suite(test_drain=TIMEOUT)))


@pytest.mark.parametrize(
    ("setting", "jobs", "retries"),
    [
        ("flaky", [suite(test_drain=TIMEOUT), job("e2e", step("./e2e", "No space left on device", 1))], 1),
        ("flaky", [suite(test_drain=TIMEOUT), broken()], 0),
        ("flaky", [suite(test_drain=TIMEOUT, test_fill="assert 1 == 2")], 0),
        ("never", [suite(test_drain=TIMEOUT)], 0),
    ],
)
async def test_flakes_are_retried_once_for_each_commit(server, repo, land, setting, jobs, retries):
    run = await land(suite(test_drain=TIMEOUT), files={SETTINGS: f"retry: {setting}\nfail-on: error\n"})
    await hear(server, run.rerun(suite()).completed())
    pull = repo.pull_request({B: source(13)})
    run = pull.run(jobs)
    await server.hear(run.completed())
    await server.hear(pull.opened())
    assert len(asked(server, repo, "/rerun-failed-jobs")) == retries
    assert ("retry: flaky" in text(pull)) is bool(retries)
    if retries:
        assert pull.check_runs == []
        assert "can `/logscan retry`" not in text(pull)
        await server.hear(run.finish())
        assert len(asked(server, repo, "/rerun-failed-jobs")) == 1
        assert len(pull.check_runs) == 1


async def test_fewer_tests_and_a_slow_job_are_noted_and_fail_nothing(server, repo, land):
    def e2e(steps):
        return job("e2e", *(step(f"./part {number}") for number in range(steps)))

    for total, steps in ((410, 10), (411, 12), (411, 9), (409, 11), (412, 10)):
        await land(suite(total=total), e2e(steps))
    usual = await failing_pull(server, repo, suite(total=405), e2e(14))
    assert "where the base ran" not in text(usual)
    assert "usually" not in text(usual)
    pull = await failing_pull(server, repo, suite(total=69), e2e(60))
    assert "`test` ran 69 tests, where the base ran 412." in text(pull)
    assert "On `main` it usually takes" in text(pull)
    assert [check.conclusion for check in pull.check_runs] == ["success"]


async def test_explain_names_the_merge_that_brought_a_warning_through_twins_and_a_rename(server, repo, land):
    await land()
    brought = await land(files={A: source(10, "old", 11, "twin")}, message="Add a counter (#7)")
    await land(files={A: source("twin", 10, "old", 11, "twin")})
    await land(broken())
    await land(files={A: None, "src/c.c": source("twin", 10, "old", 11, "twin")})
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull_ci(pull).completed())
    await server.hear(pull.say("author", "/logscan explain -Wunused-variable"))
    first, old, last = text(pull).split("It counts as unchanged")[1:]
    assert f"It came with [{short(brought)}]" in last
    assert "#7" in last
    assert short(brought) not in first
    assert "older than the record" in old


async def test_the_check_run_says_what_a_commit_changed_whatever_the_order_of_runs(server, repo, land):
    await land()
    parent, child = (repo.commit("main", with_unused(*names)) for names in (["one"], ["one", "two"]))
    await hear(server, base_ci(repo, child).completed())
    [check] = history_checks(repo, child)
    assert "Since the last checked commit: 2 diagnostics added" in check.summary
    assert "▁·█`" in check.summary
    await hear(server, base_ci(repo, parent).completed())
    assert history_checks(repo, child) == [check]
    assert (check.name, check.conclusion) == ("logscan history", "success")
    assert check.title.startswith("1 diagnostic added;")
    assert "'two'" in check.summary
    assert "'one'" not in check.summary
    assert await server.github.deliver(check.rerequested()) != 202


async def test_a_check_run_whose_reply_was_lost_is_not_doubled(server, repo):
    server.github.fail(Fault.LOST_REPLY, "/check-runs", method="POST", installation=repo.installation.id)
    await server.hear(base_ci(repo).completed())
    await server.until(lambda: [each for each in asked(server, repo) if each.method == "PATCH"])
    assert len(history_checks(repo, repo.tip)) == 1


async def test_a_new_installation_reads_back_thirty_commits(server, repo):
    runs = [base_ci(repo, repo.commit("main", with_unused(*"abc"[: n // 12]))) for n in range(32)]
    await server.hear(events.installation(repo.world, repo.installation, "created"))
    assert [len(asked(server, repo, f"/runs/{run.id}/jobs")) for run in runs] == [0] * 2 + [1] * 30
    [check] = repo.check_runs.values()
    assert (check.head_sha, "1 → 3" in check.summary) == (repo.tip.sha, True)


async def test_reading_back_leaves_half_of_the_requests_to_pull_requests(server, repo):
    await server.hear(repo.pull_request().opened())  # The hour starts with the first request.
    for _ in range(6):
        base_ci(repo, repo.commit("main"))
    quota = server.github.tokens.for_installation(repo.installation).quota
    quota.used = quota.limit // 2 - 12
    await server.hear(events.installation(repo.world, repo.installation, "created"))
    assert 1 <= len(asked(server, repo, "/logs")) <= 3
    assert len(history_checks(repo, repo.tip)) == 1


async def test_a_passing_run_of_five_jobs_costs_eight_requests(server, repo, land):
    await land()
    commit = repo.commit("main", with_unused("fresh"))
    run = repo.run(commit, [build(commit.files, f"build ({n})") for n in range(4)] + [build(commit.files)])
    start = len(asked(server, repo))
    await hear(server, run.completed())
    assert len(asked(server, repo)) - start <= 8
    assert history_checks(repo, commit)[0].title.startswith("1 diagnostic added")


async def test_a_mend_leaves_a_pull_request_alone_that_has_been_closed(server, repo, land):
    await land()
    await land(broken())
    pull = await failing_pull(server, repo, broken())
    await server.hear(pull.close())
    said, looks = text(pull), len(asked(server, repo, f"/pulls/{pull.number}"))
    await land()
    assert (text(pull), len(asked(server, repo, f"/pulls/{pull.number}"))) == (said, looks)


async def test_the_first_pull_request_of_prose_to_meet_a_failure_is_not_blamed(server, repo, land):
    await land(suite())
    pull = repo.pull_request({"docs/use.md": "Words\n"})
    await server.hear(pull.run([suite(test_drain=TIMEOUT)]).completed())
    assert "changes only documentation" in text(pull)
    assert "can `/logscan retry`" in text(pull)
    assert "This is new" not in text(pull)
    assert "This is new" in text(await failing_pull(server, repo, suite(test_drain=TIMEOUT)))


async def test_a_flake_that_stays_away_is_not_fixed_unless_it_had_come_to_stay(server, repo, land):
    run = await land(suite(test_drain=TIMEOUT))
    await hear(server, run.rerun(suite()).completed())
    await land(suite(test_drain=TIMEOUT, test_fill="assert 1 == 2"))
    assert history_checks(repo, repo.tip)[0].title.startswith("1 diagnostic added;")
    lucky = await failing_pull(server, repo, suite())
    assert counts(lucky) == {"fixed": 1}
    assert "Not counted as fixed: `tests/test_q.py::test_drain`" in text(lucky)
    await land(suite())
    assert history_checks(repo, repo.tip)[0].title.startswith("1 diagnostic fixed;")

    for _ in range(3):
        await land(suite(test_drain=TIMEOUT))
    assert counts(await failing_pull(server, repo, suite())) == {"fixed": 1}
    await land(suite())
    assert history_checks(repo, repo.tip)[0].title.startswith("1 diagnostic fixed;")


async def test_a_pull_request_of_prose_fixes_no_test_and_shows_a_flake(server, repo, land):
    await land(suite(test_drain=TIMEOUT))
    prose = repo.pull_request({"docs/use.md": "Words\n"})
    await server.hear(prose.run([suite()]).completed())
    assert counts(prose) == {}
    await land(suite())
    assert "flaky" in text(await failing_pull(server, repo, suite(test_drain=TIMEOUT)))


async def test_a_flake_on_the_base_does_not_excuse_three_failures_running(server, repo, land):
    run = await land(suite(test_drain=TIMEOUT))
    await hear(server, run.rerun(suite()).completed())
    pull, failing = repo.pull_request({B: source(13)}), suite(test_drain=TIMEOUT)
    await server.hear(pull.run([failing]).rerun(failing).rerun(failing).completed())
    assert "This is new" in text(pull)


async def test_a_mend_is_taken_back_when_the_base_breaks_again_in_that_way(server, repo, land):
    await land()
    await land(broken())
    pull = await failing_pull(server, repo, broken())
    await land()
    await land(broken(error="src/b.c:1:1: error: unknown type name 'sock'\n"))
    assert "Update your branch" in text(pull)
    await land(broken())
    assert "mended" not in text(pull)
    mend = await land()
    assert f"mended in [{short(mend)}]" in text(pull)


def cancelled(name="test", ending="cancelled"):
    return job(name, step("pytest", "collecting"), ending=ending)


async def test_a_matrix_is_dated_whichever_leg_failed_first(server, repo, land):
    def matrix(first):
        return [suite(name=leg, test_fill="KeyError") if leg == first else cancelled(leg) for leg in "abc"]

    await land(*(suite(name=leg) for leg in "abc"))
    first = await land(*matrix("a"))
    latest = await land(*matrix("b"))
    pulls = [await failing_pull(server, repo, *matrix(leg)) for leg in "bc"]
    for pull in pulls:
        assert f"/job/{latest.job('b').id}), since [{short(first)}]" in text(pull)
    mend = await land(*(suite(name=leg) for leg in "abc"))
    assert [f"mended in [{short(mend)}]" in text(pull) for pull in pulls] == [True, True]


@pytest.mark.parametrize(("next_run", "is_shared"), [(suite(test_fill="KeyError"), True), (suite(), False)])
async def test_the_next_run_of_the_base_speaks_for_one_that_was_cancelled(
    server, repo, land, next_run, is_shared
):
    await land(suite())
    await land(cancelled())
    assert history_checks(repo, repo.tip)[0].title == "Not checked; nothing broken"
    pull = await failing_pull(server, repo, suite(test_fill="KeyError"))
    other = await failing_pull(server, repo, suite(test_fill="KeyError", test_drain=TIMEOUT))
    assert "also fails" not in text(pull)
    await land(next_run)
    await land(suite(test_fill="KeyError"))
    assert ("since [one of the commits]" in text(pull)) is is_shared
    assert "also fails" not in text(other)


async def test_a_job_that_runs_out_of_time_on_the_base_is_broken(server, repo, land):
    await land(suite())
    first = await land(cancelled(ending="timed_out"))
    await land(cancelled(ending="timed_out"))
    assert "1 job broken" in history_checks(repo, repo.tip)[0].title
    pull = await failing_pull(server, repo, cancelled(ending="timed_out"))
    assert f"since [{short(first)}]" in text(pull)


@pytest.mark.parametrize("pushed_too", [False, True])
async def test_the_commits_of_a_rebase_merge_are_known_by_their_pull_request(server, repo, land, pushed_too):
    await land()
    if pushed_too:
        repo.commit("main")
    culprit = repo.pull_request({"one.py": "A = 1\n"}, number=412)
    culprit.push({"two.py": "B = 1\n"})
    culprit.rebase_and_merge()
    await hear(server, repo.run(repo.tip, [broken()]).completed())
    for said in (history_checks(repo, repo.tip)[0].summary, text(await failing_pull(server, repo, broken()))):
        assert "[one of the commits]" in said
        assert ("#412" in said) is not pushed_too


@pytest.mark.parametrize("where", ["main", "pull request"])
async def test_a_flake_that_only_a_report_names_is_learnt(server, repo, land, where):
    def reported(*failed):
        report = artifact("junit", {"tests.xml": junit(failed=failed, passed=["other"])})
        return job("test", step("./tests", "done", len(failed)), artifacts=[report])

    await land(reported())
    start = repo.run if where == "main" else lambda _, jobs: repo.pull_request({B: source(14)}).run(jobs)
    await server.hear(start(repo.commit("main"), [reported("drains")]).rerun(reported()).completed())
    await land(reported())
    assert "flaky" in text(await failing_pull(server, repo, reported("drains")))


async def test_a_commit_whose_run_was_never_delivered_gets_its_check_run_later(server, repo, land):
    await land()
    lost = base_ci(repo, repo.commit("main", with_unused("fresh")))
    await land()
    await server.hear(events.installation(repo.world, repo.installation, "created"))
    assert history_checks(repo, lost.trigger.head)[0].title.startswith("1 diagnostic added")
    assert history_checks(repo, repo.tip)[0].title.startswith("Nothing added")


@pytest.mark.parametrize("is_claimed", [True, False])
async def test_explain_finds_the_merge_that_brought_what_only_an_artifact_has(server, repo, land, is_claimed):
    def audit(*rules):
        report = [artifact("audit", {"audit.sarif": sarif(*rules)})]
        jobs = [job("audit", step("./audit", "done"), artifacts=report if is_claimed else [])]
        return {"jobs": jobs, "artifacts": [] if is_claimed else report}

    for number, rules in enumerate([["R1"]] * 2 + [["R1", "R2"]] * 3):
        commit = repo.commit("main", {B: source(12 + (number > 1))}, f"Change it (#{400 + number})")
        await hear(server, repo.run(commit, **audit(*rules)).completed())
    assert asked(server, repo, "/zip") == []
    pull = repo.pull_request({"n.py": "N = 1\n"})
    await server.hear(pull.run(**audit("R1", "R2")).completed(), pull.say("author", "/logscan explain R2"))
    assert "It came with" in text(pull)
    assert "#402" in text(pull)
    await server.hear(pull.say("author", "/logscan explain R1"))
    assert "older than the record" in text(pull)


async def test_a_branch_that_only_the_merge_queue_builds_has_a_history(server, repo, land):
    await land()
    pull = repo.pull_request(with_unused("fresh"))
    group = pull.enqueue()
    await server.hear(group.run([build(group.commit.files)]).completed())
    repo.branches["main"] = pull.merged_as = group.commit
    await server.hear(pull.close())
    await hurry_until(server, repo, lambda: group.check_runs[1:])
    assert group.check_runs[1].title.startswith("1 diagnostic added")
