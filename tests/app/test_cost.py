"""Large runs, and what they cost in requests. An installation has 5,000 an hour."""

import random
import re
import zipfile

import pytest

from bot.fake_github import artifact, job, step
from bot.limits import MB
from tests.support.server import counts
from tests.support.shared import SHARED, needs_shared
from tests.support.stories import (
    B,
    broken,
    build,
    merge_of,
    quiet,
    sarif,
    source,
    text,
    with_unused,
)

MSVC_ERROR = "src\\a.c(23): error C2065: 'extent': undeclared identifier"
GATE = 'if [ "${{ needs.build.result }}" != success ]; then exit 1; fi'


def made_up_names():
    """The job that fails, those that are cancelled, and the small artifacts."""
    cancelled = [f"core gcc / [C++{11 + number % 4 * 3} GCC{number}] Build" for number in range(283)]
    return "core msvc / [C++14 MSVC14.16] Build", cancelled, [f"part-{number}" for number in range(70)]


def sampled_names():
    lines = (SHARED / "samples" / "actions-run-page.txt").read_text().splitlines()
    cancelled = [lines[at - 1] for at, line in enumerate(lines) if line.startswith("The run was canceled")]
    failing = lines[lines.index("Process completed with exit code 1.") - 1]
    return failing, cancelled, lines[lines.index("Name Size") + 3 :: 2]


@pytest.fixture(scope="module")
def documentation(tmp_path_factory):
    """88 MB of pages and pictures, with a report in their midst."""
    path, chance = tmp_path_factory.mktemp("artifact") / "docs.zip", random.Random(1)
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(880):
            archive.writestr(f"site/{number}.{('html', 'png')[number % 2]}", chance.randbytes(MB // 10))
            if number == 400:
                archive.writestr("site/checks/audit.sarif", sarif("PLANTED"))
    yield path
    path.unlink()


def requests_since(server, repo, start):
    return [each for each in server.github.requests[start:] if each.installation == repo.installation.id]


@pytest.mark.parametrize("names", [made_up_names, pytest.param(sampled_names, marks=needs_shared)])
async def test_a_cancelled_matrix_on_a_mirror_branch_comes_to_one_failure(server, repo, documentation, names):
    failing, cancelled, small = names()
    assert (len(cancelled), len(small)) == (283, 70)
    uploads = [artifact(name, {"result.json": '{"done": true}'}) for name in small]
    gate = job("CI", step(GATE), checkout=False)
    clean = [job(failing, step("make", "a.c")), *(build(repo.tip.files, name) for name in cancelled)]
    clean += [quiet("docs", artifacts=[artifact("docs", {"site/checks/audit.sarif": sarif()})]), gate]
    repo.run(jobs=clean, artifacts=uploads)
    await server.hear(repo.pull_request({B: source(13)}).mirror_run(clean).completed())

    pull = repo.pull_request(with_unused("fresh"), fork="contributor", number=1496)
    reason = "The run was canceled by @maintainer."
    jobs = [
        job(failing, step("make", MSVC_ERROR, 1), runs_on="windows-latest"),
        *(build(pull.head.files, name, ending="cancelled", reason=reason) for name in cancelled[:150]),
        *(job(name, ending="never_started", reason=reason) for name in cancelled[150:]),
        quiet("docs", artifacts=[artifact("docs", documentation)]),
        job("CI", step(GATE, exit_code=1), checkout=False),
    ]
    start, fetched = len(server.github.requests), server.github.blob_bytes
    await server.hear(pull.opened())
    await server.hear(pull.mirror_run(jobs, artifacts=uploads, conclusion="cancelled").completed())

    assert counts(pull) == {"new": 3, "unchanged": 1, "failed_jobs": 1, "cancelled_jobs": 283}
    assert "error C2065: 'extent': undeclared identifier" in text(pull)
    assert "PLANTED" in text(pull)
    assert "@" not in text(pull)
    assert len(requests_since(server, repo, start)) <= 110
    assert server.github.blob_bytes - fetched < 88 * MB / 10


async def test_one_warning_in_every_leg_of_a_matrix_is_one_entry_with_a_count(server, repo):
    names = [f"build ({number})" for number in range(285)]
    repo.run(jobs=[build(repo.tip.files, name) for name in names])
    pull = repo.pull_request(with_unused("fresh"))
    await server.hear(pull.run([build(merge_of(pull), name) for name in names]).completed())
    assert counts(pull) == {"new": 1, "unchanged": 1}
    assert "285 jobs" in text(pull)
    assert not re.search(r"build \(\d+\)", text(pull))


async def test_a_forks_five_jobs_cost_under_twenty_requests_from_opening_to_comment(server, repo):
    def five(files, last):
        return [build(files, "gcc"), build(files, "clang"), quiet("lint"), quiet("docs"), last]

    start = repo.commit("main", {B: source(12, "elsewhere")})
    repo.commit("main", {"README.md": "# Demo\n"})
    repo.run(jobs=five(repo.tip.files, build(repo.tip.files, "msvc")))
    first = repo.pull_request({"NEWS": "None.\n"})
    await server.hear(first.run(five(merge_of(first), build(merge_of(first), "msvc"))).completed())

    pull = repo.pull_request(with_unused("fresh"), fork="contributor", start=start)
    pull.listed_base = start
    run = pull.run(five(merge_of(pull), broken("msvc")), finished=False)
    before = len(server.github.requests)
    await server.hear(pull.opened(), run.requested())
    await server.hear(run.finish())
    assert counts(pull) == {"new": 2, "unchanged": 2, "failed_jobs": 1}
    assert len(requests_since(server, repo, before)) <= 18
