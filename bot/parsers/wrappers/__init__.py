"""The registry of wrappers. A line is offered to them in this order."""

from collections.abc import Mapping

from bot.parsers.wrapper import Wrapper
from bot.parsers.wrappers import bazel, docker, hooks, jvm, package_managers, python, task_graphs

_FAMILIES = (docker, task_graphs, package_managers, python, hooks, bazel, jvm)

WRAPPERS: Mapping[str, Wrapper] = {each.name: each for family in _FAMILIES for each in family.WRAPPERS}
