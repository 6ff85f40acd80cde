"""Tying each log to its job, and each diagnostic to its place."""

from bot.fake_github import Fault, job, step
from tests.support.server import counts, logscan
from tests.support.stories import A, B, asked, build, merge_of, quiet, source, text, warning, with_unused


def warning_job(name, variable):
    return job(name, step("make", warning(variable, 3, B)))


async def test_a_job_that_the_archive_lacks_is_fetched_alone(server, repo, pull):
    run = pull.run([build(merge_of(pull)), quiet("lint"), quiet("docs")])
    run.job("build").in_archive = False
    await server.hear(run.completed())
    assert counts(pull) == {"new": 1, "unchanged": 1}
    assert len(asked(server, repo, f"/jobs/{run.job('build').id}/logs")) == 1
    assert asked(server, repo, f"/jobs/{run.job('lint').id}/logs") == []


async def test_a_log_that_cannot_be_had_leaves_the_bases_warnings_unverified(server, pull):
    run = pull.run([build({}), quiet("lint"), quiet("docs")])
    run.job("build").in_archive, run.job("build").expired = False, True
    await server.hear(run.completed())
    assert counts(pull) == {"unverified": 1}
    assert "Not read in full on the head: `build`" in text(pull)


async def test_an_empty_log_is_not_a_clean_one(server, pull):
    pull.run([job("build", log="\ufeff")])
    access = {"LOGSCAN_GITHUB_API_URL": server.github.api_url, "GH_TOKEN": server.github.personal_token()}
    done = await logscan("pr", f"{pull.repo.full_name}#{pull.number}", **access)
    assert "its log is empty" in done.stdout
    assert "1 not verified" in done.stdout


async def test_cancelled_jobs_missing_logs_are_soon_given_up(server, repo, pull):
    stopped = [quiet(f"part {number}", ending="cancelled") for number in range(30)]
    run = pull.run([*stopped, build(merge_of(pull))])
    for each in run.latest.jobs:
        each.in_archive, each.expired = False, each.plan.name != "build"
    await server.hear(run.completed())
    assert counts(pull) == {"new": 1, "unchanged": 1, "cancelled_jobs": 30}
    assert len(asked(server, repo, "/logs")) <= 10


async def test_a_server_error_on_a_log_is_retried_and_never_taken_for_the_cause(server, repo, pull):
    run = pull.run([build(merge_of(pull))])
    server.github.fail(Fault.SERVER_ERROR, f"/jobs/{run.job('build').id}/logs", times=2)
    await server.hear(run.completed())
    await server.until(lambda: pull.app_comments)
    assert counts(pull) == {"new": 1, "unchanged": 1}
    assert pull.app_comments[0].earlier_bodies == []


async def test_names_that_are_cut_or_rewritten_never_get_another_jobs_log(server, repo):
    long = "build " + "x" * 100
    names = [f"{long} one", f"{long} two", "a / b", "a _ b"]
    repo.run(jobs=[job(name, step("make", "gcc -c src/b.c")) for name in names])
    pull = repo.pull_request({B: source(13)})
    run = pull.run([warning_job(name, f"v{number}") for number, name in enumerate(names)])
    await server.hear(run.completed())
    for number, ran in enumerate(run.latest.jobs):
        [row] = [
            line
            for line in text(pull).splitlines()
            if f"`unused variable 'v{number}'" in line and "×" not in line
        ]
        assert f"/job/{ran.id})" in row
    fetched = [bool(asked(server, repo, f"/jobs/{ran.id}/logs")) for ran in run.latest.jobs]
    assert fetched == [True, True, False, False]


async def test_a_large_run_is_listed_in_smaller_pages_when_full_ones_fail(server, repo, pull):
    repo.largest_jobs_page = 40
    skipped = [job(f"part {number}", ending="skipped") for number in range(45)]
    await server.hear(pull.run([*skipped, build(merge_of(pull))]).completed())
    assert counts(pull) == {"new": 1, "unchanged": 1}


async def test_a_workflow_commands_warning_gets_its_place_back(server, repo):
    def linted(*lines):
        output = "".join(f"::warning file={A},line={line}::{what} is too long\n" for line, what in lines)
        return [job("lint", step("./lint.sh", output))]

    repo.run(jobs=linted((11, "old")))
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run(linted((11, "old"), (23, "fresh"))).completed())
    assert counts(pull) == {"new": 1, "unchanged": 1}
    assert f"/blob/{pull.head.sha}/src/a.c#L23" in text(pull)


async def test_a_path_from_a_subfolder_is_resolved_only_when_one_file_fits(server, repo):
    repo.commit("main", {"docs/index.rst": "Demo\n", "docs/api.rst": "API\n", "old/api.rst": "API\n"})
    repo.run(jobs=[job("docs", step("sphinx-build . out", "build succeeded."))])
    pull = repo.pull_request({B: source(13)})
    output = "index.rst:7: WARNING: undefined label: 'intro'\napi.rst:2: WARNING: undefined label: 'calls'\n"
    await server.hear(pull.run([job("docs", step("sphinx-build . out", output))]).completed())
    assert counts(pull) == {"new": 2}
    assert "`docs/index.rst:7`" in text(pull)
    assert "`api.rst:2`" in text(pull)
