"""Lines that say, whichever tool is at work, that it died, chose its work, or is being tried again."""

from bot.parsers.base import FactLine, Sign

_SIGNALLED = r"(?:124|13[479]|143)\b"

SIGNALS = (
    FactLine(
        sign=Sign.KILLED,
        triggers=(
            "Killed",
            "Terminated",
            "Segmentation fault",
            r"Aborted +\(core",
            "timeout: sending signal",
        ),
        # As a shell, make and gcc report a child's death.
        pattern=r"(?:^|^\S+: line \d+: +\d+ |\*\*\* \[[^\]]{0,300}\] |fatal error: )"
        r"(?:Killed|Terminated|Segmentation fault|Aborted)(?:$|: \d| \(|  | signal)"
        r"|^timeout: sending signal",
    ),
    FactLine(
        sign=Sign.KILLED,
        triggers=(r"(?:Error|code|status):? (?:124|13[479]|143)", 'signal:? (?:killed|9, |"?SIG[KTSA])'),
        pattern=r"^(?:g?make\S*: \*\*\* |npm |error:? |xargs: |\W*ELIFECYCLE|  process didn't).*"
        rf"(?:(?:Error|code|status):? {_SIGNALLED}|signal:? (?:9, |\"?SIG[KTSA]))|^signal: killed",
    ),
    FactLine(
        sign=Sign.KILLED,
        triggers=("heap out of memory", "error: (?:runtime: )?out of memory", "daemon disappeared"),
        pattern=r"^FATAL ERROR: .*heap out of memory|^fatal error: (?:runtime: )?out of memory"
        r"|^Gradle build daemon disappeared",
    ),
    FactLine(
        sign=Sign.CRASHED,
        triggers=(
            ": (?:command )?not found",
            "No module named ",
            "Cannot find module '",
            r"Traceback \(most",
            "Oops! Something went",
            "[Uu]sage: ",
            "ruff failed",
            "could not determine executable",
        ),
        pattern=r": (?:command )?not found$|^\S+: No module named "
        r"|^(?:Error: Cannot find module |Traceback \(most"
        r"|Oops! Something went wrong|[Uu]sage: |ruff failed|npm \S+ could not determine executable)",
    ),
    FactLine(
        sign=Sign.SELECTIVE,
        triggers=(
            "related to (?:changed )?files",
            "Ran all test suites related",
            "testmon: ",
            "run-last-failure: rerun",
            "stepwise: skipping",
            "Changed test files",
            "[Oo]nly new issues",
            r"\[STARTED\] (?:Preparing lint|Running tasks for)",
            "No staged files",
            "Run options: include .{0,3}last_run",
        ),
        pattern=r"^(?:Ran all test suites related to|No tests found related to"
        r"|testmon: (?!selection (?:auto\w+ )?deact)"
        r"|run-last-failure: rerun previous \d+ failures?(?! first)\b|stepwise: skipping|Changed test files"
        r"|[Oo]nly new issues on |\[STARTED\] (?:Preparing lint-staged|Running tasks for)|\W*No staged files"
        r"|Run options: include .{0,3}last_run)",
    ),
    FactLine(
        sign=Sign.RETRIED,
        triggers=(r"Attempt [0-9]+ failed\. Reason: ",),
        pattern=r"^(?:::warning::)?Attempt \d+ failed\. Reason: ",
    ),
)
