"""Times the comparison of 100,000 diagnostics a side, in shapes that are hard for it in different ways."""

import argparse
import time

from bot.compare.verdict import compare
from bot.model.jobs import Comparison, Job, Pair
from bot.model.patch import UNKNOWN_PATCH, FileChange, Hunk, Patch
from bot.model.scan import Diagnostic, Kind, Outcome, Scan, Severity, Step

FILES = 1000
LEGS = 10


def warning(path, line, name, column=9):
    return Diagnostic(
        tool="gcc",
        severity=Severity.WARNING,
        code="-Wunused-variable",
        message=f"unused variable '{name}'",
        path=path,
        line=line,
        column=column,
        source=f"int {name};",
    )


def failed_test(number):
    test = f"tests/test_{number % FILES}.py::test_case[{number}]"
    return Diagnostic(tool="pytest", kind=Kind.TEST, severity=Severity.ERROR, message="assert 0", test=test)


def pair(base, head, name="build"):
    step = Step(command="make", script="make", outcome=Outcome.PASSED)
    jobs = [Job(name=name, scan=Scan(diagnostics=tuple(side), steps=(step,))) for side in (base, head)]
    return Pair(base=jobs[0], head=jobs[1])


def line_added_to(paths):
    hunks = (Hunk(old_start=0, new_start=1, lines=("+// note",)),)
    return Patch(files=tuple(FileChange(old_path=path, new_path=path, hunks=hunks) for path in paths))


def spread(count, shift=0, stem="v"):
    return [warning(f"src/f{n % FILES}.c", n // FILES + 1 + shift, f"{stem}{n}") for n in range(count)]


def twins(count, shift=0):
    return [warning("src/f0.c", 3 * n + 1 + shift, "spare") for n in range(count)]


def rewritten(count, old_line, new_line, path="src/f0.c"):
    """A patch that replaces every line of one file, or moves them all to another."""
    removed = tuple(f"-{old_line(n)}" for n in range(count))
    added = tuple(f"+{new_line(n)}" for n in range(count))
    if path == "src/f0.c":
        hunks = (Hunk(old_start=1, new_start=1, lines=removed + added),)
        return Patch(files=(FileChange(old_path=path, new_path=path, hunks=hunks),))
    gone = FileChange(
        old_path="src/f0.c", new_path=None, hunks=(Hunk(old_start=1, new_start=0, lines=removed),)
    )
    come = FileChange(old_path=None, new_path=path, hunks=(Hunk(old_start=0, new_start=1, lines=added),))
    return Patch(files=(gone, come))


def on_every_line(count, path="src/f0.c"):
    return [warning(path, n + 1, "spare") for n in range(count)]


def shapes(count):
    """Each shape's name, its pairs and patch, and how many new and fixed it must give."""
    patch = line_added_to(f"src/f{n}.c" for n in range(FILES))
    yield "distinct, shifted", [pair(spread(count), spread(count, 1))], patch, 0
    yield "distinct, no patch", [pair(spread(count), spread(count, 1))], UNKNOWN_PATCH, 0
    yield "one message and file", [pair(twins(count), twins(count, 1))], patch, 0
    yield "one message and file, no patch", [pair(twins(count), twins(count, 1))], UNKNOWN_PATCH, 0
    minified = [[warning("src/f0.c", line, "spare", n) for n in range(count)] for line in (1, 2)]
    yield "one message and line", [pair(*minified)], patch, 0
    legs = [pair(spread(count // LEGS), spread(count // LEGS, 1), f"build ({n})") for n in range(LEGS)]
    yield f"repeated in {LEGS} jobs", legs, patch, 0
    tests = [failed_test(n) for n in range(count)]
    yield "failed tests", [pair(tests, tests)], patch, 0
    edited = rewritten(count, "int spare = f(v{});".format, "int spare = g(v{});".format)
    yield "every line edited", [pair(on_every_line(count), on_every_line(count))], edited, 0
    moved = rewritten(count, "int spare = first(v{});".format, "int spare = _first(v{});".format, "src/g.c")
    yield (
        "every line moved and edited",
        [pair(on_every_line(count), on_every_line(count, "src/g.c"))],
        moved,
        0,
    )
    lines = ("-" + "".join(f"v{n:06}=1;" for n in range(count)), *(f"+w{n:06} = 1;" for n in range(count)))
    hunks = (Hunk(old_start=1, new_start=1, lines=lines),)
    unpacked = Patch(files=(FileChange(old_path="src/f0.c", new_path="src/f0.c", hunks=hunks),))
    packed = [warning("src/f0.c", 1, "spare", 10 * n + 1) for n in range(count)]
    yield "a minified line rewritten", [pair(packed, on_every_line(count))], unpacked, 0
    yield "all new, all fixed", [pair(spread(count), spread(count, 1, "w"))], patch, count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="diagnostics on each side")
    count = parser.parse_args().count
    print(f"{count:,} diagnostics a side, in CPU seconds")
    for name, pairs, patch, changed in shapes(count):
        started = time.process_time()
        verdict = compare([Comparison(pairs=tuple(pairs), patch=patch)])
        print(f"  {name:32}{time.process_time() - started:6.1f}", flush=True)
        assert (len(verdict.new), len(verdict.fixed)) == (changed, changed)
        del verdict


if __name__ == "__main__":
    main()
