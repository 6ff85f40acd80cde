"""Imports point down the table in docs/architecture.md, and the pure parts do no I/O."""

import ast
import re

import pytest

from tests.support.shared import ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (`[^|]+`) \|", PAGE.partition("## The layout")[2].partition("\n## ")[0], re.MULTILINE)
LEVELS = {name.rstrip("/"): level for level, row in enumerate(ROWS) for name in re.findall("`(.+?)`", row)}
MODULES = sorted(path for path in (ROOT / "bot").rglob("*.py") if path != ROOT / "bot" / "__init__.py")


def part_of(path):
    return path.relative_to(ROOT / "bot").parts[0].removesuffix(".py")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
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
