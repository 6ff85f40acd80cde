"""`logscan scan`: what some logs and reports hold."""

import argparse

from bot.cli.inputs import check_one_stdin, read_inputs, read_matchers, warn_of_problems
from bot.cli.output import print_report
from bot.compare.inventory import take_inventory
from bot.model.scan import ScanOptions


def run(args: argparse.Namespace) -> int:
    check_one_stdin([*args.paths, *args.matcher])
    inputs = read_inputs(args.paths, ScanOptions(matchers=read_matchers(args.matcher), evidence=False))
    warn_of_problems(inputs)
    jobs = [found.job for found in inputs if found.job.scan]
    print_report(take_inventory(jobs, group_failures=args.format != "json"), args.format)
    return 0
