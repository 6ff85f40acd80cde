"""tox and nox, which run sessions, and pip and uv, which build packages."""

import re

from bot.model.scan import PartState
from bot.parsers.base import Cursor, Effect, PartNews, regex
from bot.parsers.wrapper import PartLine, Wrapper

# A name that begins with a dot is tox's own environment for packaging.
_SESSION = r"(?P<name>\w[\w.,-]*)"
_TOX_STATES = {
    "OK": PartState.PASSED,
    "FAIL": PartState.FAILED,
    "IGNORED FAIL": PartState.FAILED,
    "SKIP": PartState.SKIPPED,
}
_NOX_STATES = {
    "was successful": PartState.PASSED,
    "failed": PartState.FAILED,
    "raised": PartState.FAILED,
    "aborted": PartState.FAILED,
    "skipped": PartState.SKIPPED,
    "interrupted": PartState.CUT,
}
_SHOWN = "tox.shown"
_DOWNLOADED = "pip.downloaded"
_LIVE = "pip.live"
_SEPARATORS = regex(r"[-_.]+")
_BUILD = "build {name}"


def _read_command(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory.setdefault(_SHOWN, set()).add(news.name)
    return [news]


def _read_result(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    """In parallel, tox prints a session's commands and their output only if it fails."""
    is_hidden = news.state is PartState.PASSED and news.name not in cursor.memory.get(_SHOWN, ())
    return [news._replace(state=PartState.QUIET) if is_hidden else news]


def _normal(name: str) -> str:
    return _SEPARATORS.sub("-", name).lower()


def _dependency(news: PartNews, name: str) -> PartNews:
    """It is built in a temporary folder, so its relative paths are not the repository's."""
    return news._replace(package=_normal(name), folder=f"site-packages/{_normal(name)}")


def _read_download(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory.setdefault(_DOWNLOADED, set()).add(_normal(line["name"]))
    return []


def _read_pip_build(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    cursor.memory[_LIVE] = next(cursor.ahead(), "").lstrip().startswith("Running command ")
    is_downloaded = _normal(line["name"]) in cursor.memory.get(_DOWNLOADED, ())
    return [_dependency(news, line["name"]) if is_downloaded else news]


def _read_pip_done(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [news._replace(state=PartState.PASSED) if cursor.memory.get(_LIVE) else news]


def _read_uv_build(news: PartNews, line: re.Match[str], cursor: Cursor) -> list[PartNews]:
    return [news if line["local"] else _dependency(news, line["name"])]


_PIP_BUILD = r" *(?:Building (?:wheel|editable)|Running setup\.py \w+) for (?P<name>[\w.-]+)(?: \(.*\))?: "
_UV_PACKAGE = r"(?P<name>[\w.-]+)(?:==|(?P<local> @ file:)| @ )"

WRAPPERS = (
    Wrapper(
        name="tox",
        title="tox 3 and 4",
        part="an environment",
        lines=(
            PartLine(
                trigger=r"commands[a-z_]*\[[0-9]+\](?:>| \|) ",
                pattern=rf"{_SESSION}(?:| run-test[a-z-]*| runtests): commands\w*\[\d+\]",
                effect=Effect.OPENS,
                name="{name}",
                read=_read_command,
            ),
            PartLine(
                trigger=r": exit -?[0-9]+ \(",
                pattern=rf"{_SESSION}: exit (?P<exit>-?\d+) \([\d.]+ seconds\)",
                name="{name}",
            ),
            PartLine(
                trigger=r": (?:OK|(?:IGNORED )?FAIL|SKIP) (?:✔|✖|⚠|\(|code )",
                pattern=rf" *{_SESSION}: (?P<status>OK|(?:IGNORED )?FAIL|SKIP) "
                r"(?:[✔✖⚠] in |(?:code -?\d+ )?\([\d.]+(?:=setup\S+)? seconds\)$)",
                effect=Effect.CLOSES,
                name="{name}",
                state=_TOX_STATES,
                read=_read_result,
            ),
            PartLine(
                trigger=": (?:commands (?:succeeded|failed)|InvocationError|InterpreterNot|parallel child)",
                pattern=rf"(?P<status>|ERROR:|SKIPPED:)  +{_SESSION}: "
                "(?:commands |In[a-z]+[A-Z]|parallel child)",
                effect=Effect.CLOSES,
                name="{name}",
                state={"": PartState.PASSED, "ERROR:": PartState.FAILED, "SKIPPED:": PartState.SKIPPED},
                read=_read_result,
            ),
        ),
    ),
    Wrapper(
        name="nox",
        title="nox",
        part="a session",
        lines=(
            PartLine(
                trigger="nox > Running session ",
                pattern="nox > Running session (?P<name>.+)",
                effect=Effect.OPENS,
                name="{name}",
            ),
            PartLine(
                trigger="nox > Command ", pattern=r"nox > Command .* failed with exit code (?P<exit>-?\d+)"
            ),
            PartLine(
                trigger="nox > Session ",
                pattern=rf"nox > Session (?P<name>.+?) (?P<status>{'|'.join(_NOX_STATES)})\b",
                effect=Effect.CLOSES,
                name="{name}",
                state=_NOX_STATES,
            ),
        ),
    ),
    Wrapper(
        name="pip",
        title="pip",
        part="a package's build",
        lines=(
            PartLine(
                trigger=r"\.tar\.gz \(",
                pattern=r" +(?:Downloading|Using cached) (?:\S*/)?(?P<name>[\w.-]+?)-\d[^\s/-]*\.tar\.gz ",
                read=_read_download,
            ),
            PartLine(
                trigger=": started\n",
                pattern=f"{_PIP_BUILD}started",
                effect=Effect.OPENS,
                name=_BUILD,
                read=_read_pip_build,
            ),
            PartLine(
                trigger="with status 'done'",
                pattern=f"{_PIP_BUILD}finished with status 'done'",
                effect=Effect.CLOSES,
                name=_BUILD,
                state=PartState.QUIET,
                read=_read_pip_done,
            ),
            # What the build printed comes after this.
            PartLine(
                trigger="with status 'error'",
                pattern=f"{_PIP_BUILD}finished with status 'error'",
                name=_BUILD,
                state=PartState.FAILED,
            ),
            PartLine(
                trigger="Failed building (?:wheel|editable) for ",
                pattern=" *ERROR: Failed building ",
                effect=Effect.CLOSES,
            ),
        ),
    ),
    Wrapper(
        name="uv",
        title="uv",
        part="a package's build",
        lines=(
            PartLine(
                trigger="   Built [a-zA-Z]",
                pattern=rf" +Built {_UV_PACKAGE}",
                name=_BUILD,
                state=PartState.QUIET,
                read=_read_uv_build,
            ),
            PartLine(
                trigger="Failed to (?:download and )?build `",
                pattern=rf" *(?:×|error:) Failed to (?:download and )?build `{_UV_PACKAGE}",
                effect=Effect.OPENS,
                name=_BUILD,
                state=PartState.FAILED,
                read=_read_uv_build,
            ),
        ),
    ),
)
