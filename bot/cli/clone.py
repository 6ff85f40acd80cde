"""What git says of the clone that a command runs in."""

import re
import subprocess
from dataclasses import dataclass

from bot.cli.errors import UsageError
from bot.cli.live import REPO

_URL = re.compile(
    rf"(?:(?P<scheme>[a-z+]+)://)?(?:[^/]*@)?(?P<host>\w[\w.-]*)(?(scheme)(?P<port>:\d+)?/|:/?){REPO}/*",
    re.IGNORECASE,
)
# What `gh pr checkout` makes a branch follow, where it cannot follow the fork.
_PULL_REF = re.compile(r"refs/pull/(?P<number>[0-9]{1,10})/(?:head|merge)")
# The names that people give the repository to which pull requests go, the likeliest first.
_BASE_REMOTES = ("upstream", "github", "origin")


@dataclass(frozen=True, slots=True, kw_only=True)
class Remote:
    host: str | None  # None for a name that only the user's ssh settings can resolve.
    repo: str


@dataclass(frozen=True, slots=True, kw_only=True)
class PushedBranch:
    remote: Remote
    name: str
    # The branch only follows this one, as it does the one that it was started from.
    is_followed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Clone:
    remotes: tuple[Remote, ...]  # The likeliest to hold pull requests first.
    commit: str
    is_pushed: bool  # Some remote's branch is at the commit.
    branch: str  # Empty for a detached head.
    pushed: tuple[PushedBranch, ...]  # What the branch may be called on GitHub, the likeliest first.
    pull: tuple[Remote, int] | None  # Where git names it outright.


def parse_remote(url: str) -> Remote | None:
    if not (match := _URL.fullmatch(url.strip())):
        return None
    host, repo = match["host"].lower(), match["repo"].removesuffix(".git")
    if (match["scheme"] or "").lower().startswith("http"):
        return Remote(host=host + (match["port"] or ""), repo=repo)
    is_alias = "." not in host or host.startswith(("github.com-", "github.com_"))
    return Remote(host=None if is_alias else host.removeprefix("ssh."), repo=repo)


def read_clone() -> Clone:
    if not _git("rev-parse", "--git-dir"):
        raise UsageError("this folder is in no git clone: name the pull request, as OWNER/REPO#N or its URL")
    entries = (entry.partition("\n") for entry in _git("config", "--list", "--null").split("\0"))
    config = {key: value for key, _, value in entries}
    remotes = {name: found for name in _git("remote").splitlines() if (found := _remote(name, config))}
    if not remotes:
        raise UsageError("this clone has no remote on GitHub: name the pull request, as OWNER/REPO#N")

    def rank(name: str) -> tuple[bool, int]:
        is_chosen = config.get(f"remote.{name}.gh-resolved") == "base"
        return not is_chosen, (*_BASE_REMOTES, name).index(name)

    def named(key: str) -> Remote | None:
        value = config.get(key, "")
        return remotes.get(value) or parse_remote(value)

    branch = _git("branch", "--show-current")
    followed, ref = named(f"branch.{branch}.remote"), config.get(f"branch.{branch}.merge", "")
    likely = (
        named(f"branch.{branch}.pushremote"),
        named("remote.pushdefault"),
        followed,
        remotes.get("origin"),
    )
    pushed = [
        PushedBranch(remote=each, name=branch) for each in (*likely, *remotes.values()) if each and branch
    ]
    if followed and ref.startswith("refs/heads/"):
        pushed.append(PushedBranch(remote=followed, name=ref.removeprefix("refs/heads/"), is_followed=True))
    number = _PULL_REF.fullmatch(ref)
    return Clone(
        remotes=tuple(dict.fromkeys(remotes[name] for name in sorted(remotes, key=rank))),
        commit=_git("rev-parse", "--verify", "--quiet", "HEAD"),
        is_pushed=bool(_git("for-each-ref", "--points-at", "HEAD", "refs/remotes")),
        branch=branch,
        pushed=tuple(dict.fromkeys(pushed)),
        pull=(followed, int(number["number"])) if followed and number else None,
    )


def _remote(name: str, config: dict[str, str]) -> Remote | None:
    """`insteadOf` can make a short name into GitHub's address, or that into a mirror's."""
    written = parse_remote(config.get(f"remote.{name}.url", ""))
    return written if written and written.host else parse_remote(_git("remote", "get-url", name)) or written


def _git(*arguments: str) -> str:
    """Empty if it fails."""
    try:
        done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        raise UsageError("git is not installed: name the pull request, as OWNER/REPO#N or its URL") from None
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""
