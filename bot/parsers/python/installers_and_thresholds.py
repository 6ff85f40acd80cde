"""Installers and thresholds: they fail a job without a diagnostic, so they only explain it."""

from bot.model.scan import Cause
from bot.parsers.failure_reasons import explains

PARSERS = (
    explains(
        Cause.BUILD,
        (r"ERROR: (?:Could not|No matching|Cannot install|Failed|Resolution|Package '|Invalid req)",),
        r"ERROR: (?:Could not (?:find a version|build wheels|open requirements file)|No matching distribution"
        r"|Cannot install|Failed (?:building wheel|to build)|ResolutionImpossible|Invalid requirement"
        r"|Package '[^']+' requires a different Python).*",
    ),
    explains(
        Cause.BUILD,
        ("No solution found when", "Failed to build `", "needs to be updated, but", "changed significantly"),
        r" *(?:×|x|error:) (?:No solution found when|Failed to build `|The lockfile at).+"
        r"|pyproject\.toml changed significantly since poetry\.lock.+",
        continues=r" |$",
    ),
)
