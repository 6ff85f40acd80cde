"""Words for stories about a small C project, in which each `int name;` is an unused variable."""

import json
import re

from bot.fake_github import job, step
from bot.fake_github.history import merged_files

A, B = "src/a.c", "src/b.c"
FAILING_BUILD = "src/a.c:2:5: error: 'missing' undeclared (first use in this function)\n"


def source(*lines):
    """A bare word declares an unused variable, and a number stands for so many lines of other code."""
    written = []
    for line in lines:
        if isinstance(line, int):
            written += [f"step_{line}_{each}();" for each in range(line)]
        else:
            written.append(f"int {line};" if line.isidentifier() else line)
    return "".join(f"{line}\n" for line in written)


# Far enough apart for a change at one end to merge with a change at the other.
PROJECT = {A: source(10, "old", 11), B: source(12)}


def with_unused(*names):
    """The project's first file, with more unused variables from line 23 on."""
    return {A: source(10, "old", 11, *names)}


def warning(name, line=1, path=A):
    return f"{path}:{line}:5: warning: unused variable '{name}' [-Wunused-variable]\n"


def compiled(files):
    """What make and gcc print for these files."""
    output = ""
    for path in sorted(path for path in files if path.endswith(".c")):
        output += f"gcc -Wall -c {path}\n"
        for number, line in enumerate(files[path].decode().splitlines(), start=1):
            if declared := re.fullmatch(r"int (\w+);", line):
                output += warning(declared[1], number, path)
    return output


def build(files, name="build", **options):
    return job(name, step("make", compiled(files)), **options)


def broken(name="build", error=FAILING_BUILD, **options):
    return job(name, step("make", f"{error}make: *** [Makefile:4: a.o] Error 1\n", 2), **options)


def quiet(name, **options):
    return job(name, step("./check.sh", "all is well"), **options)


def merge_of(pull, onto=None):
    """The files that a `pull_request` run builds."""
    return merged_files(onto or pull.repo.branches[pull.base_branch], pull.head)


def base_ci(repo, commit=None, **options):
    commit = commit or repo.tip
    return repo.run(commit, [build(commit.files)], **options)


def pull_ci(pull, onto=None, **options):
    return pull.run([build(merge_of(pull, onto))], onto=onto, **options)


def sarif(*rules):
    place = {"physicalLocation": {"artifactLocation": {"uri": B}, "region": {"startLine": 3}}}
    results = [
        {"ruleId": rule, "level": "warning", "message": {"text": f"breaks {rule}"}, "locations": [place]}
        for rule in rules
    ]
    return json.dumps(
        {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "audit"}}, "results": results}]}
    )


def junit(*, failed=(), passed=()):
    cases = [f'<testcase classname="suite" name="{name}"/>' for name in passed]
    failure = '<failure message="expected 1, got 2">expected 1, got 2</failure>'
    cases += [f'<testcase classname="suite" name="{name}">{failure}</testcase>' for name in failed]
    return f'<?xml version="1.0"?><testsuite name="suite">{"".join(cases)}</testsuite>'


def text(pull):
    [comment] = pull.app_comments
    return comment.body


def headline(pull):
    return re.search(r"\*\*logscan: (.*)\*\*", text(pull))[1]


def id_of(pull, name):
    """The id that the comment gives the warning about this variable."""
    return re.search(rf"variable '{name}'.*`([0-9a-f]{{6,}})`", text(pull))[1]


def asked(server, repo, ending=""):
    """The API requests about this repository, or those whose path has this ending."""
    prefix = f"/repos/{repo.full_name}/"
    return [r for r in server.github.requests if r.path.startswith(prefix) and r.path.endswith(ending)]


def writes(server, repo):
    return [request for request in asked(server, repo) if request.method != "GET"]
