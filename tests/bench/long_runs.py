"""What a long run of one unit costs, wherever it stands in a line: `python -m tests.bench.long_runs`.

`tests/test_patterns.py` checks each pattern alone. This checks them in use, with the code around them.
"""

import random
import time

from bot.scan.log import scan_log
from tests.support.logs import job, run
from tests.support.shared import ROOT

RUN_CHARS = 40_000
TRIES_PER_LOG = 24
UNITS = (
    *" \t@:/\\.-_=#*|>([{'\"`,;a1Aé━",
    *(
        "a ",
        "a.",
        "a/",
        "a:",
        ": ",
        ":1",
        "1.",
        "::",
        "../",
        "a@",
        "- ",
        "-a ",
        "(a) ",
        "[a] ",
        "', ",
        "\x1b[",
    ),
)


def with_run(line, rng):
    """The line with a run before, inside or after it. The unit may be a piece of the line itself."""
    at = rng.choice((0, len(line), rng.randrange(len(line)), rng.randrange(len(line))))
    unit = rng.choice(UNITS) if rng.random() < 0.7 else line[at : at + rng.randint(2, 24)] or " "
    rest = rng.choice((line[at:], f"\0 {line[at:]}", f"{line[at:]} \0"))
    return line[:at] + unit * (RUN_CHARS // len(unit)) + rest, f"{line[:at][-40:]!r}, then {unit!r}"


def seconds(lines):
    """As the output of a failed step, so that the search for a cause reads it too."""
    log = job(run("make", *lines, "##[error]Process completed with exit code 1.")).encode()
    start = time.process_time()
    scan_log([log])
    return time.process_time() - start


def costs(tries):
    rng = random.Random(0)
    for log in sorted((ROOT / "tests" / "fixtures" / "logs").rglob("*.log")):
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
        seconds(lines)
        filled = [at for at, line in enumerate(lines) if line]
        for at in rng.choices(filled, k=tries):
            line, where = with_run(lines[at], rng)
            yield seconds([*lines[:at], line, *lines[at + 1 :]]), f"{log.name}: {where}"


def main(tries=TRIES_PER_LOG):
    measured = sorted(costs(tries), reverse=True)
    print(f"\nThe slowest of {len(measured):,} logs with a run of {RUN_CHARS:,} characters in one line:")
    for cost, where in measured[:3]:
        print(f"  {cost:.2f} s  {where}")


if __name__ == "__main__":
    main()
