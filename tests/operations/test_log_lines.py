import json
import subprocess
import sys

from bot.limits import MAX_LOGGED_CHARS

_PROGRAM = """
import logging, structlog
from bot.logs import configure_logs
configure_logs()
flood = "start " + "?, " * 600_000 + "ghs_hunter2 end"
structlog.get_logger().warning("ours", cause=flood, pulls=list(range(100_000)))
try:
    raise ValueError(flood)
except ValueError:
    logging.getLogger("library").exception(flood)
"""


def test_each_value_in_a_line_is_cut_in_its_middle():
    printed = subprocess.run(
        [sys.executable, "-c", _PROGRAM], capture_output=True, text=True, check=True
    ).stderr
    ours, theirs = map(json.loads, printed.splitlines())
    for value in (ours["cause"], theirs["event"], theirs["exception"]):
        assert value.endswith("*** end")
    assert ours["cause"].startswith("start ")
    assert max(len(value) for line in (ours, theirs) for value in line.values()) < MAX_LOGGED_CHARS + 50
