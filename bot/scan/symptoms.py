"""Lines that explain a failure, whichever tool printed them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, takewhile

from bot.parsers.base import regex
from bot.scan.boilerplate import STACK_FRAME, TEARDOWN, is_noise
from bot.scan.phrase_search import Phrases
from bot.scan.step_record import StepRecord

_MACHINE = Phrases(
    r"(?i)No space left on device|\bENOSPC\b|not enough space on the disk"
    r"|Disk quota exceeded"
    r"|Cannot allocate memory|virtual memory exhausted|\bOOMKilled\b|Out of memory: Kill"
    r"|Killed signal terminated program|^Killed$|\b\d+ Killed(?:  |: 9)|signal: 9, SIGKILL|: signal: killed"
    r"|unable to execute command: Killed|\] Killed$"
    r"|JavaScript heap out of memory|The paging file is too small|LLVM ERROR: out of memory"
    r"|OutOfMemoryError: (?:Java heap|Metaspace|GC overhead)|Gradle build daemon disappeared unexpectedly"
    r"|runner has received a shutdown signal|runner.* lost communication with the server"
    r"|job was not (?:acquired by Runner|started because)|GitHub Actions has encountered an internal error"
    r"|Cannot connect to the Docker daemon|Could not get lock /var/lib/(?:dpkg|apt)"
    r"|Artifact storage quota has been hit|This is a scheduled .{1,60} (?:brownout|retirement)"
    r"|Timeout waiting for emulator to boot|^Failed to initialize container ",
    unless=r"(?i)ENOSPC: System limit",
)
# Pip reports an index that it could not reach as a package that does not exist, after its last retry.
_LAST_RETRY = regex(r"Retrying \(Retry\(total=0,")
_NETWORK = Phrases(
    r"(?i)Could ?n[o']t resolve (?:host|proxy)|Temporary failure (?:in name resolution|resolving)"
    r"|\bEAI_AGAIN\b"
    r"|TLS handshake timeout|Network is unreachable|\bENETUNREACH\b|server misbehaving"
    r"|Connection (?:reset|timed out)|\b(?:ECONNRESET|ETIMEDOUT|ESOCKETTIMEDOUT|ERR_SOCKET_TIMEOUT)\b"
    r"|Read timed out|connect timed out|i/o timeout|socket hang up|Failed to connect to \S+ port"
    r"|Client\.Timeout exceeded|curl: \((?:18|28|35|52|56|92)\)|Timeout was reached|Request timeout: /"
    r"|remote end hung up unexpectedly|RPC failed; |fatal: early EOF"
    r"|(?:^|[^\d.])50[0234]\W{1,3}(?:Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out"
    r"|(?:Internal )?Server Error)"
    r"|(?:HTTP(?: error| status)?|status(?: code)?|returned error|response(?: code)?|responded with)"
    r"\W{1,3}(?:50[0234]|429)\b|\bcode E(?:50[0234]|429)\b"
    r"|429\W{1,3}(?:Client Error: )?Too Many Requests|\btoomanyrequests\b|secondary rate limit"
    r"|rate.?limit (?:has been |was )?(?:exceeded|reached)|(?:exceeded|reached) (?:\w+ ){1,4}rate limit"
    r"|dial tcp: lookup .+: no such host|stream error: stream ID|HTTP 000 CONNECTION FAILED"
    r"|^E: Failed to fetch |Unable to load the service index|Connection broken: IncompleteRead"
    r"|Retrying \(Retry\(total=0,|Hash Sum mismatch|Mirror sync in progress"
    r"|Failed to (?:download action|resolve action download info)"
    r"|Name or service not known|Remote end closed connection|SSL_ERROR_SYSCALL|gnutls_handshake\(\) failed"
    # GitHub's cache and its storage, as BuildKit and actions report them.
    r"|error (?:writing|reading) (?:layer|manifest|config) blob|\bBlobNotFound\b|Cache service responded with"
    r"|failed to (?:reserve|commit|export|configure \w+) cache|Our services aren't available right now",
    unless=r"(?i)RPC failed; HTTP 4",
)
# Text that only mentions trouble: a quoted script or source line, a test's name or its expectation.
_MENTION = regex(r"(?i)\b(?:assert\w*|expected)\b|^\s*(?:[+✓✔]|\d+ +\||ok |PASS)|\.\.\. ok$|\bPASSED\b")
# The job's own services, and trouble that was overcome.
_SURVIVABLE = regex(
    r"(?i)localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|\bretrying\b|will retry|tries remaining|trying again"
    r"|^\W*(?:warn(?:ing)?\b|W: |npm warn)"
)
_TIME_LIMIT = Phrases(r"(?:Timeout|timeout) of \d+ms hit|^timeout: sending signal")
_TIMEOUT_COMMAND = regex(r"\btimeout +(?:-\S+ +){0,9}\d")
_KILLS = regex(r"\b(?:p?kill(?:all)?|timeout|docker)\b")
_FATAL_WARNINGS = Phrases(
    r"(?i)warnings found and -Werror|warnings? (?:being )?treated as (?:an )?errors?|too many warnings"
    r"|max warnings exceeded|No warnings can be incurred"
)
# Words that speak of failure, which a passing run often prints too.
FAILURE = Phrases(
    r"(?i)(?:^|[^\w/.-])(?:errors?|fatal|fail(?:ed|ure|s)?|panic(?:ked)?|abort(?:ed)?|denied|invalid"
    r"|unable to|cannot|can't|could ?n[o']t|not found|no such|does not exist|segmentation fault"
    r"|core dumped|missing|mismatch)(?:$|[^\w/.-]|\.(?:$|\W))|"
    r"(?-i:[a-z](?:Error|Exception)\b|^E: |ERR!)|[✖✗✘❌]",
    unless=r"(?i)\b(?:0|no) (?:errors?|fail\w+)|\b(?:errors?|fail\w+)[:=] ?0\b"
    r"|\b(?:errors?|fail\w+)(?: [a-z]+){0,3} +0$|^\W*warn|(?-i:\bWARN)|^\s*[+✓✔]",
)
# The forms in which programs state an error.
ERROR_LINE = Phrases(
    r"(?:^|\s|\[)(?:(?i:error|fatal(?: error)?|panic)|(?:[\w.]*[a-z])(?:Error|Exception))"
    r"(?: ?\[[^\]]*\])?[:\]](?: |$)|^E: |^\W*(?:ERROR|FATAL) |^Error [a-z]+ |^FAIL(?:ED)?[: ]"
    r"|\bAssertion .{1,300} failed|Segmentation fault|: (?:command )?not found$|^build error:"
    r"|::error(?: .*)?::\S+ |\S FAILED$",
    unless=r"(?i)^\W*warn|^\s*(?:[-+✓✔]|\d* *[|│])|\berror: (?:0|null|undefined|none|false)\b|^> Task ",
)
_FRAME = regex(f"{STACK_FRAME}|{TEARDOWN}")
NAMES_A_LINE = regex(r"\w:\d+[: ]")


def without_frames(lines: Iterable[str]) -> Iterator[str]:
    """A long stack trace or teardown would make the error above it seem far from the step's end."""
    return filterfalse(_FRAME.match, lines)


