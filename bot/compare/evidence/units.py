"""The files and units that a build says it compiled or spared."""

import re
from collections import defaultdict

from bot.diff.file_tree import basename

_LEADING_DOTS = re.compile(r"^(?:\.{0,2}/)+")


class Names:
    """Files and units as a build printed them, which may be from any folder."""

    def __init__(self, names: frozenset[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name in names:
            path = "/" + _LEADING_DOTS.sub("", name.replace("\\", "/"))
            self._by_name[basename(path)].append(path)

    def __contains__(self, name: str | None) -> bool:
        path = "/" + (name or "").removeprefix("/")
        namesakes = self._by_name.get(basename(path), ())
        return any(known.endswith(path) or path.endswith(known) for known in namesakes)
