"""A seeded story of a busy repository, told to the real recording, assessment and database.

The story knows where each break and warning was planted, and which tests are flaky.
"""

import random
from collections import Counter
from dataclasses import dataclass, replace

import pytest

from bot.assess.branch_history import with_bringers
from bot.assess.broken_base import is_outdated
from bot.assess.head_runs import head_runs
from bot.assess.lookups import Lookups
from bot.assess.report import assess
from bot.fake_github import FakeGitHub, job, step
from bot.fake_github.history import ancestry
from bot.github import payloads
from bot.github.repository import Repository
from bot.history.commits import WINDOW, learn_line, note_tip
from bot.history.dating import Dater
from bot.history.overview import overview
from bot.history.record import record_run
from bot.model.github import Repo
from bot.model.verdict import Origin
from bot.runs.fetch_config import latest_commits
from bot.settings import load_settings
from bot.store.database import open_database
from bot.store.history import HistoryStore
from bot.store.runs import RunStore
from tests.support.clients import reader_of
from tests.support.stories import A, compiled, source
from tests.support.suites import TIMEOUT, suite

SEED, COMMITS, PULLS = 1, 300, 100
FLAKY = ("test_drain", "test_fetch")
BUG = "bug.txt"


def ci(files, *flaking):
    """The one job, which builds and then tests. `BUG` holds what is broken, if anything."""
    kind, _, name = files.get(BUG, b"").decode().partition(" ")
    if kind == "build":
        error = f"src/b.c:2:5: error: '{name}' undeclared\nmake: *** [Makefile:4: b.o] Error 1\n"
        return job("ci", step("make", error, 2))
    failing = dict.fromkeys(flaking, TIMEOUT)
    if kind:
        # The second kind breaks a flaky test for good, with another error.
        failing[name if kind == "test" else FLAKY[0]] = f"NameError: name '{name}' is not defined"
    return job("ci", step("make", compiled(files)), *suite(**failing).steps)


def first_with(commit, has):
    """The first of the unbroken series of commits that ends in `commit`."""
    while commit.parents and has(commit.parents[0]):
        commit = commit.parents[0]
    return commit


