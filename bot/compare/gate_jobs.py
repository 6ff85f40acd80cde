"""Knowing a job that only sums up the results of others, when its log gives no reason for failing."""

import re

from bot.compare.steps import script_of
from bot.model.jobs import Job
from bot.model.scan import Kind

_NAME = re.compile(
    r"(?i)^ci$|\b(?:gate|conclusion|results?|status|required|success(?:ful)?|summary|green|done|passed|ok)\b"
)
_RESULT = re.compile(r"\b(?:failure|cancelled|success)\b")
_COMMAND_START = re.compile(r"(?:^|[;&|\n])\s*(?:(?:if|elif|then|else|do|while|!)\s+)*(?P<word>[^\s;&|#]+)")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\[\[.*?\]\]""")
_SHELL_WORD = re.compile(
    r"echo|printf|exit|test|true|false|jq|grep|set|fi|for|done|else|then|case|esac|\w+=.*|\W.?|\d"
)


def looks_like_gate(job: Job, step: int) -> bool:
    """Whether the job did no work of its own, and its name or its script speaks of results."""
    scan = job.scan
    if scan is None or any(each.kind is not Kind.CI for each in scan.diagnostics):
        return False
    script = script_of(scan.steps[step]) if step < len(scan.steps) else ""
    if not script or any(each.built or each.finished for each in scan.steps):
        return False
    commands = (found["word"] for found in _COMMAND_START.finditer(_QUOTED.sub("''", script)))
    named = _NAME.search(job.name.replace("_", " ")) or _RESULT.search(script)
    return bool(named) and all(_SHELL_WORD.fullmatch(command) for command in commands)
