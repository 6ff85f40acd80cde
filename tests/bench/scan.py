"""How fast logs are scanned, in CPU seconds of whole commands: `python -m tests.bench.scan [MB]`."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.bench import scan_logs
from tests.bench.scan_logs import MB

HERE = Path(__file__).parent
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
RIVALS = {
    "ripgrep": ("rg", "-j1", "-c", "warning|error|FAILED|fatal|panic|Traceback"),
    "Node peer": ("node", HERE / "scan_peer.js"),
    "Python baseline": (sys.executable, HERE / "scan_baseline.py"),
}
REAL_TARGETS = {"Node peer": 2, "Python baseline": 10}
SYNTHETIC_TARGETS = {"Node peer": 5, "ripgrep": 0.2}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(command, log, runs=RUNS):
    """The least of a few runs, because a busy machine only ever adds time."""
    return min(_run([*command, log]) for _ in range(runs))


def _run(command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed on {command[-1]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak_bytes / MB)


def judged(met, target):
    return f"(target: {target}, {'met' if met else 'MISSED'})"


def race(title, log, targets):
    size = log.stat().st_size / MB
    commands = {"logscan scan": LOGSCAN, "with evidence": WITH_EVIDENCE, **RIVALS}
    best = {name: math.inf for name, command in commands.items() if shutil.which(command[0])}
    # In turns, so that a busy spell on the machine falls on all of them.
    for turn in range(RUNS):
        for name in best:
            if turn == 0 or name != "Python baseline":
                best[name] = min(best[name], _run([*commands[name], log]).seconds)
    print(f"\n{title}, {size:.0f} MB")
    for name, command in commands.items():
        if name not in best:
            print(f"  {name:16}skipped: {command[0]} is not installed")
            continue
        ratio = best[name] / best["logscan scan"]
        target = judged(ratio >= targets[name], f"{targets[name]}x") if name in targets else ""
        comparison = f"  logscan is {ratio:.2f}x {target}" if name in RIVALS else ""
        print(f"  {name:16}{best[name]:7.2f} s{size / best[name]:7.0f} MB/s{comparison}")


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
        if scan_logs.real_logs():
            scan_logs.write_real(log, size)
            race("Real Actions logs, repeated", log, REAL_TARGETS)
        else:
            print("\nReal Actions logs: skipped, because ../shared is absent")
        scan_logs.write_synthetic(log, size)
        race("A build with 0.5% diagnostic lines", log, SYNTHETIC_TARGETS)
        scan_logs.write_synthetic(log, 1000 * MB)
        peaks = [measure(command, log, 1).megabytes for command in (LOGSCAN, WITH_EVIDENCE)]
        print(
            f"\nA 1 GB log: {peaks[0]:.0f} MB, {peaks[1]:.0f} MB with evidence",
            judged(max(peaks) < 200, "200 MB"),
        )


if __name__ == "__main__":
    main(int(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_MB) * MB)
