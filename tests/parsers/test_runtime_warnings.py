"""Warnings that no fixed word gives away: Python's of any class, Node's, and gcc's in any language."""

import pytest

from bot.model.scan import Kind
from bot.scan.log import scan_log
from tests.support.logs import action, job, run

DEPRECATION = "(node:{pid}) [DEP0040] DeprecationWarning: The `punycode` module is deprecated."


def found(text):
    return scan_log([text.encode()]).diagnostics


@pytest.mark.parametrize(
    "text",
    [
        "shop/cart.py:3: Stale: no source line follows\n",
        "shop/cart.py:3: ValueError: raised, not warned\n  total = 1\n",
        "shop/cart.py:3: TODO: found by grep\n  total = 1\n",
        "shop/cart.py:3: Note: another tool's\n  total = 1\n",
        "shop/cart.py:3: Unused: a checker's\n  total = 1\n  ^~~~~\n",
        "notes.txt:3: Stale: not Python\n  total = 1\n",
        f"  console.log('{DEPRECATION.format(pid=7)}')\n",
        "src/pump.c:3:9: Anmerkung: nur eine Anmerkung [-Wunused]\n",
        "src/pump.c:3:9: remark: loop unrolled [-Wpass]\n",
    ],
)
def test_a_look_alike_is_no_warning(text):
    assert found(text) == ()


def test_an_indented_python_warning_claims_only_its_source_line():
    text = "    kit/ext.py:4: UserWarning: old\n      warn('old')\n    a.c:3:1: warning: unused [-Wunused]\n"
    assert [each.path for each in found(text)] == ["kit/ext.py", "a.c"]


def test_one_warning_from_many_node_processes_is_one():
    text = f"{DEPRECATION.format(pid=7)}\n[WebServer] {DEPRECATION.format(pid=81)}\n"
    assert [(each.code, each.kind) for each in found(text)] == [("DEP0040", Kind.CODE)]


def test_an_actions_own_node_warning_is_not_about_the_code():
    line = DEPRECATION.format(pid=7)
    assert [each.kind for each in found(job(run("npm test", line)))] == [Kind.CODE]
    cached = job(action("actions/cache@v4", line))
    assert [each.kind for each in found(cached)] == [Kind.CI]


@pytest.mark.parametrize(("option", "severity"), [("-Wunused", "warning"), ("-Werror=unused", "error")])
def test_the_option_tells_the_severity_in_a_language_that_is_not_listed(option, severity):
    line = f"src/pump.c:3:9: ostrzeżenie: nieużywana zmienna [{option}]"
    (only,) = found(f"{line}\n")
    assert (only.tool, only.severity, only.code, only.text) == ("gcc", severity, "-Wunused", line)
