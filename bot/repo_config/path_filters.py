"""The `paths` and `paths-ignore` of a workflow file: which changed files make a push start it."""

import re
from dataclasses import dataclass

import re2
import yaml

from bot.repo_config.document import BrokenFileError, read_document

_TOKEN = re.compile(r"\*\*/|\*\*|\*|\[[\w-]+\]|\\?.")
# In GitHub's patterns, `?` and `+` repeat the character before them, as in a regular expression.
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


@dataclass(frozen=True, slots=True)
class PushFilter:
    by_default: bool = True
    # Each pattern, and whether a file that it matches starts the workflow. The last match counts.
    rules: tuple[tuple[re.Pattern[str], bool], ...] = ()

    def on(self, path: str) -> bool:
        matching = (starts for pattern, starts in reversed(self.rules) if pattern.fullmatch(path))
        return next(matching, self.by_default)


def push_filter(workflow: bytes) -> PushFilter | None:
    """None for a file that cannot be understood."""
    try:
        push = _child(_child(read_document(workflow), "on"), "push")
        for key, starts in (("paths", True), ("paths-ignore", False)):
            if listed := _child(push, key):
                nodes = listed.value if isinstance(listed, yaml.SequenceNode) else [listed]
                globs = [node.value for node in nodes if isinstance(node, yaml.ScalarNode)]
                rules = ((_pattern(each.removeprefix("!")), starts != each.startswith("!")) for each in globs)
                return PushFilter(not starts, tuple(rules))
    except (BrokenFileError, re2.error):
        return None
    return PushFilter()


def _child(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _pattern(glob: str) -> re.Pattern[str]:
    parts = (
        _WILDCARDS.get(token) or (token if token[0] + token[-1] == "[]" else re2.escape(token[-1]))
        for token in _TOKEN.findall(glob)
    )
    options = re2.Options()
    options.log_errors = False
    pattern: re.Pattern[str] = re2.compile("".join(parts), options)
    return pattern
