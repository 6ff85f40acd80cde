"""Pull requests by the hundred, each with a verdict that is known beforehand."""

from typing import NamedTuple

from bot.fake_github import Event, job, step
from bot.fake_github.pulls import Pull
from tests.support.server import counts, summary

_SOURCE = "".join(f"int line_{number};\n" for number in range(1, 41))
_PROGRESS = "".join(f"gcc -Wall -c src/unit_{number}.c -o unit_{number}.o\n" for number in range(200))


class Staged(NamedTuple):
    pull: Pull
    event: Event  # The end of its run.
    expected: dict[str, int]

    @property
    def is_right(self):
        pull = self.pull
        return (
            len(pull.app_comments) == 1
            and summary(pull)["head"] == pull.head.sha
            and counts(pull) == self.expected
        )


def _warning(name, line):
    return f"src/main.c:{line}:5: warning: unused variable '{name}' [-Wunused-variable]\n"


def _jobs(count, warnings):
    output = _PROGRESS + "gcc -Wall -c src/main.c -o main.o\n" + warnings
    return [job(f"build ({index})", step("make", output)) for index in range(count)]


def project(github, name, jobs=1):
    """A repository whose main has one warning."""
    repo = github.repository(name, {"src/main.c": _SOURCE})
    repo.run(jobs=_jobs(jobs, _warning("line_3", 3)))
    return repo


def propose(repo, new=1, *, more_jobs=(), **options):
    """A pull request that adds `new` warnings, and whose run has ended."""
    [base, *_] = repo.runs.values()
    added = [f"added_{index}" for index in range(new)]
    source = _SOURCE + "// More.\n" + "".join(f"int {name};\n" for name in added)
    pull = repo.pull_request({"src/main.c": source}, **options)
    warnings = _warning("line_3", 3) + "".join(_warning(name, 42 + i) for i, name in enumerate(added))
    run = pull.run([*_jobs(len(base.latest.jobs), warnings), *more_jobs])
    return Staged(pull, run.completed(), {"unchanged": 1} | ({"new": new} if new else {}))


def crowd(github, installations, pulls_each, jobs=1):
    """Every third pull request comes from a fork."""
    repos = [project(github, f"owner-{index}/demo", jobs) for index in range(installations)]
    return [
        propose(repo, (index + turn) % 4, fork=f"fork-{turn}" if turn % 3 == 2 else None)
        for turn in range(pulls_each)
        for index, repo in enumerate(repos)
    ]
