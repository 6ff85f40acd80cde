"""The words with which commands choose their work, whichever tool they are for.

A name is matched in lower case with "-" between its words, so `onlyChanged` and `ONLY_CHANGED` are one.
"""

from bot.parsers.base import regex

# Names of flags, inputs, variables, tasks and scripts.
SPEAKS_OF_CHANGES = regex(
    r"\b(?:changed|changes|affected|modified|staged|related|impacted|since|uncommitted|dirty|picked|touched"
    r"|against|newer|last-commit|merge-base|revision|scm-base|diff-files?)\b|^base$"
    r"|\b(?:base|from|to|compare|target|baseline|diff|before)-(?:ref|rev|sha|branch|commit|base)\b"
)
# These choose within a file: some of its lines, or some of its tests.
SPEAKS_OF_LINES_OR_TESTS = regex(
    r"\b(?:only-new|new-(?:from|issues|code|lines)|last-failed|only-fail\w*|failed-only|rerun-failed"
    r"|next-failure|line-filter|(?:changed|modified)-lines|lines-changed|diff-only|only-diff|testmon)\b"
    r"|^(?:new|lf|failed|stepwise|sw)$"
)
SPEAKS_OF_SHARDS = regex(
    r"\b(?:shards?|splits?|partition|chunk|slice|node-index|test-group|only-group)\b|^group$"
)
# With these a name tells what to do about a change, and not what to check: `--fail-on-changes`.
IS_NO_CHOICE = regex(r"\b(?:no|fail-on|exit|allow|show|verify|annotate|comment|report)\b")
# A setting that is switched off to check only what changed: `VALIDATE_ALL_CODEBASE: false`.
SPEAKS_OF_ALL = regex(r"\b(?:all-(?:codebase|files)|(?:check|lint|scan|run|test)-all|full-scan)\b")
# A flag whose value says how findings are filtered, and the value that filters none.
FILTER_MODE, UNFILTERED = regex(r"filter-mode$"), "nofilter"

# Flags whose value picks tests, packages or files.
FILTER_FLAG = regex(
    r"(?:k|m|p|t|g|f|pl|run|grep|only|scope|filter|workspace|dtest|tests?|specs?|packages?|projects?|files?"
    r"|modules?|include|test-(?:name|path)-patterns?|tests-regex)$"
)
# Flags whose value labels or stores the result, so that a commit's name there chooses nothing.
LABEL_FLAG = regex(
    r"\b(?:t|o|n|j|tag|label|name|version|build|arg|commit|sha|id|key|seed|cache|output|out|report|log|file"
    r"|dir|ldflags|junit\w*|env|e|jobs|workers|threads|config|token)\b"
)
NAMES_WORK = regex(r"file|path|package|pkg|test|spec|target|project|module|crate|scope|filter|source")
NAMES_OPTIONS = regex(r"(?:args|arguments|flags|opts|options)$")
NAMES_A_FOLDER = regex(r"(?:(?:working-)?directory|workdir|cwd|paths?|src)$")
NAMES_A_SCRIPT = regex(r"(?:run|script|commands?|cmd)$")
RUNNER_VARIABLE = regex(r"(?:github|runner)-|(?:home|pwd|tmpdir|shell|path)$")

# Commands.
LISTS_CHANGES = regex(
    r"\bgit (?:-\S{1,80} ){0,3}(?:diff|status|whatchanged|(?:log|show) .{0,200}--name"
    r"|ls-files .{0,80}(?:-m\b|--modified|--others))|\bgh (?:pr|api) |\b(?:hg|jj) (?:status|diff)"
)
# What these print is the same whatever changed.
LISTS_FILES = regex(r"(?:find|fd|ls|rg|grep|git (?:ls-files|ls-tree|grep)|go list)\b")
LISTS_ALL = regex(
    r"(?:nproc|sysctl|getconf|pwd|which|command|date|uname|id|mktemp|dirname|realpath|readlink|pkg-config"
    rf"|echo|printf|seq|git (?:rev-parse|describe)|go env)\b|{LISTS_FILES.pattern}"
)
# An argument that takes the work from a file, which the log does not show.
READS_A_LIST = regex(r"@[\w./-]{1,200}\.(?:txt|lst|list)$|--(?:files-from|file-?list)\b")
DEALS_OUT = regex(r"\bNR ?%|\bsplit\b|\bsed -n .{0,20}~")
# Programs that check only the changed files, or show only the findings on changed lines, unless told.
CHECKS_CHANGED_FILES = regex(
    r"\b(?:(?:pre[-_]commit|prek|lefthook) run|trunk check)\b(?!.{0,500} (?:-a\b|--all))|\bpretty-quick\b"
    r"|\| grep (?:-[^v\s]{1,9} ){0,4}(?:-[^v\s-]{0,9}f|--file)\b"
)
SHOWS_CHANGED_LINES = regex(
    r"\b(?:darker|graylint|diff[-_](?:quality|cover)|git[- ]clang-format|[a-z]{1,20}-diff(?:\.py)?|pronto"
    r"|reviewdog(?!.{0,500}nofilter))(?: |$)|\| (?:head|tail|sed (?:-n 1,)?\d+[pq])\b"
)
# Actions that do so unless an input gives another `FILTER_MODE`.
FILTERS_BY_DEFAULT = regex(r"reviewdog/action-(?!setup)")
# They prepare or tidy up, and start no check.
CHECKS_NOTHING = regex(
    r"(?:echo|printf|cd|pushd|popd|set|source|\.|git|gh|cp|mv|rm|mkdir|cat|ls|test|\[\[?|true|false|exit"
    r"|chmod|curl|wget|tar|sleep|trap|shopt|ln|touch|unset|which|tee|Write-Host|apt|apt-get"
    r"|brew|choco|conda)(?: |$)"
    r"|(?:\S{1,40} ){1,3}(?:install|i|ci|add|sync|--version)(?: |$)"
)
