"""What Cargo says for itself: its progress, its totals and its own complaints."""

from collections.abc import Iterable
from itertools import islice

from bot.model.scan import EXCERPT_LINES, Cause, Diagnostic, Severity
from bot.parsers.base import Cursor, Fact, Found, Parser, Rank, Sign, regex
from bot.parsers.c.codes import split_code
from bot.parsers.c.compilers import is_aside
from bot.parsers.diagnostic_builders import from_groups
from bot.parsers.shapes import PLACE, gutter_source, in_gutter, is_indented, number, take
from bot.parsers.tool import Tool, files

HEADLINE_TRIGGER = r"[^\w.](?:warning|error)(?::[ \n]|\[[A-Za-z])"
STATUS = regex(
    r"\s*(?:(?:Compiling|Checking|Documenting|Fresh|Downloaded|Adding|Installing) [\w-]+ v\d"
    r"|Updating (?:crates\.io|git|`)|Downloading crates|Locking \d+ package|Blocking waiting for"
    r"|(?P<finished>Finished (?:`[\w-]+` profile|[\w-]+) \[))"
)

_HEADLINE = regex(r"(?P<severity>warning|error): (?P<message>\S.*)")
_CRATE = regex(r"\s*(?:Compiling|Checking|Documenting) (?P<name>[\w-]+) v\S+ \((?P<folder>(?!https?:).+)\)$")
_CRATES = "cargo.crates"
_CRATE_FOLDER = regex(r"(?:^|/)(?:(?:src|tests|examples|benches)/|build\.rs$)")
_TOTAL = regex(
    r"`[^`]+` \([^()]*\) generated \d|\d+ warnings? emitted|build failed, waiting|spurious network error"
    r"|\d+ targets? failed|test run failed|\d+/\d+ tests? (?:was|were) not run"
)
_GAVE_UP = regex(r"[Cc]ould not (?:compile|document) `|aborting due to|build failed$")
_TESTS_FAILED = regex(r"(?:doc)?test failed, to rerun")
_OWN_WORDS = regex(
    r"unused manifest key|Cargo\.(?:toml|lock)|custom build command|failed to select a version"
    r"|no matching package|future version of Rust|^[\w-]+@\d[\w.+-]*: |requires rustc|^rustc [\d.]+ is not"
)
_INSTRUCTION = regex(r"  cargo::?(?!warning|error)")
_BUILD_SCRIPT = regex(r"warning: (?P<crate>[\w-]+)@\d[\w.+-]*: (?P<said>.*)")
# Before 1.75, Cargo did not name the crate whose build script passed on a C compiler's lines.
_RELAYED = regex(r"warning: (?:[\w-]+@\d[\w.+-]*:(?: |$))?(?P<said>.*)")
_C_MESSAGE = regex(rf"{PLACE}: (?P<severity>warning|(?:fatal )?error|note): (?P<message>.+)")
_NETWORK = regex(
    r"failed to download|download of \S+ failed|network failure|Couldn't resolve host"
    r"|failed to get successful HTTP"
)
_VERSION = regex(r"\s*(?:\S+ (?:installed|unchanged|updated) - )?rustc (?P<version>\d+\.\d+\.\d\S*) \(")


def crate_of(cursor: Cursor, path: str) -> str | None:
    """The workspace's crate that holds a path, which Cargo gives from the workspace's root."""
    path = path.replace("\\", "/")
    if not (inside := _CRATE_FOLDER.search(path)):
        return None
    crates: dict[str, str] = cursor.memory.get(_CRATES, {})
    folder = path[: inside.start()]
    fitting = [known for known in crates if not folder or known.endswith(f"/{folder}")]
    return crates[min(fitting, key=len)] if fitting else None


def read_crate(cursor: Cursor) -> Found | None:
    if not (crate := _CRATE.match(cursor.line)):
        return None
    cursor.memory.setdefault(_CRATES, {})[crate["folder"].replace("\\", "/")] = crate["name"]
    return [Fact(Sign.RAN, "rustc"), Fact(Sign.BUILT, crate["name"])]


def read_finished(cursor: Cursor) -> Found | None:
    if not ((status := STATUS.match(cursor.line)) and status["finished"]):
        return None
    # Cargo replays the warnings of crates that it did not rebuild, so a cache hides nothing.
    tools = ["cargo", "rustc"]
    tools += [tool for tool, word in (("clippy", "clippy"), ("rustdoc", "doc")) if word in cursor.script]
    return [Fact(Sign.FINISHED, tool) for tool in tools]


