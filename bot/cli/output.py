"""Writes a command's result to standard output."""

import os
import sys

from bot.cli.errors import warn
from bot.model.verdict import Inventory, Report, Verdict
from bot.report.formats import render


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_report(report: Inventory | Verdict | Report, format: str, *, brief: bool = False) -> None:
    if format == "code-scanning":
        _print_alerts(report)
    else:
        print(render(report, format, colour=wants_colour(), brief=brief).rstrip("\n"))


def _print_alerts(report: Inventory | Verdict | Report) -> None:
    from bot.report.code_scanning import choose_alerts, omissions, render_code_scanning

    alerts = choose_alerts(report)
    print(render_code_scanning(alerts), end="")
    if line := omissions(alerts):
        warn(line)
