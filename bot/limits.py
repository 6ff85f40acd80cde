"""Every limit on input. Each refuses only the input that meets it, and the rest is still reported."""

KB = 1024
MB = 1024 * KB
GB = 1024 * MB

# Logs are streamed, so this bounds time and not memory. The largest matrix jobs print a few hundred MB.
MAX_LOG_BYTES = 1536 * MB
# XML reports are streamed too, and are mostly their tests' captured output.
MAX_XML_BYTES = 512 * MB
# The parser holds one tag whole, and the path to it. Reports nest about ten deep.
MAX_XML_TAG_BYTES = 16 * MB
MAX_XML_DEPTH = 200
# SARIF is held whole, because its rules and files may follow the results that refer to them.
MAX_SARIF_BYTES = 80 * MB
MAX_SARIF_OBJECTS = 1_500_000
# Past this, further tests that passed or were skipped go unrecorded, which reads as "not run".
MAX_REPORT_TESTS = 300_000

# The bytes really inflated from one archive and all those inside it. Declared sizes can lie.
MAX_INFLATED_BYTES = 4 * GB
# A zip's directory is held whole. The documentation of a large project has some 50,000 files.
MAX_ARCHIVE_ENTRIES = 100_000
MAX_ZIP_DIRECTORY_BYTES = 32 * MB
# An artifact that holds a .tar.gz of .gz logs is four deep.
MAX_ARCHIVE_DEPTH = 6

# What is fetched of one remote artifact: in all, and of files whose names promise no log or report.
MAX_FETCHED_BYTES = 1 * GB
MIN_GUESSED_BYTES = 4 * MB
GUESSED_SHARE = 0.05
# Range requests for one remote artifact: to look at the start of large files, and to fetch files.
MAX_PEEKS = 40
MAX_RANGES = 100

# Each pattern of a problem matcher may be tried on every line of every log.
MAX_MATCHER_BYTES = 256 * KB
MAX_MATCHER_PATTERNS = 100
MAX_MATCHER_REGEXP_CHARS = 1_000
# RE2's worst case is a pattern's instructions times the line's length. Usual patterns have about 100.
MAX_MATCHER_PROGRAM = 5_000
MAX_MATCHER_LINE_CHARS = 4_000

# GitHub sends no event over 25 MB.
MAX_WEBHOOK_BYTES = 26 * MB
# Each command costs a write, and an installation has few of those.
MAX_COMMANDS_PER_MINUTE = 20
# Each artifact costs a request. A matrix of 256 jobs, each with three, fits.
MAX_ARTIFACTS_PER_RUN = 800
# A log of MAX_LOG_BYTES takes a fraction of this on a busy core.
MAX_SCAN_SECONDS = 180
# What is spooled for one download, how long that may take, and how long it may stand still.
MAX_DOWNLOAD_BYTES = 1536 * MB
MAX_DOWNLOAD_SECONDS = 600
MAX_STALL_SECONDS = 15
# Downloads that one worker holds on disk at once. An installation gets a quarter of them.
MAX_SPOOLED_FILES = 32
# The memory for one run's results and their comparison. About 100,000 distinct diagnostics fit.
MAX_RUN_BYTES = 256 * MB
# The JSON of one log's or artifact's scans, which is stored and decoded in one piece.
MAX_RESULT_BYTES = 48 * MB
# The memory of one scanning process, where the system enforces it.
MAX_SCANNER_BYTES = 256 * MB
# How often an input may end the process that reads it, before the comment names it as not read.
MAX_DEATHS = 3
# One value in a line of the server's own log. A library's error may quote all of its input.
MAX_LOGGED_CHARS = 6_000


def in_words(size: int) -> str:
    """A limit in bytes, as messages state it."""
    unit, name = (GB, "GB") if size >= GB else (MB, "MB") if size >= MB else (KB, "KB")
    return f"{size / unit:g} {name}"


# A settings file that uses every key is about 1 KB.
MAX_CONFIG_BYTES = 64 * KB
# The comments in one review. GitHub has been seen to refuse more as abuse.
MAX_SUGGESTIONS = 30
# The slash commands in one comment. Each may cost requests to GitHub.
MAX_COMMANDS_IN_COMMENT = 20

# Scanning one log.
# The rest of a longer line is not read. Cargo's JSON puts a whole diagnostic on one line.
MAX_LINE_BYTES = 256 * KB
# Well above the noisiest real build. A scan that meets it says that it is incomplete.
MAX_DIAGNOSTICS_PER_JOB = 200_000
# C++ templates make messages and notes of any length, and each is stored.
MAX_MESSAGE_CHARS = 2_000
MAX_DIAGNOSTIC_TEXT_CHARS = 8_000
# One fix, with the text that it replaces. A larger one is not kept.
MAX_FIX_CHARS = 32_000
# Once a job's diagnostics hold this much text, later ones keep only their first line.
MAX_JOB_TEXT_CHARS = 16_000_000
# Later steps are recorded as one. GitHub allows 1,000, and composite actions add their own.
MAX_STEPS_PER_JOB = 2_000
# Packages' tasks, layers, sessions and the like. The lines of later ones count only for their step.
MAX_PARTS_PER_JOB = 20_000
# Files built and tests passed. Past it, they are evidence that was not seen.
MAX_FACTS_PER_JOB = 400_000
