"""How fast logs are scanned, in CPU seconds of whole commands: `python -m tests.bench.scan [MB]`."""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.bench import long_runs, scan_logs
from tests.bench.scan_logs import MB
from tests.support.shared import ROOT

RUNS = 3
DEFAULT_MB = 200

LOGSCAN = (sys.executable, "-m", "bot", "scan", "--format", "json")
# What the App runs: it also notes each file built and each test passed, and prints nothing.
WITH_EVIDENCE = (
    sys.executable,
    "-c",
    "import pathlib, sys; from bot.model.scan import ScanOptions; from bot.sources.files import scan_path;"
    "list(scan_path(pathlib.Path(sys.argv[1]), ScanOptions()))",
)
RELEASE = "79e9ed6"
FILES = 1_000
MOST_OF_RELEASE = 2 / 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(command, log, runs=RUNS):
    """The least of a few runs, because a busy machine only ever adds time."""
    return min(_run([*command, log]) for _ in range(runs))


def _run(command, tree=ROOT):
    with subprocess.Popen(command, cwd=tree, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed on {command[-1]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak_bytes / MB)


def judged(met, target):
    return f"(target: {target}, {'met' if met else 'MISSED'})"


def throughput(title, log):
    size = log.stat().st_size / MB
    print(f"\n{title}, {size:.0f} MB")
    for name, command in (("logscan scan", LOGSCAN), ("with evidence", WITH_EVIDENCE)):
        seconds = measure(command, log).seconds
        print(f"  {name:16}{seconds:7.2f} s{size / seconds:7.0f} MB/s")


def against_the_release(folder):
    logs, release = folder / "logs", folder / RELEASE
    archive = subprocess.run(["git", "archive", RELEASE, "bot"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        print(f"\nAgainst commit {RELEASE}: skipped, because this clone lacks it")
        return
    release.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=release, check=True)
    scan_logs.write_real_files(logs, FILES)
    trees = {RELEASE: release, "this tree": ROOT}
    # This first run also compiles each tree's bytecode and triggers.
    found = {name: _found(logs, tree) for name, tree in trees.items()}
    best = dict.fromkeys(trees, math.inf)
    # In turns, so that a busy spell on the machine falls on both.
    for _ in range(RUNS):
        for name, tree in trees.items():
            best[name] = min(best[name], _run([*LOGSCAN, logs], tree).seconds)
    print(f"\nReal Actions logs as {FILES:,} files")
    for name, seconds in best.items():
        print(f"  {name:16}{seconds:7.2f} s  {len(found[name]):,} distinct diagnostics")
    share = best["this tree"] / best[RELEASE]
    print(f"  {share:.2f} of the time {judged(share <= MOST_OF_RELEASE, 'two thirds')}")
    lost = found[RELEASE] - found["this tree"]
    print(f"  {len(lost)} of the diagnostics of {RELEASE} are not found as they were")


def _found(logs, tree):
    output = subprocess.run([*LOGSCAN, logs], cwd=tree, capture_output=True, check=True).stdout
    return {tuple(map(each.get, ("tool", "line", "message"))) for each in json.loads(output)["diagnostics"]}


def cache_bytecode(folder):
    """As an installed package has it, even where the environment forbids writing any."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = folder


def growth(title, write, amount, log, start_up):
    seconds = []
    for each in (amount, amount * 10):
        write(log, each)
        seconds.append(measure(LOGSCAN, log, 2).seconds)
    ratio = seconds[1] / seconds[0]
    beyond = f"{seconds[0] - start_up:.2f} s and {seconds[1] - start_up:.2f} s beyond start-up"
    print(f"Ten times {title}: {ratio:.1f}x the time, {beyond} {judged(ratio <= 11, 'about 10x at most')}")


def main(size):
    with tempfile.TemporaryDirectory() as folder:
        cache_bytecode(folder)
        log = Path(folder) / "job.log"
        scan_logs.write_synthetic(log, 1)
        log.write_bytes(log.read_bytes()[:30_000])
        start_up = measure(LOGSCAN, log, 5).seconds
        print(f"A 30 KB log: {start_up:.2f} s {judged(start_up <= 0.3, '0.3 s')}")
        growth("the log", scan_logs.write_synthetic, 10 * MB, log, start_up)
        growth("the line length", scan_logs.write_long_lines, 10_000, log, start_up)
        growth("the diagnostics", scan_logs.write_diagnostics, 5_000, log, start_up)
        long_runs.main()
        if scan_logs.real_logs():
            against_the_release(Path(folder))
        else:
            print("\nReal Actions logs: skipped, because ../shared is absent")
        scan_logs.write_synthetic(log, size)
        throughput("A build with 0.5% diagnostic lines", log)
        scan_logs.write_synthetic(log, 1000 * MB)
        peaks = [measure(command, log, 1).megabytes for command in (LOGSCAN, WITH_EVIDENCE)]
        print(
            f"\nA 1 GB log: {peaks[0]:.0f} MB, {peaks[1]:.0f} MB with evidence",
            judged(max(peaks) < 200, "200 MB"),
        )


if __name__ == "__main__":
    main(int(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_MB) * MB)