def machine_trouble(lines: Iterable[str]) -> list[str]:
    """The lines that show a full disk, a lack of memory or a lost runner."""
    return _distinct(line for line in _MACHINE.among(lines) if not _MENTION.search(line))


def network_trouble(lines: Iterable[str]) -> list[str]:
    """The lines that show another host failing, unless the step got over it."""
    return _distinct(
        line
        for line in _NETWORK.among(lines)
        if _LAST_RETRY.search(line) or not (_MENTION.search(line) or _SURVIVABLE.search(line))
    )


def timed_out(lines: Iterable[str], step: StepRecord) -> bool:
    """Whether a time limit that the step set for itself ran out."""
    if step.ending.endswith("exit code 124.") and _TIMEOUT_COMMAND.search(step.script):
        return True
    return bool(_TIME_LIMIT.among(lines))


def was_killed(step: StepRecord) -> bool:
    """On a runner, a kill that the script did not ask for means a lack of memory, or a shutdown."""
    return step.ending.endswith(("exit code 137.", "exit code 143.")) and not _KILLS.search(step.script)


def other_failures(lines: Sequence[str]) -> list[str]:
    """The lines that speak of failure after the last that points into a file."""
    after = takewhile(lambda line: is_noise(line) or not NAMES_A_LINE.search(line), reversed(lines))
    return FAILURE.among(filterfalse(is_noise, after))


def warnings_were_fatal(texts: Iterable[str]) -> list[str]:
    return _FATAL_WARNINGS.among(line for text in texts for line in text.split("\n"))


def _distinct(lines: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(lines))
