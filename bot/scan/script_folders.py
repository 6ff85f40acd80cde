"""The folder in which a script runs each tool, where its `cd` commands and options leave no doubt."""

import posixpath
from collections import defaultdict

from bot.parsers.base import regex
from bot.scan.paths import is_absolute, repo_path
from bot.scan.scripts import ANY_TOOL, commands_of

# Each form opens with a literal, which lets the search pass over most of a long script.
_MOVES = regex(r"cd(?<!\wcd)\s|pushd(?<!\wpushd)\s|-(?<=\s-)(?:C|-prefix|-cwd|-dir|-directory)[ =]")
_CHANGE = regex(r"""(?P<verb>cd|pushd)(?:\s+(?P<folder>'[^']*'|"[^"]*"|\S+)(?:\s+\d?>.*)?)?""")
_OPTION = regex(
    r"(?:p?npm|yarn|bun|g?make|go|uv|poetry)\b.*?\s(?:-C|--prefix|--cwd|--dir|--directory)[ =](?P<folder>\S+)"
)
_WORKSPACE = regex(r"\$\{?GITHUB_WORKSPACE\}?")
_LITERAL = regex(r"[\w.@/][\w.@/+ :-]*")


class ScriptFolders:
    """In its sets, "" is the folder where the step starts, and None one that cannot be told."""

    def __init__(self, script: str) -> None:
        self._folders: defaultdict[str, set[str | None]] = defaultdict(set)
        if _MOVES.search(script):
            self._follow(script)

    def of(self, tool: str) -> str:
        folders = self._all_of(tool) if self._folders else ()
        return next(iter(folders)) or "" if len(folders) == 1 else ""

    def are_many(self, tool: str) -> bool:
        """Whether the tool may run in several, as in a loop."""
        folders = self._all_of(tool)
        return len(folders) > 1 or None in folders

    def _all_of(self, tool: str) -> set[str | None]:
        known = self._folders
        return known.get(tool, set()) | known.get(ANY_TOOL, set()) or set().union(*known.values())

    def _follow(self, script: str) -> None:
        here: str | None = ""
        subshells: list[str | None] = []
        pushed: list[str | None] = []
        for each in commands_of(script):
            command, mark = each.text, each.then
            if change := _CHANGE.fullmatch(command):
                pushed += [here] if change["verb"] == "pushd" else []
                here = _entered(here, change["folder"] or "")
            elif command.startswith(("popd", "cd ")):
                here = pushed.pop() if pushed and command.startswith("popd") else None
            else:
                option = _OPTION.match(command)
                for tool in each.tools():
                    self._folders[tool].add(_entered(here, option["folder"]) if option else here)
            if mark == "(":
                subshells.append(here)
            elif mark == ")" and subshells:
                here = subshells.pop()


def _entered(here: str | None, argument: str) -> str | None:
    folder = _WORKSPACE.sub("/github/workspace", argument.replace('"', "").replace("'", "")).replace(
        "\\", "/"
    )
    if is_absolute(folder):
        folder, here = repo_path(folder), ""
    if here is None or is_absolute(folder) or not _LITERAL.fullmatch(folder):
        return None
    folder = posixpath.normpath(posixpath.join(here, folder))
    return None if folder.startswith("..") else "" if folder == "." else folder
