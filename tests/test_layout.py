"""Imports point down the table in docs/architecture.md, and the pure parts do no I/O."""

import ast
import graphlib
import re
from functools import cache

import pytest

from tests.support.shared import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (`[^|]+`) \|", PAGE.partition("## The layout")[2].partition("\n## ")[0], re.MULTILINE)
LEVELS = {name.rstrip("/"): level for level, row in enumerate(ROWS) for name in re.findall("`(.+?)`", row)}
PURE = {
    name.rstrip("/")
    for row in re.findall(r"^\| (`[^|]+`) \|.*\bPure\b", PAGE, re.MULTILINE)
    for name in re.findall("`(.+?)`", row)
}
# What a pure part may import from outside. None of it reads a file, a clock, the network or the environment.
PURE_LIBRARIES = (
    "base64 bisect bytesense codecs collections contextlib dataclasses difflib enum fnmatch functools gc "
    "hashlib heapq html hyperscan io itertools json markdown_it math msgspec operator pathlib.PurePosixPath "
    "pathlib.PureWindowsPath posixpath re re2 rich shlex string textwrap types typing unicodedata "
    "calendar.timegm ntpath threading weakref urllib.parse xml yaml zlib"
)
# The two that the table names as the exceptions in `scan/`.
IMPURE_FILES = {"bot.scan.trigger_cache", "bot.scan.version"}
MODULES = sorted(path for path in (ROOT / "bot").rglob("*.py") if path != ROOT / "bot" / "__init__.py")


def part_of(path):
    return path.relative_to(ROOT / "bot").parts[0].removesuffix(".py")


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@cache
def nodes_of(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def imports_of(path):
    for node in nodes_of(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {(part_of(path), name) for path in MODULES for name in imports_of(path)}
INNER = {(part, name.split(".")[1]) for part, name in IMPORTS if name.startswith("bot.")}


def test_the_table_lists_every_part_and_no_other():
    assert set(LEVELS) == {part_of(path) for path in MODULES}


def test_imports_point_down():
    assert {(part, used) for part, used in INNER if LEVELS[used] < LEVELS[part]} == set()


@pytest.mark.parametrize(
    ("part", "stranger"), [("web", "worker"), ("fake_github", "github"), ("fake_github", "runs")]
)
def test_parts_that_must_not_meet(part, stranger):
    assert (part, stranger) not in INNER


@pytest.mark.parametrize(
    ("library", "parts"),
    [("dbos", {"store"}), ("gidgethub", {"github"}), ("aiohttp", {"cli", "fake_github", "github", "web"})],
)
def test_libraries_stay_at_their_edge(library, parts):
    assert {part for part, name in IMPORTS if name.split(".")[0] == library} == parts


def test_only_the_outermost_parts_know_the_database():
    assert {part for part, used in INNER if used == "store"} == {"cli", "web", "worker", "store"}


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions and under TYPE_CHECKING count too."""
    names = {name_of(path) for path in MODULES}
    graph = {
        name_of(path): {name if name in names else name.rpartition(".")[0] for name in imports_of(path)}
        & names
        for path in MODULES
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) == names


def test_the_pure_parts_do_no_io():
    allowed = tuple(f"{name}." for name in (*PURE_LIBRARIES.split(), *(f"bot.{part}" for part in PURE)))
    paths = [path for path in MODULES if part_of(path) in PURE and name_of(path) not in IMPURE_FILES]
    assert {"compare", "parsers", "report", "scan"} <= set(map(part_of, paths))
    imported = {(name_of(path), name) for path in paths for name in imports_of(path)}
    assert {(module, name) for module, name in imported if not f"{name}.".startswith(allowed)} == set()
    calls = {
        (name_of(path), node.func.id)
        for path in paths
        for node in nodes_of(path)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }
    assert {
        (module, name) for module, name in calls if name in ("open", "print", "input", "__import__")
    } == set()