@dataclass
class Story:
    repo: object
    reader: object
    chance: random.Random

    def __post_init__(self):
        self.said = Counter()
        self.held = []  # Runs whose deliveries are late.

    def fresh_reader(self):
        github = Repository(self.reader.github.calls.transport, self.repo.full_name)
        return replace(self.reader, github=github)

    def happens(self, share):
        return self.chance.random() < share

    def flakes(self):
        return [test for test in FLAKY if self.happens(0.06)]

    def check(self, what, landing, planted):
        """It names the commit, or a range that holds it."""
        line = ancestry(self.repo.commits[landing.sha])
        shas = [commit.sha for commit in line]
        if landing.after or landing.or_earlier:
            assert planted.sha in (shas[: shas.index(landing.after)] if landing.after else shas)
        else:
            assert landing.sha == planted.sha
            assert landing.pull == planted.order
        self.said[what, "range" if landing.after else "earlier" if landing.or_earlier else "exact"] += 1

    async def commit(self):
        repo, number = self.repo, len(self.repo.commits)
        if self.happens(0.02) and len(line := ancestry(repo.tip)) > 4:
            repo.branches["main"] = line[3]
            self.said["force pushes"] += 1
        lines = repo.tip.files[A].decode().splitlines(keepends=True)
        files = {"n.py": f"N = {number}\n"}
        if BUG in repo.tip.files:
            files |= {BUG: None} if self.happens(0.3) else {}
        elif self.happens(0.1):
            files[BUG] = f"{self.chance.choice(['build', 'test', 'flaky'])} test_{number}"
        if self.happens(0.12):
            lines.insert(self.chance.randrange(len(lines)), source(f"w{number}"))
        elif self.happens(0.2):
            lines.insert(0, f"// {number}\n")
        commit = repo.commit("main", files | {A: "".join(lines)}, f"Change it (#{number})")
        plan = ci(commit.files, *self.flakes())
        if self.happens(0.07):
            plan = job("ci", step("make", "gcc -Wall -c src/a.c"), ending="cancelled")
        run = repo.run(commit, [plan])
        if plan.conclusion == "failure" and self.happens(0.5):
            run.rerun(ci(commit.files))
        if self.happens(0.07):
            self.said["lost deliveries"] += 1
        elif self.happens(0.07):
            self.held.append(run)
        else:
            await self.deliver(run)
            while self.held:
                await self.deliver(self.held.pop())

    async def deliver(self, run):
        reader, commit = self.fresh_reader(), run.trigger.head
        await note_tip(reader, await latest_commits(reader))
        await learn_line(reader, commit.sha, WINDOW)
        recorded = await record_run(
            reader, payloads.run(run.completed().payload["workflow_run"], self.repo.id)
        )
        if recorded.commits and BUG in commit.files:
            found = await overview(reader, commit.sha, "", "main")
            [broken] = found.broken
            self.check("broken", broken.since, self.planted(commit))
            assert {each.test.rpartition("::")[2] for each in found.flaky} <= set(FLAKY)
        for number, trail in (await reader.history.waiting()).items():
            if any([await is_outdated(Dater(reader), wait) for wait in trail.waits]):
                await self.refresh(self.repo.pulls[number])

    def planted(self, commit):
        return first_with(commit, lambda each: each.files.get(BUG) == commit.files[BUG])

    async def pull_request(self):
        base, files = self.repo.tip, {"topic.py": "T = 1\n"}
        if BUG not in base.files and self.happens(0.3):
            files[BUG] = f"{self.chance.choice(['build', 'test', 'flaky'])} test_pull_{len(self.repo.pulls)}"
        pull = self.repo.pull_request(files, fork="stranger" if self.happens(0.3) else None)
        flaking = [test for test in FLAKY if self.happens(0.2)]
        run = pull.run([ci(pull.head.files, *flaking)])
        if flaking and self.happens(0.3):
            run.rerun(ci(pull.head.files))
        reader, assessment = await self.refresh(pull)
        verdict = assessment.report.verdict
        warnings = sorted(each.id for each in verdict.unchanged if each.diagnostic.code)
        asked = warnings[pull.number % (len(warnings) or 1) :][:1]
        for finding in (await with_bringers(reader, verdict, assessment.base_runs, asked)).unchanged:
            if landing := finding.brought_by:
                line = source(finding.diagnostic.message.split("'")[1]).encode()
                self.check("brought", landing, first_with(base, lambda each: line in each.files[A]))  # noqa: B023

    async def refresh(self, pull):
        reader, base = self.fresh_reader(), pull.head.parents[0]
        lookups = Lookups(reader, await reader.github.pull(pull.number))
        assessment = await assess(lookups, await head_runs(lookups))
        verdict = assessment.report.verdict
        assert all(TIMEOUT in each.diagnostic.message for each in verdict.new if each.flake)
        for failure in verdict.failures:
            self.said[failure.origin] += 1
            if BUG not in pull.head.files:
                continue
            assert failure.origin is not Origin.FLAKY
            self.said["real breaks"] += 1
            if failure.since:
                self.check("since", failure.since, self.planted(base))
            if failure.mended:
                line = ancestry(self.repo.commits[failure.mended.sha])
                later = reversed(line[: line.index(base)])
                self.check("mended", failure.mended, next(each for each in later if BUG not in each.files))
        return reader, assessment


@pytest.mark.timeout(600)
async def test_every_answer_is_the_planted_commit_or_a_range_that_holds_it(tmp_path, database_settings):
    settings = load_settings({"LOGSCAN_DATA_DIR": str(tmp_path)} | database_settings)
    async with FakeGitHub() as github:
        repo = github.repository("busy/demo", {A: source(10, "old", 11)})
        with open_database(settings) as database:
            async with reader_of(github, repo) as brief:
                ours = Repo(installation=1, id=repo.id, name=repo.full_name)
                stores = {"memory": RunStore(database, ours), "history": HistoryStore(database, ours)}
                story = Story(repo, replace(brief, default_branch="main", **stores), random.Random(SEED))
                for number in range(1, COMMITS + 1):
                    await story.commit()
                    if number % (COMMITS // PULLS) == 0:
                        await story.pull_request()
    said = story.said
    print(dict(said))  # The figures in docs/performance.md.
    assert min(said["force pushes"], said["lost deliveries"], said["real breaks"], said[Origin.FLAKY]) > 2
    # Ranges alone would pass too, and say little.
    for what in ("broken", "since", "mended", "brought"):
        assert said[what, "exact"] > max(said[what, "range"], said[what, "earlier"])
