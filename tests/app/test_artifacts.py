"""Reports in artifacts, and what is concluded when they cannot be had."""

import pytest

from bot.fake_github import Fault, artifact, job, step
from tests.support.server import counts
from tests.support.stories import B, asked, compiled, headline, junit, quiet, sarif, source, text, warning


@pytest.fixture
def pull(repo):
    return repo.pull_request({"NEWS": "None.\n"})


def reports(*, faulty, **options):
    return [
        artifact("audit", {"audit.sarif": sarif("R1") if faulty else sarif()}, **options),
        artifact(
            "tests", {"junit.xml": junit(failed=["adds"]) if faulty else junit(passed=["adds"])}, **options
        ),
    ]


def uploading(artifacts, claimed):
    """A run's arguments. A job claims an artifact by printing its id."""
    if claimed:
        return {"jobs": [quiet("check", artifacts=artifacts)]}
    return {"jobs": [quiet("check")], "artifacts": artifacts}


@pytest.mark.parametrize("claimed", [True, False])
@pytest.mark.parametrize(
    ("on_base", "on_head", "bucket"),
    [(False, True, "new"), (True, True, "unchanged"), (True, False, "fixed")],
)
async def test_findings_only_in_reports_are_compared(server, repo, pull, claimed, on_base, on_head, bucket):
    repo.run(**uploading(reports(faulty=on_base), claimed))
    await server.hear(pull.run(**uploading(reports(faulty=on_head), claimed)).completed())
    assert counts(pull) == {bucket: 2}


@pytest.mark.parametrize("claimed", [True, False])
@pytest.mark.parametrize(("side", "bucket"), [("base", "uncompared"), ("head", "unverified")])
@pytest.mark.parametrize(("loss", "reason"), [("expired", "it has expired"), ("unlisted", "would not list")])
async def test_lost_artifacts_make_nothing_new_or_fixed(
    server, repo, pull, claimed, side, bucket, loss, reason
):
    runs = {
        name: start(**uploading(reports(faulty=True, expired=(name, loss) == (side, "expired")), claimed))
        for name, start in (("base", repo.run), ("head", pull.run))
    }
    if loss == "unlisted":
        server.github.fail(Fault.NOT_FOUND, f"/runs/{runs[side].id}/artifacts", times=99)
    await server.hear(runs["head"].completed())
    assert counts(pull) == {bucket: 2}
    assert f"Not read in full on the {side}" in text(pull)
    assert reason in text(pull)


async def test_a_report_that_was_deleted_from_the_base_makes_nothing_new(server, repo, pull):
    repo.run(**uploading(reports(faulty=True), claimed=True)).job("check").uploads.clear()
    await server.hear(pull.run(**uploading(reports(faulty=True), claimed=True)).completed())
    assert counts(pull) == {"uncompared": 2}


async def test_a_report_that_a_cancelled_base_never_uploaded_is_looked_for_further_back(server, repo):
    repo.run(jobs=[quiet("lint"), quiet("check")], artifacts=reports(faulty=True))
    repo.commit("main", {"README.md": "# Demo\n"})
    repo.run(jobs=[quiet("lint"), quiet("check", ending="cancelled")])
    pull = repo.pull_request({B: source(13)})
    await server.hear(pull.run([quiet("lint"), quiet("check")], artifacts=reports(faulty=True)).completed())
    assert counts(pull) == {"unchanged": 2}


async def test_the_bases_expired_binaries_are_not_worth_a_word(server, repo, pull):
    repo.run(artifacts=[artifact("wheel", {"a.whl": b"\0\1"}, expired=True)], jobs=[quiet("check")])
    await server.hear(
        pull.run([quiet("check")], artifacts=[artifact("wheel", {"a.whl": b"\0\1"})]).completed()
    )
    assert headline(pull) == "nothing new"
    assert "expired" not in text(pull)


@pytest.mark.parametrize(
    "packed",
    [
        lambda report: artifact("audit.sarif", report.encode()),
        lambda report: artifact("audit", {"audit.sarif": report}, zip64=True),
    ],
    ids=["unzipped", "zip64"],
)
async def test_an_artifact_is_read_however_it_is_packed(server, repo, pull, packed):
    repo.run(jobs=[quiet("check", artifacts=[packed(sarif("R1"))])])
    await server.hear(pull.run([quiet("check", artifacts=[packed(sarif("R1", "R2"))])]).completed())
    assert counts(pull) == {"new": 1, "unchanged": 1}


async def test_a_warning_in_both_the_log_and_an_artifact_counts_once(server, repo):
    def built(output):
        return job("build", step("make", output), artifacts=[artifact("logs", {"build.log": output})])

    repo.run(jobs=[built(compiled(repo.tip.files))])
    pull = repo.pull_request({B: source("fresh", 12)})
    await server.hear(pull.run([built(compiled(repo.tip.files) + warning("fresh", 1, B))]).completed())
    assert counts(pull) == {"new": 1, "unchanged": 1}


async def test_of_two_artifacts_with_one_name_only_the_later_is_fetched(server, repo, pull):
    def audit(*rules):
        return artifact("audit", {"audit.sarif": sarif(*rules)})

    repo.run(jobs=[quiet("check")], artifacts=[audit()])
    run = pull.run([quiet("check")], artifacts=[audit("LATER"), audit("EARLIER")])
    higher, lower = run.artifacts
    object.__setattr__(lower, "created", repo.world.tick())
    await server.hear(run.completed())
    assert counts(pull) == {"new": 1}
    assert "LATER" in text(pull)
    assert asked(server, repo, f"/{higher.id}/zip") == []


async def test_a_rerun_replaces_its_own_job_and_artifact_and_no_other(server, repo):
    others = [job(f"part {n}", step("make", warning(f"v{n}", n, B))) for n in range(1, 10)]
    repo.run(jobs=[*others, job("test", step("./test.sh"))])
    pull = repo.pull_request({"README.md": "# Demo!\n"})
    report = artifact("failures", {"junit.xml": junit(failed=["adds"])})
    run = pull.run([*others, job("test", step("./test.sh", exit_code=1), artifacts=[report])])
    await server.hear(run.completed())
    assert counts(pull) == {"new": 1, "unchanged": 9, "failed_jobs": 1}
    downloads = len(asked(server, repo, "/logs"))
    await server.hear(run.rerun(job("test", step("./test.sh"))).completed())
    assert counts(pull) == {"unchanged": 9}
    assert len(asked(server, repo, "/logs")) == downloads + 1
