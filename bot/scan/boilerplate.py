"""Lines that failures print whatever their cause."""

from bot.parsers.base import regex

STACK_FRAME = r"\s+(?:at \S.*(?:[\d)]|\) \{)$|\.\.\. \d+ more$|from \S+:\d+:in )"
TEARDOWN = r" ?(?:Container|Network|Volume) \S+ +(?:Stopp|Remov)(?:ing|ed)$"
# How wrappers and actions pass on the exit status of what they ran.
_EXIT = regex(
    r"(?i)\s*+(?:\[?(?:error|fatal)\b[\]: ]++)?+"
    r"(?:(?:[^\s#]++#\S++ )?command (?:finished with error: command )?\(.* exited \(\d+\)"  # Turborepo.
    r"|run failed: command ++exited \(\d+\)"
    r"|\S*make(?:\.exe)?(?:\[\d+\])?: \*\*\* \[.*\] Error \d+"
    r"|(?:ELIFECYCLE ++)?(?:(?:the |child_)?(?:process|command|script|action|step|task|recipe) )?"
    r"""(?:\[?['"`].{0,500}['"`]\]? |[\w./-]++ (?=exit|failed|returned))?"""
    r"(?:(?:failed|completed|exited|finished|returned)(?: with)?(?: a)?(?: non-zero)?(?: exit| error)?"
    r"(?: code| status)?|exit (?:code|status)):? -?\d+\.?"
    r"|npm (?:ERR!|error) (?:code \d+|command failed|Lifecycle script `.*` failed with error:)"
    r"|ELIFECYCLE ++(?:Command|Test) failed\.(?: See above for more details\.)?)"
)
_EXIT_ENDS = tuple("0123456789).:dD")
# Lines with which a tool fills its account of an error.
_FILLER = (
    r"npm (?:ERR!|error)(?:$| A complete log)|\d+ actionable tasks?:|\[Incubating\] Problems report"
    r"|\s*(?:go: downloading|Download(?:ing|ed)|Compiling|Collecting|Requirement already|Get:\d+|Unpacking) "
    r"|\[ERROR\](?:$|\s+at \S+\()|##\[(?:end)?group\]"
    # Frames of the tool itself.
    r"""|\s+(?:at .*(?:node_modules[\\/]|node:internal/)|File ".*[\\/](?:_pytest|pluggy)[\\/])"""
)
_IS_FILLER = regex(_FILLER)
# What build tools and package managers add to every failure, stack frames, progress and passes.
_NOISE = regex(
    r"\S*make(?:\.exe)?(?:\[\d+\])?: (?:\*\*\* \[.*\] Error \d+|Leaving dir|Entering dir)"
    r"|ninja: build stopped|(?:Error: )?Process completed with exit code"
    r"|info Visit https://|yarn run v\d|\s*ELIFECYCLE|> \S[^\s@]*@\S+ [\w:-]+(?: /\S+)?$"
    r"|From https://\S+$| \* (?:branch|\[new \w+\]) .* -> "
    r"|npm (?:ERR!|error)(?: Lifecycle| code [\dE]\w*$| (?:path|command|workspace|location) )|npm notice"
    r"|error: Recipe `.*` failed|##\[(?:command|notice)\]|\[command\]"
    r"|\[(?:ERROR|INFO)\](?: -*$|$| -> \[Help| \[Help| To see the full| Re-run Maven| For more information)"
    r"|> Run with --|[>*] Get more help|\* Try:|BUILD FAILED in "
    r"|\s+\d+: +0x[0-9a-f]+ - |#\d+ (?:DONE|CACHED|sha256:|extracting)"
    r"|\s*(?:[✓✔√] |\[(?:[✓✔]|ok|PASS)\]|(?:--- )?PASS(?:ED)?(?:[: ]|$)|ok\s|=== (?:RUN|PAUSE|CONT) )"
    r"|\(node:\d+\) \[DEP|\(Use `node --trace-"
    rf"|{_FILLER}|{STACK_FRAME}|{TEARDOWN}|[\W_]+$"
)
# Says that something failed, and not why.
_BARE_FAILURE = regex(
    r"(?i)\bexit(?:ed)?(?: with)?(?: non-zero)?(?: exit)? (?:code|status|value)|non-zero (?:exit|code)"
    r"|\*\*\* .{0,300}Error \d|build stopped|ELIFECYCLE|operation was cancell?ed|complete log of this run"
    r"|^\W*found \d+ (?:error|issue|problem)s?\W*$|^\W*(?:total|skip|x?pass|x?fail|error): +\d+$"
    r"|^\W*(?:(?:error|fatal)\W+)?(?:the |some |one or more |\d+ )?"
    r"(?:(?:build|compilation|command|job|step|task|script|process|check|test|run|ci|lint)s? )*"
    r"(?:has |have )?(?:failed|failure|errors?)\b(?: in [\d.ms ]++| with (?:an exception|errors?))?\W*$"
)


def is_exit_report(line: str) -> bool:
    """Whether the line only says that some command ended with a status."""
    return line.endswith(_EXIT_ENDS) and _EXIT.fullmatch(line) is not None


def is_filler(line: str) -> bool:
    return _IS_FILLER.match(line) is not None


def is_noise(line: str) -> bool:
    """Whether the line is not worth quoting."""
    return _NOISE.match(line) is not None or is_exit_report(line)


def is_boilerplate(line: str) -> bool:
    """Whether the line cannot tell one failure from another. "2 tests failed" is such, yet no noise."""
    return not line.strip() or is_noise(line) or _BARE_FAILURE.search(line) is not None
