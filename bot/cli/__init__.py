"""The `logscan` command. Each command's module is imported only when it is run, to keep starts quick."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from bot.cli.errors import UsageError, warn

BAD_USAGE = 2
# What a shell reports for a process that the signal ended.
INTERRUPTED = 130
PIPE_CLOSED = 141
# These make many small records that live until the end, and so are not worth the collector's visits.
_SHORT_LIVED = ("scan", "diff")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_MOST_COMMITS = 1000

_PATH_HELP = "a log, a report, a folder, a .zip, .tar or .gz archive, or - for standard input"
_EXAMPLES = """\
examples:
  logscan scan build.log
  gh run view --log | logscan scan -
  logscan diff base-logs/ head-logs/ --patch changes.diff --fail-on warning
  logscan pr --wait
  logscan run https://github.com/OWNER/REPO/actions/runs/123

exits 1 when --fail-on is met, and 2 for wrong arguments or when no input can be read"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")


class _Version(argparse.Action):
    """Looks the version up only when asked, because importlib.metadata is slow to import."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("logscan", import_module("importlib.metadata").version("logscan"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        args = _parser().parse_args(argv)
        if args.command in _SHORT_LIVED:
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            atexit.register(gc.freeze)
        status: int = import_module(f"bot.cli.{args.command}").run(args)
        sys.stdout.flush()
    except UsageError as error:
        warn(str(error))
        return BAD_USAGE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="logscan",
        description="Say what a pull request made worse or better, and why CI is red.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")

    scan = command("scan", "list the diagnostics and failure causes in logs and reports")
    scan.add_argument("paths", metavar="PATH", nargs="+", help=_PATH_HELP)

    diff = command("diff", "show what HEAD adds to and removes from BASE")
    diff.add_argument("base", metavar="BASE", help=_PATH_HELP)
    diff.add_argument("head", metavar="HEAD", help="the same; files in folders pair by relative name")
    diff.add_argument("--patch", metavar="FILE", help="the 'git diff' from BASE's commit to HEAD's, or -")

    pr = command("pr", "report on a live pull request, and post nothing")
    pr.add_argument(
        "target",
        metavar="PR",
        nargs="?",
        help="a number, OWNER/REPO#N or a URL (default: the current branch's)",
    )
    pr.add_argument("--wait", action="store_true", help="return when its workflows have ended")
    for judge in (diff, pr):
        judge.add_argument(
            "--fail-on", choices=("error", "warning"), help="exit 1 if something new is at least this severe"
        )

    run = command("run", "say why a run or a job failed, and what it printed")
    run.add_argument("url", metavar="URL", help="the address of a run, of one of its attempts, or of a job")

    for reader in (scan, diff):
        reader.add_argument(
            "--matcher",
            metavar="FILE",
            action="append",
            default=[],
            help="a GitHub problem-matcher file, for a tool of your own; may be repeated",
        )
    for printer in (scan, diff, pr, run):
        printer.add_argument(
            "--format",
            choices=("text", "json", "markdown", "sarif", "code-scanning"),
            default="text",
            help="default: text",
        )

    history = command("history", "show what broke when on the default branch, what is flaky, and the trends")
    history.add_argument("repository", metavar="OWNER/REPO", help="or the repository's URL")
    history.add_argument(
        "--commits", type=_commits, default=30, metavar="N", help="how many to read back (default: 30)"
    )
    history.add_argument(
        "--format", choices=("text", "json", "markdown", "html"), default="text", help="default: text"
    )

    command("action", "do for a workflow's event what the App would do; for a step of a GitHub Actions job")

    demo = command("demo", "run the whole App against a loopback GitHub, and print its comment")
    demo.add_argument("base", metavar="BASE", nargs="?", help="a log to serve as the base's job")
    demo.add_argument("head", metavar="HEAD", nargs="?", help="a log to serve as the head's job")

    serve = command("serve", "run the webhook server, with a worker")
    serve.add_argument("--host", default="0.0.0.0", help="the address to listen on (default: 0.0.0.0)")
    serve.add_argument("--port", type=_port, help="default: $PORT, else 8080")
    serve.add_argument("--no-worker", action="store_true", help="leave the work to 'logscan worker'")

    worker = command("worker", "run a worker alone, for deployments on PostgreSQL")
    worker.add_argument(
        "--metrics-port", type=_port, metavar="PORT", help="serve this worker's /metrics there"
    )

    command("doctor", "check the settings, the App and the database, and say how to mend each fault")
    return parser


def _commits(text: str) -> int:
    if not text.isdecimal() or len(text) > 4 or not 1 <= int(text) <= _MOST_COMMITS:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to {_MOST_COMMITS}")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or len(text) > 5 or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)
