"""The memory of `logscan serve` and its scanning processes, on a wide matrix and on hostile artifacts."""

import asyncio
import io
import json
import sys
import time
import zipfile

from bot.fake_github import artifact, job, step
from tests.bench.load import acknowledgements, main, serving
from tests.support.server import counts
from tests.support.workload import project, propose

_LEGS, _WARNINGS, _FILES = 256, 5_000, 500
_STAMP = "2026-01-05T10:{:02}:{:02}.0000000Z "


async def _measure(name, github, meter, pull, event):
    """Another installation's webhooks arrive four a second until the pull request has its comment."""
    light = propose(project(github, "light/demo"))
    started = time.monotonic()
    await github.deliver(event)
    while not pull.app_comments:
        assert time.monotonic() - started < 1800, "no comment came"
        await github.deliver(light.event)
        await asyncio.sleep(0.25)
    yield f"{name}: CPU time", meter.cpu_seconds, "s", None
    yield f"{name}: memory", meter.peak_mb, "MB", 500
    yield f"{name}: slowest acknowledgement", acknowledgements(github)[-1], "s", 1


def _leg(folder, side, number, warnings):
    """Each leg has its own name and times, and every eighth a warning of its own."""
    name, stamp = f"build ({number})", _STAMP.format(*divmod(number, 60))
    own = [("src/unit_0.c", 900 + number, f"only_{number}")] if number % 8 == 0 else []
    lines = [f"Complete job name: {name}", "##[group]Run make", "make", "##[endgroup]"]
    lines += [f"gcc -Wall -c src/unit_{file}.c" for file in range(_FILES)]
    lines += [
        f"{at}:{line}:9: warning: unused variable '{n}' [-Wunused-variable]" for at, line, n in warnings + own
    ]
    lines += ["Post job cleanup.", "Cleaning up orphan processes"]
    (path := folder / f"{side}-{number}.log").write_text("".join(f"{stamp}{line}\n" for line in lines))
    return job(name, log=path)


async def matrix(folder):
    same = [(f"src/unit_{n % _FILES}.c", 1 + n // _FILES, f"spare_{n}") for n in range(_WARNINGS)]
    async with serving(folder) as (github, meter):
        files = {f"src/unit_{file}.c": "int x;\n" * 1200 for file in range(_FILES)}
        repo = github.repository("heavy/demo", files | {"src/edited.c": "int gone;\n"})
        repo.run(jobs=[_leg(folder, "base", n, [*same, ("src/edited.c", 1, "gone")]) for n in range(_LEGS)])
        pull = repo.pull_request({"src/edited.c": "", "src/added.c": "long fresh = 1;\n"})
        run = pull.run([_leg(folder, "head", n, [*same, ("src/added.c", 1, "fresh")]) for n in range(_LEGS)])
        name = f"{_LEGS} jobs with the same {_WARNINGS:,} warnings"
        async for figure in _measure(name, github, meter, pull, run.completed()):
            yield figure
        assert counts(pull) == {"new": 1, "fixed": 1, "unchanged": _WARNINGS + _LEGS // 8}, counts(pull)
        assert "Not read in full" not in pull.app_comments[0].body


def _zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return data.getvalue()


def _junit(names, body=""):
    return (
        "<testsuite>"
        + "".join(f'<testcase name="{name}">{body}</testcase>' for name in names)
        + "</testsuite>"
    )


def _failures(prefix, count, message="no"):
    return _junit((f"{prefix}_{n}" for n in range(count)), f'<failure message="{message}"/>')


def _sarif(count, text):
    results = [{"message": {"id": "m", "arguments": [n]}} for n in range(count)]
    driver = {"name": "audit", "globalMessageStrings": {"m": {"text": "{0} " + text}}}
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})


def _nested(files, copies):
    inner = _zipped(files)
    return ((f"reports-{n}.zip", inner) for n in range(copies))


_SHAPES = {
    "many reports": lambda: ((f"junit-{n}.xml", _failures(n, 10_000)) for n in range(30)),
    "one report": lambda: [("junit.xml", _failures("t", 290_000))],
    "nested archives": lambda: _nested(_nested([("junit.xml", _failures("t", 5_000))], 100), 100),
    "empty reports": lambda: _nested(((f"junit-{n}.xml", _junit("t")) for n in range(2_000)), 100),
    "huge messages": lambda: [("junit.xml", _failures("t" * 1_900, 40_000, "m" * 2_000))],
    "SARIF templates": lambda: [("audit.sarif", _sarif(190_000, "m" * 2_000))],
    "passed tests": lambda: (
        (f"junit-{n}.xml", _junit(f"{n}_{'t' * 300}{i}" for i in range(100_000))) for n in range(4)
    ),
    "long test names": lambda: [("junit.xml", _junit(f"{'t' * 1_000_000}{i}" for i in range(450)))],
}


def _hostile(shape):
    async def scenario(folder):
        (path := folder / "hostile.zip").write_bytes(_zipped(_SHAPES[shape]()))
        async with serving(folder) as (github, meter):
            uploader = job("test", step("make"), artifacts=[artifact("results", path)])
            staged = propose(project(github, "heavy/demo"), more_jobs=[uploader], fork="stranger")
            name = f"Artifact of {shape}, {path.stat().st_size // 1024:,} KB"
            async for figure in _measure(name, github, meter, staged.pull, staged.event):
                yield figure
            body = staged.pull.app_comments[0].body
            assert "added_0" in body and "Not read in full" in body, body

    return scenario


SCENARIOS = {"matrix": matrix} | {shape.replace(" ", "_"): _hostile(shape) for shape in _SHAPES}

if __name__ == "__main__":
    sys.exit(asyncio.run(main(SCENARIOS, sys.argv[1:])))
