"""Writes a command's result to standard output."""

import os
import sys

from bot.model.verdict import Inventory, Report, Verdict
from bot.report.formats import render


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def print_report(report: Inventory | Verdict | Report, format: str) -> None:
    print(render(report, format, colour=wants_colour()).rstrip("\n"))
