"""The logs that the scanning benchmark reads."""

import random
import shutil
from itertools import cycle

from tests.support.logs import job, run
from tests.support.shared import SHARED

MB = 1_000_000
DIAGNOSTIC_SHARE = 0.005
WORDS = ("buffer", "client", "codec", "error", "format", "index", "parser", "pool", "socket", "stream")

ORDINARY = (
    "[{n}/90000] Building CXX object src/{a}/CMakeFiles/{a}.dir/{b}_{n}.cpp.o",
    "/usr/bin/c++ -DNDEBUG -I/home/runner/work/demo/demo/include -isystem /opt/{a}/include -O2 -std=c++20"
    " -Wall -Wextra -Werror=return-type -MD -MT src/{a}/{b}_{n}.cpp.o -o src/{a}/{b}_{n}.cpp.o -c"
    " /home/runner/work/demo/demo/src/{a}/{b}_{n}.cpp",
    "   Compiling {a}-{b} v0.{n}.1",
    "  Downloading {a}_{b}-1.{n}.0-py3-none-any.whl (48 kB)",
    "tests/{a}/test_{b}.py::test_{a}_{n} PASSED                                  [ 41%]",
    "test {a}::{b}::reads_case_{n} ... ok",
    "-- Installing: /home/runner/work/demo/demo/install/include/{a}/{b}_{n}.hpp",
    "Unpacking lib{a}-{b}-dev:amd64 (1.{n}-2ubuntu1) ...",
    "INFO  {a}.{b}: request {n} served in 12 ms with 0 errors",
)
DIAGNOSTICS = (
    "src/{a}/{b}.cpp:{n}:9: warning: unused variable '{a}_{n}' [-Wunused-variable]\n"
    "{n:5} |     int {a}_{n};\n      |         ^~~~~~",
    "src\\{a}\\{b}.cpp({n},5): warning C4101: '{a}': unreferenced local variable",
    "warning: unused import: `{a}::{b}`\n --> src/{a}.rs:{n}:5\n  |\n{n} | use {a}::{b};\n  |     ^^^^^^\n",
    "{a}/{b}.py:{n}:1: F401 `{a}` imported but unused",
    '{a}/{b}.py:{n}: error: Name "{a}" is not defined  [name-defined]',
    "src/{a}/{b}.ts({n},7): error TS2322: Type 'string' is not assignable to type 'number'.",
)


def write_synthetic(path, size, share=DIAGNOSTIC_SHARE):
    """A build in which `share` of the lines open a diagnostic. Nearly all lines and diagnostics differ."""
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as log:
        log.write(job(run("./build"), ends=False))
        while log.tell() < size:
            log.writelines(_stamped(rng, share) for _ in range(2_000))
        log.write("Cleaning up orphan processes\n")


def _stamped(rng, share):
    template = rng.choice(DIAGNOSTICS if rng.random() < share else ORDINARY)
    text = template.format(a=rng.choice(WORDS), b=rng.choice(WORDS), n=rng.randrange(1, 90_000))
    stamp = f"2026-03-01T10:25:46.{rng.randrange(10**7):07}Z "
    return stamp + text.replace("\n", f"\n{stamp}") + "\n"


def real_logs():
    return sorted((SHARED / "corpus" / "public" / "files").glob("gha-*"))


def write_real_files(folder, count):
    folder.mkdir()
    for number, log in zip(range(count), cycle(real_logs())):
        shutil.copyfile(log, folder / f"{number:04}-{log.name}")


def write_long_lines(path, length):
    line = "a.c:1:1: warning: " + "x: (1) " * (length // 7)
    path.write_text("".join(f"{number}{line}\n" for number in range(500)))


def write_diagnostics(path, count):
    path.write_text("".join(f"a.c:{n}:1: warning: unused variable 'v{n}' [-Wunused]\n" for n in range(count)))
