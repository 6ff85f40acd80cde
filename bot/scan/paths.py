"""Paths as tools print them, to paths relative to the repository."""

import posixpath
from collections.abc import Sequence
from urllib.parse import unquote

from bot.parsers.base import regex
from bot.parsers.shapes import without_progress

_LONGEST_PATH = 1024
_WORKSPACE = regex(
    r"(?i)(?:.*?/(?:work|_work|__w|_w|a)/(?P<name>[^/]++)/(?P=name)|/github/workspace|/opt/rustwide/workdir)"
    r"(?:/|$)"
)
_DRIVE = regex(r"[A-Za-z]:/")
_FILE_URI = regex(r"(?i)file:(?://(?:localhost)?)?(?:/(?=[a-z](?::|%3A)))?")
_PARENTS = regex(r"(?:\.\./)+")
_SYSTEM = regex(r"(?:usr/(?:include|lib|lib64|local|share)|opt/(?:homebrew|hostedtoolcache)|nix/store)/")
_SHARED_FOLDER = regex(r"/+|/(?:usr(?:/local)?|opt|var|tmp|root|go|home(?:/[^/]+)?)")
_MOUNT = regex(
    r"""(?:-v|--volume)[ =]"?(?:(?P<here>\$[({]?(?:pwd|PWD|GITHUB_WORKSPACE)[)}]?|\.)"""
    r"""|(?P<host>/[^\s:"]{1,300}))/?"?:"?(?P<folder>/[^\s:"']+)"""
)
_HOME = regex(r"(?:\.(?:cargo|rustup|local|cache|m2|gradle|conan2?|nuget|pyenv)|go/pkg|miniconda3?)/")


def repo_path(printed: str, roots: Sequence[str] = (), folder: str = "") -> str:
    """`printed` relative to the repository, with "/". A file outside it stays absolute.

    `roots` are the repository's known locations, besides the usual workspaces. `folder` is where
    the tool ran.
    """
    path = without_progress(with_slashes(printed))
    if folder and not is_absolute(path):
        path = f"{folder}/{path}"
    path = posixpath.normpath(path)
    if is_absolute(path):
        return _within(path, roots)
    if parents := _PARENTS.match(path):
        return _from_unknown_folder(path[parents.end() :])
    return path


def with_slashes(printed: str) -> str:
    path = printed.strip()[:_LONGEST_PATH]
    if ":" in path and (uri := _FILE_URI.match(path)):
        path = unquote(path[uri.end() :])
    return path.replace("\\", "/").removeprefix("//?/")


def is_absolute(path: str) -> bool:
    return path[:1] == "/" or (":" in path and _DRIVE.match(path) is not None)


def workspace_name(path: str) -> str | None:
    """The name of the repository in whose workspace `path` lies."""
    match = _WORKSPACE.match(path)
    return match["name"] if match else None


def container_root(folder: str) -> str | None:
    """A folder in a container that holds the sources, unless it also holds what is installed."""
    folder = posixpath.normpath(folder[:_LONGEST_PATH])
    return None if _SHARED_FOLDER.fullmatch(folder) else folder


def mounted_roots(script: str) -> list[str]:
    """Where a script's `docker run` mounts the repository."""
    mounts = _MOUNT.finditer(script) if "docker" in script or "podman" in script else ()
    own = (mount for mount in mounts if mount["here"] or repo_path(mount["host"]) == ".")
    return [root for mount in own if (root := container_root(mount["folder"]))]


def _within(path: str, roots: Sequence[str]) -> str:
    for root in roots:
        # Windows tools change the case of a path at will.
        if f"{path}/".lower().startswith(f"{root}/".lower()):
            return path[len(root) + 1 :] or "."
    if workspace := _WORKSPACE.match(path):
        return path[workspace.end() :] or "."
    return path[0].upper() + path[1:]


def _from_unknown_folder(rest: str) -> str:
    """What followed `../`. A build folder inside the repository climbs to its root, seldom further."""
    if _SYSTEM.match(rest):
        return f"/{rest}"
    if _HOME.match(rest):
        return f"/home/runner/{rest}"
    workspace = _WORKSPACE.match(f"/{rest}")
    return rest[workspace.end() - 1 :] or "." if workspace else rest
