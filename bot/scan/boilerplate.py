"""Lines that failures print whatever their cause."""

from bot.parsers.base import regex

STACK_FRAME = r"\s+at \S.*[\d)]$|\s+\.\.\. \d+ more$"
# What build tools and package managers add to every failure, stack frames and progress.
_NOISE = regex(
    r"\S*make(?:\.exe)?(?:\[\d+\])?: (?:\*\*\* \[.*\] Error \d+|Leaving dir|Entering dir)"
    r"|ninja: build stopped|(?:Error: )?Process completed with exit code|exit status \d+$"
    r"|error Command failed with exit code|info Visit https://yarnpkg|\s*ELIFECYCLE"
    r"|npm (?:ERR!|error)(?: A complete log| Lifecycle| code [\dE]\w*$| path | command |$)|npm notice"
    r"|The process '.*' failed with exit code|error: Recipe `.*` failed|##\[(?:command|notice)\]|\[command\]"
    r"|\[(?:ERROR|INFO)\](?: -*$|$| -> \[Help| \[Help| To see the full| Re-run Maven| For more information)"
    r"|> Run with --|[>*] Get more help|\* Try:|BUILD FAILED in |\d+ actionable tasks?:"
    r"|\s*(?:go: downloading|Download(?:ing|ed)|Compiling|Collecting|Requirement already|Get:\d+|Unpacking) "
    r"|\s+\d+: +0x[0-9a-f]+ - |#\d+ (?:DONE|CACHED|sha256:|extracting)"
    rf"|{STACK_FRAME}|[\W_]+$"
)
# Says that something failed, and not why.
_BARE_FAILURE = regex(
    r"(?i)\bexit(?:ed)?(?: with)?(?: non-zero)?(?: exit)? (?:code|status|value)|non-zero (?:exit|code)"
    r"|\*\*\* .{0,300}Error \d|build stopped|ELIFECYCLE|operation was cancell?ed|complete log of this run"
    r"|^\W*(?:(?:error|fatal)\W+)?(?:the |some |one or more |\d+ )?"
    r"(?:(?:build|compilation|command|job|step|task|script|process|check|test|run|ci|lint)s? )*"
    r"(?:has |have )?(?:failed|failure|errors?)\b(?: in [\d.ms ]++| with (?:an exception|errors?))?\W*$"
)


def is_noise(line: str) -> bool:
    """Whether the line is not worth quoting."""
    return _NOISE.match(line) is not None


def is_boilerplate(line: str) -> bool:
    """Whether the line cannot tell one failure from another. "2 tests failed" is such, yet no noise."""
    return not line.strip() or is_noise(line) or _BARE_FAILURE.search(line) is not None
