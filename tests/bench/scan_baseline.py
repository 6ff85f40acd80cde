"""The baseline: forty regular expressions, tried on each line in Python."""

import re
import sys
from pathlib import Path

SOURCES = ("c", "cpp", "h", "rs", "py", "go", "ts", "java", "kt", "swift")
SHAPES = (
    r"(\S+\.{}):(\d+):(\d+): (warning|error): (.*)",
    r"(\S+\.{})\((\d+),(\d+)\): (warning|error) (\w+): (.*)",
    r"\[(WARNING|ERROR)\] (\S+\.{}):\[(\d+),(\d+)\] (.*)",
    r"FAILED (\S+\.{})::(\S+)",
)
PATTERNS = [re.compile(shape.format(source)) for shape in SHAPES for source in SOURCES]
NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[0-9;]*[mK]")


def count(path):
    with path.open(encoding="utf-8", errors="replace") as log:
        lines = (NOISE.sub("", raw) for raw in log)
        return sum(any(pattern.match(line) for pattern in PATTERNS) for line in lines)


if __name__ == "__main__":
    print(count(Path(sys.argv[1])))
