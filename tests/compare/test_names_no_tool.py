"""What is peculiar to a tool is declared beside its parser. Only docstrings and comments give examples."""

import ast
import re
from pathlib import Path

import pytest

from bot import compare
from bot.parsers import TOOLS
from bot.parsers.launchers import LAUNCHER_PROGRAMS, TASK_RUNNERS

NAMES = {*TOOLS, *LAUNCHER_PROGRAMS, *(runner.name for runner in TASK_RUNNERS)}
NAMES |= {program for tool in TOOLS.values() for program in tool.programs}
NAMED = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(map(re.escape, sorted(NAMES)))})(?![a-z])")
# A file's suffix names a language, even where a tool has the same name.
SUFFIXES = re.compile(r"\\\.\(\?:[^()]*\)")
ESCAPE = re.compile(r"\\[A-Za-z]")


def tools_named(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    plain = (ESCAPE.sub(" ", SUFFIXES.sub("", text)) for text in texts if isinstance(text, str))
    return [name for text in plain for name in NAMED.findall(text)]


def test_no_string_in_compare_names_a_tool():
    root = Path(compare.__file__).parent
    named = {str(file.relative_to(root)): tools_named(file.read_text("utf-8")) for file in root.rglob("*.py")}
    assert "tools.py" in named
    assert {file: names for file, names in named.items() if names} == {}


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ('tool == "mypy"', ["mypy"]),
        (r'x = r"\bmocha\b|(?:jest|x)\.config"', ["mocha", "jest"]),
        ('x = f"{y} Makefile of GCC"', ["GCC"]),
        ('"""As pytest does."""  # And ruff.', []),
    ],
)
def test_a_name_is_seen_in_a_pattern_but_not_in_prose(source, names):
    assert tools_named(source) == names