def _next_status(lines: Iterable[str]) -> str | None:
    """The nearest line, apart from other complaints, if it is one of Cargo's."""
    others = (
        line for line in islice(lines, EXCERPT_LINES) if line and not line.startswith(("warning", "note"))
    )
    line = next(others, "")
    return line if STATUS.match(line) else None


def _is_cargos(cursor: Cursor, message: str) -> bool:
    """Git, rustup and many others print a bare `warning:` too."""
    if _OWN_WORDS.search(message) or _next_status(cursor.ahead()):
        return True
    if list(islice(cursor.ahead(), 2)) == ["", "Caused by:"]:
        return True
    before = _next_status(cursor.behind())
    return before is not None and "Finished" not in before


def _reasons(cursor: Cursor) -> list[str]:
    """The lines under a complaint. They are not consumed, as they may quote a C compiler."""
    lines: list[str] = []
    # A build script's instructions to Cargo come before its error, often by the dozen.
    said = (line for line in cursor.ahead() if not _INSTRUCTION.match(line))
    for line in islice(said, 2 * EXCERPT_LINES):
        follows = not line or is_indented(line) or line.startswith(("Caused by:", "note:", "help:"))
        if not follows or STATUS.match(line):
            break
        lines.append(line)
    return lines


def _relayed(line: str) -> str:
    return match["said"] if (match := _RELAYED.match(line)) else ""


def _quotes_source(line: str) -> bool:
    return in_gutter(_relayed(line))


def _read_c_compiler(cursor: Cursor) -> Found | None:
    """The path stays relative to the crate, whose folder Cargo does not name when it replays a warning."""
    said = _relayed(cursor.line)
    if is_aside(said):
        return []
    if not (found := _C_MESSAGE.match(said)) or " " in found["path"]:
        return None
    quoted = [_relayed(line) for line in take(cursor, _quotes_source)]
    if found["severity"] == "note":
        return []
    message, code, _ = split_code(found["message"])
    severity = Severity.WARNING if found["severity"] == "warning" else Severity.ERROR
    source = gutter_source(quoted, number(found["line"]))
    return [from_groups(found, "cargo", severity, message=message, code=code, source=source)]


def read_complaint(cursor: Cursor) -> Found | None:
    if not (match := _HEADLINE.match(cursor.line)):
        return None
    message = match["message"].rstrip()
    if _TOTAL.match(message):
        return []
    if _GAVE_UP.match(message):
        return [Fact(Sign.STOPPED)]
    if (relayed := _read_c_compiler(cursor)) is not None:
        return relayed
    text = "\n".join([cursor.line, *_reasons(cursor)]).rstrip()
    if _TESTS_FAILED.match(message):
        stop = [] if "--no-fail-fast" in cursor.script else [Fact(Sign.STOPPED)]
        # A test that crashes takes its runner with it, and leaves no result.
        return [*stop, Fact(Sign.EXPLAINS, Cause.TEST, text)] if "Caused by:" in text else stop
    if not _is_cargos(cursor, message):
        return None
    if match["severity"] == "warning":
        if script := _BUILD_SCRIPT.match(cursor.line):
            # The crate's version is left out, or each release would make the warning a new one.
            message = f"{script['crate']}: {script['said']}"
            take(cursor, _quotes_source)
        return [Diagnostic(tool="cargo", severity=Severity.WARNING, message=message, text=text)]
    if _NETWORK.search(text):
        return [Fact(Sign.STOPPED), Fact(Sign.EXPLAINS, Cause.INFRASTRUCTURE, text)]
    return [Fact(Sign.STOPPED), Diagnostic(tool="cargo", severity=Severity.ERROR, message=message, text=text)]


def read_version(cursor: Cursor) -> Found | None:
    match = _VERSION.match(cursor.line)
    return [Fact(Sign.VERSION, "rustc", match["version"])] if match else None


PARSERS = (
    Parser(triggers=(HEADLINE_TRIGGER,), read=read_complaint, rank=Rank.FALLBACK),
    Parser(triggers=(r"[0-9a-z] \((?:/|file:|[A-Z]:[\\/]|\*\*\*)",), read=read_crate, evidence_only=True),
    Parser(triggers=(r"\] target\(s\) in ",), read=read_finished),
    Parser(triggers=(r"rustc 1\.[0-9]",), read=read_version, evidence_only=True),
)

TOOLS = (
    Tool(
        name="cargo",
        title="Cargo",
        reads="Its own warnings and errors, and the `human`, `short` and `json` message formats",
        cause=Cause.BUILD,
        command=r"\b(?:cargo|cross)\s",
        settings=files("Cargo.toml"),
    ),
)
