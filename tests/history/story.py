"""A month of a small project's main branch, for `logscan history` and for the manual's picture."""

from bot.fake_github import job, step
from tests.support.stories import A, broken, build, source
from tests.support.suites import TIMEOUT, suite

TITLES = (
    "Read the header lazily",
    "Add a ring buffer",
    "Tidy the parser",
    "Count dropped frames",
    "Cache sizes",
)
RATE = "NameError: name 'RATE' is not defined"


def tell(github, name="acme/ring", commits=30):
    """Warnings come and go, `test_drain` flakes, two runs are missed, and the last three fail."""
    repo, unused, untyped, runs = github.repository(name, {A: source(4)}), ["old", "spare"], 9, []
    for at in range(commits):
        left = commits - at
        unused = [*unused, f"count_{at}"] if at % 4 == 2 else unused[2:] if left == 11 else unused
        untyped -= at % 7 == 3
        files = {A: source(4, *unused), "tools/plot.py": "".join(f"import m{n}\n" for n in range(untyped))}
        commit = repo.commit("main", files, f"{TITLES[at % len(TITLES)]} (#{400 + at})")
        ruff = "".join(f"tools/plot.py:{n + 1}:8: F401 `m{n}` imported but unused\n" for n in range(untyped))
        jobs = [
            broken() if left == 17 else build(commit.files),
            job("lint", step("ruff check --exit-zero .", f"{ruff}Found {untyped} errors.")),
            suite(test_total=RATE) if left <= 3 else suite(test_drain=TIMEOUT) if at % 9 == 1 else suite(),
        ]
        if left not in (8, 9):
            runs.append(repo.run(commit, jobs))
            if at % 9 == 1 and left > 3:
                runs[-1].rerun(suite())
    return repo, runs
