"""The files and units that a build says it compiled or spared."""

import re
from collections import defaultdict

from bot.diff.path_resolution import basename
from bot.parsers.tool_traits import OBJECT_SOURCES

_LEADING_DOTS = re.compile(r"^(?:\.{0,2}/)+")
# Some builds name only the object, which may have its library's name before its source's.
_OBJECT = re.compile(r"/(?:\w{1,80}_l?a-)?(?P<stem>[^/]++)(?:(?<=\.o)|(?<=\.lo))$")


class Names:
    """Files and units as a build printed them, which may be from any folder."""

    def __init__(self, names: frozenset[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name in names:
            path = "/" + _LEADING_DOTS.sub("", name.replace("\\", "/"))
            if found := _OBJECT.search(path):
                path = f"{path[: found.start()]}/{found['stem'].rpartition('.')[0]}.o"
            self._by_name[basename(path)].append(path)

    def __contains__(self, name: str | None) -> bool:
        path = "/" + (name or "").removeprefix("/")
        return self._has(path) or (
            path.endswith(OBJECT_SOURCES) and self._has(f"{path.rpartition('.')[0]}.o")
        )

    def _has(self, path: str) -> bool:
        namesakes = self._by_name.get(basename(path), ())
        return any(known.endswith(path) or path.endswith(known) for known in namesakes)
