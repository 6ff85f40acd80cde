"""What a failed Gradle task or Maven goal makes of a job."""

from bot.model.scan import Cause
from bot.parsers.base import regex

_LINT = regex(
    r"(?i)checkstyle|spotless|spotbugs|pmd|detekt|lint|fmt|format|license|apache-rat|:rat\b"
    r"|apicheck|japicmp|revapi|forbiddenapis|enforcer|sortpom|impsort"
)
_COMPILE = regex(r"(?i)compile|resources|kapt|ksp|assemble")
_TEST = regex(r"(?i)test|surefire|failsafe|jacoco|kover")


def cause_of(work: str) -> Cause:
    """`work` is the name of the task, or of the plugin and its goal."""
    if _LINT.search(work):
        return Cause.LINT
    return Cause.TEST if _TEST.search(work) and not _COMPILE.search(work) else Cause.BUILD
